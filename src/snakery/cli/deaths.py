"""The command `snakery deaths`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option


def deaths(
    replay: Annotated[Path, Argument(metavar="REPLAY", help="A replay, or a game's own file.")],
    player: Annotated[str | None, Option(metavar="NAME", help="Default: everyone.")] = None,
) -> None:
    """Explain each death in a replay: the board, the last moves, and which moves were safe."""
    from snakery.arena.deaths import deaths_in
    from snakery.arena.misses import load_with_misses
    from snakery.cli import display
    from snakery.errors import unknown
    from snakery.prints import read_prints
    from snakery.safe_text import printable

    stored, prints, out = load_with_misses(replay), read_prints(replay), display.console()
    if player is not None and player not in stored.players:
        raise unknown("player", player, stored.players)
    for seat, name in enumerate(stored.players):
        if player in (None, name):
            found, fault = deaths_in(stored, prints, seat), stored.faults[seat]
            out.print(printable(name) + ("" if found or fault else " did not die."), style="bold")
            for death in found:
                display.show_death(out, death)
            for line in display.missed_moves(stored, seat):
                out.print(f"  It {line}")
            if fault:
                out.print(f"  It failed: {printable(fault)}")
