"""A set of sensors is one kernel, with a label for each number that it writes."""

import inspect
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from snakery import plugins
from snakery.core.compiler.jit import Words, inlined, kernel
from snakery.core.end_reasons import PLAYING
from snakery.errors import InputError, unknown
from snakery.lazy import load
from snakery.rules.kernels import Kernels
from snakery.rules.observing.hints import Hints
from snakery.rules.registry import find_game, game_named

Floats = NDArray[np.float32]
Sense = Callable[[Words, int, Words, Floats], int]
"""`sense(state, seat, scratch, readings)` reads for each pass, and returns the heading."""

DEFAULT_GAME, GENERAL = "classic", "general"
TURNS = ("left", "straight", "right")


class Sensors:
    """`read(state, move, out)` writes a number to `out` for each label, from a state of `game`.

    For a shared board, write it as `read(state, seat, move, out)`.

    With `each_move`, it is called for each of the three moves, and one network rates them in turn.
    Without, it is called once, with the snake's heading, and the network has three outputs.
    Labels may come in named groups, which a recipe can leave out. Naming the groups that are
    `mostly_zero` only saves time.
    """

    def __init__(
        self,
        read: Callable[..., None],
        labels: Sequence[str] | Mapping[str, Sequence[str]],
        each_move: bool = False,
        name: str | None = None,
        mostly_zero: Sequence[str] = (),
        game: Any = DEFAULT_GAME,
    ) -> None:
        groups = labels.items() if isinstance(labels, Mapping) else ((one, [one]) for one in labels)
        self._members = [(group, label) for group, members in groups for label in members]
        self.groups = list(dict.fromkeys(group for group, _ in self._members))
        self.labels = [label for _, label in self._members]
        self.each_move, self.mostly_zero = each_move, mostly_zero
        self.name = name or read.__name__
        self.read: Any = kernel(read)
        self.game: Any = game and find_game(game)
        """Its spec, or None for sensors that read any game."""
        self.origin = ""
        """"file.py:NAME", if they were named so."""

    @property
    def built_in(self) -> bool:
        """Whether their name and their game's are enough to find them."""
        if self.game is None:
            return True
        is_offered = self.game.sensors.get(self.name) is self
        return is_offered and type(game_named(self.game.name)) is type(self.game)

    @property
    def takes_seat(self) -> bool:
        return len(inspect.signature(self.read.py_func).parameters) == 4

    def reader(self, kernels: Kernels, hints: Hints | None) -> Sense:
        """The kernel through which a brain reads them, in a game that has these parts."""
        read, count, passes = self.read, len(self), 3 if self.each_move else 1
        snake, status = kernels.snake, kernels.status
        is_shared, may_skip = not self.game.solo, not self.built_in

        @inlined
        def read_any_seat(state: Words, seat: int, move: int, out: Floats) -> None:
            read(state, move, out)

        read_seat = read if self.takes_seat else read_any_seat

        @inlined
        def sense(state: Words, seat: int, scratch: Words, readings: Floats) -> int:
            heading = snake(state, seat)[1]
            if may_skip:  # A reading that a user's sensors skip must not carry over.
                readings[:] = 0
            if not is_shared or status(state, seat)[0] == PLAYING:
                for turn in range(passes):
                    move = heading if passes == 1 else (heading + turn - 1) & 3
                    read_seat(state, seat, move, readings[turn * count : (turn + 1) * count])
            return int(heading)

        return sense

    def scratch(self, game: Any) -> Words:
        """The space that their reader needs in this game."""
        return np.zeros(0, np.int32)

    def indices(self, groups: Collection[str]) -> list[int]:
        """Where these groups' readings are."""
        return [index for index, (group, _) in enumerate(self._members) if group in groups]

    def __len__(self) -> int:
        return len(self.labels)

    def __repr__(self) -> str:
        return self.name

    def __deepcopy__(self, memo: object) -> Self:
        return self  # a copy would be compiled anew

    def __reduce_ex__(self, protocol: Any) -> Any:
        return (
            (sensors_named, (self.name, self.game)) if self.built_in else super().__reduce_ex__(2)
        )


def sensors_named(name: str | Sensors, game: Any = DEFAULT_GAME) -> Sensors:
    """The `general` sensors, or a set that the game offers. This runs no user's file."""
    if isinstance(name, Sensors):
        return name
    if name == GENERAL:
        general: Sensors = load(f"{__package__}.general:SENSORS")
        return general
    if str(name) not in (offered := find_game(game).sensors):
        raise unknown("sensors", str(name), [GENERAL, *offered])
    return offered[name]


def sensors_in_file(text: str) -> Sensors:
    """Run a user's file in this process, and return the sensors that "file.py:NAME" names."""
    found = plugins.CLASS_IN_FILE.fullmatch(text)
    if not found or found["options"]:
        raise InputError(f"Write sensors in a file as file.py:NAME, not {text!r}.")
    members = vars(plugins.run_file(found["file"]))
    named = {name: one for name, one in members.items() if isinstance(one, Sensors)}
    if not named or found["name"] in members.keys() - named.keys():
        raise InputError(f"{text} names no sensors: add NAME = Sensors(read, labels), and name it.")
    if found["name"] not in named:
        raise unknown("sensors", found["name"], named)
    if not (sensors := named[found["name"]]).built_in:
        sensors.origin = text
    return sensors
