"""The last moves of snakes that go out, which the official tool's files leave out."""

import json
import random

import pytest
from battlesnakes import position

import snakery
from snakery.errors import Mismatch
from snakery.rules.battlesnake.official_file import write
from snakery.rules.battlesnake.reading import RULESETS


def lines_of(game, next_moves):
    """Play the game out, and return the lines of its file."""

    def turns():
        yield game
        while not game.done:
            game.step(next_moves())
            yield game

    return [json.loads(line) for line in write(turns())]


def as_official(lines):
    """Without `lastMoves`, and without a `you` that could give a last move away."""
    return [{key: line[key] for key in line if key not in ("lastMoves", "you")} for line in lines]


def opened(lines, folder):
    (file := folder / "game.jsonl").write_text("\n".join(map(json.dumps, lines)))
    replay = snakery.Replay.load(file)
    replay.verify()
    return replay


def measured(standings, measure="length"):
    return [standing.measures[measure] for standing in standings]


def random_game(seed):
    """Any ruleset and 1 to 16 snakes, often crowded, with much food. Returns it and its lines."""
    draw, ruleset = random.Random(seed), RULESETS[seed % len(RULESETS)]
    seats = 1 if ruleset == "solo" else seed // len(RULESETS) % 16 + 1
    side, food = draw.choice([7, 7, 11, 19]), draw.choice([1, 1, 6])
    settings = {"width": side, "height": side, "minimum_food": food, "shrink_every": 5}
    game = snakery.make("battlesnake", seed, seats, ruleset=ruleset, max_ticks=150, **settings)
    agents = [snakery.agent(draw.choice(["greedy", "random"]), seed) for _ in range(seats)]

    def move(seat):
        is_careless = seat not in game.playing() or draw.random() < 0.03
        return draw.randrange(4) if is_careless else agents[seat].move(game, seat)

    return game, lines_of(game, lambda: list(map(move, range(seats))))


@pytest.mark.parametrize("first", range(len(RULESETS)))
def test_our_exports_open_as_they_were_played(first, tmp_path):
    for seed in range(first, 96, len(RULESETS)):
        game, lines = random_game(seed)
        exact, guessed = opened(lines, tmp_path), opened(as_official(lines), tmp_path)
        assert measured(exact.standings) == measured(game.standings())
        for ours, theirs in zip(game.standings(), exact.standings, strict=True):
            assert ours.deaths == theirs.deaths and ours.by == theirs.by
        assert measured(guessed.standings, "place") == measured(game.standings(), "place")


@pytest.mark.parametrize(("food", "length"), [((2, 3), 3), ((3, 2), 3), ((2, 3), 4), ((3, 2), 4)])
def test_two_snakes_meet_on_a_food_or_beside_one_that_stays(food, length, tmp_path):
    game = position([(2, 2), (2, 1), (2, 0)], [(3, 3), (4, 3), (5, 3)], food=[food])
    meet_above = (food == (2, 3)) == (length == 4)
    lines = lines_of(game, lambda: ["up", "left"] if meet_above else ["right", "down"])
    standings = opened(as_official(lines), tmp_path).standings
    assert measured(standings) == [length] * 2
    assert {standing.end for standing in standings} == {"head-collision"}


def test_nine_of_sixteen_go_out_in_one_turn(tmp_path):
    pairs = [
        body
        for x in (1, 5, 9, 13)
        for body in ([(x, 2), (x, 1), (x, 0)], [(x + 1, 3), (x + 1, 4), (x + 1, 5)])
    ]
    others = [[(x, 18), (x, 17), (x, 16)] for x in range(1, 17, 2)]
    food = [(1, 3), (6, 2), (9, 3), (14, 2)]
    game = position(*pairs, *others, food=food, size=(19, 19), settings={"max_ticks": 1})
    lines = lines_of(game, lambda: ["right", "down"] * 4 + ["up"] + ["left"] * 7)
    replay = opened(as_official(lines), tmp_path)
    assert sum(bool(standing.deaths) for standing in replay.standings) == 9
    assert measured(replay.standings) == [3, 3, 4, 4] * 2 + [3] * 8


def test_a_later_line_that_shows_a_fallen_snake_gives_its_last_move(tmp_path):
    bodies = [(0, 2), (0, 1), (0, 0)], [(2, 3), (3, 3), (4, 3), (5, 3)], [(6, 0), (6, 1)]
    game = position(*bodies, food=[(1, 2), (1, 3)], settings={"max_ticks": 2})
    moves = iter([["left", "left", "left"], ["up", "up", "left"]])
    lines = as_official(lines_of(game, lambda: next(moves)))
    lines[-1]["you"] = {"id": "0", "body": [{"x": 0, "y": 1}, {"x": 0, "y": 2}, {"x": 0, "y": 1}]}
    assert opened(lines, tmp_path).standings[0].end == "snake-self-collision"
    assert opened(as_official(lines), tmp_path).standings[0].end == "wall-collision"


@pytest.mark.parametrize("seed", range(6, 30))
def test_a_file_with_no_last_board_opens_with_its_result(seed, tmp_path):
    game, lines = random_game(seed)
    if "winnerId" in lines[-1]:
        del lines[-2]
    replay = opened(as_official(lines), tmp_path)
    assert replay.ticks == game.ticks
    assert measured(replay.standings, "place") == measured(game.standings(), "place")


def test_a_result_that_no_last_turn_could_give_is_refused(tmp_path):
    lines = lines_of(position([(1, 1)] * 3, [(5, 5)] * 3), lambda: ["up", "right"])
    with pytest.raises(Mismatch, match="result"):
        opened([*lines[:2], lines[-1]], tmp_path)
