"""Reading the requests that other programs write, and tidying them into those that Snakery writes.

A request that a player could answer is taken. What a kernel needs is checked in `position`.
"""

import functools
import json
import re
from dataclasses import fields
from typing import Any, NamedTuple, TypeVar, get_args

import msgspec
from msgspec.structs import replace

from snakery.bots.api import MAX_SAID
from snakery.errors import InputError
from snakery.rules.battlesnake.api_json import DEFAULTS, MAX_TEXT, GameInfo, Request, Snake
from snakery.rules.battlesnake.dead_snakes import dead_in
from snakery.rules.battlesnake.settings import MAX_HEALTH, Map, Ruleset
from snakery.safe_text import say
from snakery.settings import About

T = TypeVar("T")
R = TypeVar("R", bound=Request)

MAX_REQUEST_BYTES = 1 << 20
"""A full board of 25 x 25, with hazards stacked ten deep, takes an eighth of this."""
RULESETS, MAPS = get_args(Ruleset), get_args(Map)
LIMITS = {field.name: field.metadata[About] for field in fields(DEFAULTS)}


class Tidied(NamedTuple):
    request: Request
    guesses: list[str]
    """A sentence for each thing that was taken off the board, or will be played otherwise."""


def read_request(text: str | bytes) -> Request:
    return read_as(Request, text)


def read_as(kind: type[R], text: str | bytes) -> R:
    if len(text) > MAX_REQUEST_BYTES:
        raise InputError(
            f"A request of Battlesnake's API has at most {MAX_REQUEST_BYTES >> 20} MB."
        )
    try:
        return decode(text, kind)
    except (ValueError, RecursionError) as error:
        fix = "correct that" if " - at " in str(error) else "give JSON with a `board`"
        raise InputError(f"That is not a request of Battlesnake's API ({error}): {fix}.") from None


def decode(text: str | bytes, kind: type[T]) -> T:
    try:
        return msgspec.json.decode(text, type=kind)
    except ValueError:  # Most requests need no mending, which takes ten times as long.
        return msgspec.convert(mended(json.loads(text)), kind, strict=False)


def mended(value: Any) -> Any:
    """A null counts as a field that was left out, and text that is too long is cut."""
    if isinstance(value, dict):
        return {mended(key): mended(item) for key, item in value.items() if item is not None}
    if isinstance(value, list):
        return [mended(item) for item in value if item is not None]
    return value[:MAX_TEXT].encode(errors="replace").decode() if isinstance(value, str) else value


@functools.lru_cache(maxsize=64)
def read_position(text: str) -> Request:
    if re.search(r"}\s*\n{", text):
        fix = "keep one, or take one out of a whole game with `snakery position`"
        raise InputError(f"The position holds several turns: {fix}.")
    request = read_request(text.removeprefix("\ufeff"))
    if not request.board.snakes:
        raise InputError("This position has no snakes, so its game is over: take an earlier turn.")
    return request


@functools.lru_cache(maxsize=64)
def playable_position(text: str) -> str:
    """Tidy a position and tell the user each guess, so that a replay stores the tidied one."""
    request, guesses = tidy(read_position(text))
    for guess in guesses:
        say(guess)
    return msgspec.json.encode(request).decode() if guesses else text


def tidy(request: Request, before: Request | None = None, is_asked: bool = True) -> Tidied:
    """The request as Snakery would have written it. The other arguments are for `dead_in`."""
    board, game, dead = request.board, request.game, dead_in(request, before, is_asked)
    snakes = [_filled_in(snake) for snake in board.snakes if snake.id not in dead]
    guesses = [
        f"The snake {snake.name or snake.id!r} is taken to be out, and is left off the board."
        for snake in board.snakes
        if snake.id in dead
    ]
    taken = {point for snake in snakes for point in snake.body}
    food = [point for point in board.food if board.holds(point) and point not in taken]
    if len(food) < len(board.food):
        guesses.append("Food that is off the board or under a snake is left out.")
    if not has_known_ruleset(game):
        guesses.append(f"The ruleset {game.ruleset.name!r} is played as {ruleset_of(game)}.")
    if not game.map:
        game = replace(game, map="royale" if game.ruleset.name == "royale" else "standard")
    if map_of(game) == "snail_mode":  # The official tool's notes follow from the snakes.
        board = replace(board, hazards=list(filter(board.holds, board.hazards)))
    board, you = replace(board, snakes=snakes, food=food), request.you and _filled_in(request.you)
    return Tidied(replace(request, game=game, board=board, you=you), guesses)


def _filled_in(snake: Snake) -> Snake:
    """Fill in a snake's fields.

    If `head` or `length` disagrees with the body, the body is right.
    """
    return replace(
        snake,
        latency=str(snake.latency),
        health=min(snake.health, MAX_HEALTH),
        head=snake.body[0],
        length=len(snake.body),
        shout=snake.shout[:MAX_SAID],
    )


def with_other_fields(request: Request, original: bytes) -> bytes:
    """The JSON of a tidied request, with any fields of the original that Snakery does not know."""
    ours = msgspec.json.encode(request)
    if ours == original:
        return ours
    known, theirs = msgspec.json.decode(ours), decode(original, dict)
    listed = {snake["id"]: snake for snake in theirs["board"].get("snakes") or () if snake}
    snakes = known["board"]["snakes"]
    snakes[:] = [_merged(listed.get(snake["id"]), snake) for snake in snakes]
    return msgspec.json.encode(_merged(theirs, known))


def _merged(theirs: Any, ours: dict[str, Any]) -> dict[str, Any]:
    if not isinstance(theirs, dict):
        return ours
    parts = [key for key in theirs if isinstance(ours.get(key), dict)]
    return theirs | ours | {key: _merged(theirs[key], ours[key]) for key in parts}


def has_known_ruleset(game: GameInfo) -> bool:
    return _ruleset_name(game) in RULESETS


def ruleset_of(game: GameInfo) -> str:
    """The ruleset to play. For one that Snakery lacks, it is the nearest that the name suggests."""
    if (name := _ruleset_name(game)) in RULESETS:
        return name
    return "_".join(word for word in ("wrapped", "constrictor") if word in name) or "standard"


def map_of(game: GameInfo) -> str | None:
    """The game's map, or None if Snakery lacks it or cannot combine it with this ruleset."""
    is_mixed = (ruleset_of(game), game.map) == ("royale", "snail_mode")
    return game.map if game.map in MAPS and not is_mixed else None


def _ruleset_name(game: GameInfo) -> str:
    return game.ruleset.name.lower().replace("-", "_") or DEFAULTS.ruleset


def settings_in(request: Request) -> dict[str, Any]:
    """A map that Snakery lacks keeps the hazards that it has, and adds food in the usual way."""
    game, given = request.game, request.game.ruleset.settings
    numbers = {
        "food_spawn_chance": given.food_spawn_chance,
        "minimum_food": given.minimum_food,
        "hazard_damage": given.hazard_damage_per_turn,
        # The site sends 0 for what a game does not use.
        "shrink_every": max(0, given.royale.shrink_every_n_turns) or DEFAULTS.shrink_every,
        "timeout": max(0, game.timeout) or DEFAULTS.timeout,
    }
    return {
        "ruleset": ruleset_of(game),
        "map": map_of(game) or "standard",
        "width": request.board.width,
        "height": request.board.height,
        **{name: min(max(n, LIMITS[name].low), LIMITS[name].high) for name, n in numbers.items()},
    }
