"""Submitting to a league from a student's own computer. It needs nothing of the league extra."""

import re
import secrets
import urllib.request
from contextlib import suppress
from dataclasses import dataclass, field
from http.client import HTTPException
from ipaddress import ip_address
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import urlencode, urlsplit

import msgspec
import platformdirs
from msgspec import Struct

from snakery.arena.results import FaultReport
from snakery.errors import InputError
from snakery.league import quotas
from snakery.league.bot_files import IF_A_MODEL, BotFiles, kinds_of_file, too_large
from snakery.players.handins.bot_choice import pickled_model_among
from snakery.players.handins.entry import Quota
from snakery.players.handins.file_names import ARCHIVE, MODEL, NOTEBOOK, is_hidden
from snakery.players.handins.languages import LANGUAGES, language_of
from snakery.policies.onnx_file import not_onnx
from snakery.storage import files
from snakery.storage.folder_listing import files_under
from snakery.storage.format_errors import FileFormat

T = TypeVar("T")

LINK = re.compile(r"(?P<site>https?://[\w.:\[\]-]+)/enter#(?P<secret>[0-9a-f]{32})", re.I | re.A)
LINKS_FORMAT = FileFormat("list of links", 1, "delete it, and give your link again")
PATIENCE_SECONDS = 120
MOST_BYTES = 4 << 20


class Refused(InputError):
    """The league does not know the link."""


@dataclass(frozen=True)
class Link:
    site: str
    secret: str = field(repr=False)

    @classmethod
    def parse(cls, typed: str) -> "Link":
        """The message does not repeat what was typed, which may be most of a secret."""
        if found := LINK.fullmatch(typed.strip().strip("<>\"'")):
            with suppress(ValueError):
                if urlsplit(found["site"]).hostname and urlsplit(found["site"]).port != 0:
                    return cls(found["site"].lower(), found["secret"].lower())
        raise InputError(
            "That is not a personal link, which looks like https://snake.example.org/enter#1a2b... "
            "Copy yours from the league's editor, under Versions."
        )

    @property
    def can_be_overheard(self) -> bool:
        host = urlsplit(self.site).hostname or ""
        if self.site.startswith("https:") or host == "localhost":
            return False
        with suppress(ValueError):
            return not ip_address(host).is_loopback
        return True


class Links(Struct):
    """Each bot's link, by its path. The file is among the user's settings, and is private."""

    format: int = LINKS_FORMAT.version
    by_path: dict[str, Link] = {}

    @staticmethod
    def file() -> Path:
        return platformdirs.user_config_path("snakery") / "links.json"

    @classmethod
    def load(cls) -> "Links":
        if not (path := cls.file()).exists():
            return cls()
        try:
            links = msgspec.json.decode(files.read_bytes(path, MOST_BYTES), type=cls)
        except msgspec.DecodeError as error:
            raise LINKS_FORMAT.damaged(path, error) from None
        LINKS_FORMAT.check_version(path, links.format)
        return links

    def save(self) -> None:
        self.file().parent.mkdir(0o700, parents=True, exist_ok=True)
        with files.atomically(self.file()) as partial:
            partial.chmod(0o600)
            partial.write_bytes(msgspec.json.encode(self))


class Receipt(Struct):
    message: str
    fault: FaultReport | None
    main: str


class GoalMark(Struct):
    name: str
    task: str
    hint: str
    state: str
    points: float
    out_of: float


class GoalMarks(Struct):
    goals: list[GoalMark]
    is_waiting: bool


def gather(path: Path) -> tuple[dict[str, Path], list[str]]:
    """The files to send, and the names of those that a league would not take."""
    if not path.exists():
        raise InputError(f"There is no {path}: name your bot's folder, or its file.")
    if Links.file().resolve().is_relative_to(path.resolve()):
        raise InputError(f"{path} holds your settings: give the bot a folder of its own.")
    home, found = (path, files_under(path)) if path.is_dir() else (path.parent, iter([path]))
    sent: dict[str, Path] = {}
    left_out = []
    for file in found:
        name = file.relative_to(home).as_posix()
        if ARCHIVE.search(name) or NOTEBOOK.search(name):
            left_out.append(name)
        elif not is_hidden(name):
            if len(sent) == quotas.UPLOAD.files:
                raise InputError(
                    f"A bot may have {quotas.UPLOAD.files} files, and {name} does not fit: move "
                    f"out of {path} what the bot does not need."
                )
            sent[name] = file
    if not any(language_of(name) or MODEL.search(name) for name in sent):
        if pickled := pickled_model_among(sent):
            raise InputError(not_onnx(pickled))
        kinds = kinds_of_file(list(LANGUAGES.values()))
        refusal = f"{path} has no {kinds}, and no .onnx model: name your bot's folder, or its file."
        raise InputError(refusal + IF_A_MODEL * (path.suffix.lower() == ".zip"))
    return sent, left_out


def _read_within(bot: dict[str, Path], upload: Quota) -> dict[str, bytes]:
    sizes = {name: file.stat().st_size for name, file in bot.items()}
    if (size := sum(sizes.values())) > upload.size:
        largest = max(sizes, key=sizes.__getitem__)
        raise InputError(f"{largest} does not fit. {too_large(size, upload, 'A bot may have')}")
    return {name: files.read_bytes(file, upload.size) for name, file in bot.items()}


class LeagueClient:
    """It follows no redirect, and gives no proxy a request that the proxy could read."""

    def __init__(self, link: Link) -> None:
        self._link, self._headers = link, {"Origin": _as_origin(link.site)}
        self._opener = urllib.request.OpenerDirector()
        if link.site.startswith("https:"):
            self._opener.add_handler(urllib.request.ProxyHandler())
        self._opener.add_handler(urllib.request.HTTPHandler())
        self._opener.add_handler(urllib.request.HTTPSHandler())

    def sign_in(self) -> None:
        form = urlencode({"secret": self._link.secret}).encode()
        status, headers, _ = self._send("/enter", form, "application/x-www-form-urlencoded")
        cookies = [one.partition(";")[0] for one in headers.get_all("Set-Cookie", [])]
        if status != 303 or headers.get("Location") != "/" or not cookies:
            raise self._no_league(status)
        self._headers["Cookie"] = "; ".join(cookies)

    def submit(self, gathered: dict[str, Path]) -> Receipt:
        bot = _read_within(gathered, self._read(Quota, "/bot/limit"))
        for name, content in bot.items():
            if self._link.secret.encode() in content.lower():
                raise InputError(f"{name} holds your personal link: take it out of the folder.")
        boundary = secrets.token_hex(16)
        head = f'--{boundary}\r\nContent-Disposition: form-data; name="file"; filename="bot.zip"'
        body = [
            f"{head}\r\n\r\n".encode(),
            BotFiles("", bot).as_zip(),
            f"\r\n--{boundary}--\r\n".encode(),
        ]
        kind = f"multipart/form-data; boundary={boundary}"
        return self._read(Receipt, "/bot/submit", b"".join(body), kind)

    def marks(self) -> GoalMarks:
        return self._read(GoalMarks, "/bot/marks")

    def _read(self, answer: type[T], path: str, body: bytes | None = None, kind: str = "") -> T:
        status, _, content = self._send(path, body, kind)
        with suppress(msgspec.DecodeError):
            return msgspec.json.decode(content, type=answer)
        raise self._no_league(status)

    def _send(self, path: str, body: bytes | None, kind: str) -> tuple[int, Any, bytes]:
        headers = self._headers | ({"Content-Type": kind} if kind else {})
        request = urllib.request.Request(self._link.site + path, body, headers)
        try:
            with self._opener.open(request, timeout=PATIENCE_SECONDS) as answer:
                content = answer.read(MOST_BYTES)
        except (OSError, HTTPException, UnicodeError) as error:
            raise InputError(
                f"{self._link.site} does not answer ({getattr(error, 'reason', error)}): check "
                "your network, and try again. To submit the same files twice does no harm."
            ) from None
        if answer.status >= 400 and answer.headers.get_content_type() == "text/plain":
            message = content[:500].decode(errors="replace")
            raise (Refused if answer.status in (401, 403) else InputError)(message)
        return answer.status, answer.headers, content

    def _no_league(self, status: int) -> InputError:
        what = "leads elsewhere, which is not followed" if 300 <= status < 400 else "is no league"
        return InputError(
            f"{self._link.site} {what} (status {status}). Try again later, or if the league has "
            "moved, add --new-link."
        )


def _as_origin(site: str) -> str:
    return site.removesuffix(":443" if site.startswith("https:") else ":80")
