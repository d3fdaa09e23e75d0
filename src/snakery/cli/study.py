"""`snakery study` runs the Serpent study and prints its verdicts."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from snakery.cli import options


def study(
    players: Annotated[
        list[str] | None,
        Argument(metavar="[PLAYER...]", help="Your own players, to put beside the ladder."),
    ] = None,
    out: Annotated[
        Path, Option(metavar="DIR", help="For the report, the CSV files and the replays.")
    ] = Path("serpent-study"),
    quick: Annotated[
        bool, Option("--quick", help="Few seeds and brief sweeps, for a first look.")
    ] = False,
    games: Annotated[
        int | None, Option(metavar="N", help="Seeds for the ladder. Default: 200, or 12 if quick.")
    ] = None,
    seed: options.Seed = None,
    assignments: options.Set = None,
    config: options.Config = None,
    limit: options.Limit = None,
    jobs: options.Jobs = None,
    cluster: options.Cluster = None,
) -> None:
    """Run Serpent's ladder of agents, and report the evidence."""
    from snakery.arena.commands import command
    from snakery.cli import display
    from snakery.safe_text import printable, say
    from snakery.storage.output_folder import REPORT
    from snakery.study.runner import StudyRunner, plan_for

    plan = plan_for(quick, games, seed, jobs, options.read_settings(config, assignments))
    with StudyRunner(out, plan, players, options.read_pairs(limit, "--limit"), cluster) as runner:
        if seed is None:
            say(f"To play these games again, add --seed {plan.seed}")
        with display.progress_bar(runner.games) as progress:
            claims = runner.run(progress)
    for note in runner.notes:
        say(note)
    for claim in claims:
        print(f"{claim.verdict:<13} {printable(claim.statement)}")
    say(f"The report is {out / REPORT}. For its replays: {command('watch', out)}")
