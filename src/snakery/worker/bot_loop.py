"""A worker's main loop: confine the process, load one bot and play one game.

A web bot may be given further games, and is loaded afresh for each.
"""

import dataclasses
import gc
import json
import marshal
import os
import socket
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from snakery.bots.api import BotApi, Message
from snakery.bots.faults import explain
from snakery.bots.importing import is_users_module
from snakery.bots.lookahead import no_copy
from snakery.bots.output import flush_standard_streams, log, open_standard_streams
from snakery.bots.randomness import seed_bot
from snakery.bots.web_api import END, MOVE, WebSession
from snakery.lazy import load
from snakery.worker.confine import limit_memory
from snakery.worker.loading import load_bot
from snakery.worker.preload import Prepared
from snakery.worker.protocol import (
    CONFINED,
    FETCH,
    READY,
    REMARK,
    REPLIES,
    Job,
    length_prefixed,
    receive,
)

SCRATCH_VARIABLES = ["HOME", "TMPDIR"] + ["USERPROFILE", "TEMP"] * (sys.platform == "win32")

# This is freed after a fault, so that there is memory left in which to report it.
_reserve = [bytes(4 << 20)]


def run_bot(
    channel: socket.socket, prepared: Prepared, enforce_guards: Callable[[], None] | None = None
) -> None:
    """Play until the process is killed. This returns only after it has reported a failure."""
    api = prepared.api
    try:
        job = Job(*marshal.loads(receive(channel)))
        _set_up(job)
        if prepared.game_of:
            load("snakery.rules.warm_up:use_cache_in")(job.scratch)
        if enforce_guards:
            enforce_guards()
    except Exception as error:
        _report(channel, str(error) or repr(error))
        return
    try:
        channel.send(CONFINED)
        others = set(sys.modules)
        while True:
            _play(load_bot(Path(job.file), api), prepared, channel, job)
            job = Job(*marshal.loads(receive(channel)))
            _unload_bot(job.root, others)
            _begin_game(job)
    except BaseException as error:
        _reserve.clear()
        flush_standard_streams()
        _report(channel, json.dumps(_fault(error, api, job), ensure_ascii=False))


def _fault(error: BaseException, api: BotApi, job: Job) -> dict[str, object]:
    return dataclasses.asdict(explain(error, Path(job.root), job.memory >> 20, api.diagnose))


def _set_up(job: Job) -> None:
    for name in SCRATCH_VARIABLES:
        os.environ[name] = job.scratch
    sys.argv = [job.file]
    sys.path[:0] = job.import_path
    _begin_game(job)
    limit_memory(job.memory + job.preloaded)


def _begin_game(job: Job) -> None:
    os.chdir(os.path.dirname(job.file))  # noqa: PTH120
    seed_bot(job.seed)
    log.moves, log.marked = 0, None


def _unload_bot(root: str, others: set[str]) -> None:
    """Drop the bot's own modules. The libraries that it imported stay, and join `others`."""
    for name in sys.modules.keys() - others:
        if is_users_module(name, Path(root)):
            del sys.modules[name]
        else:
            others.add(name)
    open_standard_streams()
    gc.collect()


def _play(bot: type, prepared: Prepared, channel: socket.socket, job: Job) -> None:
    def fetch(wanted: int) -> Message:
        channel.send(REPLIES[FETCH][wanted])
        return unpack(receive(channel))

    def fetch_game() -> Any:
        if game_of:
            channel.send(REPLIES[FETCH][0])
            if state := receive(channel):
                return game_of(state, job.seat)
        no_copy()

    api, game_of = prepared
    session, unpack = api.session(bot, fetch, fetch_game), api.unpack
    web = session if isinstance(session, WebSession) else None
    code, moves, has_ended = READY, 0, False
    while True:
        flush_standard_streams()
        channel.send(REPLIES[code][session.wanted])
        if has_ended:
            return
        message, log.moves = unpack(receive(channel)), moves
        code = session.act(message)
        moves += not web or message[0] == MOVE
        has_ended = web is not None and message[0] == END
        if web and (web.said or web.error):
            remark = {"said": web.said, "fault": web.error and _fault(web.error, api, job)}
            text = json.dumps(remark, ensure_ascii=False).encode(errors="replace")
            channel.sendall(REPLIES[REMARK][0] + length_prefixed(text))


def _report(channel: socket.socket, text: str) -> None:
    with suppress(OSError):  # The host has gone, or the bot has closed the channel.
        channel.sendall(text.encode(errors="replace"))
