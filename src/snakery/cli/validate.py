from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from snakery.cli import options

SHOWN_OUTPUT_LINES = 10


def validate(
    path: Annotated[Path, Argument(help="A bot's file or folder, or a class's folder or zip.")],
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
    debug: options.Debug = False,
) -> None:
    """Check one bot or a whole class by playing it. Exits with 1 if any bot fails."""
    from snakery.arena.contest import Contest
    from snakery.arena.plan import Plan
    from snakery.cli import display
    from snakery.hosting.starters import game_for
    from snakery.settings import configure
    from snakery.text import printable

    game = game or game_for(path)
    plan = configure(Plan(debug=debug, sparring=True), {"games": games, "jobs": jobs})
    settings = options.read_settings(config, assignments)
    limits = options.read_pairs(limit, "--limit")
    with Contest(game, [path], plan, seed, settings, limits, out=None) as contest:
        for note in contest.notes:
            display.say(note)
        with display.progress_bar(contest.matches, shown=not debug) as progress:
            results = contest.play(progress)

    out = display.console()
    for player in sorted(results.players, key=lambda player: player.name):
        if player.faults:
            out.print(f"FAIL {player.name}", style="bold red")
        else:
            ends = ", ".join(f"{cause} {count}" for cause, count in player.ends.items())
            summary = f"{player.mean['ticks']:,.0f} ticks, length {player.mean['length']:,.0f}"
            out.print(f"ok   {player.name}: {summary} on average; ends: {ends}", style="green")
        for fault in player.faults:
            display.show_fault(out, fault, player.games)
        if len(results.players) == 1 and player.name in results.output:
            out.print("  It printed, at first:")
            for line in results.output[player.name].splitlines()[:SHOWN_OUTPUT_LINES]:
                out.print(f"    {printable(line[:200])}", style="dim")
    sound = sum(not player.faults for player in results.players)
    out.print(f"\n{sound} of {len(results.players)} passed in {results.game}.")
    raise Exit(sound < len(results.players))
