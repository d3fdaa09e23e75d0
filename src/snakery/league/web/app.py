"""Putting the site together, and the steps that each request takes to its route."""

import socket
import sqlite3
import threading
import time
from collections.abc import Callable
from concurrent.futures import BrokenExecutor
from contextlib import AbstractAsyncContextManager
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import quote

import anyio
from starlette.applications import Starlette
from starlette.datastructures import FormData
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.sessions import SessionMiddleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import FileResponse, PlainTextResponse, RedirectResponse, Response
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Message

from snakery.errors import InputError
from snakery.league import playing
from snakery.league.database import Database
from snakery.league.hand_play import open_hand_games
from snakery.league.manual import Manual
from snakery.league.processes import explain
from snakery.league.rules import Rules
from snakery.league.submissions import DAY
from snakery.league.web.address import Address
from snakery.league.web.guard import Guard
from snakery.league.web.routes import ANYONE, ROUTES, Page
from snakery.league.web.site import MAX_WAITING, Site, Visit
from snakery.parallel import usable_cores
from snakery.parallel.local import ForkPool
from snakery.players.handins.entry import Quota
from snakery.views.web import templates
from snakery.views.web.asgi_server import asgi_server
from snakery.views.web.bundle import bundle

MOST_CORES = 16
"""The most cores for the site's own games, and the most for drawing games."""
ACE_FILES = "static/django_ace/ace"
PLAY_SCRIPT = "views/web/scripts/play/play.js"
PAGE_THREADS = 40
SESSION_SECONDS = 90 * DAY
"""A browser is signed out once it has not visited for this long."""
LOCAL_PROXIES = ["127.0.0.1", "::1", "::ffff:127.0.0.1"]
"""Only a proxy on this machine is believed about a visitor's address."""


def serve_site(
    folder: Path, rules: Rules, manual: Manual, address: Address, listener: socket.socket
) -> None:
    """Answer requests. This returns only if the pool breaks, since a new one needs a fresh fork."""

    def stop() -> None:
        server.should_exit = True

    cores = min(usable_cores(), MOST_CORES)
    with (
        open_hand_games(rules) as by_hand,
        playing.open_pool(rules, cores, bots_each=2) as games,
        ForkPool((rules,), cores) as pages,
    ):
        site = Site(Database(folder), rules, manual, address, games, pages, by_hand)
        server = asgi_server(site_app(site, stop), forwarded_allow_ips=LOCAL_PROXIES)
        threading.Thread(target=site.trials.catch_up, args=(stop,), daemon=True).start()
        if rules.goals:
            threading.Thread(target=site.marker.run, args=(stop,), daemon=True).start()
        server.run([listener])


def site_app(site: Site, on_broken_pool: Callable[[], None]) -> ASGIApp:
    threads = anyio.CapacityLimiter(PAGE_THREADS + MAX_WAITING)

    def route(page: Page) -> Route:
        async def endpoint(request: Request) -> Response:
            response = await answer(visit := Visit(site, request))
            response.headers.update(visit.headers)
            return response

        async def answer(visit: Visit) -> Response:
            try:
                _admit(visit, page)  # This comes first, so a stranger's upload is never read.
                async with _form(visit.request, page, site.rules.upload) as visit.form:
                    return await anyio.to_thread.run_sync(page.handler, visit, limiter=threads)
            except (HTTPException, InputError) as error:
                return _refusal(visit, error)
            except ClientDisconnect:
                return Response(status_code=400)
            except (sqlite3.OperationalError, OSError, BrokenExecutor) as error:
                if isinstance(error, BrokenExecutor):
                    on_broken_pool()
                return _refusal(visit, HTTPException(503, explain(error)))

        return Route(page.path, endpoint, methods=[page.method])

    def not_found(request: Request, error: Exception) -> Response:
        if (path := request.scope["path"]).endswith("/"):
            query = request.scope["query_string"].decode("latin-1")
            return RedirectResponse(f"/{quote(path.strip('/'))}?{query}".removesuffix("?"))
        return _refusal(Visit(site, request), HTTPException(404, "There is no such page."))

    # The cookie holds its owner's secret, so this key alone would not let anyone sign in.
    name, key = site.database.get("cookie")
    secure = site.address.is_encrypted
    sessions = Middleware(SessionMiddleware, key, name, SESSION_SECONDS, https_only=secure)
    routes = [*map(route, ROUTES), *_static_files()]
    app = Starlette(routes=routes, middleware=[sessions], exception_handlers={404: not_found})
    app.router.redirect_slashes = False  # It would name a host, which behind a proxy is wrong.
    return Guard(app, site.address)


def _admit(visit: Visit, page: Page) -> None:
    """Find out who is asking, on each request, so that a revoked link stops working at once."""
    site, secret = visit.site, visit.request.session.get("secret")
    visit.holder = site.access.holder_of(secret) if secret else None
    if visit.holder:
        visit.member = site.members.player_of(visit.holder.player)
        visit.check_rate("request")
        _renew_session(visit.request)
    if page.roles == ANYONE:
        return
    if not visit.holder:
        raise HTTPException(401, "Open your personal link to sign in. The organiser can reset it.")
    if visit.holder.role not in page.roles:
        raise HTTPException(403, f"This page is only for the {' or '.join(page.roles)}.")
    # On a shared computer, a tab that was left open must not save over the next student's draft.
    if visit.request.headers.get("x-player", "") not in ("", str(visit.author.id)):
        reason = "Someone else has signed in on this browser, or your team has changed"
        raise HTTPException(409, f"{reason}: reload the page.")


def _renew_session(request: Request) -> None:
    """Any change sends the cookie again, with a new expiry.

    That happens once a day, since a cookie on every answer could undo another tab's signing out.
    """
    if request.session.get("day") != (today := int(time.time() // DAY)):
        request.session["day"] = today


def _form(request: Request, page: Page, upload: Quota) -> AbstractAsyncContextManager[FormData]:
    """The request's form, which is refused in the route's own words if it is too large."""
    received, most = 0, page.limit(upload)

    def check(size: int) -> None:
        if size > most:
            raise HTTPException(413, page.refusal(size, upload))

    async def receive() -> Message:
        nonlocal received
        message = await request.receive()
        check(received := received + len(message.get("body", b"")))
        return message

    check(int(request.headers.get("content-length", 0)))
    limited = Request(request.scope, receive)
    return limited.form(max_files=1, max_fields=10, max_part_size=most)


def _refusal(visit: Visit, error: HTTPException | InputError) -> Response:
    if isinstance(error, InputError):
        error = HTTPException(400, str(error))
    if "text/html" in visit.request.headers.get("accept", ""):
        return visit.part("refusal", error.status_code, message=error.detail)
    return PlainTextResponse(error.detail, error.status_code, error.headers)


def _static_files() -> list[BaseRoute]:
    def style_sheet(name: str) -> Route:
        path = Path(templates.__file__).with_name(name)
        return Route(f"/static/views/{name}", lambda request: FileResponse(path))

    ace = find_spec("django_ace")  # Importing it would load Django, which the site does not use.
    assert ace and ace.origin
    return [
        Mount("/static/ace", StaticFiles(directory=Path(ace.origin).parent / ACE_FILES)),
        Mount("/static/league", StaticFiles(directory=Path(__file__).with_name("static"))),
        *map(style_sheet, ("theme.css", "document.css", "game.css", "play.css")),
        Route("/static/views/play.js", Response(bundle(PLAY_SCRIPT), media_type="text/javascript")),
    ]
