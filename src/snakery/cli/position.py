"""The command `snakery position`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option


def position(
    replay: Annotated[
        Path, Argument(metavar="REPLAY", help="A replay, or a game's own file or address.")
    ],
    tick: Annotated[
        int, Argument(metavar="TICK", help="As the views show it: ticks already played.")
    ],
    player: Annotated[
        str | None, Option(metavar="NAME", help="Whose view. Default: the first who is still in.")
    ] = None,
    out: Annotated[Path | None, Option(metavar="FILE", help="Default: print it.")] = None,
) -> None:
    """Take one tick out of a replay, for a bot's tests or for --set position=FILE."""
    from snakery.errors import InputError, unknown
    from snakery.post_mortem import post_mortems
    from snakery.replay import Replay
    from snakery.safe_text import printable
    from snakery.storage import files

    stored = Replay.load(replay)
    if player is not None and player not in stored.players:
        raise unknown("player", player, stored.players)
    game = stored.game_at(tick)
    if game.done:
        raise InputError(f"The game is over at tick {tick}: choose an earlier one.")
    seat = game.playing()[0] if player is None else stored.players.index(player)
    if seat not in game.playing():
        last = max((death.last_tick for death in post_mortems(stored, seat)), default=0)
        raise InputError(f"{player} is out by tick {tick}: choose one up to {last}.")
    text = game.position(seat)
    if out:
        files.check_target(out)
        files.write_bytes(out, f"{text}\n".encode())
    else:
        print(printable(text, keep="\n"))
