"""Serpent's rules. `test_bounds.py` runs this file again with bounds checks on."""

from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import snakery
from snakery import InputError, Move
from snakery.core.moves import STEPS
from snakery.rules.serpent import body, step
from snakery.rules.serpent.settings import KINDS
from snakery.rules.serpent.state import item_table

POINTS = {"food": 10, "bonus": 50, "fragile": -5, "brick": -10, "iron": -15, "hazard": -20}
SEGMENTS = {"food": 1, "bonus": 1, "fragile": -1, "brick": -1, "iron": -2, "hazard": -2}


def staged(items, thickness=1, **options):
    """The head is at (20, 15), heading right, and there is nothing but these items."""
    game = snakery.make("serpent", 0, bonus_chance=0, **options)
    for slot, cell in enumerate(item_table(game.state)["cell"].tolist()):
        if cell >= 0:
            step.remove_item(game.state, slot)
    for slot, ((x, y), kind) in enumerate(items.items(), 1):
        step.put_item(game.state, 0 if kind == "bonus" else slot, KINDS.index(kind), y * 40 + x)
    for _ in range(thickness - 1):
        body.thicken(game.state)
    return game


def play(game, moves):
    for move in moves.split():
        if not game.done:
            step.play_out(game.state, Move[move.upper()].value)
            game.refresh()
    return game


def test_the_opening():
    game = snakery.make("serpent", 1)
    assert (game.body, game.heading, game.pressure) == ([(20, 15), (19, 15), (18, 15)], 1, 3)
    kinds = Counter(game.items.values())
    assert (kinds["food"], kinds["hazard"], kinds["bonus"], kinds.total()) == (3, 3, 0, 30)


def test_gains_come_before_trims_and_extra_segments_stack():
    items = {(23, 15): "iron", (23, 16): "food", (23, 17): "iron"}
    game = play(staged(items, thickness=3), "right")
    assert (game.length, game.absorbed, game.score) == (1, 1, -20)
    game = play(staged({(22, 15): "food", (22, 16): "food"}, thickness=2), "right")
    assert game.body == [(21, 15), (20, 15), (19, 15), (18, 15), (18, 15)]


@pytest.mark.parametrize("thickness", [1, 2, 3])
def test_a_u_turn_needs_as_many_cells_as_the_snake_is_thick(thickness):
    for room, end in [(thickness, None), (thickness - 1, "self")][: 1 + (thickness > 1)]:
        game = staged({}, thickness, start_length=15)
        assert play(game, "up " * room + "left left").end == end


def test_thickening_is_harmless_and_hits_nothing():
    game = play(staged({(21, 15): "bonus", (20, 16): "hazard"}), "right")
    assert (game.thickness, game.score, game.end, game.covered) == (2, 50, None, 10)
    assert game.items == {(20, 16): "hazard"}


def test_only_rewards_reset_the_clock():
    for kind, ticks in [("brick", 5), ("hazard", 5), ("food", 7), ("bonus", 7)]:
        game = play(staged({(22, 15): kind}, starve_after=5), "right " * 9)
        assert (game.end, game.ticks) == ("starved", ticks)


def test_a_bonus_lasts_its_ticks():
    for steps, score in [(4, 50), (5, 0)]:
        assert play(staged({(20 + steps, 15): "bonus"}, bonus_ticks=4), "right " * 5).score == score


def test_new_walls_and_bonuses_come_at_their_odds():
    walls, bonuses = Counter(), 0
    for seed in range(1000):
        game = snakery.make("serpent", seed, bonus_chance=0.2)
        walls.update(game.items.values())
        game.step("right")
        bonuses += "bonus" in game.items.values()
    shares = [walls[kind] / 24_000 for kind in ("fragile", "brick", "iron")]
    assert shares == pytest.approx([0.55, 0.30, 0.15], abs=0.012)
    assert 160 < bonuses < 240


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"iron.odds": 0.5}, "add up to 1.35, not 1"),
        ({"width": 5, "height": 5}, "a U-turn needs 6 cells"),
        ({"width": 8, "height": 8}, "too small for 3 foods, with 27 walls and hazards"),
        ({"start_length": 30}, "too small for start_length"),
        ({"food.segments": -1}, "use 0 to 10"),
    ],
)
def test_settings_that_cannot_work(options, message):
    with pytest.raises(InputError, match=message):
        snakery.make("serpent", **options)


@st.composite
def games(draw):
    """Small and crowded, so that items often have nowhere to appear."""
    options = {
        "width": draw(st.integers(6, 14)),
        "height": draw(st.integers(6, 12)),
        "wrap": draw(st.booleans()),
        "foods": draw(st.integers(1, 14)),
        "walls": draw(st.integers(0, 8)),
        "hazards": draw(st.integers(0, 2)),
        "clearance": draw(st.integers(0, 3)),
        "bonus_chance": draw(st.sampled_from([0, 0.1, 1])),
    }
    return snakery.make("serpent", draw(st.integers(0, 2**32)), **options)


def squares(game, anchors, side):
    cells = {(x + dx, y + dy) for x, y in anchors for dx in range(side) for dy in range(side)}
    return {(x % game.width, y % game.height) for x, y in cells} if game.settings.wrap else cells


def on_board(game, cells):
    return {(x, y) for x, y in cells if 0 <= x < game.width and 0 <= y < game.height}


def naive_step(game, move):
    """The end, the body and the kinds hit, from the rules as sets of cells."""
    move = game.heading if move == game.heading.opposite else move
    (x, y), side, anchors = game.head, game.thickness, game.body
    (head,) = squares(game, [(x + STEPS[move][0], y + STEPS[move][1])], 1)
    fresh = squares(game, [head], side) - squares(game, [game.head], side)
    if fresh != on_board(game, fresh):
        return "wall", anchors, []
    hit = [kind for point, kind in game.items.items() if point in fresh]
    length = max(1, len(anchors) + sum(SEGMENTS[kind] for kind in hit))
    rest = (anchors + anchors[-1:] * length)[: length - 1]
    return "self" if fresh & squares(game, rest, side) else None, [head, *rest], hit


@settings(max_examples=120)
@given(
    games(),
    st.sampled_from(["floodfill", "planner", "pressure", "nogrow"]),
    st.lists(st.integers(0, 60), min_size=30, max_size=120),
)
def test_it_agrees_with_its_naive_twin_and_its_accounts_are_exact(game, name, whims):
    agent, view = snakery.agent(name, seed=0), game.view()
    for whim in whims:
        forward = [move for move in Move if move != game.heading.opposite]
        assert view.safe_moves() == [move for move in forward if not naive_step(game, move)[0]]
        move = Move(whim) if whim < 4 else agent.move(game)
        end, anchors, hit = naive_step(game, move)
        hits, items, side = Counter(game.hits), game.items, game.thickness
        if move in forward and end != "wall":
            assert sorted(view.hits(move)) == sorted(hit)

        game.step(move)
        assert (game.end, game.body, Counter(game.hits) - hits) == (end, anchors, Counter(hit))
        assert game.thickness == min(3, side + ("bonus" in hit))
        covered = on_board(game, squares(game, anchors, game.thickness))
        assert game.covered == len(covered) <= game.pressure
        assert game.score == sum(POINTS[kind] * count for kind, count in game.hits.items())
        grown = sum(SEGMENTS[kind] * count for kind, count in game.hits.items())
        assert game.length == 3 + grown + game.absorbed
        if game.done:
            break

        view.update(game._message(body=False, items=True))
        assert (view.body, view.items, str(view)) == (game.body, game.items, str(game.view()))
        for point, kind in game.items.items() - items.items():
            assert point not in covered
            assert kind in ("food", "bonus") or view.distance(point) > game.settings.clearance


def test_it_can_start_thick():
    game = snakery.make("serpent", 0, start_thickness=3)
    assert (game.thickness, game.covered) == (3, 15)
    assert snakery.make("serpent", position=game.position()).position() == game.position()
    with pytest.raises(InputError, match="above max_thickness"):
        snakery.make("serpent", start_thickness=4)
