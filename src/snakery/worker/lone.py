"""A worker on a system that cannot fork. Its scratch folder is its working directory."""

import os
import socket
import sys
import threading
from pathlib import Path
from typing import NoReturn

from snakery.worker.serve import serve


def main() -> NoReturn:
    lifeline = os.fdopen(os.dup(0), "rb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    handle = lifeline.readline().decode()
    if sys.platform == "win32":
        channel = socket.fromshare(bytes.fromhex(handle))
    else:
        channel = socket.socket(fileno=int(handle))

    def leave_with_host() -> None:
        lifeline.read()
        os._exit(0)

    threading.Thread(target=leave_with_host, daemon=True).start()
    serve(channel, str(Path.cwd()))
