"""A row of figures for each generation."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

History = NDArray[np.void]

ROW = np.dtype(
    [
        ("generation", "<i8"),
        ("steps", "<i8"),  # of training so far
        ("best_fitness", "<f8"),
        ("mean_fitness", "<f8"),
        ("best_score", "<f8"),
        ("mean_score", "<f8"),
        ("win_rate", "<f8"),
        # The champion's, on the validation games. NaN in generations that were not validated.
        ("validation_games", "<f8"),
        ("validation_fitness", "<f8"),
        ("validation_score", "<f8"),
        ("validation_win_rate", "<f8"),
        ("validation_ticks", "<f8"),
    ]
)


def extended(history: History, row: tuple[Any, ...]) -> History:
    """A longer history. It shares its room with the old one, which stays as it was."""
    room, rows = history.base, len(history)
    if not isinstance(room, np.ndarray) or len(room) <= rows:
        room = np.empty(2 * rows + 1, ROW)
        room[:rows] = history
    room[rows] = row
    return room[: rows + 1]


def thinned(history: History, points: int) -> History:
    """About as many rows as a chart can show."""
    return history[:: len(history) // points + 1]


def cells(history: History) -> Iterator[list[object]]:
    """The titles and the rows, for a spreadsheet."""
    yield list(ROW.names or ())
    for generation, steps, *figures in map(np.void.tolist, history):
        yield [generation, steps, *(f"{x:.7g}" if x == x else "" for x in figures)]
