"""The `general` sensors, against naive twins and against what then happens in each game."""

import numpy as np
import pytest
from battlesnakes import position
from hypothesis import given, settings
from hypothesis import strategies as st
from support import SETUPS

import snakery
from snakery.core.end_reasons import NOT_DEATHS
from snakery.core.moves import STEPS
from snakery.rules.classic.position_text import Position
from snakery.rules.observing.general import RING, SENSORS


def readings(game, seat=0):
    """What the sensors read for each of the three moves, by move and label."""
    out = np.full(3 * len(SENSORS), np.nan, np.float32)
    sense = SENSORS.reader(game.spec.kernels, game.spec.hints)
    heading = sense(game.state, seat, SENSORS.scratch(game), out)
    rows = out.reshape(3, -1).tolist()
    return {
        (heading + turn - 1) % 4: dict(zip(SENSORS.labels, rows[turn], strict=True))
        for turn in range(3)
    }


def positions(name, seed, ticks, **changes):
    game, agent = snakery.make(name, seed, **changes), snakery.agent("floodfill", seed=0)
    while not game.done and game.ticks <= ticks:
        yield game
        game = game.clone()
        game.play_codes([int(agent.move(game, seat)) for seat in range(game.seats)])


def flood(start, free):
    """The steps from `start` to each cell that can be reached."""
    steps, frontier = {start: 0}, [start]
    for x, y in frontier:
        for cell in {(x + dx, y + dy) for dx, dy in STEPS} & free - steps.keys():
            steps[cell] = steps[x, y] + 1
            frontier.append(cell)
    return steps


@settings(max_examples=60)
@given(st.sampled_from([(4, 5), (7, 12), (10, 10)]), st.integers(0, 999), st.integers(0, 500))
def test_the_view_and_the_room_on_a_small_board(size, seed, ticks):
    *_, game = positions("classic", seed, ticks, width=size[0], height=size[1])
    stays = {at: game.length - 1 - index for index, at in enumerate(game.body)}
    board = {(x, y) for x in range(size[0]) for y in range(size[1])}
    free, (food,) = {at for at in board if not stays.get(at)} - {game.head}, game.food
    safe = {move: read for move, read in readings(game).items() if not read["fatal"]}
    entered = {move: tuple(np.add(game.head, STEPS[move]).tolist()) for move in safe}
    to_food = flood(food, free)
    least = min((to_food[at] for at in entered.values() if at in to_food), default=None)
    for move, read in safe.items():
        here, forward, side = entered[move], np.array(STEPS[move]), np.array(STEPS[(move + 1) % 4])
        region, eats = flood(here, free), here == food
        rim = {(x + dx, y + dy) for x, y in region for dx, dy in STEPS} - region.keys()
        wait = min(stays[at] for at in rim & board)
        expected = {
            "share of room": 2 * len(region) / len(free) - 1,
            "food in reach": food in region,
            "shortest way to food": to_food.get(here, -1) == least,
            "wait for an exit": 2 * wait / game.length,
            "shut in": 4 * (wait + eats > len(region)),
            "no tail in reach": 4 * (wait > 1),
            "tight squeeze": 4 * min(1, wait / len(region)),
            "food to the right": np.subtract(food, here) @ side * 4 / sum(size),
        }
        for way, (ahead, right) in RING.items():
            at = tuple(here + ahead * forward + right * side)
            expected[f"blocked {way}"] = at not in board or stays.get(at, 0) > 1 - eats
        assert {name: read[name] for name in expected} == pytest.approx(
            {name: float(value) for name, value in expected.items()}, abs=1e-5
        )


@pytest.mark.parametrize("name", SETUPS)
def test_they_foresee_death_in_every_game_and_none_of_its_draws(name):
    fatal_moves = 0
    for game in (one for seed in range(3) for one in positions(name, seed, 150, **SETUPS[name])):
        other = game.clone()
        other.reseed(game.ticks)
        for seat in range(game.seats):  # Compiled loops ask the snakes that are out, too.
            sensed = readings(game, seat)
            assert sensed == readings(other, seat)
            assert max(abs(x) for read in sensed.values() for x in read.values()) <= 16
            fatal = {move for move, read in sensed.items() if read["fatal"]}
            assert fatal == sensed.keys() - game.safe_moves(seat)
            fatal_moves += len(fatal)
    assert fatal_moves


def test_a_thick_serpent_senses_what_a_move_gains():
    gains, status = set(), snakery.make("serpent").spec.kernels.status
    for game in positions("serpent", 1, 1500):
        for move, read in readings(game).items():
            after = game.clone()
            after.step(move)
            assert bool(read["fatal"]) == (status(after.state, 0)[0] not in NOT_DEATHS)
            if not read["fatal"]:
                assert 10 * read["gain"] == after.score - game.score
                assert max(1, game.length + read["growth"]) == after.length
                gains.add((game.thickness, np.sign(read["gain"])))
    assert {(3, -1), (3, 1)} <= gains


def test_they_cannot_tell_odd_cells_from_even_ones():
    """On a board that wraps, a position reads the same wherever it lies."""
    *_, game = positions("classic", 2, 300, width=10, height=10, wrap=True)

    def moved(right, down):
        body, food = (
            [((x + right) % 10, (y + down) % 10) for x, y in cells]
            for cells in (game.body, game.food)
        )
        text = str(Position((10, 10), body, food, game.heading))
        return readings(snakery.make("classic", 0, position=text, wrap=True))

    assert game.length > 20 and moved(0, 0) == moved(1, 0) == moved(0, 1) == moved(3, 7)


def test_rivals_heads_territory_and_tails():
    corridor = [(1, 0), (1, 1), (1, 2), (1, 3)]
    game = position([(0, 2), (0, 3), (0, 4)], corridor, [(6, 5), (5, 5)], food=[(0, 1)])
    (down,) = (read for read in readings(game).values() if not read["fatal"])
    assert (down["gain"], down["lead"], down["first to food"]) == (1, -0.25, 1)
    assert down["territory"] == 1 / 16 - 2 and down["body's stay, left"] == pytest.approx(4 / 3)
    assert down["nearer to longer"] > 0 and not down["longer head near"]

    for rival, near in (([(5, 3), (6, 3), (6, 4)], "longer"), ([(5, 3), (6, 3)], "shorter")):
        sensed = readings(position([(3, 3), (2, 3), (1, 3)], rival))
        assert [move for move, read in sensed.items() if read[f"{near} head near"]] == [1]


def test_a_snek_senses_nothing_that_it_cannot_see():
    setup, hidden = SETUPS["sneks"] | {"snek": {"vision_range": 3}}, 0
    for game in positions("sneks", 4, 120, **setup):
        if 0 in game.playing():
            as_seen = game.with_state(game.seen_by(0))
            assert readings(as_seen) == readings(game)
            hidden += as_seen.bodies != game.bodies
    assert hidden > 5
