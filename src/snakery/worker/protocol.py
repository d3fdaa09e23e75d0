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
NOTICE, FETCH, READY = 5, 6, 7
"""Besides a move, a reply can give notice of something, ask for more of this tick's data, or say
that the bot has loaded.

A FETCH that wants nothing asks for the game's state, and gets no bytes if the bot may not have it.
READY comes with a bit for each of the LIBRARIES that the bot has imported."""
REMARK, NEEDS_RULES, HAS_RULES, READ_CLOCK = range(4)
"""The kinds of NOTICE. A REMARK is followed by a length, and JSON of what the bot said or of a
fault that costs it a move. NEEDS_RULES is answered with the game as JSON, or with no bytes."""
LIBRARIES = ("numpy.random", "networkx", "sklearn", "torch")
"""These are slow to import and safe to fork, so a fork server loads them for bots that use them."""
CONFINED = b"\0"
"""A bot cannot prevent or forge this byte, so a failure before it is not the bot's."""

RULES_BYTES = 192 << 20
"""The memory that a bot is given besides its limit, once it needs the compiled rules."""
MAX_REPORT_BYTES = 32_000
LENGTH_BYTES = 4

REQUEST = struct.Struct("qq")
"""After the handshake, a fork server's requests and answers are a serial number and a value."""
START = 0
"""The request for a new worker, which comes with its open files and is answered with its id.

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
    barred_modules: tuple[str, ...]
    """The modules of the built-in agents, unless the bot may use them."""
    seat: int
    code: bytes
    """The file's code, marshalled, or no bytes if it has to be compiled."""
    options: dict[str, str]
    """The environment variables that the user gave this bot."""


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
