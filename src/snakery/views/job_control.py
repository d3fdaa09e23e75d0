"""Support Ctrl-Z and `fg` in a program that reads single keys and uses the alternate screen."""

import os
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

ALTERNATE_SCREEN, HIDE_CURSOR = b"\x1b[?1049h", b"\x1b[?25l"
SHELL_SCREEN = b"\x1b[0m\x1b[?1049l\x1b[?25h"
"""This restores plain colours, the usual screen and the cursor."""

if sys.platform == "win32":

    @contextmanager
    def suspendable(redraw: Callable[[], object]) -> Iterator[None]:
        """Windows cannot stop a program from its keyboard."""
        yield

else:
    import termios
    import tty

    @contextmanager
    def suspendable(redraw: Callable[[], object]) -> Iterator[None]:
        """Give the shell its terminal back while stopped, and call `redraw` on return.

        Enter this before changing the terminal's modes. The handlers write past `sys.stdout`,
        since they may interrupt a write to it.
        """
        keys, screen = sys.stdin.fileno(), sys.stdout.fileno()
        shell_modes, given_back = termios.tcgetattr(keys), False

        def stop(*_: object) -> None:
            nonlocal given_back
            if not given_back:
                given_back = True
                os.write(screen, SHELL_SCREEN)
                restore_modes(keys, shell_modes)
            signal.signal(signal.SIGTSTP, signal.SIG_DFL)
            signal.raise_signal(signal.SIGTSTP)
            signal.signal(signal.SIGTSTP, stop)
            resume()

        def resume() -> None:
            nonlocal given_back
            # After `bg`, the system stops this call until `fg`, whose signal may interrupt it.
            with suppress(termios.error):
                tty.setcbreak(keys, termios.TCSANOW)
                opening, given_back = ALTERNATE_SCREEN * given_back, False
                os.write(screen, opening + HIDE_CURSOR)
                redraw()

        def continued(*_: object) -> None:
            """SIGSTOP cannot be caught, and the shell may have reset the terminal after it."""
            if _in_foreground(keys):
                resume()

        handlers = {signal.SIGTSTP: stop, signal.SIGCONT: continued}
        before = {number: signal.signal(number, handler) for number, handler in handlers.items()}
        try:
            yield
        finally:
            for number, handler in before.items():
                signal.signal(number, handler)

    def restore_modes(terminal: int, modes: list[Any]) -> None:
        """Restore the modes and drop unread keys, unless the shell has already taken the terminal.

        That happens if a stopped program is killed, or a launcher such as `uv run` stops first.
        """
        # The shell may take the terminal at any moment, and SIGTTOU would then stop this process.
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTTOU])
        try:
            if _in_foreground(terminal):
                termios.tcsetattr(terminal, termios.TCSAFLUSH, modes)
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)

    def _in_foreground(terminal: int) -> bool:
        try:
            return os.tcgetpgrp(terminal) == os.getpgrp()
        except OSError:  # This is not the controlling terminal, so no shell can have taken it.
            return True
