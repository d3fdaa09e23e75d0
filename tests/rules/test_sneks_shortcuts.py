"""A dealt Sneks game takes shortcuts. Each game here is played beside a twin that takes none."""

import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import snakery
from snakery.core.grid import GRID, neighbour, wrapped_neighbours
from snakery.envs import Tile
from snakery.rules.sneks.state import sneks_of


def without_shortcuts(game):
    twin = game.clone()
    header, foods = sneks_of(twin.state), twin._entities[game.seats :]
    for food in foods[: header.indexed_foods]:
        twin.state[GRID + food["head"]] += food["number"] * food["length"]
        food["number"] = 0
    header.only_sneks = header.all_walk = header.asteroids_jump = header.tile_map = 0
    header.has_food_index = header.indexed_foods = header.used_foods = 0
    return twin


@st.composite
def games(draw):
    name = draw(st.sampled_from(["sneks", "space", "toroidal"]))
    columns, rows = draw(st.integers(6, 40)), draw(st.integers(6, 30))
    players, cells = draw(st.sampled_from([1, 4, 17])), columns * rows
    world = {"columns": columns, "rows": rows}
    world["food_count"] = draw(st.sampled_from([0, 0, 3, cells // 6, cells // 2 - 12]))
    snek = {"respawn": draw(st.booleans()), "vision_range": draw(st.sampled_from([1, 4, 20]))}
    if name == "space":
        world["asteroid_count"] = cells // 80
    if draw(st.booleans()):
        snek["directional_speed_limit"] = draw(st.integers(1, 4))
        snek["combined_speed_limit"] = draw(st.integers(1, 6))
    return snakery.make(name, draw(st.integers(0, 999)), players, world=world, snek=snek)


def play_beside_its_twin(game, ticks=40):
    twin, lots = without_shortcuts(game), np.random.default_rng(0)
    agents = [snakery.agent("floodfill", seed=0) for _ in range(2)]
    while game.ticks < ticks and not game.done:
        moves = lots.integers(5, size=game.seats)
        moves[0] = agents[0].move(game)
        assert moves[0] == agents[1].move(twin) and game.safe_moves() == twin.safe_moves()
        assert game.encoder()(0, 15) == twin.encoder()(0, 15)
        game.step(moves)
        twin.step(moves)
        assert game.checksum() == twin.checksum()
    assert game.standings() == twin.standings() and game.frame() == twin.frame()


@settings(max_examples=120)
@given(games())
def test_the_shortcuts_change_nothing(game):
    play_beside_its_twin(game)
    if start := sneks_of(game.state).tile_map:
        grid = game.state[GRID:][: game.width * game.height]
        tiles = np.select([grid > 0, grid < 0], [Tile.OBSTACLE, Tile.FOOD])
        assert np.array_equal(game.state.view(np.uint8)[start:][: len(grid)], tiles)


def test_food_waits_in_order_while_the_board_is_full():
    world = {"columns": 4, "rows": 4, "food_count": 12}
    game = snakery.make("toroidal", 0, 4, world=world, snek={"respawn": True})
    play_beside_its_twin(game, ticks=3)
    assert sneks_of(game.state).used_foods > 1
    play_beside_its_twin(snakery.make("toroidal", 0, 4, world=world, snek={"respawn": True}))


def test_a_position_with_missing_or_stacked_food():
    position = json.loads(snakery.make("sneks", 0, 2, world={"columns": 8, "rows": 8}).position())
    food, body = position["food"], position["sneks"][0]["body"]
    for changed, is_indexed in [(food[3:], 1), (food[:1] + food[:-1], 0), (body + food[1:], 0)]:
        game = snakery.make("sneks", 0, position=json.dumps(position | {"food": changed}))
        assert sneks_of(game.state).has_food_index == is_indexed
        play_beside_its_twin(game)


@pytest.mark.parametrize(("columns", "rows"), [(2, 2), (2, 5), (7, 3)])
def test_the_four_neighbours_at_once_are_those_of_each_move(columns, rows):
    state = snakery.make(
        "sneks", 0, world={"columns": columns, "rows": rows, "food_count": 0}
    ).state
    for cell in range(columns * rows):
        expected = tuple(neighbour(state, cell, move) for move in range(4))
        assert wrapped_neighbours(state, cell) == expected
