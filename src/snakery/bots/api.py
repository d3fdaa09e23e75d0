"""A game's protocol: what its bots are asked, and what they answer, wherever they run.

By default the host sends a message of 32-bit words in each tick, and the bot's session answers
with a move.
"""

from array import array
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from types import MappingProxyType, ModuleType
from typing import Any

from snakery.bots.board_view import BoardView
from snakery.bots.bot import Bot, View
from snakery.bots.checks import only_bot_in
from snakery.bots.diagnoses import Diagnosis
from snakery.bots.faults import not_a_move
from snakery.bots.lookahead import FetchGame, no_copy
from snakery.core.moves import MOVE_CODES

INFO, START, MOVE, END = range(4)
CALLS = ("info", "start", "move", "end")
"""The calls that a protocol may make in a game, in their order."""

Said = Mapping[str, str]
"""What an answer holds besides a move, such as a shout or a colour."""
MAX_SAID = 256
Message = list[int]
Encoder = Callable[[int, int], bytes]
"""Writes a message on the host, given a seat and a bit for each optional part that is wanted."""
Fetch = Callable[[int], Message]
"""A session calls this for parts of this tick's message that it was not sent."""


def pack(words: Iterable[int]) -> bytes:
    return array("i", words).tobytes()


def unpack(data: bytes) -> Message:
    return memoryview(data).cast("i").tolist()


class Session:
    """One bot in one game, in the process where the bot runs."""

    wanted = 0
    call = MOVE
    """The latest message's call. `said` and `error` also belong to that message."""
    said: Said = MappingProxyType({})
    error: BaseException | None = None
    """An error that costs the bot only this move. One that puts it out is raised."""

    def act(self, message: Message) -> int:
        raise NotImplementedError


class Host:
    """The host's side of a protocol, for one seat in one game. By default it is the game's own."""

    def __init__(self, game: Any, seat: int, encode: Encoder) -> None:
        self.game, self.seat, self._encode = game, seat, encode
        self.api: BotApi = game.spec.bot_api

    def request(self, call: int, wanted: int = 0) -> bytes:
        return b"" if call == INFO else self._encode(self.seat, wanted)

    def greeted(self, said: Said) -> Said:
        """Hear what the bot says of itself, and return what is public. `BotError` puts it out."""
        if said:
            self.hear(said)
        return said

    def hear(self, said: Said) -> None:
        self.game.hear(self.seat, said)

    def timeout(self) -> float | None:
        """All bots in a game are on the game's clock, whatever their protocol."""
        seconds: float | None = self.game.spec.bot_api.timeout(self.game.settings)
        return seconds


class BotApi:
    """A protocol: how a game's bots are written, and what they are sent.

    By default a bot subclasses `Bot`, and is shown a `view` that is built from the messages.
    """

    view: type[View] = BoardView
    base: type = Bot
    class_name: str | None = None
    """The name that a bot's class must have, if any."""
    method: str = "move"
    arguments: tuple[str, ...] = ("view",)
    telltale_methods: tuple[str, ...] = ()
    """A class with one of these is meant as a bot, whatever its name and its base."""
    functions: tuple[str, ...] = ()
    """If a bot may be a file of functions, their names."""
    secret_settings: tuple[str, ...] = ()
    """The settings that a worker is not told, since they show more than its snake sees."""
    calls: tuple[int, ...] = (MOVE,)
    said_fields: tuple[str, ...] = ()
    """What a bot may say besides its move."""
    max_said = MAX_SAID
    url_paths: Mapping[int, str] = MappingProxyType({})
    """If a bot may be a server, the path that each call is posted to. The others are a GET."""
    server_code = ""
    """If a bot may be a server, a pattern that the code of one is sure to hold."""
    unpack = staticmethod(unpack)

    def timeout(self, settings: Any) -> float | None:
        """The seconds for each answer, if a bot that is late or fails only misses that move.

        With None, a bot has the contest's limits, and any fault puts it out.
        """
        return None

    def turned_off(self, settings: Any) -> Sequence[str]:
        """The methods of `base` that a bot may not call with these settings."""
        return ()

    def message(self, call: int, request: bytes) -> bytes:
        """What a session is sent, given what the game's encoder wrote."""
        return request

    def read_reply(self, call: int, body: bytes) -> tuple[int, Said]:
        """The move in a server's reply, and what else it says."""
        raise NotImplementedError

    def is_old_server(self, mentions: Callable[[str], bool]) -> bool:
        """Whether a server speaks an earlier version, given a test for patterns in its code."""
        return False

    def from_old_server(self, code: int) -> int:
        """The move that such a server means."""
        return code

    def host(self, usual: Host, seed: int) -> Host:
        """The `Host` of a bot with this seed. `usual` is the one for the game's own protocol."""
        return usual

    def maker_of(self, file: Path) -> Callable[[], Any] | None:
        """If the file that plays is not Python, a function that makes its bot."""
        return None

    def find_class(self, module: ModuleType, file: Path) -> type:
        return only_bot_in(module, file, self.base, self.method, self.arguments)

    def session(
        self, new_bot: Callable[[], Any], fetch: Fetch, fetch_game: FetchGame = no_copy
    ) -> Session:
        return ViewSession(new_bot(), self.view, fetch_game)

    def settings_as_text(self, settings: Any) -> str:
        """One line of ASCII for `prepare_worker`."""
        return ""

    def prepare_worker(self, settings: str) -> None:
        """Set a process up before it is given a bot."""

    def in_process(self, settings: Any) -> AbstractContextManager[None]:
        """The context for each call of a bot that runs in the host's process."""
        return nullcontext()

    def importing(self) -> AbstractContextManager[None]:
        """The context in which a user's file is imported."""
        return nullcontext()

    def diagnose(self, error: BaseException, own_files: Sequence[str]) -> Diagnosis | None:
        """Better advice than an error's type would give, if there is any."""
        return None


class ViewSession(Session):
    def __init__(self, bot: Any, new_view: type[View], fetch_game: FetchGame) -> None:
        self._bot, self._new_view, self._fetch_game = bot, new_view, fetch_game
        self._view: View | None = None

    def act(self, message: Message) -> int:
        if self._view is None:
            self._view = self._new_view(message)
            self._view._fetch_game = self._fetch_game
        else:
            self._view.update(message)
        answer = self._bot.move(self._view)
        move = answer if isinstance(answer, int | str) else from_numpy(answer)
        if isinstance(move, int | str) and not isinstance(move, bool) and move in MOVE_CODES:
            return MOVE_CODES[move]
        valid = 'Move.UP, Move.RIGHT, Move.DOWN or Move.LEFT (or "up", "right", "down", "left")'
        raise not_a_move(answer, valid, self._bot.move)


def from_numpy(answer: Any) -> object:
    """The plain value of a NumPy scalar or of an array of one item. Anything else gives None."""
    is_one_item = type(answer).__module__ == "numpy" and getattr(answer, "size", 0) == 1
    return answer.item() if is_one_item else None
