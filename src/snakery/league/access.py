"""The secrets in people's links. Only their hashes are stored, so each is shown just once."""

import hashlib
import re
import secrets
from typing import Literal, NamedTuple
from urllib.parse import unquote

from snakery.league.database import Database

Role = Literal["organiser", "student", "guest"]
"""A guest's secret only lets its holder join."""

CODE_ALPHABET = "ABCDEFGHJKMNPQRSTUVWXYZ23456789"
"""It has no two characters that look alike on a projector."""
CODE_HALF = 5
TOKEN_BYTES = 16
MOST_KEPT = 100
"""Each start of the league prints new links. Only this many of someone's latest go on working."""


class Holder(NamedTuple):
    role: Role
    player: int | None = None


ORGANISER, GUEST = Holder("organiser"), Holder("guest")


class Invitation(NamedTuple):
    token: str
    code: str
    """It is short enough to type, so guesses at it have to be slowed."""


class Access:
    def __init__(self, database: Database) -> None:
        self._database = database

    def holder_of(self, secret: str) -> Holder | None:
        found = self._database.rows(
            "SELECT role, player FROM secrets WHERE hash = ?", _hashed(secret)
        )
        return Holder(*found[0]) if found else None

    def issue(self, holder: Holder) -> str:
        """Make a further secret for someone."""
        return self._keep(secrets.token_hex(TOKEN_BYTES), holder)

    def replace(self, holder: Holder) -> str:
        """Make someone's only secret. Every browser that used an earlier one is signed out."""
        with self._database.transaction():
            self.revoke(holder)
            return self.issue(holder)

    def revoke(self, holder: Holder) -> None:
        self._database.change("DELETE FROM secrets WHERE role = ? AND player IS ?", *holder)

    @property
    def is_open(self) -> bool:
        """Whether people may join with a code."""
        return not self._database.get("joining closed")

    def invite(self) -> Invitation:
        halves = ("".join(secrets.choice(CODE_ALPHABET) for _ in range(CODE_HALF)) for _ in "12")
        with self._database.transaction():
            self._database.set("joining closed", False)
            return Invitation(self.issue(GUEST), self._keep("-".join(halves), GUEST))

    def close_joining(self) -> None:
        with self._database.transaction():
            self._database.set("joining closed", True)
            self.revoke(GUEST)

    def _keep(self, secret: str, holder: Holder) -> str:
        with self._database.transaction():
            self._database.change("INSERT INTO secrets VALUES (?, ?, ?)", _hashed(secret), *holder)
            self._database.change(
                "DELETE FROM secrets WHERE rowid IN (SELECT rowid FROM secrets WHERE role = ? "
                "AND player IS ? ORDER BY rowid DESC LIMIT -1 OFFSET ?)",
                *holder,
                MOST_KEPT,
            )
        return secret


def secret_in(typed: str) -> str:
    """People paste a whole link, which a mail program may have escaped and wrapped in its own."""
    return unquote(typed).rpartition("#")[2].partition("&")[0].strip()


def could_be_guessed(secret: str) -> bool:
    return len(_plain(secret)) != 2 * TOKEN_BYTES


def _plain(secret: str) -> str:
    return re.sub(r"[^0-9A-Z]", "", secret.upper())


def _hashed(secret: str) -> bytes:
    """Secrets are random and not chosen by people, so a quick hash is enough."""
    return hashlib.sha256(_plain(secret).encode()).digest()
