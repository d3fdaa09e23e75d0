"""The command `snakery serve`."""

from typing import Annotated

from typer import Argument, Option

from snakery.cli import options


def serve(
    player: Annotated[str, Argument(metavar="PLAYER", help="An agent, file.py:Class or a bot.")],
    port: Annotated[int, Option(metavar="P", min=0, max=65535, help="0 takes a free one.")] = 8000,
    listen: Annotated[
        str, Option(metavar="ADDRESS", help="0.0.0.0 lets other machines in.")
    ] = "127.0.0.1",
    margin: Annotated[
        int, Option(metavar="MS", min=0, help="The time that a move leaves for the network.")
    ] = 100,
    color: Annotated[str | None, Option(metavar="#RRGGBB", help="The snake's colour.")] = None,
    limit: options.Limit = None,
) -> None:
    """Answer Battlesnake's HTTP API, for the official site or tool."""
    from snakery.extras import require

    require("http", "`snakery serve`")
    from snakery.serve import server

    server.serve(player, listen, port, margin / 1000, options.read_pairs(limit, "--limit"), color)
