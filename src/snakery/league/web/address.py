"""Where the site listens, and the address by which people know it."""

import socket
from urllib.parse import urlsplit

from snakery.errors import InputError
from snakery.views.web.listening import address_to_listen_on, as_in_url, open_listener


class Address:
    def __init__(self, listen: str | None, port: int, url: str | None) -> None:
        self._ip, self.port = address_to_listen_on(listen or "localhost"), port
        self._public = _origin(url) if url is not None else None

    def listen(self) -> socket.socket:
        listener = open_listener(self._ip, self.port)
        self.port = listener.getsockname()[1]
        return listener

    @property
    def url(self) -> str:
        host = socket.gethostname().lower() if self._ip.is_unspecified else as_in_url(self._ip)
        return self._public or f"http://{host}:{self.port}".removesuffix(":80")

    @property
    def is_encrypted(self) -> bool:
        return self.url.startswith("https:")

    def link(self, page: str, secret: str) -> str:
        """A browser sends what follows the `#` to nobody, so no log or Referer can hold it."""
        return f"{self.url}/{page}#{secret}"

    def answers_to(self, host: str) -> bool:
        """On loopback, any other Host header is from a site that has rebound its own name."""
        own = {
            f"{name}:{self.port}".removesuffix(":80") for name in (as_in_url(self._ip), "localhost")
        }
        return not self._ip.is_loopback or host.lower() in {*own, urlsplit(self.url).netloc}

    def is_own_origin(self, origin: str | None, host: str) -> bool:
        return origin == self.url or (origin == f"http://{host}" and not self.is_encrypted)

    def reach(self) -> str:
        """Say who can reach the site."""
        if not self._ip.is_loopback:
            where = "any address of this machine" if self._ip.is_unspecified else self._ip
            return (
                f"Anyone who can connect to port {self.port} at {where} can reach the site. That "
                "traffic is not encrypted: outside a network that you trust, put HTTPS in front."
            )
        if self._public:
            return f"This machine can reach the site, and so can whoever reaches {self.url}."
        return "Only this machine can reach the site. To let a class in, add --listen."


def _origin(url: str) -> str:
    try:
        parts = urlsplit(url.lower())
        is_bare = parts.hostname and "@" not in parts.netloc and parts.port != 0
    except ValueError:
        is_bare = False
    if not is_bare or parts.scheme not in ("http", "https") or "".join(parts[2:]) not in ("", "/"):
        raise InputError("--url takes an address with no path, such as https://snake.example.org.")
    usual_port = ":443" if parts.scheme == "https" else ":80"
    return f"{parts.scheme}://{parts.netloc.removesuffix(usual_port)}"
