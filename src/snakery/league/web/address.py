"""Where the site listens, and the address by which people know it."""

import re
import socket
from ipaddress import IPv6Address
from urllib.parse import urlsplit

import idna

from snakery.errors import InputError
from snakery.views.web.listening import address_to_listen_on, as_in_url, open_listener

USUAL_PORTS = {"http": 80, "https": 443}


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
        """On loopback, any other name is that of a site which has rebound it to this machine.

        The port says nothing about that, and proxies add it or leave it out as they like.
        """
        own = as_in_url(self._ip), "localhost", _without_port(urlsplit(self.url).netloc)
        return not self._ip.is_loopback or _without_port(host) in own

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
    """Spell an address as a browser does in its Origin header."""
    try:
        parts = urlsplit(url.strip())
        host, port = _as_browsers_spell(parts.hostname or ""), parts.port
        is_bare = host and "@" not in parts.netloc and port != 0
    except ValueError:
        is_bare = False
    if not is_bare or parts.scheme not in USUAL_PORTS or "".join(parts[2:]) not in ("", "/"):
        raise InputError("--url takes an address with no path, such as https://snake.example.org.")
    is_usual = port in (None, USUAL_PORTS[parts.scheme])
    return f"{parts.scheme}://{host}" + ("" if is_usual else f":{port}")


def _as_browsers_spell(name: str) -> str:
    if ":" in name:
        return as_in_url(IPv6Address(name))
    return name if name.isascii() else idna.encode(name, uts46=True).decode()


def _without_port(host: str) -> str:
    return re.sub(r":\d*$", "", host.lower())
