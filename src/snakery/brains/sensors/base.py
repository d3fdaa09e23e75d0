"""A set of sensors is one kernel, with a label for each number that it writes."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from snakery.core.jit import Words, kernel

Floats = NDArray[np.float32]


class Sensors:
    """`read(state, move, out)` writes a number to `out` for each label, from a classic game.

    With `each_move`, it is called for each of the three moves, and one network rates them in turn.
    Without, it is called once, with the snake's heading, and the network has three outputs.
    Labels may come in named groups, which a recipe can leave out. Naming the groups that are
    `mostly_zero` only saves time.
    """

    built_in: ClassVar[bool] = False

    def __init__(
        self,
        read: Callable[[Words, int, Floats], None],
        labels: Sequence[str] | Mapping[str, Sequence[str]],
        each_move: bool = False,
        name: str | None = None,
        mostly_zero: Sequence[str] = (),
    ) -> None:
        groups = labels.items() if isinstance(labels, Mapping) else ((one, [one]) for one in labels)
        self._members = [(group, label) for group, members in groups for label in members]
        self.groups = list(dict.fromkeys(group for group, _ in self._members))
        self.labels = [label for _, label in self._members]
        self.each_move, self.mostly_zero = each_move, mostly_zero
        self.name = name or read.__name__
        self.read: Any = read if hasattr(read, "py_func") else kernel(read, boundscheck=True)

    def indices(self, groups: Collection[str]) -> list[int]:
        """Where these groups' readings are."""
        return [index for index, (group, _) in enumerate(self._members) if group in groups]

    def __len__(self) -> int:
        return len(self.labels)

    def __repr__(self) -> str:
        return self.name

    def __deepcopy__(self, memo: object) -> Self:
        return self  # a copy would be compiled anew
