"""All of Snakery in one table: python benchmarks/everything.py [games agents views envs commands]

Every figure is CPU time, of all the processes involved. results/speed.md has the method.
"""

import functools
import os
import random
import resource
import shutil
import sys
import tempfile
import threading
from collections.abc import Callable
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np
import sessions
from harness import HERE, row, table
from rich.console import Console

import snakery
import snakery.evolve
from snakery.agents.built_in import AGENTS
from snakery.agents.serpent_ladder.presets import PRESETS
from snakery.rules.built_in import built_in_games
from snakery.style import style_of
from snakery.views.keyboard import Keyboard
from snakery.views.panel import Caption
from snakery.views.terminal import TerminalScreen

GAMES = built_in_games()
SEED = random.randrange(10**9)
SCALES = (0.1, 1, 10)
LEAST_SECONDS = 0.2
GAMES_A_RUN, BATCH = 2, 256
TICKS, SHORT_TICKS, BOT_TICKS = 20_000, 200, 100

SCRATCH = tempfile.TemporaryDirectory()
MINEFIELD = f"{HERE.parent}/examples/minefield.py:Minefield"
COMPILED_APART = ("hamilton", "perfect", "fsm", "astar", "planner", "tactician")
"""One agent of each kind, besides the baselines."""


class Work(NamedTuple):
    """A row of the table. `call` and `command` each take a scale."""

    label: str
    call: Callable | None = None
    """Prepares a function that does the work from Python, and returns how many units it did."""
    command: Callable | None = None
    """The arguments of `snakery`."""
    session: Callable = sessions.plainly
    first_run: bool | str = False
    """Whether to time the command with an empty cache, or a script to time so."""


def starter_for(game):
    """A copy, since a bot's neighbours are searched for other bots."""
    return shutil.copy(game.starter, Path(SCRATCH.name, f"{game.name}.py"))


def one_board(players):
    """By default a large field would be seated at several boards."""
    return {"seats": len(players)} if len(players) > 1 else {}


def settings_at(game, scale, ticks=TICKS):
    """The game's defaults, with `scale` times the cells and the items."""
    rules, side = GAMES.get(game, GAMES["sneks"]), scale**0.5
    usual = rules.defaults
    if game == "battlesnake":
        width = min(25, max(7, round(usual.width * side)))
        return {"width": width, "height": width, "max_ticks": ticks}
    if rules.solo:
        counted = ("foods", "walls", "hazards") if game == "serpent" else ()
        items = {name: max(1, round(getattr(usual, name) * scale)) for name in counted}
        board = {"width": round(usual.width * side), "height": round(usual.height * side)}
        return board | items | {"max_ticks": ticks}
    factors = {"rows": side, "columns": side, "food_count": scale, "asteroid_count": scale}
    return {"turn_limit": min(ticks, 1000)} | {
        f"world.{name}": round(getattr(usual.world, name) * factor)
        for name, factor in factors.items()
        if hasattr(usual.world, name)
    }


def seats_at(game, scale):
    if game == "battlesnake":
        return min(16, max(2, round(4 * scale)))
    return 1 if game in GAMES and GAMES[game].solo else max(2, round(10 * scale))


def as_options(settings):
    return [f"--set={name}={value}" for name, value in settings.items()] + [f"--seed={SEED}"]


def new_folder():
    return Path(tempfile.mkdtemp(dir=SCRATCH.name))


def contest(label, game, player, ticks=TICKS, first_run=False):
    def call(scale):
        players, settings = [player] * seats_at(game, scale), settings_at(game, scale, ticks)

        def play(seed):
            options = {"games": GAMES_A_RUN, "jobs": 1} | one_board(players)
            results = snakery.run(game, players, seed=seed, **options, **settings)
            assert not any(one.faults for one in results.players)
            return sum(one.games * max(1, one.mean["ticks"]) for one in results.players)

        return play

    def command(scale):
        options = as_options(settings_at(game, scale, ticks))
        players = [player] * seats_at(game, scale)
        options += [f"--seats={seats}" for seats in one_board(players).values()]
        return ["run", game, *players, f"--games={GAMES_A_RUN}", "--jobs=1", *options]

    return Work(label, call, command, first_run=first_run)


def stepped(name, spec, ticks=2000):
    """The loop of the README."""

    def call(scale):
        seats = seats_at(name, scale)
        game = snakery.make(name, SEED, seats, **settings_at(name, scale, ticks))
        agent = snakery.agent(spec, SEED)

        def play(seed):
            game.reset(seed)
            while not game.done:
                moves = [agent.move(game, seat) for seat in range(seats)]
                game.step(moves[0] if GAMES[name].solo else moves)
            return game.ticks * seats

        return play

    return call


def batched(name):
    def call(scale):
        seats = seats_at(name, scale)
        settings = settings_at(name, scale)
        batch = snakery.Batch(name, BATCH, SEED, players=seats, **settings)
        dealt = batch.states.copy()
        ticks = 1000 if GAMES[name].solo else BOT_TICKS
        moves = [np.full((BATCH, seats), tick % 4) for tick in range(ticks)]  # in a small circle

        def play(seed):
            batch.states[:], batch.done[:], steps = dealt, False, 0
            for codes in moves:
                steps += BATCH - np.count_nonzero(batch.done)
                batch.step(codes)
                if batch.done.all():
                    break
            return steps * seats

        return play

    return call


def games():
    for name, rules in GAMES.items():
        bot, ticks = starter_for(rules), 2000 if rules.solo else BOT_TICKS
        yield contest(f"`{name}`, `greedy`", name, "greedy", first_run=True)
        yield contest(f"`{name}`, the starter bot", name, bot, ticks)
        yield Work(f"`{name}`, `step` with `greedy`", stepped(name, "greedy"))
        yield Work(f"`{name}`, `Batch`", batched(name))
    yield contest("`Minefield`, a Python bot", MINEFIELD, HERE / "bot", BOT_TICKS, True)


def agents():
    for name in AGENTS:
        game = "serpent" if name in PRESETS else "battlesnake" if name == "tactician" else "classic"
        ticks = SHORT_TICKS if name in ("fsm", "tactician") else TICKS
        if name == "ppo":  # Only in Sneks does its model take a board of any size.
            game, ticks = "sneks", SHORT_TICKS
        if name != "greedy":
            yield contest(f"`{name}`, `{game}`", game, name, ticks, name in COMPILED_APART)
    yield contest("`perfect:effort=fast`, `classic`", "classic", "perfect:effort=fast")
    yield contest("`floodfill`, `sneks`", "sneks", "floodfill")
    yield contest("`tactician`, `sneks`", "sneks", "tactician", BOT_TICKS)
    brain = new_folder()
    snakery.evolve.train(seed=SEED, generations=20, jobs=1, out=brain)
    yield contest("A brain, `classic`", "classic", brain / "best.brain", first_run=True)
    for name, game in {"perfect": "classic", "planner": "serpent"}.items():
        yield Work(f"`{name}`, `move` and `step`", stepped(game, name, TICKS))


@functools.cache
def replay_at(scale, game="sneks"):
    """A game in a results folder."""
    out, settings = new_folder(), settings_at(game, scale, SHORT_TICKS)
    settings |= {"snek.respawn": True} if game == "sneks" else {}
    players = ["floodfill"] * seats_at(game, scale)
    snakery.run(game, players, games=1, seed=SEED, out=out, **one_board(players), **settings)
    return out / sessions.PAGE.lstrip("/")


def on_replay(action, frames=SHORT_TICKS + 1):
    def call(scale):
        replay = snakery.Replay.load(replay_at(scale))

        def play(seed):
            action(replay)
            return frames

        return play

    return call


@contextmanager
def terminal_screen(style):
    keys, device = sessions.open_terminal()
    threading.Thread(target=sessions.drain, args=[keys], daemon=True).start()
    with os.fdopen(device, "w", encoding="utf-8") as out:
        yield TerminalScreen(Console(file=out, color_system="truecolor"), Keyboard(), style)


def drawn_on(open_screen):
    def draw(replay):
        with open_screen(style_of(replay.settings)) as screen:
            for frame in replay.frames():
                screen.draw(frame, Caption("Sneks"))

    return on_replay(draw)


def recording(suffix):
    out = new_folder() / f"game{suffix}"
    frames = 1 if suffix == ".png" else SHORT_TICKS + 1
    call = on_replay(lambda replay: snakery.record(replay, out), frames)
    return Work(f"`record` {suffix}", call, lambda scale: ["record", replay_at(scale), out])


def views():
    from snakery.views.window import open_window

    def watch(*options):
        return lambda scale: ["watch", replay_at(scale), "--speed=100000", *options]

    def library(scale):
        return ["watch", replay_at(scale).parents[1]]

    def play(scale):
        return ["play", "--speed=100000", *as_options(settings_at("classic", scale, SHORT_TICKS))]

    watcher = sessions.at_a_terminal((b"Winner:|Tie:", b"q"))
    player = sessions.at_a_terminal((b"to start", b"\t"), (b"Press r or q", b"q"))
    window = watch("--view=window", "--set=graphics.end_delay=0")
    yield Work("`watch`, terminal", drawn_on(terminal_screen), watch(), watcher, first_run=True)
    yield Work("`watch`, window", drawn_on(open_window), window)
    yield Work("`watch`, library", None, library, sessions.from_a_browser)
    yield Work("`play`, on autopilot", None, play, player, first_run=True)
    for suffix in (".html", ".png", ".gif", ".mp4"):
        yield recording(suffix)._replace(first_run=suffix == ".html")


def environment(name, copies=None, **options):
    """Gymnasium's own `make` or `make_vec`, with random actions. Rivals are the env's defaults."""
    import gymnasium

    def call(scale):
        keywords = options | settings_at(name, scale)
        if copies:
            env = gymnasium.make_vec(f"snakery/{name.title()}-v0", copies, **keywords)
        else:
            env = gymnasium.make(f"snakery/{name.title()}-v0", **keywords)
        env.reset(seed=SEED)
        env.action_space.seed(SEED)
        actions = [env.action_space.sample() for _ in range(100)]

        def play(seed):
            for action in actions:
                _, _, ended, cut, _ = env.step(action)
                if not copies and (ended or cut):
                    env.reset()
            return len(actions) * (copies or 1)

        return play

    return call


def parallel_environment(scale):
    seats, draw = seats_at("sneks", scale), random.Random(SEED)
    options = {"players": seats, "observation": "window"} | settings_at("sneks", scale)
    env = snakery.envs.SnakeParallelEnv("sneks", **options)

    def play(seed):
        env.reset(seed)
        steps = 0
        while env.agents:
            steps += len(env.agents)
            env.step({agent: draw.randrange(4) for agent in env.agents})
        return steps

    return play


def every_seat(name, observation):
    def call(scale):
        seats = seats_at(name, scale)
        options = {"players": seats, "observation": observation} | settings_at(name, scale)
        env = snakery.envs.make_parallel_vec(f"snakery/{name.title()}-v0", BATCH, **options)
        env.reset(seed=SEED)
        actions = np.random.default_rng(SEED).integers(4, size=(100, BATCH, seats))

        def play(seed):
            return sum(np.count_nonzero(env.step(each)[4]["end"] == 0) for each in actions)

        return play

    return Work(f"`{name}` `make_parallel_vec`, {observation}", call)


def collected(name):
    def call(scale):
        options = {"games": 10, "observation": "window"} | settings_at(name, scale)
        return lambda seed: len(snakery.envs.collect(name, "floodfill", seed=seed, **options).masks)

    return Work(f"`{name}` `collect`, window", call)


def envs():
    import snakery.envs  # noqa: F401

    for name in GAMES:
        script = (
            f"import gymnasium, snakery.envs; env = gymnasium.make('snakery/{name.title()}-v0'); "
            "env.reset(); env.step(0)"
        )
        first_run = name in ("classic", "serpent", "sneks") and script
        yield Work(f"`{name}` env, planes", environment(name), first_run=first_run)
        vector = environment(name, BATCH, observation="window")
        yield Work(f"`{name}` vector env, window", vector)
    for kind in ("planes", "features", "pixels"):
        vector = environment("classic", BATCH, observation=kind)
        yield Work(f"`classic` vector env, {kind}", vector)
    yield Work("`sneks` PettingZoo env, window", parallel_environment)
    yield from (every_seat("sneks", "window"), every_seat("battlesnake", "planes"))
    yield from map(collected, ("classic", "sneks"))


def evolution(recipe, game="classic"):
    def settings(scale):
        ticks = 2000 if game == "classic" else SHORT_TICKS
        return settings_at(game, scale, ticks) | {"validation_games": 10, "test_games": 2}

    def call(scale):
        options = {"game": game, "generations": 10, "jobs": 1, "settings": settings(scale)}
        return lambda seed: snakery.evolve.train(recipe, seed=seed, **options).steps

    def command(scale):
        options = [f"--out={new_folder()}", *as_options(settings(scale))]
        return ["evolve", game, f"--recipe={recipe}", "--generations=10", "--jobs=1", *options]

    return Work(f"`evolve {game}`, `{recipe}`", call, command, first_run=True)


def commands():
    def validate(scale):
        folder = new_folder()
        for number in range(seats_at("sneks", scale)):
            shutil.copy(HERE / "bot" / "submission.py", folder / f"bot{number}.py")
        return ["validate", folder, "--games=1", "--jobs=1", f"--set=turn_limit={SHORT_TICKS}"]

    def study(scale):
        options = as_options(settings_at("serpent", scale, SHORT_TICKS))
        return ["study", "--quick", "--games=2", "--jobs=1", f"--out={new_folder()}", *options]

    def analyse(scale):
        return ["analyse", replay_at(scale, "battlesnake"), "--view=terminal"]

    def publish(scale):
        return ["publish", replay_at(scale).parents[1], new_folder(), "--jobs=1"]

    verify = on_replay(snakery.Replay.verify)
    yield Work("`verify`", verify, lambda scale: ["verify", replay_at(scale)], first_run=True)
    yield Work("`deaths`", None, lambda scale: ["deaths", replay_at(scale)])
    yield Work("`position`", None, lambda scale: ["position", replay_at(scale), SHORT_TICKS // 2])
    yield Work("`analyse`", None, analyse, first_run=True)
    yield Work("`publish`", None, publish)
    yield Work("`validate`, 2 to 100 bots", None, validate, first_run=True)
    yield Work("`study --quick --games 2`", None, study, first_run=True)
    yield from map(evolution, snakery.evolve.RECIPES)
    yield from (evolution("general", game) for game in ("serpent", "sneks", "battlesnake"))
    yield Work("`new`", None, lambda scale: ["new", new_folder()], first_run=True)
    yield Work("`list`", None, lambda scale: ["list"], first_run=True)


def cpu_seconds():
    usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return sum(usage.ru_utime + usage.ru_stime for usage in usages)


def microseconds_a_unit(play):
    began, units, seed = cpu_seconds(), 0, SEED
    while cpu_seconds() - began < LEAST_SECONDS:
        units += play(seed := seed + 1)
    return (cpu_seconds() - began) * 1e6 / units


def seconds_of_command(work, scale, **environment):
    if isinstance(work.first_run, str):
        arguments = ["-c", work.first_run]
    else:
        arguments = ["-m", "snakery", *map(str, work.command(scale))]
    began = cpu_seconds()
    work.session(arguments, os.environ | environment)
    return cpu_seconds() - began


def two_digits(number):
    rounded = float(f"{number:.2g}")
    return f"{rounded:,.0f}" if rounded >= 10 else f"{rounded:#.2g}"


def measure(work):
    calls = runs = [""] * len(SCALES)
    first = ""
    if work.call:
        work.call(SCALES[0])(SEED)  # compiling is not timed
        calls = [two_digits(microseconds_a_unit(work.call(scale))) for scale in SCALES]
    if work.first_run:
        first = two_digits(seconds_of_command(work, SCALES[0], SNAKERY_CACHE=str(new_folder())))
    if work.command:
        if not work.call:
            seconds_of_command(work, SCALES[0])
        runs = [two_digits(seconds_of_command(work, scale)) for scale in SCALES]
    row(work.label, *calls, *runs, first)


if __name__ == "__main__":
    PARTS = {part.__name__: part for part in (games, agents, views, envs, commands)}
    os.environ |= {"SDL_VIDEODRIVER": "dummy", "BROWSER": "true", "TERM": "xterm-256color"}
    os.environ["XDG_DATA_HOME"] = str(new_folder())  # for the high scores
    chosen = [PARTS[name] for name in sys.argv[1:] or PARTS]
    print(f"Seed {SEED}")
    table("Work", "Python, us: small", "usual", "10x", "Command, s: small", "usual", "10x", "first")
    with SCRATCH:
        for part in chosen:
            for work in part():
                measure(work)
    print(f"\nAll this took {cpu_seconds():.0f} CPU seconds.")
