"""A request that a player could answer is answered, however other programs write it."""

import copy
import json

import pytest
from battlesnakes import call, main_py, position, request, serving
from hypothesis import given, settings
from hypothesis import strategies as st
from support import write

import snakery

CORNERED = position([(0, 0), (0, 1), (0, 2)], [(5, 5), (5, 4)], food=[(3, 3)], turn=8).request(0)
"""It has every field, and only "right" is safe."""
NEEDED = {"board", "width", "height", "snakes", "id", "body", "x", "y", "you"}
NUMBERS = "foodSpawnChance", "minimumFood", "hazardDamagePerTurn", "shrinkEveryNTurns", "length"
TEXTS = st.text(st.characters(), max_size=5) | st.sampled_from(["é" * 1001, "\ud83d", "squad", ""])
OFF_THE_BOARD = st.lists(st.fixed_dictionaries({"x": st.integers(), "y": st.integers(7)}))


def objects_in(value):
    if isinstance(value, dict):
        yield value
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from objects_in(item)


def odd_values(key, usual):
    if key in NUMBERS:
        return st.integers() | st.sampled_from(["3", 3.0])
    if key in ("hazards", "food"):
        return OFF_THE_BOARD
    if key == "latency":
        return st.integers() | st.floats(0, 999)
    return TEXTS if isinstance(usual, str) else st.nothing()


@st.composite
def odd_requests(draw):
    changed = copy.deepcopy(CORNERED)
    for _ in range(draw(st.integers(1, 6))):
        part = draw(st.sampled_from(list(objects_in(changed))))
        key = draw(st.sampled_from(["extra", *sorted(part.keys() - NEEDED)]))
        part[key] = draw(st.sampled_from([None, ...]) | odd_values(key, part.get(key, "")))
        if part[key] is ...:
            del part[key]
    return changed


@pytest.fixture(scope="module")
def picky_bot(tmp_path_factory):
    """It reads every field that a contest would send it, and shouts if they are all there."""
    lines = [
        "assert shape(game_state).items() >= EXPECTED.items()",
        "return {'move': 'right', 'shout': 'whole'}",
    ]
    top = f"""
def shape(value, path=""):
    if isinstance(value, list):
        return shape(value[0], path) if value else {{}}
    if not isinstance(value, dict):
        return {{path: type(value)}}
    return {{k: v for key in value for k, v in shape(value[key], path + "." + key).items()}}
EXPECTED = {{k: v for k, v in shape({CORNERED!r}).items() if "food." not in k}}
"""
    write(folder := tmp_path_factory.mktemp("bot"), {"main.py": main_py(*lines, top=top)})
    with serving(folder) as server:
        yield server


@settings(max_examples=150, derandomize=True, deadline=None)
@given(odd_requests())
def test_an_odd_request_is_a_position(odd):
    game = snakery.make("battlesnake", position=json.dumps(odd))
    assert game.safe_moves(game.you) == [snakery.Move.RIGHT] and game.seats == 2


@settings(max_examples=40, derandomize=True, deadline=None)
@given(odd=odd_requests())
def test_an_odd_request_reaches_a_served_bot_whole(picky_bot, odd):
    odd["game"] = (odd.get("game") or {}) | {"timeout": 9000}
    assert call(picky_bot, "/move", odd) == {"move": "right", "shout": "whole"}


@pytest.mark.parametrize(
    ("name", "played", "is_said"),
    [("squad", "standard", True), ("wrapped-royale", "wrapped", True), ("Royale", "royale", False)],
)
def test_an_unknown_ruleset_is_played_as_the_nearest_and_says_so(name, played, is_said, capsys):
    given = request([(0, 0)]) | {"game": {"ruleset": {"name": name}, "timeout": 0}}
    found = snakery.make("battlesnake", position=given).settings
    assert (found.ruleset, found.timeout) == (played, 500)
    assert (f"is played as {played}" in capsys.readouterr().err) == is_said


def test_stray_food_is_left_out_with_a_note(capsys):
    assert position([(1, 2), (1, 1)], food=[(1, 1), (7, 0), (4, 4)]).food == [(4, 4)]
    assert "Food that is off the board or under a snake" in capsys.readouterr().err
