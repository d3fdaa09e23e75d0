"""Room and paths on bits agree with a plain breadth-first search, in every kind of view."""

import random
from unittest.mock import patch

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st
from support import SETUPS

import snakery
from snakery import BoardView, Move
from snakery.bots import flood
from snakery.bots.api import unpack
from snakery.bots.board_view import encode_board
from snakery.core.moves import STEPS


def ways_from(starts, free, size, wrap):
    """For each cell in reach, its start and the first of its shortest ways from there."""
    found, queue = {start: (start, []) for start in starts}, list(starts)
    for x, y in queue:
        for index, (dx, dy) in enumerate(STEPS):
            point = ((x + dx) % size[0], (y + dy) % size[1]) if wrap else (x + dx, y + dy)
            if point in free and point not in found:
                found[point] = found[x, y][0], [*found[x, y][1], index]
                queue.append(point)
    return found


@seed(1)
@settings(max_examples=400, deadline=None, database=None)
@given(st.integers(1, 34), st.integers(1, 20), st.booleans(), st.integers(0, 5), st.integers())
def test_any_board(width, height, wrap, tenths, board_seed):
    draws, cells = random.Random(board_seed), [(x, y) for x in range(width) for y in range(height)]
    blocked = [cell for cell in cells if draws.random() < tenths / 10]
    landings = draws.sample(cells, min(3, len(cells)))
    free = {*cells} - {*blocked} | {*landings}
    filled = flood.Flood(flood.free_rows(width, height, blocked), width, wrap, landings)
    for landing in landings:
        assert filled.room(landing) == len(ways_from([landing], free, (width, height), wrap))
    goal = draws.choice(sorted(free))
    way = ways_from(landings, free, (width, height), wrap).get(goal)
    assert filled.path(landings, goal, STEPS) == way
    with patch.object(flood, "FIRST_WINDOW", width):
        assert filled.path(landings, goal, STEPS) == way


def views(name, wrap):
    """A view in each tick of some games. That of `sneks` is the one that any game can have."""
    setup = SETUPS[name] | ({} if name == "sneks" else {"wrap": wrap})
    for game_seed in range(3):
        game, agent = snakery.make(name, game_seed, **setup), snakery.agent("greedy", game_seed)
        encode, view = game.encoder(), None
        while not game.done and 0 in game.playing():
            if name == "sneks":
                safe = sum(1 << move for move in game.safe_moves(0) if move < 4)
                view = BoardView(unpack(encode_board(game.frame(["a", "b", "c"]), 0, safe)))
            elif view:
                view.update(unpack(encode(0, 0)))
            else:
                view = game.spec.bot_api.view(unpack(encode(0, 0)))
            yield view
            game.play_codes([int(agent.move(game, 0)), *[0] * (game.seats - 1)])


@pytest.mark.parametrize("wrap", [False, True])
@pytest.mark.parametrize("name", ["classic", "serpent", "sneks"])
def test_the_views(name, wrap):
    thickest = 1
    for view in views(name, wrap):
        size, side = (view.width, view.height), getattr(view, "thickness", 1)
        thickest = max(thickest, side)

        def square(x, y, size=size, side=side, wrap=view.wrap):
            points = [(x + dx, y + dy) for dx in range(side) for dy in range(side)]
            return {(x % size[0], y % size[1]) if wrap else (x, y) for x, y in points}

        cells = {(x, y) for x in range(size[0]) for y in range(size[1])}
        landings = {view.next_point(move): move for move in view.safe_moves()}
        clear = set(filter(view.is_free, cells)).union(*(square(*at) for at in landings))
        free = {at for at in cells - {view.head} if square(*at) <= clear}
        rooms = {move: len(ways_from([at], free, size, view.wrap)) for at, move in landings.items()}
        assert [view.room(move) for move in Move] == [rooms.get(move, 0) for move in Move]
        way = ways_from(landings, free, size, view.wrap).get(view.nearest_food)
        assert view.path_to(view.nearest_food) == (way and [landings[way[0]], *way[1]])
    assert (thickest > 1) == (name == "serpent")


def test_the_move_onto_the_tail_has_no_more_room_than_the_others():
    view = snakery.make("classic", position=". . . .\n. r d .\n. < l @\n. . . .").view()
    assert [view.room(move) for move in Move] == [13, 0, 13, 13]
