from pathlib import Path
from typing import Annotated

from typer import Option

from snakery.cli import options


def study(
    out: Annotated[
        Path, Option(metavar="DIR", help="For the report, the CSV files and the replays.")
    ] = Path("serpent-study"),
    quick: Annotated[
        bool, Option("--quick", help="Few seeds and brief sweeps, for a first look.")
    ] = False,
    games: Annotated[
        int | None, Option(metavar="N", help="Seeds for the ladder. Default: 200, or 8 if quick.")
    ] = None,
    seed: options.Seed = None,
    assignments: options.Set = None,
    config: options.Config = None,
    jobs: options.Jobs = None,
) -> None:
    """Run Serpent's ladder of agents, and report the evidence."""
    from snakery.arena.store import REPORT
    from snakery.cli import display
    from snakery.core.seeds import given_or_drawn
    from snakery.settings import configure
    from snakery.study import report
    from snakery.study.claims import weigh
    from snakery.study.folder import Folder
    from snakery.study.plan import QUICK, Plan, Size
    from snakery.study.play import conduct

    size = QUICK if quick else Size()
    size = configure(size, {"games": size.games if games is None else games, "jobs": jobs})
    plan = Plan(size, given_or_drawn(seed), options.read_settings(config, assignments))
    folder = Folder(out, report.DOCUMENTS)
    if seed is None:
        display.say(f"To play these games again, add --seed {plan.seed}")
    with display.progress_bar(len(plan.trials())) as progress:
        played = conduct(plan, progress)
    claims = weigh(played)
    folder.fill(report.contents(played, claims))
    for claim in claims:
        print(f"{claim.verdict:<13} {claim.statement}")
    display.say(f"The report is {out / REPORT}. For its replays: snakery watch {out}")
