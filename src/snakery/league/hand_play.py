"""Games that members steer by hand, against the practice opponents. No submitted code plays.

They all run in one process beside the site, so together they can never take more than a core.
Each is a thread there. A custom mode needs a process to itself, so that one forks for each game.
"""

import os
import signal
import socket
import sys
import threading
import traceback
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager
from typing import Any

from snakery.agents.built_in import AGENTS
from snakery.arena.match import Fixture, Referee
from snakery.arena.schedule import Match
from snakery.core.seeds import given_or_drawn
from snakery.errors import InputError
from snakery.frame import Frame
from snakery.league import quotas
from snakery.league.rules import Rules
from snakery.players.person import Controls, Person
from snakery.players.player import AgentPlayer
from snakery.settings import values
from snakery.style import style_of
from snakery.views.high_score import HighScore
from snakery.views.web.browser_play import BrowserScreen, BrowserShow
from snakery.views.web.open_games import OpenGames

assert sys.platform != "win32"

SLOWEST, FASTEST = 3, 8
CROSSING_SECONDS = 3
"""A snake takes this long to cross the board, unless that speed is beyond SLOWEST or FASTEST."""

_computing = threading.Lock()
"""One game computes at a time. Otherwise every call of a kernel would switch threads."""


@contextmanager
def open_hand_games(rules: Rules) -> Iterator[OpenGames]:
    """This forks, so call it before any thread is at work. The fork ends when the site does."""
    own, other = socket.socketpair()

    def host() -> None:
        own.close()
        _host(rules, other)

    def start(connection: socket.socket) -> None:
        with connection:
            try:
                socket.send_fds(own, [b"g"], [connection.fileno()])
            except ConnectionError:
                raise BrokenExecutor from None  # The site then starts again, with a new fork.

    with own:
        with other:
            _fork(host)
        is_mode = rules.runner.in_process
        yield OpenGames(start, quotas.HAND_GAMES_OF_A_MODE if is_mode else quotas.HAND_GAMES)


def _host(rules: Rules, site: socket.socket) -> None:
    """Play a game on each connection that the site sends."""
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # Nobody then has to wait for a fork.
    while handles := socket.recv_fds(site, 1, 1)[1]:
        connection = socket.socket(fileno=handles[0])
        if rules.runner.in_process:
            with connection:
                _fork(_play, rules, connection)
        else:
            threading.Thread(target=_play, args=(rules, connection), daemon=True).start()


def _fork(work: Callable[..., None], *arguments: object) -> None:
    if os.fork() == 0:
        try:
            work(*arguments)
        except Exception:
            traceback.print_exc()
        finally:
            os._exit(0)


def _play(rules: Rules, connection: socket.socket) -> None:
    person = Person("you", Controls())
    rivals = [AgentPlayer(one, AGENTS[one], AGENTS[one].defaults) for one in rules.partners(1)]
    referee = Referee(rules.runner, [person, *rivals], rules.limits, record=False, partners=[])
    fixture = Fixture(Match(0, 0, given_or_drawn(None), tuple(range(len(referee.players)))))
    style = style_of(values(rules.runner.settings), {})
    with connection, _computing:
        screen = _YieldingScreen(connection, style, quotas.HAND_IDLE_SECONDS)
        show = _FirstGame(screen, "", FASTEST, person.name, person.controls, HighScore(None))
        try:
            show.play_once(lambda spectator: referee.play(fixture, spectator))
        except InputError as error:
            screen.send({"problem": str(error)})


class _YieldingScreen(BrowserScreen):
    """A screen that lets other games compute while it waits for its page."""

    def key(self, timeout: float) -> str | None:
        with _waiting():
            return super().key(timeout)

    def send(self, news: dict[str, Any]) -> None:
        with _waiting():
            super().send(news)


@contextmanager
def _waiting() -> Iterator[None]:
    _computing.release()
    try:
        yield
    finally:
        _computing.acquire()


class _FirstGame(BrowserShow):
    """It goes at a beginner's pace, and keeps no record."""

    stops_when_out = True

    def __call__(self, frame: Frame) -> bool:
        self.speed = min(max(frame.width / CROSSING_SECONDS, SLOWEST), FASTEST)
        return super().__call__(frame)

    def facts(self) -> dict[str, str]:
        return {}
