"""Fetching a game from an address that the user gave in place of a file."""

import os
import re
import time
import urllib.request
from http.client import HTTPException
from typing import Any
from urllib.error import HTTPError
from urllib.parse import urlsplit

from snakery.errors import InputError

PATIENCE_SECONDS, MOST_SECONDS = 30, 600
"""How long a server may be silent, and how long a whole game may take to arrive."""
CHUNK_BYTES = 1 << 16
CHECK_OR_SAVE = "check the address, or save the game's frames and open that file"


def as_address(path: os.PathLike[str]) -> str:
    """Repair an address that has been through a `Path`, which drops or reverses slashes."""
    return re.sub(r"(?i)(https?):/+", r"\1://", os.fspath(path).replace("\\", "/"))


class Download:
    """The requests for one game. They share a limit of bytes, and one of time."""

    def __init__(self, limit: int) -> None:
        self._limit, self._received = limit, 0
        self._deadline = time.monotonic() + MOST_SECONDS
        self._opener = urllib.request.build_opener(_RedirectsOnOneHost)
        self._opener.addheaders = [("User-Agent", "snakery")]

    def get(self, address: str) -> bytes:
        parts, content = urlsplit(address), bytearray()
        if parts.scheme not in ("http", "https") or "@" in parts.netloc:
            raise InputError("A game's address starts with https:// and has no name or password.")
        try:
            with self._opener.open(address, timeout=PATIENCE_SECONDS) as answer:
                while chunk := answer.read1(CHUNK_BYTES):
                    self._count(len(chunk), address)
                    content += chunk
        except HTTPError as error:
            error.close()
            if error.code == 404:
                raise InputError(f"There is no game at {address}: check its id.") from None
            fix = "try again later" if error.code == 429 or error.code >= 500 else CHECK_OR_SAVE
            raise InputError(f"{address} answered with status {error.code}: {fix}.") from None
        except (OSError, HTTPException) as error:
            reason = getattr(error, "reason", error)
            raise InputError(f"Cannot fetch {address} ({reason}): {CHECK_OR_SAVE}.") from None
        return bytes(content)

    def _count(self, size: int, address: str) -> None:
        self._received += size
        if self._received > self._limit:
            raise InputError(f"{address} is over the limit of {self._limit >> 20} MB for a game.")
        if time.monotonic() > self._deadline:
            raise InputError(f"{address} took over {MOST_SECONDS} s: try again later.")


class _RedirectsOnOneHost(urllib.request.HTTPRedirectHandler):
    """Snakery contacts only the server that the user named, though it may move up to HTTPS."""

    def redirect_request(self, request: Any, answer: Any, *rest: Any) -> Any:
        old, new = urlsplit(request.full_url), urlsplit(target := rest[-1])
        answer.close()  # Its body would otherwise be read, however long that is.
        if new.netloc.lower() != old.netloc.lower() or new.scheme not in (old.scheme, "https"):
            raise InputError(
                f"{request.full_url} leads to {target:.200}: give that address, if you trust it."
            )
        return super().redirect_request(request, answer, *rest)
