"""The server's side of games that people steer: it passes keys in, and streams each game out."""

import asyncio
import socket
import threading
from collections.abc import AsyncIterator, Callable, Collection, Hashable
from contextlib import suppress

from starlette.exceptions import HTTPException
from starlette.responses import Response, StreamingResponse
from starlette.types import Receive, Scope, Send

STEERING_KEYS = ("up", "right", "down", "left", "p")
MOST_KEYS = 8
"""The most keys that one request may carry."""
NOT_BUFFERED = {"X-Accel-Buffering": "no"}
"""Without this, nginx would hold the ticks back until it had a few kilobytes of them."""


class OpenGames:
    """Each person has one game at most, which lasts only as long as their page reads it."""

    def __init__(
        self,
        start: Callable[[socket.socket], None],
        most: int,
        keys: Collection[str] = STEERING_KEYS,
    ) -> None:
        """`start` is given the connection of each new game, for a `BrowserScreen`. It closes it."""
        self._start, self._most, self._keys = start, most, keys
        self._connections: dict[Hashable, socket.socket] = {}
        self._lock = threading.Lock()

    def open(self, who: Hashable) -> Response:
        """Start a game, which ends any other that this person has."""
        with self._lock:
            if earlier := self._connections.pop(who, None):
                _hang_up(earlier)
            if len(self._connections) >= self._most:
                raise HTTPException(503, f"All {self._most} boards are in use: try again soon.")
            own, other = socket.socketpair()
            own.setblocking(False)
            self._start(other)
            self._connections[who] = own
        return _GameStream(own, lambda: self._close(who, own))

    def press(self, who: Hashable, keys: str) -> Response:
        """The keys are separated by commas. Those that come after a game's end are dropped."""
        pressed = keys.split(",")
        if len(pressed) > MOST_KEYS or not all(key in self._keys for key in pressed):
            raise HTTPException(400, f"Send up to {MOST_KEYS} of: {', '.join(self._keys)}.")
        with self._lock, suppress(OSError):
            if connection := self._connections.get(who):
                connection.send("".join(f"{key}\n" for key in pressed).encode())
        return Response(status_code=204)

    def _close(self, who: Hashable, connection: socket.socket) -> None:
        with self._lock:
            if self._connections.get(who) is connection:
                del self._connections[who]
            _hang_up(connection)
            connection.close()


def _hang_up(connection: socket.socket) -> None:
    """Shut a connection down. Unlike closing, that tells both ends even if a fork holds a copy."""
    with suppress(OSError):
        connection.shutdown(socket.SHUT_RDWR)


class _GameStream(StreamingResponse):
    def __init__(self, connection: socket.socket, on_end: Callable[[], None]) -> None:
        super().__init__(_read(connection), 200, NOT_BUFFERED, "application/x-ndjson")
        self._on_end = on_end

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            await super().__call__(scope, receive, send)
        finally:
            self._on_end()


async def _read(connection: socket.socket) -> AsyncIterator[bytes]:
    with suppress(ConnectionError):
        while received := await asyncio.get_running_loop().sock_recv(connection, 1 << 16):
            yield received
