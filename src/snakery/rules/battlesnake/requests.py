"""From a game to the requests that its bots are sent."""

import functools
from typing import TYPE_CHECKING

import numpy as np
from msgspec.json import encode
from msgspec.structs import replace

from snakery.core.end_reasons import WALL
from snakery.core.moves import STEPS
from snakery.errors import InputError
from snakery.rules.battlesnake.api_json import Board, GameInfo, Point, Request, Snake
from snakery.rules.battlesnake.state import hazard_stacks

if TYPE_CHECKING:
    from snakery.rules.battlesnake.game import BattlesnakeGame

NOTHING_SAID: dict[int, str] = {}


class RequestWriter:
    """It follows one game, and builds each turn's board once for all the seats."""

    def __init__(self, game: "BattlesnakeGame") -> None:
        self._game, self._points = game, points_of(game.width, game.height)
        self._size = game.width, game.height
        self.info, self._stacks = _info_of(game), hazard_stacks(game.state)
        self._hazards: tuple[bytes, list[Point]] = b"", []
        if (start := game.settings.start()) and not game.settings.has_trails:
            # Use the position's own list, which has their order and any that are off the board.
            self._hazards = hazard_stacks(game.blank).tobytes(), start.board.hazards
        self._last_seen: dict[int, tuple[int, Snake]] = {}
        self._moment, self._request = (-1, -1), b""

    def __call__(self, seat: int, wanted: int = 0, /) -> bytes:
        game = self._game
        tick = game.ticks
        if self._moment != (tick, game.revision):
            self._moment = tick, game.revision
            request = Request(game=self.info, turn=game.turn, board=self._board(tick))
            self._request = encode(request).removesuffix(b"null}")  # `you` is the last field.
        seen_at, you = self._last_seen.get(seat, (None, None))
        if seen_at != tick:
            you = self._as_it_fell(seat, seen_at, you)
        return b"%b%b}" % (self._request, encode(you))

    def _board(self, tick: int) -> Board:
        game, point, snakes = self._game, self._points.__getitem__, []
        transcript, (bodies, foods), healths = game.transcript, game.cells(), game.health
        shouts = transcript.shouts.get(tick, NOTHING_SAID)
        latencies = transcript.latencies.get(tick, NOTHING_SAID)
        for seat, profile in enumerate(transcript.profiles):
            if body := list(map(point, bodies[seat])):
                snake = Snake(
                    id=profile.id,
                    name=profile.name,
                    latency=latencies.get(seat, "0"),
                    health=healths[seat],
                    body=body,
                    head=body[0],
                    length=len(body),
                    shout=shouts.get(seat, ""),
                    squad=profile.squad,
                    customizations=profile.customizations,
                )
                snakes.append(snake)
                self._last_seen[seat] = tick, snake
        (width, height), food, hazards = self._size, list(map(point, foods)), self._hazard_points()
        return Board(height=height, width=width, snakes=snakes, food=food, hazards=hazards)

    def _hazard_points(self) -> list[Point]:
        if self._stacks.tobytes() != self._hazards[0]:
            cells = np.repeat(np.arange(len(self._stacks)), self._stacks).tolist()
            points = sorted(map(self._points.__getitem__, cells), key=lambda at: (at.x, at.y))
            self._hazards = self._stacks.tobytes(), points
        return self._hazards[1]

    def _as_it_fell(self, seat: int, seen_at: int | None, before: Snake | None) -> Snake:
        """A snake that is out is told of the game's end as it was after its last move."""
        fields = "head", "heading", "length", "health", "end", "out_at"
        cell, heading, length, health, end, out_at = self._game.snakes_as(*fields)[seat]
        if before is None or seen_at != out_at - 1:
            turn = self._game.turn - self._game.ticks + out_at
            raise InputError(f"Seat {seat} went out in turn {turn}, so it gets no request now.")
        head, (right, down) = self._points[cell], STEPS[heading]
        if end == WALL or head == before.body[0]:
            head = Point(head.x + right, head.y - down)
        body = [head, *before.body[:-1]]
        body += body[-1:] * (length - len(body))
        return replace(before, health=health, body=body, head=head, length=len(body))


@functools.cache
def points_of(width: int, height: int) -> list[Point]:
    """The API's point for each cell."""
    return [Point(x, y) for y in reversed(range(height)) for x in range(width)]


def _info_of(game: "BattlesnakeGame") -> GameInfo:
    """A position keeps what it says of its game, such as the name of a map that Snakery lacks."""
    settings, start = game.settings, game.settings.start()
    info = start.game if start else GameInfo()
    old = info.ruleset.settings
    shrink_every = settings.shrink_every if settings.shrinks or not start else None
    new = replace(
        old,
        food_spawn_chance=settings.food_spawn_chance,
        minimum_food=settings.minimum_food,
        hazard_damage_per_turn=settings.hazard_damage,
        royale=type(old.royale)(shrink_every) if shrink_every else old.royale,
    )
    map_name = settings.map
    is_replaced = info.map in ("empty", "royale", "snail_mode") and not game.transcript.items
    if game.spec.is_variant:
        map_name = game.name  # type: ignore[assignment]
    elif map_name == "standard" and start and not is_replaced:
        map_name = info.map  # type: ignore[assignment]
    elif map_name == "standard" and settings.shrinks:
        map_name = "royale"
    ruleset = replace(info.ruleset, name=settings.ruleset, settings=new)
    return GameInfo(game.transcript.game_id, ruleset, map_name, settings.timeout, info.source)
