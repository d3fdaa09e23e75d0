"""The command `snakery run`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from snakery.cli import options


def run(
    game: options.Game,
    players: Annotated[
        list[str],
        Argument(metavar="PLAYER...", help="An agent, file.py:Class, a bot, a folder or a URL."),
    ],
    games: Annotated[
        int | None,
        Option(metavar="N", help="Games for each player. Default: 20, and more in a large field."),
    ] = None,
    seed: options.Seed = None,
    assignments: options.Set = None,
    config: options.Config = None,
    seats: options.Seats = None,
    roster: options.Roster = None,
    until_clear: Annotated[
        bool, Option("--until-clear", help="Play until the top places are settled, up to --games.")
    ] = False,
    top: Annotated[int, Option(metavar="N", help="Places that --until-clear settles.")] = 3,
    within: Annotated[
        str | None,
        Option(metavar="TIME", help="End within a time such as 10m, by playing fewer rounds."),
    ] = None,
    limit: options.Limit = None,
    jobs: options.Jobs = None,
    cluster: options.Cluster = None,
    out: Annotated[
        Path | None,
        Option(metavar="DIR", help="Keep results, a report and replays. Repeat to resume."),
    ] = None,
    as_json: Annotated[bool, Option("--json", help="Print the results as JSON.")] = False,
    csv: options.Csv = None,
    round_number: options.Round = None,
    player: options.Player = None,
    debug: options.Debug = False,
    install: Annotated[
        bool, Option("--install", help="First install servers' libraries, from the network.")
    ] = False,
) -> None:
    """Play games, and rank the players."""
    import json
    import sys
    from contextlib import redirect_stdout

    import snakery
    from snakery.arena.contest import Contest
    from snakery.arena.field import ContestOptions
    from snakery.cli import display
    from snakery.cli.reproduce_failure import RepeatCommands, given_options
    from snakery.parallel.forecast import seconds_in
    from snakery.safe_text import say
    from snakery.settings import configure
    from snakery.storage.files import check_target

    if csv and not (out and csv.parent == out):
        check_target(csv)
    wishes = {"games": games, "jobs": jobs, "seats": seats, "top": top, "round": round_number}
    seconds = None if within is None else seconds_in(within)
    plan = ContestOptions(until_clear=until_clear, within=seconds, debug=debug, player=player)
    plan = configure(plan, wishes)
    settings = options.read_settings(config, assignments)
    limits = options.read_pairs(limit, "--limit")
    if install:
        snakery.install(players, game, say)
    with (
        redirect_stdout(sys.stderr if as_json else sys.stdout),
        Contest(game, players, plan, seed, settings, limits, out, cluster, roster) as contest,
    ):
        for note in (told := contest.notes.copy()):
            say(note)
        if seed is None and contest.field.is_repeatable:
            say(f"To play these games again, add --seed {contest.seed}")
        with display.forecast_bar(contest.matches, shown=not debug) as show:
            results = contest.play(on_forecast=show)
    for note in results.notes[len(told) :]:
        say(note)
    if csv:
        results.to_csv(csv)
    if as_json:
        print(json.dumps(results.to_dict()))
    else:
        same = given_options(
            set=assignments, config=config, limit=limit, roster=roster, debug=debug
        )
        seating = given_options(seats=None if contest.runner.solo else contest.field.options.seats)
        several = contest.field.boards > 1 or bool(contest.field.left_out)
        again = RepeatCommands(
            ["run", game, *players], ["watch", game, *players], same + seating, several
        )
        display.show_leaderboard(results, again)
    if out:
        say(f"The report is {out / 'report.html'}")
    elif results.output:
        say("Bots printed. To read it, use --out DIR, --debug or `snakery validate`.")
