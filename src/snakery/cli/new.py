"""The command `snakery new`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from snakery.cli import options


def new(
    folder: Annotated[Path, Argument(metavar="DIR", help="A folder for the bot: your name, say.")],
    game: Annotated[str, Option(metavar="G", help=options.GAME_HELP)] = "sneks",
    language: Annotated[
        str, Option(metavar="L", help="For battlesnake, it can also be javascript or java.")
    ] = "python",
) -> None:
    """Write a starter bot that runs at once."""
    import shlex

    from snakery.players.starters import language_named, write_starter
    from snakery.rules.registry import find_game
    from snakery.safe_text import printable

    rules = find_game(game)
    file = write_starter(folder, rules, language_named(language, rules))
    path = printable(shlex.quote(str(folder) if folder.is_absolute() else f"./{folder.as_posix()}"))
    print(f"Wrote {printable(str(file))}. Edit it, and try it:\n")
    named = printable(shlex.quote(game)) if rules.file else rules.name
    print(f"  snakery validate {path}" + f" --game {named}" * bool(rules.file))
    print(f"  snakery run {named} {path} greedy floodfill")
