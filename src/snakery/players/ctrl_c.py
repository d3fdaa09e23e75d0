"""Ctrl-C is for this process alone, which then ends the processes that it has started."""

import select
import socket
import subprocess
import sys
from typing import Any

WAIT_SECONDS = 0.1

OWN_GROUP: dict[str, Any] = {"start_new_session": True}
"""The options of `subprocess.Popen` for a process that Ctrl-C must not reach."""
if sys.platform == "win32":
    OWN_GROUP = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}


def wait_for_data(connection: socket.socket) -> None:
    """Wait in short steps, since on Windows Ctrl-C does not interrupt a `recv` with no timeout."""
    while connection.gettimeout() is None:
        if select.select([connection], [], [], WAIT_SECONDS)[0]:
            return
