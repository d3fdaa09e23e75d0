"""Games of the official site: where its API keeps one, and its frames as the turns of a game.

The site does not say which rules a game had, and frames alone do not say the board's size. Those
are guessed here, from what happens in the frames, and every guess is told to the user.
"""

import json
import math
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Annotated, Any
from urllib.parse import parse_qs, urlsplit

import msgspec
from msgspec import Meta, Struct, field
from msgspec.structs import replace

from snakery.bots.api import MAX_SAID
from snakery.core.moves import MOVES
from snakery.errors import InputError, Mismatch
from snakery.rules.battlesnake import api_json as api
from snakery.rules.battlesnake.api_json import DEFAULTS, MAX_SEGMENTS, Board, FileTurn, Side
from snakery.rules.battlesnake.position import move_between
from snakery.rules.battlesnake.reading import mended
from snakery.rules.battlesnake.retracing import retraced
from snakery.rules.battlesnake.settings import MAX_HEALTH, MAX_SIDE, MAX_SNAKES, MAX_TURNS
from snakery.rules.game_file import Get, StoredGame
from snakery.safe_text import say

OPENING = re.compile(rb'\s*[\[{].{0,4000}?"(?:Game|frames|Snakes|Food|Hazards)"\s*:', re.DOTALL)
GAME_PATH = re.compile(r"(.*?)(?:/api)?/games?/([\w-]+)(?:/frames|/events|/details)?/?", re.ASCII)
BETWEEN_PARTS = re.compile(r"[\s\ufeff]*")
PAGE_FRAMES, LAST_TURN = 100, 5000
"""The site sends PAGE_FRAMES frames at a time, and stops a game at LAST_TURN."""
MAX_FRAMES = 4 * LAST_TURN
USUAL_SIDES = (7, 11, 19, MAX_SIDE)
OTHER_MAP = "unknown"


class Point(Struct, rename="upper", gc=False):
    x: int = 0
    y: int = 0


class Death(Struct, rename="pascal"):
    cause: str = ""


class Snake(Struct, rename="pascal", kw_only=True):
    id: str = field(name="ID")
    name: str = ""
    body: Annotated[list[Point], Meta(min_length=1, max_length=MAX_SEGMENTS)]
    health: int = 0
    death: Death | None = None
    color: str = ""
    head_type: str = ""
    tail_type: str = ""
    latency: str | int = "0"
    shout: str = ""


class Frame(Struct, rename="pascal", kw_only=True):
    turn: Annotated[int, Meta(ge=0, le=MAX_TURNS)] = 0
    snakes: Annotated[list[Snake], Meta(max_length=MAX_SNAKES)]
    food: list[Point] = []
    hazards: list[Point] = []

    @property
    def living(self) -> list[Snake]:
        return [snake for snake in self.snakes if not snake.death]


class Record(Struct, rename="pascal"):
    width: Side
    height: Side
    id: str = field(default="", name="ID")
    status: str = ""


def download(address: str, get: Get) -> bytes:
    """A game's record and all its pages of frames, one after another, as `read` takes them."""
    game, offset, last_turn = _api_address(address), 0, -1
    parts = [get(game)]
    _parts_at(game, parts[0])
    while offset <= MAX_FRAMES:
        page = f"{game}/frames?offset={offset}&limit={PAGE_FRAMES}"
        parts.append(get(page))
        turns = [one.turn for one in _parts_at(page, parts[-1]) if isinstance(one, Frame)]
        if len(turns) < PAGE_FRAMES or max(turns) <= last_turn:
            break
        offset, last_turn = offset + len(turns), max(turns)
    return b"\n".join(parts)


def _api_address(address: str) -> str:
    """The API's address for a game, given that of its page, of the page's board, or of the API."""
    parts = urlsplit(address)
    query = {name: values[0] for name, values in parse_qs(parts.query).items()}
    if "engine" in query and re.fullmatch(r"[\w-]+", query.get("game", ""), re.ASCII):
        return f"{query['engine'].rstrip('/')}/games/{query['game']}"
    if found := GAME_PATH.fullmatch(parts.path):
        return f"{parts.scheme}://{parts.netloc}{found[1]}/api/games/{found[2]}"
    raise InputError(
        f"{address} is not the address of a game: copy that of its page, which is like "
        "https://arena.battlesnake.com/games/ID."
    )


def _parts_at(address: str, content: bytes) -> list[Record | Frame]:
    try:
        return list(_parts_in(content))
    except (ValueError, RecursionError):
        raise InputError(
            f"{address} did not answer as Battlesnake's site does: check the address."
        ) from None


def _parts_in(content: bytes) -> Iterator[Record | Frame]:
    """Any number of pieces of JSON may follow one another."""
    text, at, decoder = content.decode(), 0, json.JSONDecoder()
    while (at := BETWEEN_PARTS.match(text, at).end()) < len(text):  # type: ignore[union-attr]
        value, at = decoder.raw_decode(text, at)
        yield from _parts_of(mended(value))


def _parts_of(value: Any) -> Iterator[Record | Frame]:
    """The site wraps frames in pages, in its socket's messages, and in exports of whole games."""
    if isinstance(value, list):
        for item in value:
            yield from _parts_of(item)
    elif not isinstance(value, dict):
        raise ValueError(f"It holds {value!r:.30} where a frame belongs.")
    elif "Snakes" in value:
        yield msgspec.convert(value, Frame, strict=False)
    elif "Width" in value:
        yield msgspec.convert(value, Record, strict=False)
    else:
        if size := re.fullmatch(r"(\d+)x(\d+)", str(value.get("board"))):
            yield msgspec.convert({"Width": int(size[1]), "Height": int(size[2])}, Record)
        for key in ("Game", "game", "frames", "Data"):
            yield from _parts_of(value.get(key, []))


def read(content: bytes, spec: Any) -> StoredGame:
    parts = list(_parts_in(content))
    records = [part for part in parts if isinstance(part, Record)]
    frames = _in_order([part for part in parts if isinstance(part, Frame)], records)
    record = records[-1] if records else _guessed_record(frames)
    boards = [_board_of(frame, record) for frame in frames]
    rules = _guessed_rules(frames, boards, record.id)
    size = "" if records else f", on a board of {record.width} x {record.height}"
    limit = len(frames) - 1 if frames[-1].turn == LAST_TURN else None
    try:
        stored = retraced(spec, _turns(frames, boards, rules), max_ticks=limit)
    except Mismatch:  # Try an unknown map, whose food and hazards are copied from the frames.
        ruleset = replace(rules.ruleset, name=rules.ruleset.name.replace("royale", "standard"))
        rules = replace(rules, ruleset=ruleset, map=OTHER_MAP)
        try:
            stored = retraced(spec, _turns(frames, boards, rules), max_ticks=limit)
        except Mismatch as error:
            raise Mismatch(f"{error}, if its ruleset is {rules.ruleset.name}{size}") from None
    say(f"The site does not give a game's rules. Snakery guessed {_in_words(rules, boards)}{size}.")
    if first := frames[0].turn:
        say(f"The frames start at turn {first:,}, so that is tick 0.")
    if not (limit or _is_over(frames[-1])):
        say(f"The frames end at turn {frames[-1].turn:,}, before the game does. {_rest(record)}")
    return stored


def _in_order(found: Sequence[Frame], records: Sequence[Record]) -> list[Frame]:
    """Pages may overlap, and come in any order."""
    by_turn: dict[int, Frame] = {}
    for frame in found:
        if by_turn.setdefault(frame.turn, frame) != frame:
            raise ValueError(f"It has two frames of turn {frame.turn}: keep only one game's.")
    if not by_turn and any(record.status == "pending" for record in records):
        raise ValueError("The game has not begun: try again when it has.")
    if not by_turn:
        raise ValueError("It has no frames, which the site keeps at /api/games/ID/frames.")
    if len(by_turn) > MAX_FRAMES:
        raise ValueError(f"It has over {MAX_FRAMES:,} frames, which no game of the site has.")
    frames = [by_turn[turn] for turn in sorted(by_turn)]
    for before, after in pairwise(frames):
        if (turn := before.turn + 1) < after.turn:
            raise ValueError(f"It lacks turn {turn}: add the page of frames?offset={turn} to it.")
    if _is_over(frames[0]):
        raise ValueError("The game is over in its first frame: add the pages before that.")
    return frames


def _is_over(frame: Frame) -> bool:
    return len(frame.living) <= (len(frame.snakes) > 1)


def _rest(record: Record) -> str:
    if record.status == "running":
        return "It is still being played."
    return "If the site has more, give the game's address, or join all its pages in one file."


def _guessed_record(frames: Sequence[Frame]) -> Record:
    """The smallest usual board that holds everything, unless a snake showed where a wall is."""
    used = [point for frame in frames for point in (*frame.food, *frame.hazards)]
    used += [snake.body[0] for frame in frames for snake in frame.living]
    used += [point for snake in frames[0].living for point in snake.body]
    reach = max(max(point.x, point.y) for point in used)
    if reach >= MAX_SIDE:
        raise ValueError(f"Its board is over {MAX_SIDE} x {MAX_SIDE}.")
    side = next(side for side in USUAL_SIDES if side > reach)
    fallen = [one.body[0] for one in frames[-1].snakes if one.death and "wall" in one.death.cause]
    walls = (max(head.x, head.y) for head in fallen)
    side = next((wall for wall in walls if reach < wall <= MAX_SIDE), side)
    return Record(side, side)


def _board_of(frame: Frame, record: Record) -> Board:
    snakes = [
        api.Snake(
            id=snake.id,
            name=snake.name,
            latency=str(snake.latency),
            health=snake.health,
            body=_points(snake.body),
            head=_points(snake.body[:1])[0],
            length=len(snake.body),
            shout=snake.shout[:MAX_SAID],
            customizations=api.Customizations(snake.color, snake.head_type, snake.tail_type),
        )
        for snake in frame.living
    ]
    food, hazards = _points(frame.food), _points(frame.hazards)
    return Board(
        height=record.height, width=record.width, snakes=snakes, food=food, hazards=hazards
    )


def _points(points: Sequence[Point]) -> list[api.Point]:
    return [api.Point(point.x, point.y) for point in points]


def _guessed_rules(frames: Sequence[Frame], boards: Sequence[Board], id: str) -> api.GameInfo:
    snakes = [snake for board in boards for snake in board.snakes]
    steps = (pair for snake in snakes for pair in pairwise(snake.body[:2]))
    old_steps = (pair for snake in boards[0].snakes for pair in pairwise(snake.body))
    wraps = any(abs(a.x - b.x) + abs(a.y - b.y) > 1 for a, b in (*steps, *old_steps))
    has_food = any(board.food for board in boards)
    constricts = not has_food and all(snake.health == MAX_HEALTH for snake in snakes)
    name = "_".join(["wrapped"] * wraps + ["constrictor"] * constricts)
    shrink_every, map = DEFAULTS.shrink_every, "standard" if has_food or constricts else "empty"
    if any(len(set(board.hazards)) < len(board.hazards) for board in boards):
        map = "snail_mode"
    elif any(board.hazards for board in boards):
        changes = (
            new.turn for old, new in pairwise(frames) if len(old.hazards) != len(new.hazards)
        )
        period, map = math.gcd(*changes), "royale"
        shrink_every = period if period % shrink_every else shrink_every
    usual = "solo" if len(frames[0].snakes) == 1 else "royale" if map == "royale" else "standard"
    damage = next(_damages(boards), DEFAULTS.hazard_damage)
    settings = api.RulesetSettings(hazard_damage_per_turn=damage, royale=api.Royale(shrink_every))
    if constricts:
        settings = replace(settings, food_spawn_chance=0, minimum_food=0)
    return api.GameInfo(id, api.Ruleset(name or usual, settings=settings), map)


def _damages(boards: Sequence[Board]) -> Iterator[int]:
    """The health that one hazard took, for each time that a snake survived a stack."""
    for before, after in pairwise(boards):
        healths = {snake.id: snake.health for snake in before.snakes}
        for snake in after.snakes:
            depth = before.hazards.count(snake.body[0])
            if depth and snake.health < MAX_HEALTH and snake.id in healths:
                yield (healths[snake.id] - 1 - snake.health) // depth


def _in_words(rules: api.GameInfo, boards: Sequence[Board]) -> str:
    words, settings = [f"ruleset={rules.ruleset.name}"], rules.ruleset.settings
    if rules.map == OTHER_MAP:
        words.append("a map that it lacks, whose food and hazards it does not check")
    else:
        words.append(f"map={rules.map}")
    if any(board.hazards for board in boards):
        words.append(f"hazard_damage={settings.hazard_damage_per_turn}")
    if rules.map == "royale":
        words.append(f"shrink_every={settings.royale.shrink_every_n_turns}")
    return ", ".join(words)


def _turns(frames: Sequence[Frame], boards: Sequence[Board], rules: api.GameInfo) -> list[FileTurn]:
    """A frame shows a snake that is out as it fell, and so gives its last move."""
    turns, wraps = [], "wrapped" in rules.ruleset.name
    heads: dict[str, api.Point] = {}
    for frame, board in zip(frames, boards, strict=True):
        fallen = {one.id: _points(one.body[:1])[0] for one in frame.snakes if one.death}
        moves = {
            id: move_between(board, heads[id], fallen[id], wraps) for id in heads.keys() & fallen
        }
        last_moves = {id: str(MOVES[move]) for id, move in moves.items() if move is not None}
        turns.append(FileTurn(game=rules, turn=frame.turn, board=board, last_moves=last_moves))
        heads = {snake.id: snake.body[0] for snake in board.snakes}
    return turns
