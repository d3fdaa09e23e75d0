"""`tactician` in the Sneks games."""

import json

import numpy as np
import pytest

import snakery
from snakery.agents.compiled import RNG_WORDS
from snakery.agents.compiled_games import SelfPlay
from snakery.agents.tactician.sneks import memory
from snakery.agents.tactician.sneks.workspace import root_of, tables_of
from snakery.core.grid import GRID, distance
from snakery.core.moves import DOWN, LEFT, RIGHT, UP
from snakery.rules.sneks.state import FOOD, SNEK, STATIC, cells_of, entity_table
from snakery.rules.sneks.vision import is_in_sight

GAMES = ["sneks", "space", "toroidal"]
CROWDED = {"world.columns": 40, "world.rows": 30, "snek.vision_range": 7}


def with_floodfills(game, **options):
    rivals = (snakery.agent("floodfill", seed=game.seed + seat) for seat in range(1, game.seats))
    return [snakery.agent("tactician", **options), *rivals]


def play(game, agents, ticks):
    """It yields before each tick, once the agents have chosen."""
    while not game.done and game.ticks < ticks:
        moves = [agent.move(game, seat) for seat, agent in enumerate(agents)]
        yield moves
        game.step(moves)


def workspace_of(agent):
    return memory.tables_of(agent.memory).workspace


def position(sneks, food=(), name="sneks"):
    """Each snek is its body, the head first, and is heading away from its neck."""
    saved = [{"body": b, "bearing": np.subtract(b[0], b[1]).tolist()} for b in sneks]
    text = json.dumps({"snakery_position": 1, "game": name, "sneks": saved, "food": food})
    return snakery.make(name, 0, len(sneks), position=text)


def with_secrets_changed(game, extras, random):
    """A game in which all that seat 0's bot is not told is different."""
    other = game.clone()
    other.reseed(int(random.integers(1 << 30)))
    rows, head = entity_table(other.state), int(entity_table(game.state)["head"][0])
    cells = range(game.width * game.height)
    hidden = [cell for cell in cells if not is_in_sight(game.state, head, cell)]
    other.state[GRID + np.array(hidden)] = random.integers(2, size=len(hidden)) << 15
    for row in rows[1:]:
        if row["kind"] != FOOD:
            for field in ("size", "steps", "distance", "meals", "crashes"):
                row[field] = random.integers(1, 99)
        is_told = extras and row["kind"] == SNEK and row["head"] not in hidden
        if row["kind"] != FOOD and not is_told:
            row["vx"], row["vy"], row["ended"] = random.integers(2, size=3)
            row["head"] = random.choice(hidden if extras else cells)
    return other


@pytest.mark.parametrize("extras", [True, False])
@pytest.mark.parametrize("name", GAMES)
def test_nothing_that_a_bot_is_not_told_changes_its_thoughts(name, extras):
    game = snakery.make(name, 3, 6, **CROWDED, **{"snek.extras": extras})
    agents, misled = with_floodfills(game, level=4), snakery.agent("tactician", level=4)
    random = np.random.default_rng(0)
    for moves in play(game, agents, 80):
        assert misled.move(with_secrets_changed(game, extras, random)) == moves[0]
        assert np.array_equal(misled.memory[RNG_WORDS:], agents[0].memory[RNG_WORDS:])


@pytest.mark.parametrize("name", GAMES)
def test_it_beats_three_floodfills(name):
    players = ["tactician:nodes=6000", "floodfill", "floodfill", "floodfill"]
    best = snakery.run(name, players, games=5, seed=1, jobs=1).players[0]
    assert best.name.startswith("tactician")
    assert best.wins >= 3


def test_it_works_out_how_asteroids_move():
    game, right = snakery.make("space", 0, 1), []
    agent = snakery.agent("tactician", nodes=5000)
    for _ in play(game, [agent], 150):
        truth = {
            cell: (row["vx"], row["vy"])
            for index, row in enumerate(entity_table(game.state))
            if row["kind"] == STATIC
            for cell in cells_of(game.state, index, row["length"])
        }
        workspace = workspace_of(agent)
        for rock in tables_of(workspace).rocks[: root_of(workspace).rock_count]:
            if game.ticks and rock["distance"] < 12:
                right.append(truth[rock["cell"]] == (rock["vx"], rock["vy"]))
    assert len(right) > 300
    assert np.mean(right) > 0.9


def test_it_passes_the_nearest_food_for_a_cluster():
    cluster = [[34 + x, 30] for x in range(5)]
    game = position([[[30, 30], [30, 29]]], [[27, 30], *cluster])
    assert snakery.agent("tactician").move(game) == RIGHT
    assert snakery.agent("tactician", level=1).move(game) == LEFT


@pytest.mark.parametrize("extras", [True, False])
def test_it_leaves_food_that_a_rival_could_ram_it_on(extras):
    sneks = [{"body": [[x, 30]], "bearing": [vx, 0]} for x, vx in ((28, 1), (32, -1))]
    saved = {"snakery_position": 1, "game": "sneks", "sneks": sneks, "food": [[30, 30]]}
    saved["settings"] = {"snek.extras": extras}
    game, agent = (
        snakery.make("sneks", 0, 2, position=json.dumps(saved)),
        snakery.agent("tactician"),
    )
    agent.move(game)
    game.step([RIGHT, LEFT])
    assert agent.move(game) != RIGHT


def test_it_keeps_out_of_a_dead_end_that_is_longer_than_its_search():
    top, bottom = ([[x, y] for x in range(30, 45)] for y in (31, 29))
    body = [[30, 30], *top, [45, 31], [45, 30], [45, 29], *bottom[::-1]]
    game = position([body], name="toroidal")
    assert snakery.agent("tactician").move(game) == LEFT


@pytest.mark.parametrize("name", GAMES)
def test_its_reasoning_is_in_the_boards_cells_and_leaves_its_play_alone(name):
    game = snakery.make(name, 1, 4, **{"world.columns": 50, "world.rows": 44})
    agents, unwatched = with_floodfills(game, level=4), snakery.agent("tactician", level=4)
    owners = set()
    for moves in play(game, agents, 40):
        reasoning, after = agents[0].reasoning(game), game.clone()
        assert unwatched.move(game) == moves[0]
        assert reasoning.unit == ""
        assert reasoning.values[moves[0]] == max(reasoning.values.values())
        after.step(moves)
        own = entity_table(after.state)[0]
        assert own["crashed"] or reasoning.path[0] == own["head"]
        steps = map(distance, [game.state] * 99, reasoning.path, reasoning.path[1:])
        assert all(step <= game.settings.snek.top_speed for step in steps)
        cells = [cell for owned in reasoning.territory.values() for cell in owned]
        assert len(cells) == len(set(cells)) > 0
        assert (game.state[GRID + np.array(cells)] <= 0).all()
        owners |= set(reasoning.territory)
    assert 0 in owners
    assert len(owners) > 1


def test_its_map_is_for_one_seat_of_one_game():
    game, agent = snakery.make("toroidal", 0, 3), snakery.agent("tactician", level=4)
    for seat, seed in ((1, None), (0, 7)):
        for _ in play(game, [agent, *with_floodfills(game)[1:]], game.ticks + 60):
            pass
        if seed:
            game.reset(seed)
            game.step([UP, DOWN, LEFT])
        fresh = snakery.agent("tactician", level=4)
        assert agent.move(game, seat) == fresh.move(game, seat)
        maps = (tables_of(workspace_of(each)).map for each in (agent, fresh))
        assert np.array_equal(*(known["free_at"] for known in maps))


FAST = {"snek.directional_speed_limit": 32, "snek.combined_speed_limit": 64}
ODD = {
    "tiny": (1, {"world.columns": 2, "world.rows": 2}),
    "thin": (3, {"world.columns": 200, "world.rows": 2, "snek.respawn": True}),
    "huge": (4, {"world.columns": 1024, "world.rows": 1024, "snek.vision_range": 2048}),
    "blind": (4, {"snek.vision_range": 0}),
    "packed": (60, {"world.columns": 24, "world.rows": 24, "snek.respawn": True}),
    "no extras": (30, {"snek.extras": False, "world.food_count": 900}),
    "fast": (9, {**FAST, "snek.initial_bearing.x": 32, "snek.respawn": True}),
    "thrown": (4, {"snek.initial_bearing.x": -32, "snek.initial_bearing.y": 7}),
    "idle": (4, {"snek.idle_allowed": True, "snek.initial_bearing.y": 0, "turn_limit": 3}),
}


@pytest.mark.parametrize("case", ODD)
@pytest.mark.parametrize("name", GAMES)
def test_it_plays_odd_settings(name, case):
    """This is worth running with NUMBA_BOUNDSCHECK=1."""
    players, settings = ODD[case]
    if case == "tiny":
        settings = settings | {"world.food_count": 1}
    if name == "space":
        settings = settings | {"world.asteroid_count": {"tiny": 0, "blind": 300}.get(case, 12)}
    game = snakery.make(name, 0, players, **{"turn_limit": 40} | settings)
    agents = with_floodfills(game, nodes=5000)
    for _ in SelfPlay().play(game, agents, 10):
        if not game.done:
            agents[0].move(game, players - 1)
            assert all(
                0 <= cell < game.width * game.height for cell in agents[0].reasoning(game).path
            )
    assert game.done


def test_it_finds_food_that_is_far_away():
    settings = {"world.columns": 500, "world.rows": 500, "world.food_count": 1}
    game = snakery.make("sneks", 0, 1, **settings)
    head, food = entity_table(game.state)["head"].tolist()
    steps = distance(game.state, head, food)
    for _ in play(game, [snakery.agent("tactician", level=3)], steps):
        pass
    assert steps > 100
    assert entity_table(game.state)["meals"][0] == 1
