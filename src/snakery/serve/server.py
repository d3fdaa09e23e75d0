"""Starting the server: the player is found, tried and warmed up before the port is opened."""

import gc
import hashlib
import re
import socket
import time
from collections.abc import Mapping
from contextlib import closing
from typing import Any

from snakery.errors import InputError
from snakery.players.handins import Finder
from snakery.players.limits import Limits
from snakery.players.player import Player
from snakery.players.resolve import resolve_players
from snakery.players.sandbox.launcher import fork_server
from snakery.rules.battlesnake.reading import read_request
from snakery.rules.battlesnake.settings import MAX_SIDE
from snakery.rules.registry import find_game, make
from snakery.safe_text import say
from snakery.serve.app import battlesnake_app
from snakery.serve.sessions import GameSessions
from snakery.settings import configure
from snakery.views.web.asgi_server import asgi_server
from snakery.views.web.listening import address_to_listen_on, as_in_url, open_listener
from snakery.worker.confine import missing_guards

USUAL_INFO = {"author": "", "color": "#5cd678", "head": "default", "tail": "default"}
WARM_UP_BOARDS = ((11, 2), (11, 4), (MAX_SIDE, 2))
"""Sides and snakes. An agent may have compiled code for each kind of board."""
REQUEST_SECONDS, KEEP_ALIVE_SECONDS = 10, 120


def serve(
    player: Any, host: str, port: int, margin: float, limits: Mapping[str, Any], color: str | None
) -> None:
    """Answer requests until Ctrl-C."""
    if color and not re.fullmatch(r"#[0-9a-fA-F]{6}", color):
        raise InputError(f"Write --color as '#RRGGBB', such as '#5cd678', not {color!r}.")
    game = find_game("battlesnake")
    with closing(Finder(game)) as finder, fork_server():
        players = resolve_players(player, game, finder)
        if len(players) != 1:
            names = ", ".join(one.name for one in players[:5])
            raise InputError(f"A server plays one snake: name one of {names}.")
        for note in finder.notes:
            say(note)
        if players[0].is_bot and (gaps := missing_guards()):
            say(f"On this system, bots can {', and '.join(gaps)}.")
        with GameSessions(players[0], configure(Limits(), limits, "limit")) as sessions:
            info = USUAL_INFO | _version(players[0]) | _warm_up(sessions)
            info |= {"color": color} if color else {}
            app = battlesnake_app(sessions, info, margin)
            server = asgi_server(
                app, REQUEST_SECONDS, lifespan="on", timeout_keep_alive=KEEP_ALIVE_SECONDS
            )
            gc.freeze()  # Sweeping Numba's objects would take most of a move's time.
            with _listen(host, port) as listener:
                server.run([listener])


def _version(player: Player) -> dict[str, str]:
    """It changes when the player does, so that a contest against this server can be resumed."""
    fingerprint = player.fingerprint()
    return {"version": hashlib.sha256(fingerprint.encode()).hexdigest()[:12]} if fingerprint else {}


def _warm_up(sessions: GameSessions) -> dict[str, str]:
    """Play a move on a few boards, and return what the player says of itself."""
    for side, snakes in WARM_UP_BOARDS[: 1 if sessions.player.is_bot else None]:
        body = make("battlesnake", 0, snakes, width=side, height=side).position().encode()
        session, turn = sessions.find(request := read_request(body), body)
        session.is_quiet = True
        info = session.info().result()
        session.quick_answer(turn)
        if not sessions.player.is_remote:  # A bot shows by its move whether it needs the rules.
            session.move(turn, time.monotonic(), cores=sessions.cores_each()).result()
        sessions.end(request)
    return info


def _listen(host: str, port: int) -> socket.socket:
    listener = open_listener(address := address_to_listen_on(host), port)
    print(f"http://{as_in_url(address)}:{listener.getsockname()[1]}/", flush=True)
    who = "this machine" if address.is_loopback else "anyone who can reach this machine"
    say(f"It answers {who}. Ctrl-C stops.")
    return listener
