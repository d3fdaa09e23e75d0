"""The command `snakery debug`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from snakery.cli import options


def debug(
    player: Annotated[str, Argument(metavar="BOT", help="Your bot. It runs with no guards.")],
    position: Annotated[Path, Argument(metavar="POSITION", help="From `snakery position`.")],
    game: Annotated[
        str | None, Option(metavar="G", help="Default: the one that the position or bot is for.")
    ] = None,
    seed: Annotated[int, Option(metavar="S", help="For the bot's random numbers.")] = 0,
    assignments: options.Set = None,
    stop: Annotated[bool, Option(help="Stop at the first line of its move.")] = True,
) -> None:
    """Debug a bot on a saved position. Exits with 1 if its move is fatal, or leads into a trap."""
    from snakery.arena.one_move import ask_through
    from snakery.cli.debugger import in_debugger
    from snakery.safe_text import printable

    call = in_debugger if stop else lambda ask, method: ask()
    settings = options.read_settings(None, assignments)
    answer = ask_through(call, player, position, game, seed, True, settings)
    print(printable(str(answer)))
    raise Exit(not answer.is_lasting)
