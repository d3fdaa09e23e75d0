from pathlib import Path
from typing import Annotated

from typer import Argument, Exit


def verify(
    paths: Annotated[
        list[Path], Argument(metavar="REPLAY...", help="Replay files, or folders of them.")
    ],
) -> None:
    """Play replays again, and check that they go as recorded. Exits with 1 if any does not."""
    import sys

    from snakery.errors import InputError
    from snakery.replay import Mismatch, Replay
    from snakery.text import printable

    status = 0
    for path in paths:
        replays = sorted(path.rglob("[!.]*.replay")) if path.is_dir() else [path]
        if not replays:
            raise InputError(f"There are no .replay files in {path}.")
        for file in replays:
            try:
                replay = Replay.load(file)
                replay.verify()
            except Mismatch as error:
                print(printable(f"FAIL {file}: {error}"))
                status = max(status, 1)
            except InputError as error:
                reason = str(error) if str(file) in str(error) else f"{file}: {error}"
                print(printable(f"Error: {reason}"), file=sys.stderr)
                status = 2
            else:
                extent = " (a custom mode: its frames are intact)" if replay.film else ""
                print(printable(f"ok   {file}: {replay.game}, {replay.ticks:,} ticks{extent}"))
    raise Exit(status)
