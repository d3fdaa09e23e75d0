"""`snail_mode`, beside a mock of the site that keeps notes as the official engine does."""

import json
from collections import Counter

import numpy as np
import pytest
from battlesnakes import bot_server, call, points, position, request, serving
from hypothesis import given, settings
from hypothesis import strategies as st
from official_site import SiteGame, Snake
from support import GAMES

import snakery
from snakery.envs import SnakeEnv
from snakery.errors import Mismatch
from snakery.players.handins import Finder
from snakery.players.limits import Limits
from snakery.players.resolve import resolve_players
from snakery.rules.battlesnake.reading import read_request
from snakery.serve.sessions import GameSessions

SNAIL = {"map": "snail_mode", "minimum_food": 0, "food_spawn_chance": 0}
LINE = [(2, 0), (1, 0), (0, 0)]


def test_a_tail_leaves_a_stack_that_fades():
    game, seen = position(LINE, food=[(4, 0)], settings=SNAIL), []
    for move in ("right", "right", "up", "up"):
        game.step([move])
        seen.append(Counter(x for x, _ in game.hazards))
    assert seen == [{0: 3}, {0: 2, 1: 3}, {0: 1, 1: 2}, {1: 1, 2: 4}]  # The meal held its tail.


def test_a_head_that_follows_a_tail_gets_no_stack():
    game = position([(0, 0), (0, 1), (1, 1), (1, 0)], settings=SNAIL)
    game.step(["right"])
    assert (game.hazards, game.health) == ([], [99])


@settings(max_examples=15)
@given(st.integers(0, 10**6))
def test_any_turn_follows_from_the_sites_request_alone(seed):
    site = SiteGame(seed, mode="snail_mode")
    while len(living := site.living) > 1:
        game = snakery.make("battlesnake", 0, position=site.request(living[0], with_dead=False))
        game.step(moves := [site.careless_move(snake) for snake in living])
        site.play(moves)
        assert sorted(game.hazards) == sorted(site.hazards)
        assert game.alive == [not snake.death for snake in living]
        assert all(
            one.death or one.health == own for one, own in zip(living, game.health, strict=True)
        )


def test_a_served_bot_is_sent_the_same_whether_or_not_the_notes_came():
    site = SiteGame(
        mode="snail_mode", snakes=[Snake("a", LINE), Snake("b", [(5, 5), (5, 6), (5, 7)])]
    )
    site.play(["right", "down"])
    plain, noted = site.request(site.snakes[0]), site.request(site.snakes[0])
    noted["board"]["hazards"] += points((x, y + 11) for x, y in site.notes)
    with bot_server() as bot, serving(bot.url) as server:
        for sent in (plain, noted):
            assert "move" in call(server, "/move", sent)
    first, second = (json.loads(body) for path, body, _ in bot.log if "move" in path)
    assert first == second and first["game"]["map"] == "snail_mode"
    assert first["board"]["hazards"] == plain["board"]["hazards"] != noted["board"]["hazards"]


def test_a_served_agent_is_given_the_true_game_whoever_has_died():
    site, (player,) = (
        SiteGame(4, mode="snail_mode"),
        resolve_players("greedy", GAMES["battlesnake"], Finder(GAMES["battlesnake"])),
    )
    with GameSessions(player, Limits()) as sessions:
        while len(living := site.living) > 1:
            body = json.dumps(site.request(living[0])).encode()
            game = sessions.find(read_request(body), body)[1].position
            moves = {snake.id: site.careless_move(snake) for snake in living}
            game.step([moves.get(id, "up") for id in game.transcript.ids])
            site.play(moves.values())
            assert sorted(game.hazards) == sorted(site.hazards)
    assert site.snakes[3].death == "hazard"


def test_a_file_with_a_stack_too_deep_to_count_opens(tmp_path):
    site = SiteGame(mode="snail_mode", snakes=[Snake("a", [(2, 0)] * 3)], hazards=[(9, 9)] * 130)
    turns = []
    for _ in range(6):
        turns.append(site.request(site.snakes[0]))
        site.play(["up"])
    (file := tmp_path / "game.jsonl").write_text(
        "\n".join(map(json.dumps, [turns[0]["game"], *turns]))
    )
    depths = [game.hazards.count((9, 9)) for game in snakery.Replay.load(file).games()]
    assert depths == [127, 127, 127, 127, 126, 125]


def test_tactician_sees_the_trail_that_is_yet_to_be_laid():
    """To the left is a lane that ends where a rival's tail is about to leave a deadly stack."""
    own = [(2, 0), (2, 1), (2, 2), (2, 3)]
    rival = [*((x, 6) for x in range(5, 1, -1)), *((1, y) for y in range(6, 0, -1)), (0, 1), (0, 2)]
    chances = {}
    for map in ("empty", "snail_mode"):
        game = position(own, rival, health=[60], settings=SNAIL | {"map": map})
        chances[map] = snakery.agent("tactician", 0, nodes=3000).chances(game, 0)[snakery.Move.LEFT]
    assert chances["empty"] > 0.02 > 0.005 > chances["snail_mode"]


def test_a_game_comes_back_from_its_export_unless_a_stack_is_changed(tmp_path):
    snakery.run("battlesnake", ["greedy"] * 4, games=1, seed=1, out=tmp_path, map="snail_mode")
    ours = snakery.Replay.load(next(tmp_path.glob("replays/*")))
    snakery.record(ours, file := tmp_path / "game.jsonl")
    theirs = snakery.Replay.load(file)
    assert theirs.settings["map"] == "snail_mode" and theirs.standings == ours.standings
    assert [game.hazards for game in theirs.games()] == [game.hazards for game in ours.games()]
    lines = list(map(json.loads, file.read_text().splitlines()))
    lines[9]["board"]["hazards"].pop()
    file.write_text("\n".join(map(json.dumps, lines)))
    with pytest.raises(Mismatch, match="hazards of turn 8"):
        snakery.Replay.load(file)


def test_stacks_are_drawn_and_observed_by_their_depth():
    start = request(LINE, hazards=[(3, 0)] * 3 + [(4, 6)] * 4 + [(5, 6)] * 8 + [(6, 6)] * 40)
    figures = snakery.make("battlesnake", position=start, **SNAIL).frame().figures
    drawn = {one.name: one.cells for one in figures if one.ground}
    assert drawn == {"hazard": (45,), "deep hazard": (4,), "deadly hazard": (5, 6)}
    for map, levels in (("snail_mode", [3 / 16, 4 / 16, 8 / 16, 1]), ("standard", [1] * 4)):
        env = SnakeEnv("battlesnake", observation="planes", position=start, map=map)
        hazards = env.reset(seed=0)[0][6]
        assert sorted(hazards[np.nonzero(hazards)]) == levels


def test_a_post_mortem_names_a_hazard_that_faded_as_it_killed(tmp_path):
    class Right(snakery.Agent):
        def move(self, game, seat=0):
            return snakery.Move.RIGHT

    start = request(LINE, hazards=[(3, 0)], health=[10])
    snakery.run("battlesnake", [Right], games=1, out=tmp_path, position=start, **SNAIL)
    (death,) = snakery.post_mortems(snakery.Replay.load(next(tmp_path.glob("replays/*"))), 0)
    assert (death.cause, death.hit, death.safe_moves) == ("hazard", "the hazard", ["up"])


def test_royale_takes_no_trails():
    with pytest.raises(snakery.InputError, match="royale has its own map"):
        snakery.make("battlesnake", ruleset="royale", map="snail_mode")
    sent = request(LINE) | {"game": {"ruleset": {"name": "royale"}, "map": "snail_mode"}}
    assert snakery.make("battlesnake", position=sent).settings.shrinks
