from pathlib import Path
from typing import Annotated

from typer import Argument, Option


def new(
    folder: Annotated[Path, Argument(metavar="DIR", help="A folder for the bot: your name, say.")],
    game: Annotated[
        str, Option(metavar="G", help="classic, serpent, sneks, space or toroidal.")
    ] = "sneks",
) -> None:
    """Write a starter bot that runs at once."""
    import shlex

    from snakery.games import rule_set
    from snakery.hosting.starters import write_starter
    from snakery.text import printable

    rules = rule_set(game)
    file = write_starter(folder, rules)
    path = printable(shlex.quote(str(folder) if folder.is_absolute() else f"./{folder.as_posix()}"))
    print(f"Wrote {printable(str(file))}. Edit it, and try it:\n")
    print(f"  snakery validate {path}")
    print(f"  snakery run {rules.name} {path} greedy floodfill")
