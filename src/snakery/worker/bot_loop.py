"""A worker's main loop: confine the process, load one bot and play one game."""

import dataclasses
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
from snakery.bots.lookahead import no_copy
from snakery.bots.output import flush_standard_streams, log
from snakery.bots.randomness import seed_bot
from snakery.bots.web_api import MOVE, WebSession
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
        _play(load_bot(Path(job.file), api), prepared, channel, job)
    except BaseException as error:
        _reserve.clear()
        flush_standard_streams()
        _report(channel, json.dumps(_fault(error, api, job), ensure_ascii=False))


def _fault(error: BaseException, api: BotApi, job: Job) -> dict[str, object]:
    return dataclasses.asdict(explain(error, Path(job.root), job.memory >> 20, api.diagnose))


def _set_up(job: Job) -> None:
    for name in SCRATCH_VARIABLES:
        os.environ[name] = job.scratch
    os.chdir(os.path.dirname(job.file))  # noqa: PTH120
    sys.argv = [job.file]
    sys.path[:0] = job.import_path
    seed_bot(job.seed)
    log.moves = 0
    limit_memory(job.memory + job.preloaded)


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
    code, moves = READY, 0
    while True:
        flush_standard_streams()
        channel.send(REPLIES[code][session.wanted])
        message, log.moves = unpack(receive(channel)), moves
        code = session.act(message)
        moves += not web or message[0] == MOVE
        if web and (web.said or web.error):
            remark = {"said": web.said, "fault": web.error and _fault(web.error, api, job)}
            text = json.dumps(remark, ensure_ascii=False).encode(errors="replace")
            channel.sendall(REPLIES[REMARK][0] + length_prefixed(text))


def _report(channel: socket.socket, text: str) -> None:
    with suppress(OSError):  # The host has gone, or the bot has closed the channel.
        channel.sendall(text.encode(errors="replace"))
