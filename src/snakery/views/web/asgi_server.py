"""Uvicorn, set up in the one way that all of Snakery's servers use."""

import asyncio
from typing import Any

import h11
import uvicorn
from starlette.types import ASGIApp
from uvicorn.protocols.http.h11_impl import H11Protocol

TOO_SLOW = b"HTTP/1.1 408 Request Timeout\r\nconnection: close\r\ncontent-length: 0\r\n\r\n"


def asgi_server(app: ASGIApp, request_seconds: float = 600, **options: Any) -> uvicorn.Server:
    """A server that hangs up on a request that takes more than `request_seconds` to arrive."""
    usual: dict[str, Any] = {
        "http": type("Protocol", (_ImpatientProtocol,), {"request_seconds": request_seconds}),
        "lifespan": "off",
        "ws": "none",
        "log_level": "error",
        "access_log": False,
        "server_header": False,
        "timeout_graceful_shutdown": 1,
    }
    config = uvicorn.Config(app, **usual | options)
    config.load()
    return uvicorn.Server(config)


class _ImpatientProtocol(H11Protocol):
    """Uvicorn itself times only the silence between an answer and the next request."""

    request_seconds: float
    _timer: asyncio.TimerHandle | None = None

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._keep_time(True)

    def data_received(self, data: bytes) -> None:
        super().data_received(data)
        self._keep_time(self.conn.their_state in (h11.IDLE, h11.SEND_BODY))

    def connection_lost(self, exc: Exception | None) -> None:
        self._keep_time(False)
        super().connection_lost(exc)

    def _keep_time(self, is_arriving: bool) -> None:
        if is_arriving and not self._timer:
            self._timer = self.loop.call_later(self.request_seconds, self._hang_up)
        elif self._timer and not is_arriving:
            self._timer.cancel()
            self._timer = None

    def _hang_up(self) -> None:
        if self.conn.our_state in (h11.IDLE, h11.SEND_RESPONSE):
            self.transport.write(TOO_SLOW)
        self.transport.abort()
