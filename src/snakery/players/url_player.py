"""A bot at a URL, in a game whose bots answer requests."""

import hashlib
from contextlib import closing
from dataclasses import dataclass, field
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from snakery.bots.api import INFO, MOVE, Said
from snakery.bots.faults import BotError, explain
from snakery.core.moves import MAINTAIN
from snakery.errors import InputError
from snakery.extras import require
from snakery.lazy import load
from snakery.players.bot_seat import BotSeat, Remark, Transport
from snakery.players.limits import Limits
from snakery.players.player import Player
from snakery.players.seats import Place, Seat
from snakery.rules.spec import GameSpec

if TYPE_CHECKING:
    from snakery.players.http_client import UrlConnection

FIRST_CONTACT_SECONDS = 10


@dataclass(frozen=True)
class UrlPlayer(Player):
    url: str = field(repr=False)
    """It may hold a password or a key, so results have only its digest."""
    version: str

    @classmethod
    def at(cls, url: str, name: str | None, game: GameSpec) -> "UrlPlayer":
        """Check that a bot answers there."""
        shown = _without_secrets(url)
        if not game.bot_api.url_paths:
            raise InputError(f"Bots of {game.name} cannot play by URL: give a file or a folder.")
        require("http", "A bot at a URL")
        with closing(_connect(url, FIRST_CONTACT_SECONDS)) as connection:
            connection.send()
            try:
                _, info = game.bot_api.read_reply(INFO, connection.receive())
            except BotError as error:
                fix = "Check the URL, and that its server runs and answers as the API says."
                raise InputError(f"No bot answers at {shown}. {error} {fix}") from None
        given = f"{urlsplit(url).scheme}://{shown}"
        return cls(name or shown, url, info.get("version", ""), given=given)

    @property
    def is_remote(self) -> bool:
        return True

    def take_seat(self, place: Place, seed: int, limits: Limits | None) -> Seat:
        return BotSeat(place, lambda place: UrlTransport(place, self.url))

    def fingerprint(self) -> str | None:
        """Only the server can tell that its play has changed, by the `version` in its info."""
        digest = hashlib.sha256(self.url.encode(errors="replace")).hexdigest()
        return f"{digest} {self.version}" if self.version else None


class UrlTransport(Transport):
    is_timed = has_loaded = True

    def __init__(self, place: Place, url: str) -> None:
        super().__init__(place)
        self._connection = _connect(url, self.timeout or 0)

    def send(self, call: int) -> None:
        self._call, path = call, self.api.url_paths.get(call)
        self._connection.send(path or "", self.request(call) if path else None)

    def receive(self) -> int:
        said: Said = {}
        code, fault = MAINTAIN, None
        try:
            code, said = self.api.read_reply(self._call, self._connection.receive())
        except BotError as error:
            if self._call == MOVE:  # The official engine ignores how other calls are answered.
                fault = explain(error, None)
        latency = {"latency": str(int(1000 * self._connection.seconds))}
        self.remark = Remark({**said, **(latency if self._call == MOVE else {})}, fault)
        return code

    def close(self) -> None:
        self._connection.close()


def _connect(url: str, timeout: float) -> "UrlConnection":
    connection: UrlConnection = load("snakery.players.http_client:UrlConnection")(url, timeout)
    return connection


def _without_secrets(url: str) -> str:
    try:
        parts = urlsplit(url)
        if not (parts.hostname and url.isprintable()) or parts.port == 0:
            raise ValueError("it names no host")
    except ValueError as error:
        raise InputError(f"That is not a URL ({error}): write http://localhost:8000.") from None
    return parts.netloc.rpartition("@")[2] + parts.path.rstrip("/")
