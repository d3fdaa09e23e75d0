"""Finding and opening other programs' files of games, which count as replays."""

from codecs import BOM_UTF8
from pathlib import Path

from snakery.errors import InputError, Mismatch
from snakery.replay.downloads import Download, as_address
from snakery.replay.recorders import MoveRecorder
from snakery.replay.replay import Replay
from snakery.rules.registry import named_games
from snakery.storage import files

MAX_GAME_FILE_BYTES = 1 << 28
OPENING_BYTES = 1 << 12


def replays_at(path: Path) -> list[Path]:
    """The file itself, or a folder's replays and games in their own formats, at any depth."""
    if not path.is_dir():
        return [path]
    found = path.rglob("[!.]*.*")
    return sorted(file for file in found if file.suffix == ".replay" or _is_game_file(file))


def _is_game_file(path: Path) -> bool:
    """The suffix does not settle it, since logs and data sets have the same."""
    for spec in named_games().values():
        if spec.game_file and path.suffix.lower() == spec.game_file.suffix and path.is_file():
            with path.open("rb") as file:
                if spec.game_file.opening.match(file.read(OPENING_BYTES).removeprefix(BOM_UTF8)):
                    return True
    return False


def from_game_file(path: Path) -> Replay:
    return _from_content(files.read_bytes(path, MAX_GAME_FILE_BYTES), str(path))


def from_address(path: Path) -> Replay:
    """Each game that has a site is asked in turn. If all refuse, the first says why."""
    address, errors = as_address(path), []
    for spec in named_games().values():
        if spec.game_file and spec.game_file.download:
            try:
                content = spec.game_file.download(address, Download(MAX_GAME_FILE_BYTES).get)
            except InputError as error:
                errors.append(error)
            except ValueError as error:
                errors.append(InputError(f"{address} is not an address ({error}): copy it again."))
            else:
                return _from_content(content, address)
    raise errors[0]


def _from_content(content: bytes, name: str) -> Replay:
    content = content.removeprefix(BOM_UTF8)
    for spec in named_games().values():
        if spec.game_file and spec.game_file.can_read(content):
            try:
                game, players, moves = spec.game_file.read(content, spec)
            except Mismatch as error:
                raise Mismatch(f"{name} breaks the rules: {error}.") from None
            except (ValueError, RecursionError) as error:
                raise InputError(
                    f"{name} cannot be read as a game of {spec.name}: {error}"
                ) from None
            recorder = MoveRecorder(game)
            recorder.follow(moves)
            return recorder.replay(players)
    raise InputError(f"{name} is not a Snakery replay, nor a whole game in its own format.")
