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
    from snakery.arena.commands import command
    from snakery.players.starters import language_named, write_starter
    from snakery.rules.registry import find_game
    from snakery.safe_text import printable

    rules = find_game(game)
    file = write_starter(folder, rules, language_named(language, rules))
    path = folder if folder.is_absolute() else f"./{folder.as_posix()}"
    print(f"Wrote {printable(str(file))}. Edit it, and try it:\n")
    named = game if rules.file else rules.name
    print(" ", printable(command("validate", path, *["--game", named] * bool(rules.file))))
    print(" ", printable(command("run", named, path, "greedy", "floodfill")))
