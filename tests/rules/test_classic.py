import pickle

import numpy as np
import pytest

import snakery
from snakery import InputError, Move


def play(position, moves="", **settings):
    game = snakery.make("classic", seed=1, position=position.replace("/", "\n"), **settings)
    for move in moves.split():
        game.step(move)
    return game


@pytest.mark.parametrize(
    ("before", "moves", "after", "end"),
    [
        ("r>.. / ...@", "right down", "..d. / ..v@", None),
        ("r>.. / ...@", "left", ".r>. / ...@", None),  # a reversal is ignored
        (".>.. / ...@", "left", "<... / ...@", None),  # but not at length 1
        ("rd. / ^l@", "up", "^d. / ul@", None),  # into the cell that the tail leaves
        ("rrd / .^l / ..@", "up", "rrd / .^l / ..@", "self"),
        (".r> / ..@", "right", ".r> / ..@", "wall"),
        ("rd / @<", "left", "rd / <l", "won"),
    ],
)
def test_board_before_and_after(before, moves, after, end):
    game = play(before, moves)
    assert str(game).replace(" ", "").split() == after.split(" / ")
    assert (game.end, game.done) == (end, end is not None)


def test_a_meal_grows_and_scores_in_the_same_tick():
    game = play("r>@. / ....", "right")
    assert (game.body, game.score, game.ate) == ([(2, 0), (1, 0), (0, 0)], 1, True)
    assert len(game.food) == 1 and game.food[0] not in game.body


@pytest.mark.parametrize(
    ("move", "head"), [("up", (0, 2)), ("left", (3, 0)), ("right", (1, 0)), ("down", (0, 1))]
)
def test_wrapping(move, head):
    assert play(">... / .... / ..@.", move, wrap=True).head == head


def test_starving_and_the_limit():
    def circle(**settings):
        game = play(">.. / ..@", **settings)
        while not game.done and game.ticks < 100:
            game.step(["right", "left"][game.ticks % 2])
        return game.end, game.ticks

    assert circle() == ("starved", 24)
    assert circle(starve_after=5) == ("starved", 5)
    assert circle(starve_after=0) == (None, 100)
    assert circle(max_ticks=7) == ("limit", 7)


def test_apples_are_uniform_over_free_cells():
    game = play("rr>@ / ....")
    counts = dict.fromkeys([(x, 1) for x in range(4)], 0)
    for seed in range(4000):
        copy = game.clone()
        copy.reseed(seed)
        copy.step("right")
        counts[copy.food[0]] += 1
    assert all(900 < count < 1100 for count in counts.values())


def test_a_long_start_is_laid_out_whole():
    game = snakery.make("classic", seed=0, width=50, height=41, start_length=2000, foods=50)
    assert len(set(game.body + game.food)) == 50 * 41
    assert game.view().safe_moves()


def test_reseed_changes_only_the_future():
    game = snakery.make("classic", seed=3)
    other = game.clone()
    other.reseed(4)
    assert str(other) == str(game)
    agents = [snakery.agent("greedy", seed=0) for _ in range(2)]
    while not game.ate:
        moves = [agent.move(each) for agent, each in zip(agents, (game, other), strict=True)]
        game.step(moves[0])
        other.step(moves[1])
    assert other.body == game.body and other.food != game.food


def test_a_pickled_game_plays_on():
    game = pickle.loads(pickle.dumps(play(">... / ...@")))
    game.step(np.int64(Move.RIGHT))
    assert (game.head, game.ticks) == ((1, 0), 1)


@pytest.mark.parametrize("move", [4, -1, "UP", None, [0], 1.5])
def test_a_bad_move_is_refused(move):
    with pytest.raises(InputError, match="is not a move"):
        play(">. / .@").step(move)


def test_a_finished_game_cannot_be_stepped():
    with pytest.raises(InputError, match="game is over"):
        play(">. / .@", "up up")


@pytest.mark.parametrize(
    ("position", "reason"),
    [
        (">. / .", "same number"),
        (".. / .@", "exactly one head"),
        (">x / .@", "cannot hold 'x'"),
        (">. / r.", "along one snake"),
        (">@", "rows and columns"),
    ],
)
def test_a_bad_position_is_refused(position, reason):
    with pytest.raises(InputError, match=reason):
        play(position)
