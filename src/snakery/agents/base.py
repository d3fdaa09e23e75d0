"""The base class of agents."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from snakery.frame import Reasoning


class Agent(ABC):
    """A player that reads a game directly. It has a random stream of its own."""

    plays_games: tuple[str, ...] = ()
    """It plays the games of these names, and those derived from them. If empty, it plays all."""

    @abstractmethod
    def move(self, game: Any, seat: int = 0) -> int:
        """The move for `seat`, in a form that `game.step` takes."""

    def reasoning(self, game: Any) -> "Reasoning | None":
        """What lay behind the agent's latest move, for a viewer to draw."""
        return None

    def allow(self, seconds: float) -> None:  # noqa: B027
        """`snakery serve` calls this before each move, with the time that is left for it."""

    def allow_cores(self, cores: int) -> None:  # noqa: B027
        """`snakery serve` calls this before each move too, with the cores that are free for it."""

    def fingerprint(self) -> str | None:
        """Text that changes whenever this agent's play does, such as a version and its weights.

        `snakery.run` resumes a results folder only for an agent that has one.
        """
        return None

    def reseed(self, seed: int) -> None:  # noqa: B027
        """Start a new random stream. `snakery.run` calls this before each game."""

    @property
    def _can_share_games(self) -> bool:
        """Whether it has `_move_in_each`, and no random stream of its own for each game."""
        return False

    def _move_in_each(self, places: Sequence[tuple[Any, int]]) -> list[int]:
        """The code of its move for each game and seat. The games have the same settings."""
        raise NotImplementedError

    def _mover(self, model: Any, seat: int, seed: int) -> Any:
        """A `Mover` that serves many games like `model` in one call, if it has one."""
        return None
