"""A brain as an agent, and as a file."""

import os
import re
import zlib
from collections.abc import Mapping
from typing import Any, Literal

import msgspec
import numpy as np
from numpy.typing import ArrayLike

from snakery.agents.compiled import CompiledAgent, Decide
from snakery.brains.inference import header_of, layer_outputs, move_kernel, new_memory
from snakery.brains.network import MAX_WEIGHT, Network, Shape
from snakery.brains.sensor_signature import changed_labels, signature, signature_digest
from snakery.core.compiler.jit import Words
from snakery.core.moves import MAX_SIDE
from snakery.errors import InputError
from snakery.frame import Reasoning
from snakery.rules.observing.sensors import (
    DEFAULT_GAME,
    sensors_given,
    sensors_in_file,
    sensors_named,
)
from snakery.rules.registry import game_named
from snakery.storage import files
from snakery.storage.format_errors import FileFormat

FORMAT = FileFormat("brain", 1, "copy it again, or evolve it anew")
MAX_BYTES = 4 << 20


class Header(msgspec.Struct):
    format: Literal["snakery brain"]
    version: int


class BrainFile(Header, omit_defaults=True):
    """The JSON of a .brain file. Its field names are part of the format."""

    about: dict[str, int | float | str]
    sensors: str
    own_sensors: bool
    shape: Shape
    checksum: int
    weights: list[float]
    labels: list[str] = []
    signature: list[float | None] = []
    """This and `labels` describe a user's own sensors. Older files lack both."""
    game: str = DEFAULT_GAME
    """The game that the sensors read, unless they read any."""


class Brain(CompiledAgent):
    """A network with its weights. `about` says where it came from."""

    def __init__(
        self, network: Network, genome: ArrayLike, about: Mapping[str, Any] | None = None
    ) -> None:
        weights = np.asarray(genome, float)
        if weights.shape != (network.genes,) or not (np.abs(weights) <= MAX_WEIGHT).all():
            raise InputError(
                f"A {network} network needs {network.genes} weights, each within ±{MAX_WEIGHT:g}."
            )
        self.network, self.genome = network, weights.astype(np.float32)
        self.about = dict(about or {})
        self.plays_games = (network.sensors.game.name,) if network.sensors.game else ()

    def __repr__(self) -> str:
        return f"<Brain {self.network.sensors} {self.network} {self.checksum():08x}>"

    def checksum(self) -> int:
        design = msgspec.json.encode([self.network.sensors.name, self.network.shape])
        return zlib.crc32(design + self.genome.astype("<f4").tobytes())

    def build(self, game: Any) -> tuple[Decide, Words]:
        self._seats = game.seats
        return move_kernel(self.network, game.spec), new_memory(self.network, game, self.genome)

    def notice(self, game: Any) -> None:
        if game.seats != self._seats:
            self.prepare(game)

    def fingerprint(self) -> str:
        """A digest of the brain, in which a user's sensors are identified by what they read."""
        is_own = not self.network.sensors.built_in
        return f"{self!r} {signature_digest(self.network, *self._board()) if is_own else ''}"

    def reasoning(self, game: Any) -> Reasoning:
        outputs = layer_outputs(self.network, self.memory)[-1].ravel().tolist()
        moves = (int(header_of(self.memory).heading + turn) % 4 for turn in (-1, 0, 1))
        return Reasoning(values=dict(zip(moves, outputs, strict=True)))

    def save(self, path: str | os.PathLike[str]) -> None:
        files.write_bytes(files.as_path(path, "`path`"), self.to_bytes())

    def to_bytes(self) -> bytes:
        sensors = self.network.sensors
        design = sensors.name, not sensors.built_in, self.network.shape
        weights = [float(f"{weight:.9g}") for weight in self.genome.tolist()]
        stored = BrainFile(
            "snakery brain", FORMAT.version, self.about, *design, self.checksum(), weights
        )
        stored.game = sensors.game.name if sensors.game else DEFAULT_GAME
        if not sensors.built_in:
            stored.labels = sensors.labels
            stored.signature = list(signature(self.network, *self._board()))
        return msgspec.json.encode(stored) + b"\n"

    @classmethod
    def load(cls, path: str | os.PathLike[str], sensors: Any = None) -> "Brain":
        """A file holds no code, so a brain that was evolved with your own `sensors` needs them.

        Give the object, "file.py:NAME", or a list of several.
        """
        sensors = sensors_in_file(sensors) if isinstance(sensors, str) else sensors
        content = files.read_bytes(files.as_path(path, "`path`"), MAX_BYTES)
        with FORMAT.decoding(path, "it is cut short, or not a brain at all"):
            text = content.decode("utf-8-sig")
            FORMAT.check_version(path, msgspec.json.decode(text, type=Header).version)
            stored = msgspec.json.decode(text, type=BrainFile)
        if sensors is None and stored.own_sensors:
            raise InputError(
                f"{path} was evolved with sensors of its maker's own, {stored.sensors!r}: name "
                f"them, as in {path}:sensors=file.py:NAME, or use Brain.load(path, sensors)."
            )
        # Unlike `find_game`, this would not run a file that the brain names.
        game = game_named(stored.game)
        if isinstance(sensors, list | tuple):
            sensors = sensors_given(sensors, game or DEFAULT_GAME)
        if sensors is None and game is None:
            raise InputError(f"{path} is a brain for {stored.game!r}: install that game.")
        if sensors is not None and {one.name for one in sensors.parts} < {
            *stored.sensors.split("+")
        }:
            sensors = sensors_named(stored.sensors, game or sensors.game, own=sensors)
        if sensors is not None and sensors.name != stored.sensors:
            raise InputError(f"{path} needs the sensors {stored.sensors!r}, not {sensors.name!r}.")
        try:
            network = Network(sensors or sensors_named(stored.sensors, game), stored.shape)
            brain = cls(network, stored.weights, stored.about)
        except InputError:
            if sensors is not None:
                raise InputError(
                    f"The weights in {path} do not fit the sensors {sensors.name!r}: give them "
                    "with the readings that they had when it was evolved."
                ) from None
            raise FORMAT.damaged(path, "its weights do not fit its sensors and layers") from None
        if brain.checksum() != stored.checksum:
            raise FORMAT.damaged(path, "its checksum is wrong")
        if stored.signature and len(stored.signature) != len(network.inputs_used):
            raise FORMAT.damaged(path, "its signature does not fit its sensors")
        if changed := brain._changed_readings(stored):
            raise InputError(
                f"The sensors {stored.sensors!r} have changed since {path} was evolved, in what "
                f"they read for {', '.join(changed[:5])}: give them as they were, or evolve anew."
            )
        return brain

    def _changed_readings(self, stored: BrainFile) -> list[str]:
        labels = self.network.sensors.labels
        if labels != stored.labels and sorted(labels) == sorted(stored.labels):
            return [now for now, was in zip(labels, stored.labels, strict=True) if now != was]
        if not stored.signature:
            return []
        return changed_labels(self.network, stored.signature, *self._board())

    def _board(self) -> tuple[int, int]:
        """The width and height that it was evolved on, or the usual ones if it does not say."""
        sides = re.fullmatch(r"(\d{1,4}) x (\d{1,4})", str(self.about.get("board")))
        width, height = map(int, sides.groups()) if sides else (10, 10)
        return min(max(width, 2), MAX_SIDE), min(max(height, 2), MAX_SIDE)
