"""The entry point of a worker on a system that cannot fork.

Its standard input comes from the host. The first two lines are the channel and the game's text.
Any other asks where the bot is, and the end of the input means that the host has gone.
"""

import os
import socket
import sys
import threading
import traceback
from contextlib import suppress
from typing import BinaryIO, NoReturn

from snakery.worker.bot_loop import configure, preload, run_bot
from snakery.worker.protocol import HAS_RULES, NOTICE, REPLIES


def main() -> NoReturn:
    commands = os.fdopen(os.dup(0), "rb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    handle = commands.readline().decode()
    if sys.platform == "win32":
        channel = socket.fromshare(bytes.fromhex(handle))
    else:
        channel = socket.socket(fileno=int(handle))
    preload(channel)
    prepared = configure(commands.readline().decode())
    if prepared.game_of:
        channel.send(REPLIES[NOTICE][HAS_RULES])
    listener = threading.Thread(
        target=_answer_stack_requests, args=(commands, channel, threading.get_ident())
    )
    listener.start()
    try:
        run_bot(channel, prepared)
    finally:
        _finish_sending(channel)
        listener.join()
        os._exit(0)


def _answer_stack_requests(commands: BinaryIO, channel: socket.socket, bot_thread: int) -> None:
    """Windows has no signal that makes `faulthandler` dump the stack, so this writes the same."""
    for _ in commands:
        stack = traceback.walk_stack(sys._current_frames()[bot_thread])
        dump = "".join(f'File "{at.f_code.co_filename}", line {line} in \n' for at, line in stack)
        with suppress(OSError):
            channel.sendall(dump.encode("ascii", "backslashreplace"))
        _finish_sending(channel)
    os._exit(0)


def _finish_sending(channel: socket.socket) -> None:
    """On Windows an exit resets the connection, which discards what the host has yet to read.

    So the worker only marks the end of its report, and leaves it to the host to end the process.
    """
    with suppress(OSError):
        channel.shutdown(socket.SHUT_WR)
