"""Running a command to its end as a person would: plainly, at a terminal, or from a browser."""

import os
import re
import signal
import subprocess
import sys
import termios
import urllib.request
from contextlib import suppress
from urllib.parse import urljoin

PAGE = "/replays/00001-001.replay"


def plainly(arguments, environment):
    subprocess.run([sys.executable, *arguments], env=environment, check=True, capture_output=True)


def open_terminal():
    keys, device = os.openpty()
    termios.tcsetwinsize(device, (40, 120))
    return keys, device


def drain(keys):
    """Read until the other end is closed, since a program waits at a full terminal."""
    with suppress(OSError):
        while os.read(keys, 1 << 16):
            pass
    os.close(keys)


def at_a_terminal(*dialogue):
    """Each pair is a pattern to wait for, and the keys to press then."""

    def session(arguments, environment):
        keys, device = open_terminal()
        streams = dict.fromkeys(["stdin", "stdout", "stderr"], device)
        with subprocess.Popen([sys.executable, *arguments], env=environment, **streams) as run:
            os.close(device)
            for pattern, answer in dialogue:
                seen = b""
                while not re.search(pattern, seen):
                    seen = seen[-len(pattern) :] + os.read(keys, 1 << 16)
                os.write(keys, answer)
            drain(keys)
        assert run.returncode == 0

    return session


def from_a_browser(arguments, environment):
    """Fetch the library's list, and then one game."""
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([sys.executable, *arguments], env=environment, **streams) as server:
        try:
            address = server.stdout.readline().decode().strip()
            for path in ("/", PAGE):
                with urllib.request.urlopen(urljoin(address, path)) as answer:
                    answer.read()
        finally:
            server.send_signal(signal.SIGINT)
