"""Read single keys from the terminal, leaving Ctrl-C as a signal that can stop a stuck game."""

import os
import re
import sys
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager

NAMES = {
    **{"\t": "tab", "\x1b": "escape", "\n": "enter", "\r": "enter"},
    **{"\x7f": "backspace", "\b": "backspace", "\x1b[1~": "home", "\x1b[4~": "end"},
}
FINAL_LETTERS = {"A": "up", "B": "down", "C": "right", "D": "left", "H": "home", "F": "end"}
KEY = re.compile(r"\x1b[\[O][0-?]*[ -/]*[@-~]|\x1b[^\x1b]|.", re.DOTALL)
UNFINISHED = re.compile(r"\x1b([\[O][0-?]*)?\Z")
SEQUENCE_SECONDS = 0.05
"""How long the rest of an arrow key's escape sequence may take to arrive."""

if sys.platform == "win32":
    import msvcrt

    SEQUENCES = {code: f"\x1b[{letter}" for code, letter in zip("HPMKGO", "ABCDHF", strict=True)}

    @contextmanager
    def unbuffered_keys() -> Iterator[None]:
        """Windows gives single keys in any mode."""
        yield

    def _read(timeout: float) -> str:
        until = time.monotonic() + timeout
        while not msvcrt.kbhit():
            if time.monotonic() >= until:
                return ""
            time.sleep(0.002)
        typed = msvcrt.getwch()
        return SEQUENCES.get(msvcrt.getwch(), "") if typed in "\x00\xe0" else typed

else:
    import select
    import termios
    import tty

    from snakery.views.job_control import restore_modes

    @contextmanager
    def unbuffered_keys() -> Iterator[None]:
        """Have the terminal pass each key on at once, and not echo it."""
        before = termios.tcgetattr(sys.stdin)
        try:
            tty.setcbreak(sys.stdin)
            yield
        finally:
            restore_modes(sys.stdin.fileno(), before)

    def _read(timeout: float) -> str:
        if not select.select([sys.stdin], [], [], timeout)[0]:
            return ""
        # A terminal that has been closed reads as empty for ever, so that counts as quitting.
        return os.read(sys.stdin.fileno(), 1024).decode(errors="replace") or "q"


class Keyboard:
    def __init__(self) -> None:
        self._waiting: deque[str] = deque()

    def key(self, timeout: float) -> str | None:
        if not self._waiting:
            typed = _read(timeout)
            while UNFINISHED.search(typed) and (rest := _read(SEQUENCE_SECONDS)):
                typed += rest
            self._waiting.extend(map(_name, KEY.findall(typed)))
        return self._waiting.popleft() if self._waiting else None


def _name(key: str) -> str:
    return NAMES.get(key) or (FINAL_LETTERS.get(key[-1], "other") if len(key) > 1 else key.lower())
