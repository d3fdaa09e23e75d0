"""Serve the page of `snakery play --view browser`."""

import queue
import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import Route

from snakery.views.web.open_games import STEERING_KEYS, OpenGames
from snakery.views.web.server import HEADERS, serving
from snakery.views.web.templates import template

KEYS = (*STEERING_KEYS, "+", "-", "tab")
ONLY_PLAYER = "you"


@contextmanager
def serving_games(title: str, port: int) -> Iterator[Iterator[socket.socket]]:
    """Give the connection of each game that the page asks for, for as long as the block lasts."""
    asked: queue.SimpleQueue[socket.socket] = queue.SimpleQueue()
    games, html = OpenGames(asked.put, 1, KEYS), template("play.html.jinja").render(title=title)

    def press(request: Request) -> Response:
        return games.press(ONLY_PLAYER, request.query_params.get("keys", ""))

    def connections() -> Iterator[socket.socket]:
        while True:
            # On Windows, Ctrl-C cannot end a wait that has no limit.
            with suppress(queue.Empty), asked.get(timeout=0.5) as connection:
                yield connection

    routes = [
        Route("/", lambda request: HTMLResponse(html, headers=HEADERS)),
        Route("/play/game", lambda request: games.open(ONLY_PLAYER), methods=["POST"]),
        Route("/play/keys", press, methods=["POST"]),
    ]
    with serving(Starlette(routes=routes), port):
        yield connections()
