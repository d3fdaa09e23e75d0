"""`tactician` in Battlesnake: its search, its flood fill, and what it offers to show."""

import json

import pytest
from battlesnakes import main_py, position, request
from support import ROOT, by_name, command, plain, write

import snakery
from snakery.agents.tactician.memory import search_of
from snakery.core.moves import Move
from snakery.frame import Mistake

ALONG_THE_WALL = [(2, 0), (1, 0), (0, 0)]
ONE_AHEAD = [(3, 1), (2, 1), (1, 1), (0, 1)]
POCKET = [(1, 2), (2, 2), (2, 1), (2, 0), (3, 0), (4, 0), (5, 0), (6, 0), (6, 1), (6, 2), (6, 3)]
LID = [(0, 5), (0, 4), (0, 3), *[(0, 2)] * 9]
"""With POCKET, it shuts in the four cells of the bottom left corner."""


def thinker(game, seat=0, **options):
    agent = snakery.agent("tactician", **{"nodes": 3000} | options)
    return agent, agent.move(game, seat)


def test_it_finds_a_forced_win_and_knows_a_forced_loss():
    game = position(ONE_AHEAD, ALONG_THE_WALL)
    agent, move = thinker(game)
    assert (move, agent.chances(game, 0)[move], agent.chances(game, 1)) == (
        Move.DOWN,
        1,
        {Move.RIGHT: 0},
    )


def test_it_keeps_out_of_a_dead_end_with_food_in_it():
    game = position(POCKET, LID, food=[(1, 1)])
    agent, move = thinker(game)
    assert move == Move.UP and agent.chances(game)[Move.DOWN] == 0


def test_it_eats_when_it_must_and_keeps_out_of_fatal_hazards():
    hungry = position(ALONG_THE_WALL, [(6, 6)], food=[(2, 3)], health=[3])
    assert thinker(hungry)[1] == Move.UP
    hazards = {"hazards": [(2, 1)], "food": [(2, 2)], "settings": {"hazard_damage": 100}}
    assert thinker(position(ALONG_THE_WALL, [(6, 6)], **hazards))[1] == Move.RIGHT


def test_in_a_crowd_it_eats_at_once_but_never_bets_on_a_rival_giving_way():
    far, equal = [(6, 6), (6, 5), (6, 4)], [(2, 2), (2, 3), (2, 4)]
    free = position(ALONG_THE_WALL, far, [(0, 6), (0, 5), (0, 4)], food=[(2, 1)])
    assert thinker(free)[1] == Move.UP
    assert thinker(position(ALONG_THE_WALL, far, equal, food=[(2, 1)]))[1] == Move.RIGHT


def steps_from(game, head):
    """A plain breadth-first search on an empty board."""
    steps, queue = {head: 0}, [head]
    for x, y in queue:
        for near in ((x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)):
            if game.settings.wraps:
                near = near[0] % game.width, near[1] % game.height
            if near not in steps and 0 <= near[0] < game.width and 0 <= near[1] < game.height:
                steps[near] = steps[x, y] + 1
                queue.append(near)
    return steps


@pytest.mark.parametrize("ruleset", ["standard", "wrapped"])
@pytest.mark.parametrize("size", [(7, 5), (11, 11), (16, 8), (15, 13)])
def test_each_cell_goes_to_the_nearer_snake_and_a_tie_to_the_longer(ruleset, size):
    heads = [(0, 1), (size[0] - 3, size[1] - 1)]
    game = position([heads[0]] * 2, [heads[1]] * 3, size=size, settings={"ruleset": ruleset})
    territory = thinker(game, nodes=10)[0].reasoning(game).territory
    short, long = (steps_from(game, head) for head in heads)
    cells = {(x, y): (size[1] - 1 - y) * size[0] + x for x, y in short.keys() - set(heads)}
    assert set(territory[0]) == {cell for at, cell in cells.items() if short[at] < long[at]}
    assert set(territory[1]) == {cell for at, cell in cells.items() if short[at] >= long[at]}


@pytest.mark.parametrize(("stacked", "trapped"), [(0, False), (5, True)])
def test_a_snake_is_trapped_unless_its_tail_gives_way_in_time(stacked, trapped):
    game = position([(0, 0), (1, 0), (1, 1), (1, 2), *[(0, 2)] * (1 + stacked)], [(6, 6)])
    territory = thinker(game, nodes=1)[0].reasoning(game).territory
    assert (len(territory[0]) == 1) == trapped


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"ruleset": "royale", "shrink_every": 10},
        {"ruleset": "wrapped", "width": 9, "height": 7},
        {"ruleset": "constrictor"},
        {"ruleset": "wrapped_constrictor"},
        {"width": 19, "height": 19},
    ],
    ids=str,
)
@pytest.mark.parametrize("rivals", [1, 3])
def test_it_beats_floodfill_in_every_ruleset(settings, rivals):
    players = ["tactician:nodes=150", *["floodfill"] * rivals]
    is_chancy = rivals > 1 and "constrictor" in settings.get("ruleset", "")  # Par is a quarter.
    games, least = (100, 40) if is_chancy else (12, 9)
    results = snakery.run("battlesnake", players, games=games, seed=1, jobs=1, **settings)
    assert by_name(results)["tactician:nodes=150"].wins >= least


@pytest.mark.parametrize(("players", "side"), [(1, 7), (2, 3), (16, 25), (16, 7)])
def test_it_plays_any_number_of_snakes(players, side):
    options = {"seats": players} if players > 1 else {}
    options |= {"width": side, "height": side, "max_ticks": 150, "games": 1, "seed": 0}
    results = snakery.run("battlesnake", ["tactician:nodes=40"] * players, **options)
    assert results.players[0].mean["ticks"] >= (150 if players == 1 else 2)


def test_nodes_repeat_exactly_and_a_clock_is_said_not_to():
    def duel(player, jobs):
        return snakery.run("battlesnake", [player] * 2, games=4, seed=3, jobs=jobs, max_ticks=40)

    assert plain(duel("tactician:level=3", 1)) == plain(duel("tactician:level=3", 2))
    assert not duel("tactician:ms=0.1", 1).repeatable


def test_a_clock_or_a_servers_allowance_takes_the_place_of_the_default_nodes():
    def nodes(allowed=None, **options):
        agent = snakery.agent("tactician", **options)
        if allowed is not None:
            agent.allow(allowed)
        assert agent.move(game) in game.safe_moves(0)
        return search_of(agent.memory).nodes

    game = snakery.make("battlesnake", 0, 2)
    assert nodes() == 20_001 and nodes(60, nodes=500) == 501 == nodes(ms=60_000, nodes=500)
    assert nodes(allowed=0) <= 256 and nodes(ms=0.01) <= 512
    assert nodes(allowed=1) > 20_001


def test_being_watched_does_not_change_its_play():
    game = snakery.make("battlesnake", 2, 3)
    watched, alone = (snakery.agent("tactician", nodes=1200) for _ in range(2))
    rival = snakery.agent("floodfill", 0)
    while 0 in game.playing() and game.ticks < 60:
        move, why = watched.move(game), watched.reasoning(game)
        assert move == alone.move(game)
        assert sum(game.alive) > 2 or why.values[move] == max(why.values.values())
        assert set(why.values) == set(game.safe_moves(0) or [move]) and why.unit == "%"
        game.step([move, rival.move(game, 1), rival.move(game, 2)])
        assert why.path[0] == game.frame().figures[0].cells[0]


def test_a_large_crowded_board_gets_fewer_nodes():
    def searched(**settings):
        game = snakery.make("battlesnake", seed=0, **settings)
        (agent := snakery.agent("tactician", nodes=4000)).move(game)
        return search_of(agent.memory)["nodes"]

    assert searched(players=4) > 4000 > 300 > searched(players=16, width=25, height=25) > 200


def test_analyse_finds_the_move_that_lost_in_an_official_file(tmp_path):
    moves = "return {'move': ['down', 'down', 'left', 'up', 'right', 'up'][turn]}"
    write(
        tmp_path,
        {
            "a/main.py": main_py(moves),
            "b/main.py": main_py("return {'move': 'up' if turn < 1 else 'right'}"),
        },
    )
    start = request(POCKET, LID)
    snakery.run("battlesnake", [tmp_path], games=1, position=start, map="empty", out=tmp_path / "o")
    snakery.record(next(tmp_path.glob("o/replays/*.replay")), file := tmp_path / "game.jsonl")

    analysis = snakery.analyse(file, nodes=2000)
    first = analysis.mistakes[0]
    assert first == Mistake(0, 0, Move.DOWN, Move.UP, 0, first.chance_better)
    assert analysis.chances[1] == analysis.chances[-1] == [0, 1] and 0 < analysis.chances[0][0] < 1
    assert len(analysis.chances) == snakery.Replay.load(file).ticks + 1

    done = command("analyse", file, "--nodes", 2000, "--out", tmp_path / "page.html")
    assert (
        "Tick 0: a went down (0%). Better was up" in done.stdout
        and (tmp_path / "page.html").exists()
    )
    assert (
        json.loads(command("analyse", file, "--nodes", 2000, "--json").stdout)["chances"]
        == analysis.chances
    )


def test_a_lone_snake_that_lives_has_every_chance(tmp_path):
    snakery.run("battlesnake", "floodfill", games=1, seed=0, max_ticks=9, out=tmp_path)
    analysis = snakery.analyse(next(tmp_path.glob("replays/*.replay")), nodes=500)
    assert analysis.chances == [[1]] * 10 and not analysis.mistakes


def test_analyse_refuses_other_games():
    with pytest.raises(snakery.InputError, match="this is classic"):
        snakery.analyse(ROOT / "tests" / "stored" / "classic-v1.replay")
