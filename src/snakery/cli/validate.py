"""The command `snakery validate`."""

from functools import cache
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from snakery.cli import options

SHOWN_BOARDS = 5
"""A bot's later deaths get a line each."""


def validate(
    bots: Annotated[
        str, Argument(metavar="PATH", help="A bot's file, folder or URL, or a class's hand-ins.")
    ],
    game: Annotated[
        str | None,
        Option(metavar="G", help=f"{options.GAME_HELP} Default: the one that the bots are for."),
    ] = None,
    games: Annotated[int, Option(metavar="N", help="Games for each bot.")] = 3,
    seed: options.Seed = 0,
    assignments: options.Set = None,
    config: options.Config = None,
    limit: options.Limit = None,
    jobs: options.Jobs = None,
    roster: options.Roster = None,
    round_number: options.Round = None,
    player: options.Player = None,
    debug: options.Debug = False,
    positions: Annotated[
        Path | None, Option(metavar="DIR", help="Save the position before each death here.")
    ] = None,
) -> None:
    """Check one bot or a whole class by playing it. Exits with 1 if any bot fails."""
    from snakery.arena.commands import as_argument
    from snakery.arena.contest import Contest
    from snakery.arena.deaths import Deaths, save_position
    from snakery.arena.field import ContestOptions
    from snakery.arena.match import MatchResult
    from snakery.cli import display
    from snakery.cli.reproduce_failure import RepeatCommands, given_options
    from snakery.errors import InputError
    from snakery.players.starters import game_for
    from snakery.replay import Replay
    from snakery.safe_text import say
    from snakery.settings import configure

    is_plain_path = Path(bots).exists() or not any(sign in bots for sign in "=@:")
    path = Path(bots) if is_plain_path else as_argument(bots)
    replay = ["validate", as_argument(path), *given_options(game=game and [game])]
    game = game or game_for(path)
    wishes = {"games": games, "jobs": jobs, "round": round_number}
    plan = configure(ContestOptions(debug=debug, sparring=True, player=player), wishes)
    settings = options.read_settings(config, assignments)
    limits = options.read_pairs(limit, "--limit")

    def note_deaths(number: int, names: list[str], played: MatchResult) -> None:
        recorded = cache(lambda: (Replay.from_bytes(played.replay or b""), played.prints))
        for death in deaths.add(number, names, played.outcomes, recorded):
            if positions:
                say(f"Saved {save_position(recorded()[0], death, positions)}")

    with Contest(
        game, [path], plan, seed, settings, limits, None, None, roster, note_deaths
    ) as contest:
        if positions and (contest.runner.spec.file or contest.runner.spec.runner):
            raise InputError("Custom modes and games in files save no positions: drop --positions.")
        deaths = Deaths(len(contest.field.players))
        for note in contest.notes:
            say(note)
        with display.progress_bar(contest.matches, shown=not debug) as progress:
            results = contest.play(progress)

    watch = ["watch", game, as_argument(path), *given_options(sparring=not contest.runner.solo)]
    same = given_options(set=assignments, config=config, limit=limit, roster=roster, debug=debug)
    again = RepeatCommands(replay, watch, same, name_the_player=len(contest.field.players) > 1)
    out = display.console()
    for bot in sorted(results.players, key=lambda bot: bot.name):
        if bot.faults:
            out.print(f"FAIL {bot.name}", style="bold red")
        else:
            ends = ", ".join(f"{cause} {count}" for cause, count in bot.ends.items())
            summary = f"{bot.mean['ticks']:,.0f} ticks, length {bot.mean['length']:,.0f}"
            out.print(f"ok   {bot.name}: {summary} on average; ends: {ends}", style="green")
        display.show_faults(out, results, bot, again)
        display.show_cpu_use(out, results, bot.name)
        display.show_slowest_move(out, results, bot.name, again)
        is_alone = len(results.players) == 1
        display.show_deaths(out, results, bot, deaths, again, SHOWN_BOARDS * is_alone)
        if is_alone and bot.name in results.output:
            display.show_output(out, results.output[bot.name])
    if len(results.players) > 1 and any(deaths.of.values()):
        out.print("\nTo see the boards of a bot's deaths, add --player NAME.")
    sound = sum(not bot.faults for bot in results.players)
    out.print(f"\n{sound} of {len(results.players)} passed in {results.game}.")
    raise Exit(sound < len(results.players))
