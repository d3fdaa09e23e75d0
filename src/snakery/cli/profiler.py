"""Where the time of one move went, in a bot's own functions and lines."""

import cProfile
import linecache
import os
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from time import perf_counter
from types import CodeType, FrameType
from typing import Any

from snakery.bots.faults import is_own

MOST_SECONDS = 20
"""A move is stopped after this long, since it may never end."""
SHOWN, LEAST_SHARE, LONGEST_SOURCE = 10, 0.005, 70

Line = tuple[CodeType, int]


class _TooLong(BaseException):
    """A bot's `except Exception` lets this through."""


class Profile:
    """cProfile times the functions. It knows no lines, so a trace function times those.

    Both go by a clock that stands still while the trace function runs.
    """

    def __init__(self) -> None:
        self.report: list[str] = []
        self.was_stopped = False
        self._seconds, self._runs = Counter[Line](), Counter[Line]()
        self._running: list[Line] = []
        self._lost = self._last = self._deadline = 0.0

    def run(self, ask: Callable[[], object], method: str) -> None:
        """Call `ask`, and write the `report` while the bot's files are still there."""
        profile, tracer, began = cProfile.Profile(self._clock), sys.gettrace(), perf_counter()
        self._deadline, self.was_stopped = began + MOST_SECONDS, True
        sys.settrace(self._trace)
        try:
            with suppress(_TooLong), profile:
                ask()
                self.was_stopped = False
        finally:
            sys.settrace(tracer)
        self.report = list(self._lines(profile.getstats(), perf_counter() - began))

    def _clock(self) -> float:
        return perf_counter() - self._lost

    def _trace(self, frame: FrameType, event: str, _: Any) -> Any:
        """A line is charged for the libraries that it calls, but not for the bot's functions."""
        now, running, code = perf_counter(), self._running, frame.f_code
        if event == "call" and not _is_bots(code.co_filename):
            self._lost += perf_counter() - now
            return None
        if running:
            self._seconds[running[-1]] += now - self._lost - self._last  # type: ignore[assignment]
        self._last, line = now - self._lost, (code, frame.f_lineno or code.co_firstlineno)
        if event == "call":
            running.append(line)
        elif event == "return":
            running.pop()
        elif event == "line":
            running[-1] = line
            self._runs[line] += 1
        if now > self._deadline:
            raise _TooLong
        self._lost += perf_counter() - now
        return self._trace

    def _lines(self, entries: list[Any], seconds: float) -> Iterator[str]:
        if self.was_stopped:
            yield f"It was stopped after {MOST_SECONDS} s. Look for an endless loop."
        if not (total := self._seconds.total()):
            yield f"It took {1000 * seconds:,.1f} ms."
            yield "No Python of its own ran in this process, so there is nothing to profile."
            return
        yield f"Its move took {1000 * total:,.1f} ms under the profiler, which slows Python down."
        own = Counter[CodeType]()
        for (code, _), spent in self._seconds.items():
            own[code] += spent
        root = os.path.commonpath([Path(code.co_filename).absolute().parent for code in own])

        def place(code: CodeType, line: int) -> str:
            return f"{os.path.relpath(code.co_filename, root)}:{line}"

        yield "\nIn all  Itself       Calls  Function"
        functions = sorted((e for e in entries if e.code in own), key=lambda e: -e.totaltime)
        whole = max(total, *(entry.totaltime for entry in functions))
        for entry in functions[:SHOWN]:
            code, share = entry.code, entry.totaltime / whole
            if share >= LEAST_SHARE:
                name = f"{code.co_qualname} ({place(code, code.co_firstlineno)})"
                itself = min(share, own[code] / total)
                yield f"{share:6.0%}  {itself:6.0%}  {entry.callcount:10,}  {name}"
        yield "\nItself        Runs  Line"
        for code, line in sorted(self._runs, key=self._seconds.__getitem__, reverse=True)[:SHOWN]:
            if (spent := self._seconds[code, line]) / total >= LEAST_SHARE:
                source = linecache.getline(code.co_filename, line).strip()[:LONGEST_SOURCE]
                runs = self._runs[code, line]
                yield f"{spent / total:6.0%}  {runs:10,}  {place(code, line)}: {source}"


@cache
def _is_bots(file: str) -> bool:
    return file[:1] != "<" and is_own(Path(file), None)
