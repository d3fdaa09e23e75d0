"""The process that starts workers by forking, so that they need to import nothing.

Workers inherit its memory, so it never reads a bot's files, or even their names. When the host
goes, however it goes, its socket closes and the fork server ends every worker.
"""

import gc
import json
import os
import signal
import socket
import sys
from contextlib import suppress
from typing import NoReturn

from snakery.bots.api import BotApi
from snakery.worker import multiprocessing_shim
from snakery.worker.bot_loop import Prepared, configure, preload, run_bot
from snakery.worker.protocol import REQUEST, START, length_prefixed, receive
from snakery.worker.scratch import make_folder, remove_folder

assert sys.platform != "win32"

if sys.platform == "linux":
    from snakery.worker import linux

MAX_FILES = 3


def main() -> None:
    control = socket.socket(fileno=os.dup(0))
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    _prepare(control)
    workers: set[int] = set()
    with suppress(OSError):  # The host has gone, or it will explain the silence to the user.
        call_filter = receive(control)
        scratch_root = make_folder(os.environ["TMPDIR"])
        try:
            control.sendall(length_prefixed(json.dumps([scratch_root, sys.path]).encode()))
            _answer_requests(control, call_filter, workers)
        finally:
            for pid in workers:
                os.kill(pid, signal.SIGKILL)
            for pid in workers:
                _end(pid)
            remove_folder(scratch_root)


def _prepare(control: socket.socket) -> None:
    preload(control)
    if sys.platform == "linux":
        linux.drop_privileges()
        sys.modules["_multiprocessing"] = multiprocessing_shim
        # A worker that wakes then does not take the core from a host that is asking others.
        with suppress(OSError):
            os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))


def _answer_requests(control: socket.socket, call_filter: bytes, workers: set[int]) -> None:
    prepared = Prepared(BotApi())
    while True:
        request, files, _, _ = socket.recv_fds(control, REQUEST.size, MAX_FILES)
        if not request:
            return
        serial, value = REQUEST.unpack(request)
        if value == START:
            answer = os.fork() or _become_worker(control, prepared, call_filter, *files)
            workers.add(answer)
            for file in files:
                os.close(file)
        elif value > START:
            workers.remove(value)
            answer = _end(value)
        else:
            prepared = configure(control.recv(-value, socket.MSG_WAITALL).decode())
            gc.freeze()  # Otherwise each worker's collector would copy every page.
            answer = 0
        control.sendall(REQUEST.pack(serial, answer))


def _become_worker(
    control: socket.socket,
    prepared: Prepared,
    call_filter: bytes,
    channel: int,
    output: int,
    ruleset: int | None = None,
) -> NoReturn:
    def enforce_guards() -> None:
        if sys.platform == "linux":
            linux.die_with_parent()
            if ruleset is not None:
                linux.allow_own_maps(ruleset)
                linux.restrict_files(ruleset)
                os.close(ruleset)  # A bot could otherwise add rules for the workers that follow.
            if call_filter:
                linux.restrict_calls(call_filter)

    try:
        os.setsid()
        os.dup2(channel, control.fileno())  # From here on, `control` is the worker's own channel.
        os.dup2(output, 1)
        os.dup2(output, 2)
        os.close(output)
        os.close(channel)
        run_bot(control, prepared, enforce_guards)
    finally:
        os._exit(0)


def _end(pid: int) -> int:
    os.kill(pid, signal.SIGKILL)
    with suppress(OSError):  # If it could start processes, they are in its group.
        os.killpg(pid, signal.SIGKILL)
    return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
