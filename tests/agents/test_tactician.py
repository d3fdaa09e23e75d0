"""`tactician` in Battlesnake: its search, its flood fill, and what it offers to show."""

import copy
import json
import statistics

import pytest
from battlesnakes import main_py, position, request
from support import ROOT, by_name, command, plain, write

import snakery
from snakery.agents.tactician.battlesnake.tree import search_of, tree_of, workspaces
from snakery.agents.tactician.battlesnake.workspace import root_of
from snakery.core.moves import Move
from snakery.frame import Mistake

ALONG_THE_WALL = [(2, 0), (1, 0), (0, 0)]
ONE_AHEAD = [(3, 1), (2, 1), (1, 1), (0, 1)]
POCKET = [(1, 2), (2, 2), (2, 1), (2, 0), (3, 0), (4, 0), (5, 0), (6, 0), (6, 1), (6, 2), (6, 3)]
LID = [(0, 5), (0, 4), (0, 3), *[(0, 2)] * 9]
"""With POCKET, it shuts in the four cells of the bottom left corner."""


CORNERED = [
    (3, 1),
    (3, 0),
    (2, 0),
    (1, 0),
    (0, 0),
    (0, 1),
    (0, 2),
    (1, 2),
    *((2, y) for y in range(2, 8)),
]
HUNTER = [*((x, 2) for x in range(4, 10)), *((10, y) for y in range(2, 11))]
"""HUNTER can meet CORNERED's head above it or to its right. To its left is a dead end."""


def guess():
    return position(CORNERED, HUNTER, size=(11, 11), food=[(5, 8)])


def lines_of(agent, thread=0):
    return root_of(workspaces(agent.memory)[thread]).lines


def thinker(game, seat=0, **options):
    agent = snakery.agent("tactician", 0, **{"nodes": 3000} | options)
    return agent, agent.move(game, seat)


def test_it_finds_a_forced_win():
    game = position(ONE_AHEAD, ALONG_THE_WALL)
    agent, move = thinker(game)
    chances = agent.chances(game, 0)
    assert chances[Move.DOWN] == 1 and chances[move] > 0.99


@pytest.mark.parametrize("level", [3, 4])
def test_it_guesses_unpredictably_rather_than_die_for_certain(level):
    moves = [snakery.agent("tactician", seed, level=level).move(guess()) for seed in range(40)]
    assert set(moves) == {Move.UP, Move.RIGHT}


def test_a_gamble_has_a_chance_and_a_dead_end_has_none():
    outlook = thinker(guess(), nodes=20_000)[0].outlooks(guess())[0]
    assert outlook.is_guess and outlook.chances[Move.LEFT] == 0
    assert 0.01 < outlook.chances[Move.UP] < 0.5 and 0.01 < outlook.chances[Move.RIGHT] < 0.5


def test_it_lives_through_crowded_openings():
    players = ["tactician:level=4", *["floodfill"] * 3]
    results = snakery.run("battlesnake", players, games=60, seed=0, jobs=1, max_ticks=12)
    assert by_name(results)["tactician:level=4"].mean["ticks"] > 11.9


def test_it_keeps_out_of_a_dead_end_with_food_in_it():
    game = position(POCKET, LID, food=[(1, 1)])
    agent, move = thinker(game, nodes=20_000)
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
        {"map": "snail_mode"},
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
    def lines(allowed=None, **options):
        agent = snakery.agent("tactician", **options)
        if allowed is not None:
            agent.allow(allowed)
        assert agent.move(game) in game.safe_moves(0)
        return lines_of(agent), search_of(agent.memory).max_lines

    game = snakery.make("battlesnake", 0, 2)
    assert lines() == (6674, 6674)
    assert lines(60, nodes=600) == (208, 208) == lines(ms=60_000, nodes=600)
    assert lines(allowed=0)[0] <= 32 and lines(ms=0.01)[0] <= 64
    assert lines(allowed=0)[1] > 10**9


def test_threads_share_the_search_and_are_said_not_to_repeat():
    game = position(POCKET, LID, food=[(1, 1)])
    agent, move = thinker(game, nodes=6000, threads=2)
    assert move == Move.UP and lines_of(agent, 0) == lines_of(agent, 1) == 1004
    assert agent.reasoning(game).values[Move.UP] > 0
    assert copy.deepcopy(agent).move(game) == Move.UP
    players = ["tactician:level=2,threads=2", "floodfill"]
    assert not snakery.run("battlesnake", players, games=1, jobs=1, max_ticks=9).repeatable
    with pytest.raises(snakery.InputError, match="threads only in battlesnake"):
        snakery.agent("tactician", threads=2).move(snakery.make("sneks"))


def test_a_servers_free_cores_are_used_only_on_the_clock():
    def threads(cores, **options):
        agent = snakery.agent("tactician", **options)
        for free in cores:
            agent.allow(0.001)
            agent.allow_cores(free)
            agent.move(snakery.make("battlesnake", 0, 2))
        return search_of(agent.memory).threads

    assert (threads([1, 2]), threads([2, 1]), threads([2], level=2)) == (2, 1, 1)


def test_being_watched_does_not_change_its_play():
    game = snakery.make("battlesnake", 2, 3)
    watched, alone = (snakery.agent("tactician", 0, nodes=1200) for _ in range(2))
    rival = snakery.agent("floodfill", 0)
    while 0 in game.playing() and game.ticks < 60:
        move, why = watched.move(game), watched.reasoning(game)
        assert move == alone.move(game)
        assert why.values[move] >= 0.7 * max(why.values.values()) - 1
        assert set(why.values) == set(game.safe_moves(0) or [move]) and why.unit == "%"
        game.step([move, rival.move(game, 1), rival.move(game, 2)])
        assert why.path[0] == game.frame().figures[0].cells[0]


def test_a_large_crowded_board_gets_fewer_nodes():
    def searched(**settings):
        game = snakery.make("battlesnake", seed=0, **settings)
        (agent := snakery.agent("tactician", nodes=4000)).move(game)
        return lines_of(agent)

    assert searched(players=4) > 800 > 60 > searched(players=16, width=25, height=25) > 40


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

    analysis = snakery.analyse(file)
    first = analysis.mistakes[0]
    assert first == Mistake(0, 0, Move.DOWN, Move.UP, 0, first.chance_better)
    assert analysis.chances[1] == analysis.chances[-1] == [0, 1] and 0 < analysis.chances[0][0] < 1
    assert [(one.seat, one.kind, one.move) for one in analysis.verdicts] == [(0, "mistake", first)]
    assert len(analysis.chances) == snakery.Replay.load(file).ticks + 1

    done = command("analyse", file, "--out", tmp_path / "page.html")
    assert done.stdout.startswith("a lost by a mistake at tick 0: it went down (0%).")
    assert (
        "Tick 0: a went down (0%). Better was up" in done.stdout
        and (tmp_path / "page.html").exists()
    )
    assert json.loads(command("analyse", file, "--json").stdout)["chances"] == analysis.chances


def verdicts(folder, start, *scripts):
    """Each snake plays its script's moves, and then keeps to the last."""
    bots = {
        f"{name}/main.py": main_py(f"return {{'move': {moves}[min(turn, {len(moves) - 1})]}}")
        for name, moves in zip("ab", scripts, strict=True)
    }
    settings = {"position": start, "map": "empty", "timeout": 60_000, "seed": 0}
    snakery.run("battlesnake", [write(folder, bots)], games=1, out=folder / "o", **settings)
    found = snakery.analyse(next(folder.glob("o/replays/*.replay"))).verdicts
    return [(one.seat, one.kind, one.tick) for one in found if not one.is_sequel]


def test_analyse_tells_a_lost_guess_from_a_mistake_and_from_a_forced_loss(tmp_path):
    start = guess().position()
    assert verdicts(tmp_path / "1", start, ["right"], ["down"]) == [(0, "guess", 0)]
    assert verdicts(tmp_path / "2", start, ["left"], ["up"]) == [(0, "mistake", 0)]
    shut_in = request([(0, 0), (1, 0), (1, 1), (1, 2), *[(0, 2)] * 6], [(6, 6), (6, 5), (6, 4)])
    assert verdicts(tmp_path / "3", shut_in, ["up"], ["left"]) == [(0, "forced", 0)]


def test_every_loser_gets_a_verdict_and_some_lose_slowly(tmp_path):
    snakery.run(
        "battlesnake", ["floodfill", "tactician:level=2"], games=4, seed=0, jobs=1, out=tmp_path
    )
    kinds = set()
    for path in tmp_path.glob("replays/*"):
        replay, found = snakery.Replay.load(path), snakery.analyse(path, nodes=1000).verdicts
        assert {one.seat for one in found} == {
            seat for seat in (0, 1) if not replay.standings[seat].won
        }
        assert all(one.tick <= one.last_tick <= replay.ticks for one in found)
        assert all(one.move.better != one.move.played for one in found if one.move)
        kinds |= {one.kind for one in found}
    assert "slow" in kinds


def test_a_lone_snake_that_lives_has_every_chance(tmp_path):
    snakery.run("battlesnake", "floodfill", games=1, seed=0, max_ticks=9, out=tmp_path)
    analysis = snakery.analyse(next(tmp_path.glob("replays/*.replay")), nodes=500)
    assert analysis.chances == [[1]] * 10 and not analysis.mistakes


def test_analyse_refuses_other_games():
    with pytest.raises(snakery.InputError, match="this is classic"):
        snakery.analyse(ROOT / "tests" / "stored" / "classic-v1.replay")


def test_on_a_packed_board_it_learns_which_rivals_are_careless():
    names, strong, weak = ["tactician:level=4"] * 2 + ["floodfill"] * 2, [], []
    for seed in range(12):
        game = snakery.make("battlesnake", seed, 4, width=8, height=8, max_ticks=25)
        agents = [snakery.agent(name, seed) for name in names]
        while 0 in game.playing():
            game.step([agent.move(game, seat) for seat, agent in enumerate(agents)])
        beliefs = tree_of(agents[0].memory).carelessness
        strong, weak = [*strong, beliefs[1]], [*weak, beliefs[2]]
    assert statistics.mean(strong) + 0.2 < statistics.mean(weak)
