"""How a host talks to its workers and to their fork server.

Each message to a worker is a length and then that many bytes. The first is a `Job`; the rest are
those of `snakery.bots.api`. The worker sends CONFINED before it runs any of the bot's code, and
then answers each message with one byte, of 128 or more. Any other byte starts its final report: a
fault as JSON, or a stack dump. Nothing that a worker sends is unpickled or evaluated.
"""

import socket
import struct
from typing import NamedTuple

REPLY = 0x80
CODE_MASK, WANTED_SHIFT, WANTED_MASK = 0b111, 3, 0b1111
REMARK, FETCH, READY = 5, 6, 7
"""Besides a move, a reply can ask for more of this tick's data, or say that the bot has loaded.

A FETCH that wants nothing asks for the game's state, and gets no bytes if the bot may not have it.
A web bot's move may come after a REMARK: a length, and JSON of what it said or of its fault."""
CONFINED = b"\0"
"""A bot cannot prevent or forge this byte, so a failure before it is not the bot's."""
RULES_LOADED = b"\1"
"""A worker that is not forked sends this first if it had the compiled rules to load."""

MAX_REPORT_BYTES = 32_000
LENGTH_BYTES = 4

REQUEST = struct.Struct("qq")
"""After the handshake, a fork server's requests and answers are a serial number and a value."""
START = 0
"""This value comes with a worker's open files, and is answered with its process id.

A higher value is the id of a worker to end, and is answered with its exit code. A lower one is
minus the length of a game's text that follows, which holds for the workers that start later."""


class Job(NamedTuple):
    """One bot in one game."""

    file: str
    root: str
    """The bot's own folder, which it may read."""
    import_path: list[str]
    scratch: str
    """The folder that it may write to."""
    seed: int
    memory: int
    """The memory limit, in bytes."""
    preloaded: int
    """The bytes that the compiled rules take, which do not count against it."""
    seat: int


REPLIES = [
    [(REPLY | wanted << WANTED_SHIFT | code).to_bytes() for wanted in range(WANTED_MASK + 1)]
    for code in range(CODE_MASK + 1)
]
"""Every reply, indexed by its code and then by the parts of the data that the bot wants next."""


def length_prefixed(payload: bytes) -> bytes:
    return len(payload).to_bytes(LENGTH_BYTES) + payload


def receive(channel: socket.socket) -> bytes:
    """Read the next message. The protocol never has two on their way at once."""
    data = channel.recv(1 << 12)
    if len(data) >= LENGTH_BYTES + int.from_bytes(data[:LENGTH_BYTES]):
        return data[LENGTH_BYTES:]
    longer = bytearray(data)
    while len(longer) < LENGTH_BYTES + int.from_bytes(longer[:LENGTH_BYTES]):
        if not (more := channel.recv(1 << 18)):
            raise ConnectionResetError("the other side has gone")
        longer += more
    return bytes(memoryview(longer)[LENGTH_BYTES:])
