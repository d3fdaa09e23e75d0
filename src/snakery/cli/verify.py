"""`snakery verify` checks replays, and the rankings that were made from them."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit


def verify(
    paths: Annotated[
        list[Path],
        Argument(metavar="REPLAY...", help="Replay files, folders of them, or results folders."),
    ],
) -> None:
    """Play replays again, and check them and their ranking. Exits with 1 if anything differs."""
    from snakery.arena.audit import check_ranking, check_replay, results_folders
    from snakery.errors import InputError
    from snakery.replay.game_files import replays_at

    status = 0
    for path in paths:
        replays = replays_at(path)
        folders = results_folders(path) if path.is_dir() else []
        if not replays and not folders:
            raise InputError(f"There are no .replay files in {path}.")
        for file in replays:
            status = max(status, _report(file, check_replay))
        for folder in folders:
            status = max(status, _report(folder, check_ranking))
    raise Exit(status)


def _report(path: Path, check: Callable[[Path], str]) -> int:
    """Print what a check finds, and return the exit status that it calls for."""
    from snakery.errors import InputError, Mismatch
    from snakery.safe_text import printable

    try:
        print(printable(check(path)))
    except Mismatch as error:
        print(printable(f"FAIL {path}: {str(error).removeprefix(f'{path} ')}"))
        return 1
    except InputError as error:
        reason = str(error) if str(path) in str(error) else f"{path}: {error}"
        print(printable(f"Error: {reason}"), file=sys.stderr)
        return 2
    return 0
