"""Games and frames for the views' tests to draw."""

from snakery import Agent, Replay
from snakery.arena.live_game import SingleMatch
from snakery.arena.match import open_runner
from snakery.frame import Figure, Frame, Gauge, Reasoning
from snakery.replay import FrameRecorder
from snakery.rules.registry import find_game
from snakery.rules.standing import Standing

GREEN, RED, GOLD, VIOLET, GREY = (
    (60, 220, 90),
    (240, 60, 60),
    (250, 200, 40),
    (190, 80, 240),
    (150, 150, 170),
)
WIDTH, HEIGHT = 16, 10


def played(game, players, spectator=lambda frame: True, person=None, **settings):
    with SingleMatch(open_runner(game, settings), players, 1, {}, person) as exhibition:
        return Replay.from_bytes(exhibition.play(spectator, record=True).replay)


class Thinker(Agent):
    """Goes right, and says so."""

    def move(self, game, seat=0):
        return "right"

    def reasoning(self, game):
        x, y = game.head
        ahead = tuple(y * game.width + column for column in range(x + 1, game.width))
        mode = "cruise" if len(ahead) > 2 else "<b>brace"
        return Reasoning(ahead, {0: 0.25, 1: 0.75, 2: float("-inf")}, mode)


def rich_frame(tick=0, name="thick"):
    """All that a frame can hold. At tick 0 the snake's head lies across the right edge."""
    body = tuple(4 * WIDTH + (WIDTH - 1 + tick - behind) % WIDTH for behind in range(4))
    figures = (
        Figure("snake", name, GREEN, body, heading=1, score=10 * tick - 5, thickness=2),
        Figure("food", "apple", RED, (WIDTH + 1,)),
        Figure("bonus", "star", GOLD, (WIDTH + 3,)),
        Figure("hazard", "spike", VIOLET, (WIDTH + 5,)),
        Figure("obstacle", "iron wall", GREY, (WIDTH + 7, WIDTH + 8)),
    )
    gauges = Gauge("clock", 150 - tick, 300), Gauge("pressure", 16 + tick)
    return Frame(tick, WIDTH, HEIGHT, True, figures, gauges)


def rich_replay(name="thick"):
    recorder = FrameRecorder()
    for tick in range(20):
        recorder.add(rich_frame(tick, name))
    return recorder.replay(
        game="rich",
        rules_version=1,
        settings={},
        seed=0,
        players=[name],
        standings=[Standing("limit", False, {"score": 185, "length": 4, "ticks": 19})],
        faults=[None],
    )


def short_game(game, ticks):
    """The players and the settings for a game of any kind that lasts at most so many ticks."""
    spec = find_game(game)
    limit = "turn_limit" if hasattr(spec.settings({}), "turn_limit") else "max_ticks"
    return ["greedy"] if spec.solo else ["greedy", "random", "floodfill"], {limit: ticks}
