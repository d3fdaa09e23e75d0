"""What every request passes through: the checks on where it comes from, and the safety headers."""

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from snakery.league.web.address import Address

POLICY = "Content-Security-Policy"
SHARED_POLICY = "default-src 'none'; img-src data:; frame-ancestors 'self'; base-uri 'none'"
GAME_POLICY = f"{SHARED_POLICY}; style-src 'unsafe-inline'; script-src 'unsafe-inline'"
"""The viewer is one file with its script inside. It may fetch nothing, even from this site."""
HEADERS = {
    POLICY: f"{SHARED_POLICY}; style-src 'self' 'unsafe-inline'; script-src 'self'; "
    "connect-src 'self'; frame-src 'self'; form-action 'self'",
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
PUBLIC_FILES = "/static/"
ANOTHER_SITE = (
    "This request came from another site. Use the address that the organiser gave you. If this is "
    "that address, the organiser has to start the league with it as its URL."
)


class Guard:
    """A GET changes nothing. Any other request has to come from one of the site's own pages.

    A browser names the page's origin on each of those, and no other site can make it lie.
    """

    def __init__(self, app: ASGIApp, address: Address) -> None:
        self._app, self._address = app, address

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                if scope["path"].startswith(PUBLIC_FILES):
                    headers["Cache-Control"] = "no-cache"
                for name, value in HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        asked, address = Headers(scope=scope), self._address
        host, is_reading = asked.get("host", ""), scope["method"] in ("GET", "HEAD")
        is_own = is_reading or address.is_own_origin(asked.get("origin"), host)
        app = self._app
        if not (is_own and address.answers_to(host)):
            app = PlainTextResponse(ANOTHER_SITE, 403)
        await app(scope, receive, send_with_headers)
