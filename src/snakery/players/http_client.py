"""One connection to a bot's server. It goes only to that URL: no proxy, and no redirect."""

import posixpath
from typing import NamedTuple
from urllib.parse import urlsplit

import pycurl

from snakery.bots.faults import BotError

MAX_REPLY_BYTES = 64_000
HEADERS = ["Content-Type: application/json", "Expect:"]
KEEP_UP = "Look at the server's log, and keep it running until the games end."


class Reply(NamedTuple):
    content: bytes | BotError
    seconds: float


class Connection:
    """It is kept alive between requests. One thread at a time may use it."""

    def __init__(self, url: str, timeout: float) -> None:
        self._parts, self._timeout = urlsplit(url)._replace(fragment=""), timeout
        self._received = bytearray()
        self._curl = curl = pycurl.Curl()
        curl.setopt(pycurl.PROTOCOLS, pycurl.PROTO_HTTP | pycurl.PROTO_HTTPS)
        curl.setopt(pycurl.PROXY, "")
        curl.setopt(pycurl.NOSIGNAL, True)
        curl.setopt(pycurl.TIMEOUT_MS, max(1, round(1000 * timeout)))
        curl.setopt(pycurl.USERAGENT, "snakery")
        curl.setopt(pycurl.HTTPHEADER, HEADERS)
        curl.setopt(pycurl.WRITEFUNCTION, self._receive)

    def request(self, path: str = "", body: bytes | None = None) -> Reply:
        """POST `body` to `path` under the URL, or GET the URL itself. The timeout covers it all."""
        curl, parts = self._curl, self._parts
        joined = parts._replace(path=posixpath.join(parts.path or "/", path)) if path else parts
        curl.setopt(pycurl.URL, joined.geturl().encode())
        if body is None:
            curl.setopt(pycurl.HTTPGET, True)
        else:
            curl.setopt(pycurl.POSTFIELDS, body)
        self._received.clear()
        try:
            curl.perform()
            content = self._checked(curl.getinfo(pycurl.RESPONSE_CODE))
        except pycurl.error as error:
            content = self._failure(*error.args)
        return Reply(content, curl.getinfo(pycurl.TOTAL_TIME))

    def close(self) -> None:
        self._curl.close()

    def _receive(self, data: bytes) -> int:
        self._received += data
        return len(data) if len(self._received) <= MAX_REPLY_BYTES else 0

    def _checked(self, status: int) -> bytes | BotError:
        if status == 200:
            return bytes(self._received)
        fix = "Give the URL that it redirects to." if 300 <= status < 400 else KEEP_UP
        return BotError("bad reply", f"It answered with status {status}, not 200.", fix)

    def _failure(self, code: int, reason: str = "") -> BotError:
        if code == pycurl.E_OPERATION_TIMEDOUT:
            message = f"It did not answer within {1000 * self._timeout:,.0f} ms."
            return BotError("late", message, "Answer sooner, or raise the setting `timeout`.")
        if len(self._received) > MAX_REPLY_BYTES:
            message = f"Its answer is over {MAX_REPLY_BYTES:,} bytes."
            return BotError("bad reply", message, "Send only the move, and a short shout.")
        return BotError("no reply", f"{reason[:200].rstrip('.')}.", KEEP_UP)
