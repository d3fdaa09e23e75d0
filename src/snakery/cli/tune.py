"""The command `snakery tune`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from snakery.cli import options


def tune(
    game: options.Game,
    player: Annotated[
        str, Argument(metavar="PLAYER", help="An agent, file.py:Class or a bot's folder.")
    ],
    ranges: Annotated[
        list[str],
        Argument(metavar="KEY=LOW..HIGH...", help="Such as DEPTH=1..6 or W_FOOD=0.0..2.0."),
    ],
    against: Annotated[
        list[str] | None,
        Option(metavar="PLAYER", help="An opponent of every candidate. Repeatable."),
    ] = None,
    games: Annotated[
        int, Option(metavar="N", help="The most games in all. A fifth is kept for the check.")
    ] = 3000,
    duel: options.Duel = False,
    measure: options.Measure = None,
    margin: options.Margin = None,
    allow_faults: Annotated[
        bool,
        Option("--allow-faults", help="Let a candidate fail or miss moves, and go by its score."),
    ] = False,
    seed: options.Seed = None,
    assignments: options.Set = None,
    config: options.Config = None,
    seats: options.BoardSeats = None,
    limit: options.Limit = None,
    jobs: options.Jobs = None,
    cluster: options.Cluster = None,
    out: Annotated[
        Path | None,
        Option(metavar="DIR", help="Keep the trials, a picture and the check. Repeat to resume."),
    ] = None,
    as_json: Annotated[bool, Option("--json", help="Print the result as JSON.")] = False,
) -> None:
    """Search for the best values of a player's options, and test them on fresh seeds."""
    import json
    import sys
    from contextlib import redirect_stdout

    from snakery.cli.reproduce_failure import given_options
    from snakery.cli.tuning_display import show_tuned, tuning_bar
    from snakery.safe_text import say
    from snakery.settings import configure
    from snakery.storage.folder_listing import EFFECTS
    from snakery.tuning.ranges import split_ranges
    from snakery.tuning.tuner import TuneOptions, Tuner

    wishes = {"games": games, "jobs": jobs, "seats": seats, "duel": duel, "measure": measure}
    plan = configure(TuneOptions(), wishes | {"margin": margin, "allow_faults": allow_faults})
    terms = options.read_settings(config, assignments), options.read_pairs(limit, "--limit")
    with (
        redirect_stdout(sys.stderr if as_json else sys.stdout),
        Tuner(
            game, player, split_ranges(ranges), against, plan, seed, *terms, out, cluster
        ) as tuner,
    ):
        for note in tuner.notes:
            say(note)
        if seed is None:
            say(f"To search the same way again, add --seed {tuner.seed}")
        try:
            with tuning_bar(games) as show:
                tuned = tuner.run(show)
        except KeyboardInterrupt:
            say(f"The answer so far, which is untested: {tuner.best_player}")
            if tuner.can_resume:
                say("The same command resumes.")
            raise
    for note in tuned.notes:
        say(note)
    if as_json:
        print(json.dumps(tuned.to_dict()))
    else:
        same = given_options(
            against=against, duel=duel, measure=measure, margin=margin, seats=seats
        )
        same += given_options(set=assignments, config=config, limit=limit)
        show_tuned(
            tuned,
            ["compare", game, tuned.player, player, *same, *["--allow-faults"] * allow_faults],
        )
    if out:
        say(f"The picture is {out / EFFECTS}")
