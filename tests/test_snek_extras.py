"""What Sneks bots get beyond sneks-engine's API, checked against the real game."""

import random

import numpy as np
import pytest
from support import SMALL, bot, write

import snakery
from snakery.bots.api import unpack
from snakery.rules.sneks.settings import running
from snakery.sneks import Cell, Direction, Snek

STEPS = {"up": (0, 1), "down": (0, -1), "left": (-1, 0), "right": (1, 0)}
VISION = 4


def positions(name):
    """Every tick of some games of mostly safe moves, with each seat that is playing."""
    world = SMALL | ({"asteroid_count": 2} if name == "space" else {"food_count": 12})
    settings = {"world": world, "snek": {"vision_range": VISION}, "turn_limit": 40}
    for seed in range(3):
        game, draws = snakery.make(name, seed, 4, **settings), random.Random(seed)
        while not game.done:
            for seat in game.playing():
                yield game, seat
            game.step([draws.choice(game.safe_moves(seat) or [0]) for seat in range(4)])


def asked(game, seat, question):
    answers, encode = [], game.encoder()

    class Asker(Snek):
        def get_next_action(self):
            answers.append(question(self))
            return "up"

    with running(game.settings):
        session = game.spec.bot_api.session(Asker, lambda wanted: unpack(encode(seat, wanted)))
        session.act(unpack(encode(seat, 0)))
    return answers[0]


def on_board(game, seat, cell):
    x, y = game.bodies[seat][0]
    return (x + cell.x) % game.width, (y + cell.y) % game.height


def in_sight(game, seat, points):
    (x, y), width, height = game.bodies[seat][0], game.width, game.height
    gaps = [(abs(a - x), abs(b - y)) for a, b in points]
    near = [min(a, width - a) ** 2 + min(b, height - b) ** 2 < VISION**2 for a, b in gaps]
    return [point for point, is_near in zip(points, near, strict=True) if is_near]


def distances(game, start, blocked):
    found, queue = {start: 0}, [start]
    for x, y in queue:
        for dx, dy in STEPS.values():
            point = (x + dx) % game.width, (y + dy) % game.height
            if point not in found and point not in blocked:
                found[point] = found[x, y] + 1
                queue.append(point)
    return found


def test_rivals_are_those_in_sight():
    kinds = set()
    for game, seat in positions("toroidal"):
        tick, rivals = asked(game, seat, lambda snek: (snek.get_tick(), snek.get_rivals()))
        visible = {other: in_sight(game, seat, body) for other, body in enumerate(game.bodies)}
        assert tick == game.ticks
        assert [r.seat for r in rivals] == [n for n, seen in visible.items() if seen and n != seat]
        for rival in rivals:
            assert [on_board(game, seat, cell) for cell in rival.cells] == visible[rival.seat]
            shows_head = game.bodies[rival.seat][0] in visible[rival.seat]
            assert rival.head is (rival.cells[0] if shows_head else None)
            assert (rival.bearing is not None) == shows_head
            assert rival.alive == game.alive[rival.seat]
            kinds.add((rival.alive, shows_head))
    assert len(kinds) == 4


def test_room_and_paths_agree_with_a_plain_search():
    def question(snek):
        rooms = {way: snek.room(way) for way in Direction}
        return snek.safe_moves(), rooms, snek.path_to(Cell(3, -2)), snek.occupied

    pathless = 0
    for game, seat in positions("toroidal"):
        safe, rooms, path, occupied = asked(game, seat, question)
        blocked = {on_board(game, seat, cell) for cell in occupied} | {*game.bodies[seat]}
        for way, step in STEPS.items():
            start = on_board(game, seat, Cell(*step))
            assert (way in safe) == (start not in blocked)
            assert rooms[way] == (len(distances(game, start, blocked)) if way in safe else 0)
        steps = distances(game, game.bodies[seat][0], blocked)
        assert (path and len(path)) == steps.get(on_board(game, seat, Cell(3, -2)))
        pathless, x, y = pathless + (path is None), 0, 0
        for way in path or ():
            x, y = x + STEPS[way][0], y + STEPS[way][1]
            assert on_board(game, seat, Cell(x, y)) not in blocked
        assert not path or on_board(game, seat, Cell(x, y)) == on_board(game, seat, Cell(3, -2))
    assert pathless


def test_safe_moves_follow_momentum():
    for game, seat in positions("space"):
        codes = [game.spec.move_codes[move] for move in asked(game, seat, Snek.safe_moves)]
        assert sorted(codes) == game.safe_moves(seat)


@pytest.mark.parametrize("name", ["sneks", "space", "toroidal"])
def test_the_game_as_seen_holds_what_is_in_sight_and_depends_on_nothing_else(name):
    for game, seat in positions(name):
        seen = game.with_state(game.seen_by(seat))
        for other, body in enumerate(game.bodies):
            assert seen.bodies[other] == (body if other == seat else in_sight(game, seat, body))
        assert (seen.food, seen.safe_moves(seat)) == (game.food, game.safe_moves(seat))
        look = lambda snek: (snek.occupied, [r.cells for r in snek.get_rivals()])  # noqa: E731
        assert str(asked(seen, seat, look)[1]) == str(asked(game, seat, look)[1])
        for _ in range(3):
            if not seen.done:
                seen.step(["up"] * 4)


def test_games_that_differ_only_out_of_sight_look_the_same():
    one, other = (snakery.make("space", 1, 2, snek={"vision_range": 3}) for _ in range(2))
    other.reseed(2)
    one.step(["up", "left"])
    other.step(["up", "right"])
    assert one.checksum() != other.checksum()
    assert np.array_equal(one.seen_by(0), other.seen_by(0))
    assert not np.array_equal(one.seen_by(1), other.seen_by(1))


@pytest.mark.parametrize("call", ["get_rivals()", "path_to(Cell(1, 1))"])
def test_a_setting_turns_the_extras_off(tmp_path, call):
    source = bot(f"self.{call}", "return max(self.safe_moves(), key=self.room)")
    folder = write(tmp_path, {"submission.py": source})

    def faults(**snek):
        results = snakery.run("sneks", [folder], games=1, seed=0, turn_limit=20, snek=snek)
        return results.players[0].faults

    assert faults() == []
    (fault,) = faults(extras=False)
    assert (fault.kind, fault.line) == ("forbidden", 7) and "snek.extras" in fault.message
