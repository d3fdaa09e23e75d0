"""A pool of players, from which an environment draws an opponent for each episode."""

import copy
import math
import os
import shutil
import tempfile
import weakref
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from numbers import Real
from os import PathLike
from pathlib import Path
from typing import Any

from snakery.agents.base import Agent
from snakery.agents.registry import BRAIN_SUFFIX, WITH_SENSORS
from snakery.envs.options import MOST, whole_number
from snakery.errors import InputError, unknown
from snakery.lazy import load
from snakery.players.handins.file_names import MODEL
from snakery.policies.onnx_file import MAX_BYTES
from snakery.policies.onnx_policy import OnnxPolicy
from snakery.policies.policy import Policy
from snakery.policies.state import outside_weights
from snakery.rules.registry import named_games
from snakery.storage.files import read_bytes


@dataclass(frozen=True, eq=False)
class GivenPlayer:
    """A PLAYER. What it stands for depends on the game, so each environment resolves it."""

    player: Any
    name: Any = None


class _ModelAsItWas(PathLike[str]):
    """The path of a copy of a model's file, since training may save the next under its name."""

    def __init__(self, name: str, content: bytes) -> None:
        self._file = Path(tempfile.mkdtemp(prefix="snakery-"), name)
        weakref.finalize(self, _remove, self._file.parent, os.getpid())
        self._file.write_bytes(content)

    def __fspath__(self) -> str:
        return str(self._file)

    def __reduce__(self) -> tuple[Any, ...]:
        return _ModelAsItWas, (self._file.name, self._file.read_bytes())


def _remove(folder: Path, owner: int) -> None:
    if os.getpid() == owner:  # A fork only has a copy of the object.
        shutil.rmtree(folder, ignore_errors=True)


class Pool:
    """Give it as one of an environment's `opponents`, once for each seat that it is to fill.

    A change applies from the next episode that is dealt. Past `limit`, the oldest player leaves.
    """

    def __init__(self, players: Any = (), limit: int | None = None) -> None:
        self.limit = None if limit is None else whole_number("limit", limit, 1, MOST)
        self.changes = 0
        """How many times the pool has been changed."""
        self._entries: dict[str, tuple[GivenPlayer, float]] = {}
        self._added = 0
        for entry in entries_of(players):
            self.add(entry.player, entry.name)

    def add(self, player: Any, name: str | None = None, weight: float = 1) -> str:
        """Add a PLAYER, in place of any of the same name, and return its name.

        An object, a brain and a model are copied, so that further training leaves them alone.
        """
        if isinstance(player, Pool | Mapping | list | tuple):
            raise InputError("Add one player at a time: a name, a path, a class or an object.")
        if not isinstance(player, (str, PathLike, type, Agent, *_bot_bases())):
            raise InputError(
                f"A {type(player).__name__} cannot play: wrap a model in a snakery.envs.Policy, or "
                "in snakery.envs.sb3.Checkpoint."
            )
        name = self._name_for(player) if name is None else name
        if not (isinstance(name, str) and name.strip()):
            raise InputError(f"A player's name is text, not {name!r}.")
        added = GivenPlayer(_frozen(player, name), name), _checked(weight)
        self._entries.pop(name, None)
        self._entries[name] = added
        if self.limit and len(self) > self.limit:
            del self._entries[next(iter(self))]
        self._added += 1
        self.changes += 1
        return name

    def remove(self, name: str) -> None:
        del self._entries[self._known(name)]
        self.changes += 1

    def set_weight(self, name: str, weight: float) -> None:
        """A player is drawn in proportion to its weight."""
        self._entries[name] = self._entries[self._known(name)][0], _checked(weight)
        self.changes += 1

    def weighted(self) -> list[tuple[GivenPlayer, float]]:
        return list(self._entries.values())

    def __iter__(self) -> Iterator[str]:
        """The names, the oldest first."""
        return iter(list(self._entries))

    def __len__(self) -> int:
        return len(self._entries)

    def __repr__(self) -> str:
        return f"Pool({list(self)})"

    def _known(self, name: str) -> str:
        if not isinstance(name, str) or name not in self._entries:
            raise unknown("player of the pool", str(name), self._entries)
        return name

    def _name_for(self, player: Any) -> str:
        if isinstance(player, str | PathLike):
            return str(player)
        kind = player if isinstance(player, type) else type(player)
        name = player.default_name if isinstance(player, OnnxPolicy) else kind.__name__
        return f"{name} {self._added + 1}"


def entries_of(players: Any) -> Iterator[GivenPlayer]:
    """Each PLAYER of a list, or of a dict by name."""
    if isinstance(players, Mapping):
        yield from (GivenPlayer(player, name) for name, player in players.items())
    elif isinstance(players, list | tuple):
        yield from (entry for player in players for entry in entries_of(player))
    else:
        yield GivenPlayer(players)


def _bot_bases() -> set[type]:
    return {game.bot_api.base for game in named_games().values()}


def _frozen(player: Any, name: str) -> Any:
    if isinstance(player, str | PathLike):
        own = WITH_SENSORS.fullmatch(str(player))
        path, sensors = own.group("path", "sensors") if own else (player, None)
        if Path(path).suffix.lower() == BRAIN_SUFFIX:
            return load("snakery.brains.brain:Brain").load(Path(path).expanduser(), sensors)
        file = Path(player).expanduser()
        if MODEL.search(file.name) and (file.is_file() or "=" not in str(player)):
            return _ModelAsItWas(file.name, read_bytes(file, MAX_BYTES))
    if isinstance(player, Policy) and (outside := outside_weights(player)):
        raise InputError(
            f"{name} plays by `{outside}`, which is outside it, and so would go on changing in the "
            "pool: keep that in an attribute of the policy, as in self.network = network."
        )
    try:
        return copy.deepcopy(player)
    except (TypeError, RuntimeError) as error:
        advice = "have it hold only its weights, or a network that is not being trained"
        raise InputError(f"{name} cannot be copied ({error!s:.100}): {advice}.") from error


def _checked(weight: Any) -> float:
    if not (isinstance(weight, Real) and math.isfinite(weight) and 0 <= float(weight) <= MOST):
        raise InputError(f"A weight is a number from 0 to {MOST:,}, not {weight!r}.")
    return float(weight)
