"""`snakery results` prints the ranking in a results folder, and exports its games."""

from pathlib import Path
from typing import Annotated

from typer import Argument

from snakery.cli import options


def results(
    folder: Annotated[Path, Argument(metavar="DIR", help="A folder that `run --out` wrote.")],
    csv: options.Csv = None,
) -> None:
    """Print a stored contest's ranking, or export its games."""
    from snakery.arena.columns import print_leaderboard
    from snakery.arena.results import Results
    from snakery.cli import display

    stored = Results.load(folder)
    if csv:
        stored.to_csv(csv)
    print_leaderboard(display.console(), stored)
