"""Each bot's slowest move in a contest, and the command that makes it again."""

import hashlib
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from snakery.arena.commands import as_argument, command, player_option
from snakery.arena.field import Field
from snakery.arena.match import Outcome
from snakery.arena.results import Results
from snakery.core.compiler.cache import cache_folder
from snakery.errors import InputError
from snakery.players.handins.sites import LIST_SUFFIX
from snakery.players.limits import SlowMove, TimedMove
from snakery.players.player import FilePlayer
from snakery.replay import Replay
from snakery.storage import files

MOST_KEPT = 500
"""The most replays of slow moves that the cache keeps for contests with no results folder."""


class _Found(NamedTuple):
    move: TimedMove
    game: int
    replay: str | bytes | None


class SlowMoves:
    def __init__(self, field: Field, folder: Path | None, roster: object) -> None:
        self._field, self._folder, self._roster = field, folder, roster
        bots = (one for one in field.players if isinstance(one, FilePlayer))
        self._servers = {one.name for one in bots if one.entry.server}
        self._servers |= {one.name for one in field.players if one.is_remote}
        self._slowest: dict[str, _Found] = {}

    def add(
        self,
        game: int,
        names: Sequence[str],
        outcomes: Sequence[Outcome],
        replay: str | bytes | None,
    ) -> None:
        """`replay` is a path in the results folder, or else the replay itself if there is one."""
        for name, outcome in zip(names, outcomes, strict=True):
            known = self._slowest.get(name)
            if (move := outcome.slowest) and not (known and known.move.seconds >= move.seconds):
                self._slowest[name] = _Found(move, game, replay)

    def add_to(self, results: Results) -> None:
        """Put each slowest move beside its bot's other times, which also differ between runs."""
        # A league's names can be changed and erased later, so none is kept inside a command.
        players = (one for one in self._field.players if not str(one.given).endswith(LIST_SUFFIX))
        given = {player.name: player.given for player in players}
        latencies = {player.name: player.latency for player in results.players}
        for name, found in self._slowest.items():
            move = SlowMove(
                ms=round(1000 * found.move.seconds, 1),
                game=found.game,
                tick=found.move.tick,
                is_slow=found.move.is_slow,
                command=self._command(bot, name, found) if (bot := given.get(name)) else None,
            )
            if latency := latencies.get(name):
                latency.slowest_move = move
            elif name in results.cpu:
                results.cpu[name] = replace(results.cpu[name], slowest_move=move)

    def _command(self, bot: str, name: str, found: _Found) -> str | None:
        """The `snakery debug` command for this move. A replay that holds only frames has none."""
        with suppress(InputError, OSError):
            if self._folder and isinstance(found.replay, str):
                replay = Replay.load(path := self._folder / found.replay)
            elif found.move.is_slow and isinstance(found.replay, bytes):
                replay, path = Replay.from_bytes(found.replay), _keep(found.replay)
            else:
                return None
            if not replay.film:
                roster = ["--roster", self._roster] if self._roster else []
                moment = ["--tick", found.move.tick, *player_option(name), *roster]
                profile = ["--profile"] * (name not in self._servers)
                return command("debug", bot, as_argument(path), *moment, *profile)
        return None


def _keep(replay: bytes) -> Path:
    """Save a replay in the cache. A slow bot often reads the clock, so no seed repeats its game."""
    folder = cache_folder().parent / "slow-moves"
    folder.mkdir(parents=True, exist_ok=True)
    files.write_bytes(path := folder / f"{hashlib.sha256(replay).hexdigest()[:12]}.replay", replay)
    for old in sorted(folder.glob("*.replay"), key=lambda one: -one.stat().st_mtime)[MOST_KEPT:]:
        old.unlink(missing_ok=True)
    return path
