"""Opening another program's file of a game as a replay."""

from codecs import BOM_UTF8
from pathlib import Path

from snakery.errors import InputError, Mismatch
from snakery.replay.recorders import MoveRecorder
from snakery.replay.replay import Replay
from snakery.rules.registry import named_games
from snakery.storage import files

MAX_GAME_FILE_BYTES = 1 << 28


def from_game_file(path: Path) -> Replay:
    content = files.read_bytes(path, MAX_GAME_FILE_BYTES).removeprefix(BOM_UTF8)
    for spec in named_games().values():
        if spec.game_file and spec.game_file.opening.match(content):
            try:
                game, players, moves = spec.game_file.read(content, spec)
            except Mismatch as error:
                raise Mismatch(f"{path} breaks the rules: {error}.") from None
            except (ValueError, RecursionError) as error:
                raise InputError(
                    f"{path} cannot be read as a game of {spec.name}: {error}"
                ) from None
            recorder = MoveRecorder(game)
            recorder.follow(moves)
            return recorder.replay(players)
    raise InputError(f"{path} is not a Snakery replay, nor a whole game in its own format.")
