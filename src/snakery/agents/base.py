from abc import ABC, abstractmethod
from typing import Any


class Agent(ABC):
    """A player that reads a game directly. It has a random stream of its own."""

    @abstractmethod
    def move(self, game: Any, seat: int = 0) -> int:
        """The move for `seat`, in a form that `game.step` takes."""
