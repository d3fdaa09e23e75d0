"""A run's history: a structured array with a row of statistics for each generation."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

History = NDArray[np.void]

ROW = np.dtype(
    [
        ("generation", "<i8"),
        ("steps", "<i8"),  # training steps so far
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
    """Append a row in amortised constant time. The old history shares the buffer, unchanged."""
    buffer, rows = history.base, len(history)
    if not isinstance(buffer, np.ndarray) or len(buffer) <= rows:
        buffer = np.empty(2 * rows + 1, ROW)
        buffer[:rows] = history
    buffer[rows] = row
    return buffer[: rows + 1]


def validated(history: History) -> History:
    """The generations whose champions played the validation games."""
    return np.compress(~np.isnan(history["validation_fitness"]), history)


def downsampled(history: History, points: int, *peaks: str) -> History:
    """Pick about as many rows as a chart of this many points can show.

    They are the first, the last, and in each stretch the highest in each of the columns `peaks`.
    """
    if len(history) <= points:
        return history
    stretch = len(history) * len(peaks) // points + 1
    kept = {0, len(history) - 1}
    for column in peaks:
        values, starts = history[column], range(0, len(history), stretch)
        kept.update(start + int(values[start : start + stretch].argmax()) for start in starts)
    return history[sorted(kept)]


def csv_rows(history: History) -> Iterator[list[object]]:
    """Yield the column titles and then each row, with NaN as an empty cell."""
    yield list(ROW.names or ())
    for generation, steps, *figures in map(np.void.tolist, history):
        yield [generation, steps, *(f"{x:.7g}" if x == x else "" for x in figures)]
