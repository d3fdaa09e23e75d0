"""HTTP to a server that Snakery has started, on sockets that belong to the server's own network."""

import select
import socket
import sys
from collections.abc import Callable

import httptools

from snakery.bots.faults import BotError
from snakery.bots.web_api import MAX_REPLY_BYTES, too_long
from snakery.players.ctrl_c import wait_for_data

HEAD = b"%b HTTP/1.1\r\nHost: 127.0.0.1:%d\r\nUser-Agent: snakery\r\n"
POST = b"%bContent-Type: application/json\r\nContent-Length: %d\r\n\r\n%b"
SEE_OUTPUT = "Look at what it printed."


class Connection:
    """It is kept alive between requests, and made again if the server closes it.

    Nothing here has a timeout, since the watchdog ends a server that keeps the game waiting.
    """

    def __init__(self, connect: Callable[[], socket.socket], port: int, path: str) -> None:
        self._connect, self._port, self._path = connect, port, f"/{path.strip('/')}".rstrip("/")
        self._heads: dict[str | None, bytes] = {}
        self._socket: socket.socket | None = None
        self._body = bytearray()
        self._keeps_alive: bool | None = None
        """Whether it answers a second request on a connection, once that has been tried."""

    def send(self, path: str | None, body: bytes) -> None:
        """POST `body` to a path, or with none GET the server's own address."""
        if not (head := self._heads.get(path)):
            line = f"POST {self._path}/{path}" if path else f"GET {self._path or '/'}"
            head = self._heads[path] = HEAD % (line.encode(), self._port)
        self._request = POST % (head, len(body), body) if path else head + b"\r\n"
        self._is_reused = self._socket is not None
        self._transmit()

    def receive(self) -> tuple[int, bytes]:
        """The reply's status and its body. It raises `OSError` if the server is not there."""
        self._status, self._is_whole, size = 0, False, 0
        self._body.clear()
        try:
            while not self._is_whole:
                if data := self._read(is_first=not size):
                    if (size := size + len(data)) > MAX_REPLY_BYTES:
                        raise too_long()
                    self._parser.feed_data(data)
                elif self._status:  # A reply with no length ends with its connection.
                    self._is_whole, self._stays_open = True, False
                else:
                    raise BotError("no reply", "It hung up without an answer.", SEE_OUTPUT)
        except (httptools.HttpParserError, httptools.HttpParserUpgrade):
            raise BotError("bad reply", "Its answer is not valid HTTP.", SEE_OUTPUT) from None
        finally:
            if not (self._is_whole and self._stays_open) or self._keeps_alive is False:
                self.close()
        if self._is_reused:
            self._keeps_alive = True
        return self._status, bytes(self._body)

    def has_news(self) -> bool:
        """Whether reading would not have to wait. Another thread may ask this."""
        try:
            if sys.platform == "win32":
                return bool(self._socket and select.select([self._socket], [], [], 0)[0])
            watched = select.poll()
            watched.register(self._socket or -1, select.POLLIN)
            return bool(watched.poll(0))
        except (OSError, ValueError):
            return False

    def close(self) -> None:
        if self._socket:
            self._socket.close()
        self._socket = None

    def on_headers_complete(self) -> None:
        self._status = self._parser.get_status_code()
        self._stays_open = self._parser.should_keep_alive()

    def on_body(self, part: bytes) -> None:
        self._body += part

    def on_message_complete(self) -> None:
        self._is_whole = True

    def _transmit(self) -> None:
        if not self._socket:
            self._socket = self._connect()
            self._parser = httptools.HttpResponseParser(self)
            # The official engine takes what people's handwritten servers send.
            self._parser.set_dangerous_leniencies(
                lenient_optional_cr_before_lf=True, lenient_data_after_close=True
            )
        try:  # noqa: SIM105
            self._socket.sendall(self._request)
        except OSError:  # It has hung up, as the next read will find.
            pass

    def _read(self, is_first: bool) -> bytes:
        assert self._socket
        try:
            if sys.platform == "linux" and not is_first:
                # Python's own server holds back a reply's body until its head is acknowledged.
                self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_QUICKACK, 1)
            if sys.platform == "win32":
                wait_for_data(self._socket)
            if data := self._socket.recv(MAX_REPLY_BYTES):
                return data
            is_unread = bool(self._socket.getsockopt(socket.SOL_SOCKET, socket.SO_ERROR))
        except ConnectionError:
            is_unread = True
        if not (is_first and self._is_reused and (is_unread or not self._keeps_alive)):
            return b""
        self._keeps_alive = bool(self._keeps_alive)
        self.close()  # It had dropped the connection, and never read this request.
        self._is_reused = False
        self._transmit()
        return self._read(is_first)
