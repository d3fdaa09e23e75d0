"""A set of sensors is one kernel, with a label for each number that it writes.

Brains read them, and so do environments, as their features.
"""

import functools
import inspect
import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from snakery import plugins
from snakery.core.compiler.function_pointers import address_of
from snakery.core.compiler.jit import Words, inlined, kernel
from snakery.core.compiler.memory_ops import view_as
from snakery.core.end_reasons import NOT_DEATHS
from snakery.core.grid import NOWHERE
from snakery.errors import InputError, unknown
from snakery.lazy import load
from snakery.rules.kernels import Kernels
from snakery.rules.observing.hints import Hints
from snakery.rules.observing.options import MOST_SETS
from snakery.rules.registry import find_game, game_named
from snakery.rules.spec import GameSpec

Floats = NDArray[np.float32]
Sense = Callable[[Words, int, Words, Floats], int]
"""`sense(state, seat, scratch, readings)` reads for each pass, and returns the heading."""

DEFAULT_GAME, GENERAL = "classic", "general"
UNBOUNDED = float(np.finfo(np.float32).max)
TURNS = ("left", "straight", "right")


class Sensors:
    """`read(state, move, out)` writes a number to `out` for each label, from a state of `game`.

    For a shared board, write it as `read(state, seat, move, out)`.

    With `each_move`, it is called for each of the three moves, and one network rates them in turn.
    Without, it is called once, with the snake's heading, and the network has three outputs.
    Labels may come in named groups, which a recipe can leave out. Naming the groups that are
    `mostly_zero` only saves time. Environments promise that no reading is further than `bound`
    from zero. Given `scratch_size(state)`, it is `read(state, seat, move, scratch, out)`.
    """

    def __init__(
        self,
        read: Callable[..., None],
        labels: Sequence[str] | Mapping[str, Sequence[str]],
        each_move: bool = False,
        name: str | None = None,
        mostly_zero: Sequence[str] = (),
        game: Any = DEFAULT_GAME,
        bound: float = UNBOUNDED,
        scratch_size: Callable[[Words], int] | None = None,
    ) -> None:
        groups = labels.items() if isinstance(labels, Mapping) else ((one, [one]) for one in labels)
        self._name_readings([(group, label) for group, members in groups for label in members])
        self.each_move, self.mostly_zero = each_move, mostly_zero
        self.bound, self._scratch_size = bound, scratch_size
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
        return len(inspect.signature(self.read.py_func).parameters) >= 4

    @property
    def passes(self) -> int:
        """How many times the sensors are read in a tick."""
        return len(TURNS) if self.each_move else 1

    @property
    def parts(self) -> list["Sensors"]:
        return [self]

    def check_fits(self, spec: GameSpec, seats: int) -> None:
        if self.game and not spec.is_one_of((self.game.name,)):
            raise InputError(
                f"The sensors {self.name!r} read {self.game.name}, not {spec.name}: "
                "give Sensors(..., game=) the GAME that they are to read."
            )
        if seats > 1 and not self.takes_seat:
            raise InputError("On a shared board, write sensors as read(state, seat, move, out).")

    def reader(self, kernels: Kernels, hints: Hints | None) -> Sense:
        """The kernel through which they are read, in a game that has these parts."""
        read, count, passes = self.read, len(self), self.passes
        snake, status = kernels.snake, kernels.status
        is_shared, is_users = not self.game.solo, not self.built_in

        @inlined
        def read_any_seat(state: Words, seat: int, move: int, scratch: Words, out: Floats) -> None:
            read(state, move, out)

        @inlined
        def read_seat(state: Words, seat: int, move: int, scratch: Words, out: Floats) -> None:
            read(state, seat, move, out)

        read_once = read if self._scratch_size else read_seat if self.takes_seat else read_any_seat

        @inlined
        def sense(state: Words, seat: int, scratch: Words, readings: Floats) -> int:
            head, heading, _ = snake(state, seat)
            if is_users:  # A reading that a user's sensors skip must not carry over.
                readings[:] = 0
            has_died = is_users and status(state, seat)[0] not in NOT_DEATHS
            if not (is_shared and (has_died or head == NOWHERE)):
                for turn in range(passes):
                    move = heading if passes == 1 else (heading + turn - 1) & 3
                    read_once(
                        state, seat, move, scratch, readings[turn * count : (turn + 1) * count]
                    )
            return int(heading)

        return sense

    def compile_in(self, caller: Callable[[Words, Words, int], int]) -> None:
        """Compile a kernel that reads them now, so that a mistake in them is told plainly."""
        try:
            address_of(caller)
        except InputError as error:
            raise InputError(f"The sensors {self} cannot be compiled. {error}") from None

    def scratch(self, game: Any) -> Words:
        """The space that their reader needs in this game."""
        return np.zeros(self._scratch_size(game.state) if self._scratch_size else 0, np.int32)

    def try_on(self, state: Words, heading: int) -> Iterator[Floats]:
        """A user's readings for the first seat, pass by pass. Playing reports their errors."""
        seat, size = (0,) * self.takes_seat, self._scratch_size
        scratch = (np.zeros(size(state), np.int32),) if size else ()
        for turn in (-1, 0, 1) if self.each_move else (0,):
            readings = np.zeros(len(self), np.float32)
            with suppress(IndexError, ArithmeticError):
                self.read(state, *seat, (heading + turn) % 4, *scratch, readings)
            yield readings

    def _name_readings(self, members: list[tuple[str, str]]) -> None:
        self._members = members
        self.groups = list(dict.fromkeys(group for group, _ in members))
        self.labels = [label for _, label in members]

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


class JoinedSensors(Sensors):
    """Two sets, side by side in each pass. If only one is read for each move, the other repeats."""

    def __init__(self, first: Sensors, second: Sensors) -> None:
        self._pair, self.name = (first, second), f"{first.name}+{second.name}"
        self._name_readings(first._members + second._members)
        self.each_move, self.game = first.each_move or second.each_move, first.game or second.game
        self.mostly_zero, self.origin = (), first.origin or second.origin

    @property
    def parts(self) -> list[Sensors]:
        return [part for one in self._pair for part in one.parts]

    @property
    def built_in(self) -> bool:
        return all(one.built_in for one in self._pair)

    def check_fits(self, spec: GameSpec, seats: int) -> None:
        for one in self._pair:
            one.check_fits(spec, seats)

    def reader(self, kernels: Kernels, hints: Hints | None) -> Sense:
        first, second = (self._placed(one, kernels, hints) for one in self._pair)
        split = len(self._pair[0])

        @inlined
        def sense(state: Words, seat: int, scratch: Words, readings: Floats) -> int:
            first(state, seat, scratch[2 : scratch[0]], readings, 0)
            return second(state, seat, scratch[scratch[0] :], readings, split)

        return sense

    def scratch(self, game: Any) -> Words:
        """An array of where the second part starts, then each set's readings and scratch."""
        first, second = (
            np.concatenate([np.zeros(_room(one), np.int32), own, np.zeros(len(own) % 2, np.int32)])
            for one in self._pair
            for own in [one.scratch(game)]
        )
        return np.concatenate([[2 + len(first), 0], first, second]).astype(np.int32)

    def try_on(self, state: Words, heading: int) -> Iterator[Floats]:
        """Built-in sensors need no trying, and read as zeros."""
        tables = [
            np.zeros(len(one), np.float32) if one.built_in else list(one.try_on(state, heading))
            for one in self._pair
        ]
        yield from np.hstack([np.broadcast_to(t, (self.passes, np.shape(t)[-1])) for t in tables])

    def _placed(self, part: Sensors, kernels: Kernels, hints: Hints | None) -> Callable[..., int]:
        sense, count, room = part.reader(kernels, hints), len(part), _room(part)
        passes, width, stride = self.passes, len(self), len(part) * part.each_move

        @inlined
        def place(state: Words, seat: int, scratch: Words, readings: Floats, start: int) -> int:
            own = view_as(scratch[:room], np.float32)
            heading = sense(state, seat, scratch[room:], own)
            for turn in range(passes):
                for index in range(count):
                    readings[turn * width + start + index] = own[turn * stride + index]
            return heading

        return place

    def __eq__(self, other: object) -> bool:
        return isinstance(other, JoinedSensors) and self._pair == other._pair

    def __hash__(self) -> int:
        return hash(self._pair)

    def __reduce_ex__(self, protocol: Any) -> Any:
        return JoinedSensors, self._pair


def _room(sensors: Sensors) -> int:
    """The words that a tick's readings take, rounded up to keep what follows aligned."""
    return (sensors.passes * len(sensors) + 1) // 2 * 2


def sensors_named(name: Any, game: Any = DEFAULT_GAME, own: Sensors | None = None) -> Sensors:
    """The `general` sensors, a set that the game offers, or one of the user's `own`.

    A list, or names with + between them, are joined. This runs no user's file.
    """
    if isinstance(name, Sensors):
        return name
    for part in (own, *own.parts) if own else ():
        if name == part.name:
            return part
    several = name.split("+") if isinstance(name, str) and "+" in name else name
    if isinstance(several, list | tuple) and several:
        if len(several) > MOST_SETS:
            raise InputError(f"Join at most {MOST_SETS} sets of sensors, not {len(several):,}.")
        return functools.reduce(JoinedSensors, [sensors_named(one, game, own) for one in several])
    if name == GENERAL:
        general: Sensors = load(f"{__package__}.general:SENSORS")
        return general
    if str(name) not in (offered := find_game(game).sensors):
        raise unknown("sensors", str(name), [GENERAL, *offered])
    return offered[name]


def sensors_given(given: Any, game: Any) -> Sensors:
    """As `sensors_named`, but the last may be in a user's file: "general+file.py:NAME"."""
    if isinstance(given, list | tuple):
        return sensors_named([sensors_given(one, game) for one in given], game)
    if not (isinstance(given, str) and ".py" in given.lower()):
        return sensors_named(given, game)
    *names, in_file = re.findall(r"\w+(?=\+)|[^+].*", given, re.DOTALL)
    return sensors_named([*names, sensors_in_file(in_file)], game)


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
