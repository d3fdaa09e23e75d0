"""A bot at a URL, in a game whose bots answer requests."""

import hashlib
import re
from contextlib import closing
from dataclasses import dataclass, field
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from snakery.bots.faults import BotError, explain
from snakery.bots.web_api import CALLS, INFO, MOVE, WebBotApi, read_answer
from snakery.core.moves import MAINTAIN
from snakery.errors import InputError
from snakery.extras import require
from snakery.lazy import load
from snakery.players.limits import Limits
from snakery.players.player import Player
from snakery.players.seats import Place, Remark, Seat
from snakery.players.web_seat import WebBotSeat
from snakery.rules.spec import GameSpec

if TYPE_CHECKING:
    from snakery.players.http_client import Connection

NAMED_URL = re.compile(r"(?:(?P<name>[^=/]+)=)?(?P<url>https?://.*)", re.I | re.S)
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
        if not isinstance(game.bot_api, WebBotApi):
            raise InputError(f"Bots of {game.name} cannot play by URL: give a file or a folder.")
        require("http", "A bot at a URL")
        with closing(_connect(url, FIRST_CONTACT_SECONDS)) as connection:
            connection.send()
            content = connection.receive().content
        if isinstance(content, BotError) or not content.lstrip().startswith(b"{"):
            reason = content if isinstance(content, BotError) else "Its answer to GET is not JSON."
            fix = "Check the URL, and that its server runs and answers as the API says."
            raise InputError(f"No bot answers at {shown}. {reason} {fix}")
        return cls(name or shown, url, read_answer(INFO, content)[1].get("version", ""))

    @property
    def is_remote(self) -> bool:
        return True

    def take_seat(self, place: Place, seed: int, limits: Limits | None) -> Seat:
        return WebBotSeat(place, lambda inner: UrlSeat(inner, self.url))

    def fingerprint(self) -> str | None:
        """Only the server can tell that its play has changed, by the `version` in its info."""
        digest = hashlib.sha256(self.url.encode(errors="replace")).hexdigest()
        return f"{digest} {self.version}" if self.version else None


class UrlSeat(Seat):
    is_timed = True

    def __init__(self, place: Place, url: str) -> None:
        super().__init__(place)
        self._connection = _connect(url, self.game.spec.bot_api.timeout(self.game.settings))

    def ask(self) -> None:
        message = self.encode(self.index, 0)
        self._call = message[0]
        arguments = () if self._call == INFO else (CALLS[self._call], message[1:])
        self._connection.send(*arguments)

    def answer(self) -> int:
        content, seconds = self._connection.receive()
        latency = {"latency": str(int(1000 * seconds))} if self._call == MOVE else {}
        try:
            if isinstance(content, BotError):
                raise content
            code, said = read_answer(self._call, content)
        except BotError as error:
            # The official engine ignores how `start` and `end` are answered.
            self.remark = Remark(latency, explain(error, None) if self._call == MOVE else None)
            return MAINTAIN
        self.remark = Remark(said | latency)
        return code

    def close(self) -> None:
        self._connection.close()


def _connect(url: str, timeout: float) -> "Connection":
    connection: Connection = load("snakery.players.http_client:Connection")(url, timeout)
    return connection


def _without_secrets(url: str) -> str:
    try:
        parts = urlsplit(url)
        if not (parts.hostname and url.isprintable()) or parts.port == 0:
            raise ValueError("it names no host")
    except ValueError as error:
        raise InputError(f"That is not a URL ({error}): write http://localhost:8000.") from None
    return parts.netloc.rpartition("@")[2] + parts.path.rstrip("/")
