import random
from importlib import import_module

import pytest
from support import by_name, plain, write

import snakery
from snakery import Bot, Move

SOURCE = """
import random
from snakery import Bot

class Ada(Bot):
    def move(self, view):
        path = view.path_to(view.nearest_food)
        return path[0] if path else random.choice(view.safe_moves() or ["up"])
"""


def view_of(position, **settings):
    return snakery.make("classic", position=position.replace("/", "\n"), **settings).view()


def test_the_helpers():
    view = view_of(".d..@ / .d... / .d... / .v...")
    assert (view.head, view.tail, view.length, view.heading) == ((1, 3), (1, 0), 4, Move.DOWN)
    assert view.safe_moves() == [Move.RIGHT, Move.LEFT]
    assert [view.room(move) for move in Move] == [0, 12, 0, 4]
    assert (view.nearest_food, view.distance((4, 0))) == ((4, 0), 6)
    assert view.toward((0, 0)) == Move.LEFT
    assert sorted(view.path_to((4, 0))) == [Move.UP] * 3 + [Move.RIGHT] * 3
    assert view.path_to((1, 1)) is None


def test_the_helpers_wrap():
    view = view_of(">...@ / ..... / .....", wrap=True)
    assert (view.distance((4, 0)), view.path_to((4, 0))) == (1, [Move.LEFT])


def test_a_bots_view_keeps_up_with_the_game(tmp_path):
    seen = []

    class Watcher(Bot):
        def move(self, view):
            seen.append((view.ticks, view.score, view.body, view.food))
            view.body.clear()
            return view.toward(view.nearest_food)

    settings = {"width": 6, "height": 5, "wrap": True, "foods": 3}
    snakery.run("classic", [Watcher], games=1, seed=1, out=tmp_path, **settings)
    frames = list(snakery.Replay.load(next(tmp_path.glob("replays/*"))).frames())
    assert len(seen) == len(frames) - 1 > 20
    for shown, frame in zip(seen, frames, strict=False):
        points = [[(cell % 6, cell // 6) for cell in figure.cells] for figure in frame.figures]
        assert shown == (frame.tick, frame.figures[0].score, *points)


def test_a_file_and_a_class_and_an_agent_play_the_same_seeds(tmp_path):
    exec(SOURCE, scope := {})
    file = write(tmp_path, {"ada.py": SOURCE}) / "ada.py"
    players = [file, scope["Ada"], "greedy", snakery.agent("greedy")]
    before = random.getstate()
    results = snakery.run("classic", players, games=5, seed=0, max_ticks=40)
    assert random.getstate() == before
    named = by_name(results)
    assert named["ada"].mean == named["Ada"].mean and named["ada"].mean["score"] > 1
    assert named["greedy"].mean == named["greedy (2)"].mean
    assert plain(results) == plain(snakery.run("classic", players, games=5, seed=0, max_ticks=40))


def test_a_class_that_fails_gets_a_fault_with_its_line():
    class Shouty(Bot):
        def move(self, view):
            return "UP"

    (player,) = snakery.run("classic", [Shouty], games=2).players
    (fault,) = player.faults
    assert (fault.file, fault.line) == (__file__, Shouty.move.__code__.co_firstlineno)
    assert "'UP'" in fault.message and player.ends == {"fault": 2}


def test_the_baselines_come_out_in_order():
    results = snakery.run("classic", ["random", "floodfill", "greedy"], games=30, seed=9)
    ranking = [(player.name, player.place) for player in results.players]
    assert ranking == [("floodfill", "1"), ("greedy", "2"), ("random", "3")]


def test_words_work_as_moves():
    view = view_of(".d..@ / .d... / .d... / .v...")
    assert "left" in view.safe_moves() and "up" not in view.safe_moves()
    assert view.heading == "down" and view.heading != "up" and not view.heading != "down"  # noqa: SIM202
    assert (view.room("right"), view.is_safe("up"), view.next_point("left")) == (12, False, (0, 3))
    assert view.toward((0, 0), ["right", "left"]) is Move("left") is Move.LEFT
    assert snakery.make("serpent").view().hits("up") == []


def test_moves_are_still_numbers():
    assert {0: "a"}[Move.UP] == {Move.UP: "a"}[0] == "abcd"[Move.UP]
    assert Move.LEFT == 3 != Move.UP and Move.UP != [0]
    with pytest.raises(ValueError, match="north"):
        Move("north")


class Roomy(Bot):
    """The classic starter, with its hint followed."""

    def move(self, view):
        most = max(map(view.room, Move))
        return view.toward(view.nearest_food, [way for way in Move if view.room(way) == most])


class Wary(Bot):
    """The Serpent starter, with its hint followed."""

    def move(self, view):
        clear = sorted(view.safe_moves(), key=lambda move: "hazard" in view.hits(move))
        if view.pressure > 100 and view.walls:
            return view.toward(min(view.walls, key=view.distance), clear)
        return view.toward(view.bonus or view.nearest_food, clear)


@pytest.mark.parametrize(("game", "hinted"), [("classic", Roomy), ("serpent", Wary)])
def test_following_a_starters_hint_beats_the_starter(game, hinted):
    starter = import_module(f"snakery.rules.{game}.starter").MyBot
    named = by_name(snakery.run(game, [hinted, starter], games=8, seed=1, jobs=1, max_ticks=2000))
    better, plain_one = named[hinted.__name__], named["MyBot"]
    assert better.mean["score"] > plain_one.mean["score"]
    assert "starved" not in better.ends
