"""The command `snakery publish`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from snakery.cli import options


def publish(
    results: Annotated[Path, Argument(metavar="RESULTS", help="A folder from `run --out`.")],
    out: Annotated[Path, Argument(metavar="OUT", help="A folder for the site.")],
    every_game: Annotated[
        bool, Option("--all", help="Every game. Default: each player's best and worst.")
    ] = False,
    nicknames: Annotated[
        bool, Option("--nicknames", help="Draw a nickname for each player, and print who is who.")
    ] = False,
    jobs: options.Jobs = None,
) -> None:
    """Write results as a static site with playable games, and no code, prints or faulty lines."""
    from snakery.arena.field import ContestOptions
    from snakery.cli import display
    from snakery.league.publish import Publication
    from snakery.safe_text import say
    from snakery.settings import configure

    jobs = configure(ContestOptions(), {"jobs": jobs}).jobs
    publication = Publication(results, every_game, nicknames)
    with display.progress_bar(len(publication.games)) as progress:
        index = publication.write(out, jobs, progress)
    for name, nickname in publication.nicknames.items() if nicknames else ():
        say(f"{name} is {nickname}")
    say(f"The site starts at {index}")
