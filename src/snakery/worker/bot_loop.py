"""A worker's life: it is prepared for a game, is confined, loads one bot, and plays once.

A fork server does the preparing once for all its forks.
"""

import dataclasses
import faulthandler
import json
import marshal
import os
import signal
import socket
import sys
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any, NamedTuple

from snakery import worker
from snakery.bots.api import MOVE, BotApi, Message, Session
from snakery.bots.checks import check_calls, subclasses_in
from snakery.bots.faults import BotError, explain, refuse_breakpoint
from snakery.bots.importing import import_file, users_modules
from snakery.bots.lookahead import no_copy
from snakery.bots.output import flush_standard_streams, log, open_standard_streams
from snakery.bots.randomness import ClockWatch, save_randomness, seed_bot
from snakery.lazy import load
from snakery.rules.built_in import built_in_games, importing_users_code
from snakery.worker import protocol
from snakery.worker.confine import limit_files_and_stacks, limit_memory
from snakery.worker.protocol import FETCH, LIBRARIES, NOTICE, REPLIES, Job, length_prefixed, receive

COMMON_MODULES = ("__future__", "collections", "heapq", "itertools", "json", "math", "random")
NAMES_THAT_NEED_RULES = ("make", "agent", "Batch")
SCRATCH_VARIABLES = ["HOME", "TMPDIR", "SNAKERY_CACHE"]
SCRATCH_VARIABLES += ["USERPROFILE", "TEMP"] * (sys.platform == "win32")

# This is freed after a fault, so that there is memory left in which to report it.
_reserve = [bytes(4 << 20)]


class Hooks:
    """The hooks that a bot's imports and clocks pass through. A worker sets them for its job."""

    clocks: ClockWatch
    barred_modules: tuple[str, ...] = ()
    load_rules: Callable[[], object] = staticmethod(lambda: None)

    def find_spec(self, name: str, *_: object) -> None:
        if name in self.barred_modules:
            fix = "Work the move out in your own code. The organiser can add --limit agents=true."
            raise BotError("forbidden", "It used one of Snakery's built-in agents.", fix)


hooks = Hooks()


def preload(channel: socket.socket) -> None:
    worker.is_this_process = True
    with importing_users_code():
        for name in COMMON_MODULES:
            import_module(name)
    for name, package in list(sys.modules.items()):
        if name.startswith("snakery") and {"__all__", "__getattr__"} <= vars(package).keys():
            _make_star_import_lazy(package)
    sys.meta_path.insert(0, hooks)
    hooks.clocks = ClockWatch()
    open_standard_streams()
    limit_files_and_stacks()
    sys.breakpointhook = refuse_breakpoint
    if sys.platform != "win32":  # A crash, or a stop by the host, then names the bot's line.
        faulthandler.enable(channel.fileno(), all_threads=False)
        faulthandler.register(signal.SIGUSR1, channel.fileno(), all_threads=False, chain=True)


class Prepared(NamedTuple):
    api: BotApi
    game_of: Callable[[bytes, int], Any] | None = None
    """If the compiled rules are loaded, this makes a game of a state and a seat."""


def configure(game: str) -> Prepared:
    """Get ready for a game's bots, given its API, its settings and what to load, as JSON."""
    home, name, settings, rules, libraries = json.loads(game)
    for bit, library in enumerate(LIBRARIES):
        if libraries >> bit & 1:
            with suppress(Exception):  # A bot may have reported one that is not installed.
                import_module(library)
    if home.lower().endswith(".py"):
        api: BotApi = load("snakery.plugins:class_in_file")(home, name)()
    else:
        api = load(f"{home}:{name}")()
    api.prepare_worker(settings)
    return Prepared(api, rules and load("snakery.rules.warm_up:warm_up")(*rules))


def _make_star_import_lazy(package: ModuleType) -> None:
    """Have `from package import *` skip the lazy names that the importing file never uses.

    They would load Numba, which takes most of a second in every game.
    """
    contents = vars(package)
    everything, find_lazy_name = contents.pop("__all__"), contents["__getattr__"]

    def find(name: str) -> Any:
        if name in NAMES_THAT_NEED_RULES and package.__name__ == "snakery":
            hooks.load_rules()
        if name != "__all__":
            return find_lazy_name(name)
        importer = sys._getframe(1).f_code
        if importer.co_name != "<module>" and "importlib" not in importer.co_filename:
            return everything  # This is no star import.
        used = _names_in(importer)
        return [name for name in everything if name in contents or name in used]

    contents["__getattr__"] = find


def _names_in(code: CodeType) -> set[str]:
    inner = (_names_in(part) for part in code.co_consts if isinstance(part, CodeType))
    return set(code.co_names).union(*inner)


def run_bot(
    channel: socket.socket, prepared: Prepared, enforce_guards: Callable[[], None] = lambda: None
) -> None:
    """Play until the process is killed. This returns only after it has reported a failure."""
    try:
        game = _BotsGame(channel, prepared, Job(*marshal.loads(receive(channel))))
        enforce_guards()
    except Exception as error:
        _report(channel, str(error) or repr(error))
        return
    try:
        channel.send(protocol.CONFINED)
        game.play()
    except BaseException as error:
        _reserve.clear()
        flush_standard_streams()
        _report(channel, json.dumps(game.fault(error), ensure_ascii=False))


class _BotsGame:
    def __init__(self, channel: socket.socket, prepared: Prepared, job: Job) -> None:
        self._channel, self._job, (self._api, self._game_of) = channel, job, prepared
        self._library_path, self._has_asked_for_rules = sys.path[:], bool(self._game_of)
        for name in SCRATCH_VARIABLES:
            os.environ[name] = job.scratch
        if job.options:
            os.environ.update(job.options)
        if self._game_of:
            load("snakery.core.compiler.cache:cache_folder").cache_clear()
        sys.argv, sys.path[:0] = [job.file], job.import_path
        os.chdir(os.path.dirname(job.file))  # noqa: PTH120
        seed_bot(job.seed)
        log.moves, hooks.clocks.was_read = 0, False
        hooks.barred_modules, hooks.load_rules = job.barred_modules, self._load_rules
        most = job.memory + protocol.RULES_BYTES
        limit_memory(most if self._game_of else job.memory, most)

    def play(self) -> None:
        session, libraries = self._load()
        channel, unpack, clocks = self._channel, self._api.unpack, hooks.clocks
        reply, moves, has_told_of_clock = REPLIES[protocol.READY][libraries], 0, False
        while True:
            flush_standard_streams()
            if clocks.was_read and not has_told_of_clock:
                has_told_of_clock = bool(channel.send(REPLIES[NOTICE][protocol.READ_CLOCK]))
            channel.send(reply)
            message, log.moves = unpack(receive(channel)), moves
            reply = REPLIES[session.act(message)][session.wanted]
            moves += session.call == MOVE
            if session.said or session.error:
                remark = {
                    "said": session.said,
                    "fault": session.error and self.fault(session.error),
                }
                text = json.dumps(remark, ensure_ascii=False).encode(errors="replace")
                channel.sendall(REPLIES[NOTICE][protocol.REMARK] + length_prefixed(text))

    def fault(self, error: BaseException) -> dict[str, object]:
        root, megabytes = Path(self._job.root), self._job.memory >> 20
        return dataclasses.asdict(explain(error, root, megabytes, self._api.diagnose))

    def _load(self) -> tuple[Session, int]:
        """Return the bot's session, and the bits of the libraries that may be preloaded for it."""
        job, known = self._job, len(sys.modules)
        bot = load_bot(Path(job.file), self._api, marshal.loads(job.code) if job.code else None)
        session = self._api.session(bot, self._fetch, self._fetch_game)
        own = users_modules(job.root, since=known)
        hooks.clocks.look_into(own.values())
        if not sys.stdlib_module_names.isdisjoint(own):
            # It hides a standard module, whose real one a preloaded library would have imported.
            return session, 0
        imported = (name.partition(".")[0] in sys.modules for name in protocol.LIBRARIES)
        return session, sum(is_used << bit for bit, is_used in enumerate(imported))

    def _ask(self, code: int, detail: int) -> bytes:
        self._channel.send(REPLIES[code][detail])
        return receive(self._channel)

    def _fetch(self, wanted: int) -> Message:
        return self._api.unpack(self._ask(FETCH, wanted))

    def _fetch_game(self) -> Any:
        self._load_rules()
        if self._game_of and (state := self._ask(FETCH, 0)):
            return self._game_of(state, self._job.seat)
        no_copy()

    def _load_rules(self) -> None:
        """Load the compiled rules off the bot's clock, and leave no trace in its random numbers."""
        if self._has_asked_for_rules:
            return
        self._has_asked_for_rules = True
        if not (rules := self._ask(NOTICE, protocol.NEEDS_RULES)):
            return
        own_path, sys.path = sys.path, self._library_path
        load("numpy.random:seed")  # It is seeded from the bot's numbers, as if it were preloaded.
        restore = save_randomness()
        seed_bot(0)
        self._game_of = load("snakery.rules.warm_up:warm_up")(*json.loads(rules))
        restore()
        sys.path = own_path
        self._channel.send(REPLIES[NOTICE][protocol.HAS_RULES])


def load_bot(file: Path, api: BotApi, code: CodeType | None = None) -> Callable[[], Any]:
    """A function that makes a file's bot, usually its class. Workers and --debug both use this."""
    if maker := api.maker_of(file):
        return maker
    module = import_file(file, code=code)
    try:
        bot = api.find_class(module, file)
    except BotError as error:
        specs = built_in_games().values()
        others = [f"`{spec.name}`" for spec in specs if _is_written_for(module, spec.bot_api)]
        if others and not _is_written_for(module, api):
            error.fix = f"This is a bot for another game: run it in {' or '.join(others)}."
        raise
    check_calls(bot, file, api.method, *api.arguments)
    return bot


def _is_written_for(module: ModuleType, api: BotApi) -> bool:
    has_functions = api.functions and all(hasattr(module, name) for name in api.functions)
    return bool(has_functions or subclasses_in(module, api.base))


def _report(channel: socket.socket, text: str) -> None:
    with suppress(OSError):  # The host has gone, or the bot has closed the channel.
        channel.sendall(text.encode(errors="replace"))
