"""The command `snakery install`."""

from typing import Annotated

from typer import Argument, Exit

from snakery.cli import options


def install(
    bots: Annotated[
        list[str], Argument(metavar="PLAYER...", help="A bot's folder, or a class's hand-ins.")
    ],
    limit: options.Limit = None,
) -> None:
    """Install the libraries of bots that are servers, from the network."""
    from snakery.players.servers.installing import install
    from snakery.safe_text import say

    raise Exit(bool(install(bots, report=say, limits=options.read_pairs(limit, "--limit"))))
