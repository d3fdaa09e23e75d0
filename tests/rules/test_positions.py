"""Any tick can be saved as a position, and no position file can upset a kernel."""

import json
import random
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import SETUPS

import snakery
from snakery import InputError

NAMES = ["classic", "serpent", "sneks", "space", "toroidal"]


def play_a_tick(game, draws):
    game.play_codes([draws.choice(game.safe_moves(seat) or [0]) for seat in range(game.seats)])


def opened(name, text, **changes):
    return snakery.make(name, 0, SETUPS[name].get("players"), position=text, **changes)


def midgame(name):
    game, draws = snakery.make(name, 1, **SETUPS[name]), random.Random(1)
    for _ in range(8):
        play_a_tick(game, draws)
    return game


@pytest.mark.parametrize("name", NAMES)
def test_every_tick_opens_as_the_same_game_and_plays_on_alike(name):
    game, draws = snakery.make(name, 3, **SETUPS[name]), random.Random(3)
    while True:
        again, twin = opened(name, game.position(0)), game.clone()
        assert (again.standings(), again.done) == (game.standings(), game.done)
        assert again.position(0) == game.position(0)
        for one in (again, twin):
            one.reseed(7)
            moves = random.Random(game.ticks)
            for _ in range(6):
                if not one.done:
                    play_a_tick(one, moves)
        assert (str(again), again.standings()) == (str(twin), twin.standings())
        if game.done:
            break
        play_a_tick(game, draws)


@pytest.mark.parametrize("name", NAMES)
def test_a_position_says_nothing_of_the_future(name):
    game = midgame(name)
    text = game.position(0)
    game.reseed(99)
    assert game.position(0) == text
    assert opened(name, "\ufeff" + text.replace("\n", "\r\n")).position(0) == text


@pytest.mark.parametrize(
    ("name", "change", "advice"),
    [
        ("classic", {"snakery_position": 2}, "upgrade Snakery"),
        ("classic", {"hunger": 10**6}, "starve_after"),
        ("classic", {"scor": 1}, "unknown field `scor`"),
        ("sneks", {"game": "space"}, "one of 'space'"),
        ("sneks", {"food": [[16, 0]]}, r"\[16, 0\] is off a 16 x 10 board"),
        ("sneks", {"you": 3}, "not one of its sneks"),
        ("space", {"asteroids": []}, "asteroid_count"),
        ("serpent", {"body": [[1, 1], [3, 1]]}, "jumps from"),
        ("serpent", {"body": [[1, 1], [2, 1], [1, 1]]}, "crosses itself"),
        ("serpent", {"items": {"food": [[1, 1]], "iron": [[1, 1]]}}, "two items"),
    ],
)
def test_a_bad_position_is_explained(name, change, advice):
    with pytest.raises(InputError, match=advice):
        opened(name, json.dumps(json.loads(midgame(name).position(0)) | change))


def places_in(value):
    keys = value if isinstance(value, dict) else range(len(value))
    for key in keys:
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places_in(value[key])


ODD = st.sampled_from([None, "", "up", "self", [], {}, [[0, 0]], 1.5, 10**9, 2**31, 2**64, True])


@settings(max_examples=250)
@given(st.sampled_from(NAMES), st.data())
def test_a_changed_position_is_refused_or_plays_soundly(name, data):
    saved = json.loads(midgame(name).position(0))
    holder, key = data.draw(st.sampled_from(list(places_in(saved))))
    holder[key] = data.draw(ODD | st.integers(-2, 20))
    with suppress(InputError):
        game, draws = opened(name, json.dumps(saved)), random.Random(0)
        for _ in range(10):
            cells = [cell for figure in game.frame().figures for cell in figure.cells]
            assert all(0 <= cell < game.width * game.height for cell in cells)
            if not game.done:
                play_a_tick(game, draws)
