"""Requests to bots' servers. They go only to the given URL: no proxy, and no redirect."""

import posixpath
import threading
from urllib.parse import urlsplit

import pycurl

from snakery.bots.faults import BotError
from snakery.bots.web_api import MAX_REPLY_BYTES, too_long

HEADERS = ["Content-Type: application/json", "Expect:"]
POLL_SECONDS = 0.01
KEEP_UP = "Look at the server's log, and keep it running until the games end."


class _Transfers:
    """The requests that one thread has under way. Waiting for any of them carries all along."""

    _of_thread = threading.local()

    def __init__(self) -> None:
        self.multi, self.users = pycurl.CurlMulti(), 0
        self._ended: dict[pycurl.Curl, tuple[int, str]] = {}

    @classmethod
    def shared(cls) -> "_Transfers":
        transfers = getattr(cls._of_thread, "transfers", None)
        if not (transfers and transfers.users):
            transfers = cls._of_thread.transfers = cls()
        transfers.users += 1
        return transfers

    def wait_for(self, curl: pycurl.Curl) -> tuple[int, str]:
        """Return its error's code and text, or 0 if it has none."""
        while curl not in self._ended:
            self.multi.perform()
            _, succeeded, failed = self.multi.info_read()
            self._ended |= dict.fromkeys(succeeded, (0, ""))
            self._ended |= {one: (code, text) for one, code, text in failed}
            if curl not in self._ended:
                due = self.multi.timeout() / 1000
                self.multi.select(due if 0 <= due < POLL_SECONDS else POLL_SECONDS)
        self.multi.remove_handle(curl)
        return self._ended.pop(curl)


class UrlConnection:
    """It is kept alive between requests. Use it in the thread that made it."""

    def __init__(self, url: str, timeout: float) -> None:
        self._parts, self._timeout = urlsplit(url)._replace(fragment=""), timeout
        self._transfers, self._path = _Transfers.shared(), "?"
        self._received = bytearray()
        self._curl = curl = pycurl.Curl()
        curl.setopt(pycurl.PROTOCOLS, pycurl.PROTO_HTTP | pycurl.PROTO_HTTPS)
        curl.setopt(pycurl.PROXY, "")
        curl.setopt(pycurl.NOSIGNAL, True)
        curl.setopt(pycurl.TIMEOUT_MS, max(1, round(1000 * timeout)))
        curl.setopt(pycurl.USERAGENT, "snakery")
        curl.setopt(pycurl.HTTPHEADER, HEADERS)
        curl.setopt(pycurl.WRITEFUNCTION, self._receive)

    def send(self, path: str = "", body: bytes | None = None) -> None:
        """Queue a POST of `body` to `path` under the URL, or a GET of the URL itself.

        All that are queued start together, at the next `receive` of any of this thread's.
        """
        curl, parts = self._curl, self._parts
        if path != self._path:
            joined = posixpath.join(parts.path or "/", path) if path else parts.path
            curl.setopt(pycurl.URL, parts._replace(path=joined).geturl().encode())
        if body is None:
            curl.setopt(pycurl.HTTPGET, True)
        else:
            curl.setopt(pycurl.POSTFIELDS, body)
        self._path = path
        self._received.clear()
        self._transfers.multi.add_handle(curl)

    def receive(self) -> bytes:
        """The reply's body. The timeout covers the whole exchange, so a server cannot trickle."""
        code, reason = self._transfers.wait_for(curl := self._curl)
        self.seconds: float = curl.getinfo(pycurl.TOTAL_TIME)
        if code:
            raise self._failure(code, reason)
        if (status := curl.getinfo(pycurl.RESPONSE_CODE)) != 200:
            fix = "Give the URL that it redirects to." if 300 <= status < 400 else KEEP_UP
            raise BotError("bad reply", f"It answered with status {status}, not 200.", fix)
        return bytes(self._received)

    def close(self) -> None:
        self._curl.close()
        self._transfers.users -= 1
        if not self._transfers.users:
            self._transfers.multi.close()

    def _receive(self, data: bytes) -> int:
        self._received += data
        return len(data) if len(self._received) <= MAX_REPLY_BYTES else 0

    def _failure(self, code: int, reason: str) -> BotError:
        if code == pycurl.E_OPERATION_TIMEDOUT:
            message = f"It did not answer within {1000 * self._timeout:,.0f} ms."
            return BotError("late", message, "Answer sooner, or raise the setting `timeout`.")
        if len(self._received) > MAX_REPLY_BYTES:
            return too_long()
        return BotError("no reply", f"{reason[:200].rstrip('.')}.", KEEP_UP)
