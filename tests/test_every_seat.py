"""Each kind of player makes the same moves, and gets the same faults, wherever it is seated.

A place gives the moves that it saw, each with those that the player should have made in that
position, and the text in which it told of any faults.
"""

import re
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any, NamedTuple
from unittest import mock

import pytest
from battlesnakes import bot_server, call, main_py, serving
from leagues import League, wait_for
from onnx_models import model
from servers import need_confinement, server_py
from support import ROOT, bot, skip_unless, wait_until, write

import snakery
from snakery.arena.contest import Contest
from snakery.arena.field import ContestOptions
from snakery.arena.live_game import LiveGame
from snakery.core.moves import ACTION_CODES, FORFEIT, MAINTAIN
from snakery.envs import SnakeEnv, collect, load_model
from snakery.league import practice
from snakery.league.bot_files import BotFiles, from_upload
from snakery.league.playing import Contestant
from snakery.league.rules import Rules
from snakery.sneks.modes import Classic, ClassicConfig
from snakery.sneks.snek_entity import SnekEntity

TICKS, FAILS_AT, SEED = 6, 2, 11
SETTINGS = {
    "sneks": {"turn_limit": TICKS, "world.columns": 30, "world.rows": 20, "world.food_count": 2},
    "battlesnake": {"max_ticks": TICKS, "timeout": 20_000},
}
CIRCLE = "return ('up', 'right', 'down', 'left')[self.get_tick() % 4]"
FILES = {
    ("sneks", "bot"): {"submission.py": bot("pass", CIRCLE)},
    ("sneks", "broken"): {"submission.py": bot(f"1 / (self.get_tick() - {FAILS_AT})", CIRCLE)},
    ("battlesnake", "bot"): {"main.py": main_py()},
    ("battlesnake", "broken"): {"main.py": main_py(f"1 / (turn - {FAILS_AT})")},
}
AGENTS = {"agent": "floodfill", "brain": str(ROOT / "tests/stored/general-v1.brain")}
KINDS = [
    *FILES,
    *((game, kind) for game in SETTINGS for kind in (*AGENTS, "model")),
    *(("battlesnake", kind) for kind in ("url", "server")),
]
FAULT = re.compile(r"(\w+\.py):(\d+), (?:game \d+, )?(?:tick|turn) (\d+)\W+(\w+Error)")
FAULT_CARD = re.compile(r'<b>(.*?)</b> <span class="soft">([^<;]*)')


class Case(NamedTuple):
    game: str
    kind: str
    player: Any
    expected: Callable[[Any, int], set[int]]

    @property
    def named(self):
        return {"it": self.player}

    @property
    def settings(self):
        return SETTINGS[self.game]

    def moves_in(self, replay, name="it"):
        seat, seats = replay.players.index(name), len(replay.players)
        return [
            (replay.moves[game.ticks * seats + seat], self.expected(game, seat))
            for game in replay.games()
            if game.ticks < replay.ticks and seat in game.playing()
        ]

    def positions(self):
        """Those of a game that it survives, whatever it is."""
        game = snakery.make(self.game, SEED, 2, **self.settings)
        while not game.done:
            yield game
            game.step([game.ticks % 4] * 2)


@pytest.fixture(scope="module")
def case(request, tmp_path_factory):
    game, kind = request.param

    def expected(position, seat):
        if kind in AGENTS:  # An agent breaks ties by its own seed.
            return {snakery.agent(AGENTS[kind], seed).move(position, seat) for seed in range(25)}
        if kind == "model":
            return {load_model(player).move(position, seat)}
        tick = position.turn if game == "battlesnake" else position.ticks
        if kind == "broken" and tick == FAILS_AT:
            return {MAINTAIN if game == "battlesnake" else FORFEIT}
        return {tick % 4}

    with ExitStack() as stack:
        if kind == "url":
            player = stack.enter_context(bot_server()).url
        elif kind == "server":
            need_confinement()
            player = write(tmp_path_factory.mktemp("it"), {"main.py": server_py()})
        elif kind == "model":
            player = tmp_path_factory.mktemp("it") / "it.onnx"
            player.write_bytes(model(game, SETTINGS[game], observation="window"))
        else:
            player = AGENTS.get(kind) or write(tmp_path_factory.mktemp("it"), FILES[game, kind])
        yield Case(game, kind, player, expected)


def in_run(case, tmp_path):
    options = {"games": 1, "seed": SEED, "out": tmp_path, "settings": case.settings}
    results = snakery.run(case.game, [case.named, "greedy"], **options)
    return case.moves_in(snakery.Replay.load(next(tmp_path.glob("replays/*")))), str(results)


def in_watch(case, tmp_path):
    live = LiveGame(case.game, case.settings, "browser", None)
    with live.seating([case.named, "greedy"], SEED, {}):
        live.play(lambda frame: True)
    return case.moves_in(snakery.Replay.from_bytes(live.replay)), "\n".join(live.faults)


def in_validate(case, tmp_path):
    played, options = [], ContestOptions(games=1, sparring=True)
    keep = {"on_match": lambda number, names, match: played.append(match.replay)}
    with Contest(case.game, case.named, options, SEED, case.settings, {}, None, **keep) as contest:
        results = contest.play()
    return case.moves_in(snakery.Replay.from_bytes(played[0])), str(results)


def in_debug(case, tmp_path):
    moves, faults, file = [], "", tmp_path / "position.json"
    for game in case.positions():
        file.write_text(game.position(0))
        answer = snakery.ask(case.named, file, game=case.game, debug=True)
        saved = snakery.make(case.game, position=file.read_text())
        if answer.fault:
            faults += answer.fault
        else:
            moves.append((ACTION_CODES[answer.move], case.expected(saved, saved.you)))
    return moves, faults


def in_an_env(case, tmp_path):
    env, faults = SnakeEnv(case.game, opponents=[case.named], record=True, **case.settings), ""
    with env:
        env.reset(seed=SEED)
        try:
            while not any(env.step(env.game.safe_moves(0)[0])[2:4]):
                pass
        except snakery.InputError as error:
            faults = str(error)
        return case.moves_in(env.replay()), faults


def in_collect(case, tmp_path):
    try:
        data = collect(case.game, case.named, 1, seed=SEED, opponents=[], **case.settings)
    except snakery.InputError as error:
        return None, str(error)
    game, moves = snakery.make(case.game, SEED, 1, **case.settings), []
    for action in data.actions.tolist():
        ahead = game.frame().figures[0].heading  # No action is called MAINTAIN.
        moves.append((action, {ahead if m == MAINTAIN else m for m in case.expected(game, 0)}))
        game.step(action)
    return moves, ""


def in_serve(case, tmp_path):
    moves = []
    with serving(case.player) as server:
        for game in case.positions():
            move, expected = call(server, "/move", game.request(0))["move"], case.expected(game, 0)
            if MAINTAIN not in expected:  # The server makes a safe move for a bot that fails.
                moves.append((ACTION_CODES[move], expected))
    return moves, server.said


def in_a_custom_mode(case, tmp_path):
    moves = []

    class Watched(Classic):
        config_class = ClassicConfig

        def step(self):
            (snek,) = (one for one in self.entities if isinstance(one, SnekEntity))
            self._board.ticks, was_out = self.steps, snek.ended
            expected = case.expected(self._board, snek._index)
            super().step()
            moves.extend([(snek._answer, expected)] * (not was_out))

    results = snakery.run(Watched, case.named, games=1, seed=SEED, jobs=1, settings=case.settings)
    return moves, str(results)


def in_a_try(case, tmp_path):
    skip_unless("linux")
    rules = Rules(case.game, case.settings, {}, None)
    if case.kind == "agent":
        it = Contestant("it", agent=case.player)
    elif case.kind == "model":
        it = Contestant("it", from_upload("it.onnx", case.player.read_bytes(), rules.spec, []))
    else:
        ((main, code),) = FILES[case[:2]].items()
        it = Contestant("it", BotFiles(main, {main: code.encode()}))
    with mock.patch.object(practice, "game_page", return_value=b"") as game_page:
        report, _ = practice.try_out(rules, practice.Practice([it], SEED))
    replay = snakery.Replay.from_bytes(game_page.call_args.args[0].replay)
    return case.moves_in(replay), "\n".join(f"{one.where}: {one.message}" for one in report.faults)


PLACES = {
    in_run: KINDS,
    in_watch: KINDS,
    in_validate: KINDS,
    in_debug: KINDS,
    in_an_env: KINDS,
    in_collect: KINDS,
    in_serve: [one for one in KINDS if one[0] == "battlesnake"],
    in_a_custom_mode: [one for one in KINDS if one[0] == "sneks"],
    in_a_try: [one for one in KINDS if one[1] not in ("brain", "url", "server")],
}


def check(case, moves, faults):
    if moves is not None:
        assert len(moves) >= FAILS_AT and all(move in expected for move, expected in moves), moves
    fault = next(iter(FILES.get(case[:2], [""]))), "7", str(FAILS_AT), "ZeroDivisionError"
    assert set(FAULT.findall(faults)) == ({fault} if case.kind == "broken" else set()), faults
    assert moves is not None or case.kind == "broken", faults


@pytest.mark.parametrize(
    ("place", "case"),
    [pytest.param(p, one, id=f"{p.__name__} {one}") for p in PLACES for one in PLACES[p]],
    indirect=["case"],
)
def test_a_player_is_the_same_in_every_place(place, case, tmp_path):
    check(case, *place(case, tmp_path))


@pytest.mark.parametrize("case", FILES, indirect=True, ids=str)
def test_a_bot_is_the_same_on_a_ladder_and_in_a_final(case, tmp_path):
    settings = [f"--set={name}={value}" for name, value in case.settings.items()]
    with League(tmp_path / "league", *settings, game=case.game) as league:
        student = league.student("it", *FILES[case[:2]].values())
        ((on_the_ladder,),) = wait_until(lambda: league.query("SELECT replay FROM games LIMIT 1"))
        (organiser := league.organiser()).post("/finals", data={"games": "1"})
        wait_for(organiser, "/organiser/finals", "is finished")
        pages = student.get("/bot/status").text, organiser.get("/finals/1/feedback/1").text
    in_the_final = min(league.folder.rglob("00001-*.replay")).read_bytes()
    for replay, page in zip((on_the_ladder, in_the_final), pages, strict=True):
        faults = "\n".join(f"{where}: {message}" for message, where in FAULT_CARD.findall(page))
        check(case, case.moves_in(snakery.Replay.from_bytes(replay)), faults)


def test_an_envs_opponent_is_told_of_each_games_start_and_end():
    with (
        bot_server() as server,
        SnakeEnv("battlesnake", opponents=[server.url], max_ticks=2) as env,
    ):
        for seed in (1, 2):
            env.reset(seed=seed)
            for _ in range(2):
                env.step(env.game.safe_moves(0)[0])
    posts = [(path, re.search(rb'"id":"(.*?)"', body)[1]) for path, body, _ in server.log if body]
    assert [path for path, _ in posts] == ["/start", "/move", "/move", "/end"] * 2
    assert len({game for _, game in posts}) == 2
