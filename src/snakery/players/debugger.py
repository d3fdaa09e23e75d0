"""Python's debugger, kept to a player's own code."""

import pdb
from pathlib import Path
from types import FrameType
from typing import Any

from snakery.bots.faults import is_own
from snakery.players.seats import Seat


def answer_in_debugger(seat: Seat) -> int:
    """Stop at the first line of the player's move, if it runs in this process."""
    code = _OwnCodeOnly({"move", seat.game.spec.bot_api.method}).runcall(seat.answer)
    if code is None:  # The user has quit.
        raise KeyboardInterrupt
    return code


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
