"""The four routes of Battlesnake's API."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import asynccontextmanager

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.requests import Request as HttpRequest
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from snakery.errors import InputError
from snakery.rules.battlesnake.api_json import Request
from snakery.rules.battlesnake.reading import MAX_REQUEST_BYTES, read_request
from snakery.safe_text import say
from snakery.serve.sessions import GameSessions, ServerFull

SWEEP_SECONDS = 1
LONGEST_MOVE = 10
"""The seconds that a move may take, whatever its request allows."""
THINKING_SHARE = 0.9
"""A player that watches the clock is given this much of the time, so that it ends before it."""

Handler = Callable[[Request, bytes, float], Awaitable[Mapping[str, str]]]


def battlesnake_app(sessions: GameSessions, info: Mapping[str, str], margin: float) -> Starlette:
    """It answers `margin` seconds before a request's timeout, or halfway if that is later."""

    async def start(request: Request, body: bytes, arrived: float) -> Mapping[str, str]:
        session, turn = sessions.find(request, body)
        session.start(turn)
        return {}

    async def move(request: Request, body: bytes, arrived: float) -> Mapping[str, str]:
        session, turn = sessions.find(request, body)
        timeout = session.timeout
        allowed = min(max(timeout - margin, timeout / 2), LONGEST_MOVE)
        deadline = arrived + THINKING_SHARE * allowed
        thinking = session.move(turn, deadline, sessions.share_of_time(), sessions.cores_each())
        answer = None
        try:
            async with asyncio.timeout(arrived + allowed - time.monotonic()):
                answer = await asyncio.wrap_future(thinking)
        except TimeoutError:
            say(f"{sessions.player.name} was late in turn {request.turn}: a safe move was sent.")
        except InputError as error:
            say(str(error))
        return answer or session.quick_answer(turn)

    async def end(request: Request, body: bytes, arrived: float) -> Mapping[str, str]:
        sessions.end(request, body)
        return {}

    async def sweep() -> None:
        while True:
            await asyncio.sleep(SWEEP_SECONDS)
            sessions.drop_silent()

    @asynccontextmanager
    async def lifespan(app: Starlette) -> AsyncIterator[None]:
        sweeping = asyncio.create_task(sweep())
        yield
        sweeping.cancel()

    posts = [
        Route(f"/{one.__name__}", _checked(one), methods=["POST"]) for one in (start, move, end)
    ]
    about = JSONResponse({**info, "apiversion": "1"})
    return Starlette(routes=[Route("/", about, methods=["GET"]), *posts], lifespan=lifespan)


def _checked(handler: Handler) -> Callable[[HttpRequest], Awaitable[Response]]:
    async def endpoint(http: HttpRequest) -> Response:
        arrived = time.monotonic()
        try:
            body = await _body_of(http)
            return JSONResponse(await handler(read_request(body), body, arrived))
        except ClientDisconnect:
            raise HTTPException(408, "The request did not arrive whole.") from None
        except InputError as error:
            say(f"Refused a request to {http.url.path}: {error}")
            raise HTTPException(503 if isinstance(error, ServerFull) else 400, str(error)) from None

    return endpoint


async def _body_of(http: HttpRequest) -> bytes:
    body, promised = bytearray(), int(http.headers.get("content-length", 0))
    too_large = HTTPException(413, f"A request has at most {MAX_REQUEST_BYTES:,} bytes.")
    if promised > MAX_REQUEST_BYTES:
        raise too_large
    async for chunk in http.stream():
        body += chunk
        if len(body) > MAX_REQUEST_BYTES:
            raise too_large
    return bytes(body)
