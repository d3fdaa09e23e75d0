"""Python's debugger, kept to a player's own code."""

import pdb
from collections.abc import Callable
from pathlib import Path
from types import FrameType
from typing import Any

from snakery.bots.faults import is_own


def in_debugger(ask: Callable[[], object], method: str) -> None:
    """Call `ask`, and stop at the first line of the player's move, if it runs in this process."""
    debugger = _OwnCodeOnly({"move", "act", "act_batch", method})
    if not debugger.runcall(lambda: ask() or True):  # The user has quit.
        raise KeyboardInterrupt


class _OwnCodeOnly(pdb.Pdb):
    def __init__(self, methods: set[str]) -> None:
        super().__init__(nosigint=True)
        self._methods, self._has_arrived = methods, False

    def stop_here(self, frame: FrameType) -> bool:
        file = frame.f_code.co_filename
        is_due = self._has_arrived or frame.f_code.co_name in self._methods
        return is_due and file[:1] != "<" and is_own(Path(file), None) and super().stop_here(frame)

    def user_call(self, frame: FrameType, argument_list: Any) -> None:
        if self._has_arrived:
            super().user_call(frame, argument_list)
        elif self.stop_here(frame):
            self._has_arrived = True
            self.message("n runs a line, s steps in, p NAME prints, c goes on, and q quits.")
