"""What a bot prints."""

import io
from collections.abc import Callable

MAX_OUTPUT = 8_000
"""Characters kept for each bot."""


class CappedOutput(io.TextIOBase):
    """Passes on a little more than will be kept, so that a cut can be noticed, then drops all."""

    encoding = "utf-8"

    def __init__(self, keep: Callable[[str], object]) -> None:
        self._keep = keep
        self._room = MAX_OUTPUT + 1

    def write(self, text: str) -> int:
        if self._room > 0:
            self._keep(text[: self._room])
            self._room -= len(text)
        return len(text)
