"""Serve pages to a browser on this machine only."""

import socket
import sys
import threading
import time
import webbrowser
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Any

import uvicorn
from starlette.applications import Starlette
from starlette.datastructures import Headers
from starlette.requests import Request
from starlette.responses import (
    HTMLResponse,
    JSONResponse,
    PlainTextResponse,
    Response,
    StreamingResponse,
)
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from snakery.errors import InputError
from snakery.frame import Analysis
from snakery.prints import load_with_prints
from snakery.replay import Replay
from snakery.safe_text import printable
from snakery.storage.output_folder import REPORT
from snakery.style import Style, style_of
from snakery.views.open_screen import has_desktop
from snakery.views.web.asgi_server import asgi_server
from snakery.views.web.links import game_label
from snakery.views.web.replay_list import ReplayList
from snakery.views.web.served_report import served_report
from snakery.views.web.templates import template
from snakery.views.web.viewer import page, problem

LOOPBACK = "127.0.0.1"
HEADERS = {"X-Frame-Options": "DENY", "X-Content-Type-Options": "nosniff"}


def replay_app(
    replay: Replay, style: Style, speed: float | None, analysis: Analysis | None = None
) -> Starlette:
    html = b"".join(page(replay, replay.frames(), style, speed, analysis=analysis))
    return Starlette(routes=[Route("/", lambda request: HTMLResponse(html, headers=HEADERS))])


def folder_app(folder: Path, graphics: Mapping[str, Any], speed: float | None) -> Starlette:
    replays, started = ReplayList(folder), time.time_ns()
    style_of({}, graphics)  # Refuse a bad setting now, and not on every page.

    def index(request: Request) -> Response:
        return HTMLResponse(replays.page(request.query_params), headers=HEADERS)

    def alive(request: Request) -> Response:
        return JSONResponse({"version": replays.version()}, headers=HEADERS)

    def document(request: Request) -> Response:
        link, query = request.path_params["link"], request.url.query
        if not (path := replays.file(link)):
            missing = "report" if link == REPORT else "such page or replay"
            return _error_page(404, f"This folder has no {missing}.", query)
        try:
            if path.suffix != ".replay":
                return HTMLResponse(served_report(path), headers=HEADERS)
            # Back and reload then use the browser's copy, where a long game would take seconds.
            version = f'"{started}-{path.stat().st_mtime_ns}"'
            headers = HEADERS | {"ETag": version, "Cache-Control": "no-cache"}
            if request.headers.get("if-none-match") == version:
                return Response(None, 304, headers)
            replay = load_with_prints(path)
            style, frames = style_of(replay.settings, graphics), replay.frames()
            frames = chain([next(frames)], frames)  # Most errors come before the first frame.
        except InputError as error:
            return _error_page(422, str(error), query)
        pieces = page(replay, frames, style, speed, True, label=game_label(link), list_query=query)
        return StreamingResponse(_with_problem(pieces), headers=headers, media_type="text/html")

    routes = [Route("/", index), Route("/alive", alive), Route("/favicon.ico", Response(None, 204))]
    app = Starlette(routes=[*routes, Route("/{link:path}", document)])
    app.state.first_page = REPORT if replays.file(REPORT) else ""
    return app


def _error_page(status: int, message: str, list_query: str) -> Response:
    html = template("error.html.jinja").render(message=message, list_query=list_query)
    return HTMLResponse(html, status, HEADERS)


def _with_problem(pieces: Iterator[bytes]) -> Iterator[bytes]:
    """The status has been sent by the time that a late error is found, so the page tells of it."""
    try:
        yield from pieces
    except InputError as error:
        yield problem(f"The rest of this replay cannot be shown: {printable(str(error))}")


class OwnOriginOnly:
    """Refuses requests from other sites, including those that use DNS rebinding."""

    def __init__(self, app: ASGIApp, port: int) -> None:
        self._app = app
        self._hosts = {f"{name}:{port}".removesuffix(":80") for name in (LOOPBACK, "localhost")}
        self._origins = {None, *(f"http://{host}" for host in self._hosts)}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(scope=scope)
        own = headers.get("host") in self._hosts and headers.get("origin") in self._origins
        app = self._app if own else PlainTextResponse("Use the address that Snakery printed.", 403)
        await app(scope, receive, send)


def serve(app: ASGIApp, port: int) -> None:
    """Open the browser on `app`, and answer it until Ctrl-C."""
    with _opened(app, port) as (server, listener, _):
        server.run([listener])


@contextmanager
def serving(app: ASGIApp, port: int) -> Iterator[str]:
    """Serve `app` in a thread for as long as the block lasts, and yield its address."""
    with _opened(app, port) as (server, listener, address):
        thread = threading.Thread(target=server.run, args=[[listener]], daemon=True)
        thread.start()
        try:
            yield address
        finally:
            server.should_exit = True
            thread.join()


@contextmanager
def _opened(app: ASGIApp, port: int) -> Iterator[tuple[uvicorn.Server, socket.socket, str]]:
    try:
        listener = socket.create_server((LOOPBACK, port))
    except OSError as error:
        raise InputError(f"Cannot use port {port} ({error.strerror}): try another.") from None
    with listener:
        # Otherwise each response's body waits 40 ms for the browser to acknowledge its headers.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        port = listener.getsockname()[1]
        first_page = getattr(getattr(app, "state", None), "first_page", "")
        address = f"http://{LOOPBACK}:{port}/{first_page}"
        print(address, flush=True)
        print("Open that address in a browser on this machine. Ctrl-C stops.", file=sys.stderr)
        if has_desktop():  # Without one, a text-mode browser would take over the terminal.
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        yield asgi_server(OwnOriginOnly(app, port)), listener, address
