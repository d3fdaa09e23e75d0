"""Bots that answer JSON requests, as web servers do: `info`, `start`, `move` and `end`.

The same bot can be a file of these functions, or a server. A late or bad answer does not
put it out: its snake only keeps going as it was. The game's encoder writes the requests.
"""

import functools
import inspect
import json
from collections.abc import Callable
from pathlib import Path
from types import MappingProxyType, ModuleType
from typing import Any

from snakery.bots.api import CALLS, END, INFO, MAX_SAID, MOVE, START, BotApi, Fetch, Said, Session
from snakery.bots.checks import accepts, subclasses_in
from snakery.bots.faults import BotError, not_a_move
from snakery.bots.lookahead import FetchGame, no_copy
from snakery.core.moves import DOWN, MAINTAIN, MOVE_CODES, UP
from snakery.lazy import load

INFO_FIELDS = ("author", "color", "head", "tail", "version")
JSON_DECODER = "msgspec.json:decode"
"""It is thrice as fast as `json`. Only the workers of these games import it."""
MAX_REPLY_BYTES = 64_000
VALID = 'a dict whose "move" is "up", "down", "left" or "right"'


class WebBot:
    """The four functions as a class, for a bot that is given from Python."""

    def info(self) -> Any:
        return {"apiversion": "1"}

    def start(self, game_state: dict[str, Any]) -> Any:
        pass

    def move(self, game_state: dict[str, Any]) -> Any:
        """Return a dict such as {"move": "up"}."""
        raise NotImplementedError

    def end(self, game_state: dict[str, Any]) -> Any:
        pass


class WebBotApi(BotApi):
    """Each message is one of the CALLS as a byte, and then its request."""

    base = WebBot
    arguments = ("game_state",)
    functions = CALLS
    calls = (INFO, START, MOVE, END)
    said_fields = ("shout", *INFO_FIELDS)
    url_paths = MappingProxyType({call: CALLS[call] for call in (START, MOVE, END)})
    server_code = r"""(?i)apiversion|["'/]move\b"""
    unpack = staticmethod(bytes)  # type: ignore[assignment]

    def timeout(self, settings: Any) -> float:
        return float(settings.timeout / 1000)

    def message(self, call: int, request: bytes) -> bytes:
        return call.to_bytes() + request

    def read_reply(self, call: int, body: bytes) -> tuple[int, Said]:
        if call == INFO and not body.lstrip().startswith(b"{"):
            raise BotError("bad reply", "Its answer to GET is not JSON.", "Answer with its info.")
        return _read_body(call, body)

    def is_old_server(self, mentions: Callable[[str], bool]) -> bool:
        """Version 0 of the API, which ended in 2020, had `/ping` and no version number."""
        return mentions(r"/ping\b") and not mentions("(?i)api_?version")

    def from_old_server(self, code: int) -> int:
        """In version 0, y counted downward."""
        return {UP: DOWN, DOWN: UP}.get(code, code)

    def find_class(self, module: ModuleType, file: Path) -> type:
        found = {name: call for name in CALLS if callable(call := getattr(module, name, None))}
        if "move" not in found:
            if subclasses_in(module, WebBot):
                return super().find_class(module, file)
            fix = "Define `def move(game_state):` in it, or say in bot.toml how its server runs."
            raise BotError("no method", "It has no function `move`.", fix, str(file))
        if not accepts(found["move"], "game_state"):
            code, fix = found["move"].__code__, "Write `def move(game_state):`, or give its URL."
            message = "`move` cannot be called with the request alone."
            raise BotError("no method", message, fix, code.co_filename, code.co_firstlineno)
        return type("Functions", (WebBot,), {name: staticmethod(found[name]) for name in found})

    def session(
        self, new_bot: Callable[[], Any], fetch: Fetch, fetch_game: FetchGame = no_copy
    ) -> "WebSession":
        return WebSession(new_bot())

    def prepare_worker(self, settings: str) -> None:
        load(JSON_DECODER)


class WebSession(Session):
    def __init__(self, bot: WebBot) -> None:
        self._decode = load(JSON_DECODER)
        self._calls = [getattr(bot, name) for name in CALLS]

    def act(self, message: Any) -> int:
        call = self.call = message[0]
        self.said, self.error = {}, None
        function = self._calls[call]
        try:
            answer = function() if call == INFO else function(self._decode(message[1:]))
            if type(answer) is not dict and inspect.iscoroutine(answer):
                import asyncio

                answer = asyncio.run(answer)
            code, self.said = read_answer(call, answer, function)
        except (Exception, SystemExit) as error:
            code, self.error = MAINTAIN, error
        return code


def read_answer(call: int, answer: Any, function: object = None) -> tuple[int, Said]:
    """The move in an answer, which is a dict or its JSON, and what else it says.

    As the official engine does, it ignores the case of keys, and refuses a shout that is not text.
    """
    if call in (START, END):
        return MAINTAIN, {}
    is_bare = call == MOVE and type(answer) is dict and len(answer) == 1  # Most answers are.
    if is_bare and type(move := answer.get("move")) is str and move in MOVE_CODES:
        return MOVE_CODES[move], {}
    if isinstance(answer, str | bytes):
        answer = _parsed(answer.decode(errors="replace") if isinstance(answer, bytes) else answer)
    fields = {str(key).lower(): answer[key] for key in answer} if isinstance(answer, dict) else {}
    if call == INFO:
        return MAINTAIN, _said(fields, INFO_FIELDS)
    if not (isinstance(move := fields.get("move"), str) and move in MOVE_CODES):
        raise not_a_move(answer, VALID, function)
    if (shout := fields.get("shout")) is None:
        return MOVE_CODES[move], {}
    if not isinstance(shout, str):
        error = not_a_move(answer, 'a dict whose "shout" is text', function)
        error.fix = "Put str() round the shout."
        raise error
    return MOVE_CODES[move], _said(fields, ("shout",))


_read_body = functools.lru_cache(maxsize=64)(read_answer)
"""Most servers send the same four replies again and again."""


def too_long() -> BotError:
    message = f"Its answer is over {MAX_REPLY_BYTES:,} bytes."
    return BotError("bad reply", message, "Send only the move, and a short shout.")


def _parsed(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text


def _said(answer: dict[Any, Any], fields: tuple[str, ...]) -> Said:
    texts = {name: answer[name] for name in fields if isinstance(answer.get(name), str)}
    return {name: text[:MAX_SAID].encode(errors="replace").decode() for name, text in texts.items()}
