"""What a bot prints. A worker writes it to a log, with a mark wherever a new move's text begins."""

import io
import os
import re
import sys
from contextlib import suppress
from typing import Any

MAX_OUTPUT = 8_000
"""How many characters are kept for each bot: half from the start, and half from the end."""
CUT = "\n[cut: the middle was not kept]\n"
END_BYTES = 1 << 16
"""A log keeps this much at each end, which holds half of MAX_OUTPUT and its marks."""
MAX_LOG_BYTES = 4 * END_BYTES
MARK = b"\xfe%d\xff"
"""It holds the number of moves made before. Neither of its bytes occurs in UTF-8."""
ANY_MARK = re.compile(rb"\xfe(\d{1,15})\xff")

Prints = dict[int, str]
"""A bot's text, by the tick of the position that it was choosing a move for."""


class _Log:
    moves: int | None = None
    """How many moves the bot has made. It is None in a process that has no bot."""
    marked: int | None = None


log = _Log()


class _LogFile(io.FileIO):
    """Drops what will not be kept, and what cannot be written: a full disk is no fault of a bot."""

    def write(self, data: Any) -> int:
        kept = bytes(data)
        if len(kept) > 2 * END_BYTES:
            kept = kept[:END_BYTES] + kept[-END_BYTES:]
        if log.marked != log.moves:
            log.marked, kept = log.moves, MARK % log.moves + kept
        with suppress(OSError):
            super().write(kept)
            if log.moves is not None and self.tell() > MAX_LOG_BYTES:
                self._drop_the_middle()
        return len(data)

    def _drop_the_middle(self) -> None:
        content = read_log(self.fileno())
        marks = [b"0", *ANY_MARK.findall(content, 0, len(content) - END_BYTES)]
        self.seek(END_BYTES)
        super().write(MARK % int(marks[-1]) + content[-END_BYTES:])
        self.truncate()


def read_log(file: int) -> bytes:
    """Both ends of a log. The file is left at its end, where the bot writes next."""
    size = os.lseek(file, 0, os.SEEK_END)
    os.lseek(file, 0, os.SEEK_SET)
    start = os.read(file, END_BYTES)
    os.lseek(file, max(len(start), size - 2 * MAX_LOG_BYTES), os.SEEK_SET)
    return start + os.read(file, 2 * MAX_LOG_BYTES)


def prints_in(content: bytes, first_tick: int) -> Prints:
    """Read a log, which its bot may have forged."""
    parts = [b"0", *ANY_MARK.split(content)]
    found: dict[int, list[bytes]] = {}
    for moves, text in zip(parts[::2], parts[1::2], strict=True):
        if text:
            found.setdefault(first_tick + int(moves), []).append(text)
    return both_ends({tick: b"".join(found[tick]).decode(errors="replace") for tick in found})


def both_ends(prints: Prints) -> Prints:
    """The start and the end of the prints, within MAX_OUTPUT, with a line to mark the cut."""
    total = sum(map(len, prints.values()))
    if total <= MAX_OUTPUT:
        return prints
    kept, start, (cut_from, cut_to) = {}, 0, (MAX_OUTPUT // 2, total - MAX_OUTPUT // 2)
    for tick, text in prints.items():
        cut = CUT * (start <= cut_from < start + len(text))
        if left := text[: max(0, cut_from - start)] + cut + text[max(0, cut_to - start) :]:
            kept[tick] = left
        start += len(text)
    return kept


def open_standard_streams() -> None:
    """Give this process the `sys.stdout` and `sys.stderr` of `python -u`, but for the cap."""
    for number, name in enumerate(("stdout", "stderr"), 1):
        file = _LogFile(number, "w", closefd=False)
        file.name = f"<{name}>"
        stream = io.TextIOWrapper(file, "utf-8", "replace", "\n", write_through=True)
        vars(stream)["mode"] = "w"
        vars(sys).update({name: stream, f"__{name}__": stream})


def flush_standard_streams() -> None:
    """A worker is killed when its game ends, so a bot's own buffers are emptied after each move."""
    if sys.stdout is not sys.__stdout__ or sys.stderr is not sys.__stderr__:
        for stream in (sys.stdout, sys.stderr):
            with suppress(Exception):  # The bot may have put anything there.
                stream.flush()
