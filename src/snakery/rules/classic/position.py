"""A saved position of classic Snake: its board as text, and the counts that a board lacks."""

from typing import Literal

import msgspec

from snakery.core.end_reasons import ENDS
from snakery.core.moves import STEPS
from snakery.rules.classic.position_text import Position
from snakery.rules.classic.settings import ClassicSettings
from snakery.rules.position_file import Count, LongCount, SavedPosition, read_position, require
from snakery.rules.spec import is_saved_position
from snakery.rules.symmetry import Symmetry


class ClassicPosition(SavedPosition, kw_only=True, forbid_unknown_fields=True):
    score: Count = 0
    hunger: LongCount = 0
    end: Literal["won", "wall", "self", "starved", "limit", "fault"] | None = None
    board: list[str]


def start_of(settings: ClassicSettings) -> Position:
    saved = read_position(settings.position, ClassicPosition)
    board = Position.parse("\n".join(saved.board), settings.wrap)
    require(saved.you == 0, "`you` must be 0")
    if not saved.end:
        patience = settings.patience(board.size[0] * board.size[1])
        require(not 0 < patience <= saved.hunger, "its hunger has reached starve_after")
        require(not 0 < (settings.max_ticks or 0) <= saved.tick, "its tick has reached max_ticks")
    end = ENDS.index(saved.end)
    return board._replace(ticks=saved.tick, score=saved.score, hunger=saved.hunger, end=end)


def turned(settings: ClassicSettings, symmetry: Symmetry) -> str:
    start = settings.start()
    assert start
    body, food = ([symmetry.point(p, start.size) for p in ps] for ps in (start.body, start.food))
    heading = STEPS.index(symmetry.step(STEPS[start.heading]))
    board = str(Position(symmetry.size(start.size), body, food, heading))
    if not is_saved_position(settings.position):
        return board
    saved = read_position(settings.position, ClassicPosition)
    saved.board = board.split("\n")
    return msgspec.json.encode(saved).decode()
