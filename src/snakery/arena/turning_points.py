"""The position in which a lost game could still have been saved, and the moves that would do."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from msgspec import Struct

from snakery.analysis import ANALYSED_GAMES, is_mistake, new_engine, outlooks_of
from snakery.core.moves import FORFEIT, WORDS
from snakery.frame import percent
from snakery.post_mortem import PostMortem
from snakery.post_mortem.what_if import lasts, move_words, straight_on, surviving_moves
from snakery.replay import Replay

HORIZON = 40
"""How many ticks before a death are searched, and how long a right move keeps the snake alive."""


class TurningPoint(Struct, frozen=True, kw_only=True):
    """A move that lost a game, judged by the position alone and not by what the rivals then did."""

    tick: int
    played: str | None
    """It is None if the bot gave no move."""
    right_moves: list[str]
    chances: tuple[float, float] | None = None
    """The chances of winning after the played move and after the best, if a search judged them."""
    position: str

    @property
    def action(self) -> str:
        if self.played is None:
            return "gave no move"
        return f"{'went' if self.played in WORDS else 'played'} {self.played}"

    def __str__(self) -> str:
        played, best = (f" ({percent(one)})" for one in self.chances) if self.chances else ("", "")
        better = " or ".join(self.right_moves)
        return f"At tick {self.tick:,} it {self.action}{played}. Better was {better}{best}."


def turning_point(replay: Replay, seat: int, death: PostMortem, nodes: int) -> TurningPoint | None:
    """The move that was clearly to blame for a death, if any. A replay of frames never has one."""
    if replay.film:
        return None
    if replay.game in ANALYSED_GAMES:
        return _by_search(replay, seat, death, new_engine(nodes))
    for game, code in _going_back(replay, seat, death):
        if code != FORFEIT and lasts(game, seat, code, ahead=HORIZON):
            break
        safe = surviving_moves(game, seat, straight_on(game))
        if right := [move for move in safe if lasts(game, seat, move, ahead=HORIZON)]:
            return _point(replay, game, seat, code, right)
    return None


def _by_search(replay: Replay, seat: int, death: PostMortem, engine: Any) -> TurningPoint | None:
    """The last mistake that left no chance of winning, or else the one that cost the most."""
    costliest, most = None, 0.0
    for game, code in _going_back(replay, seat, death):
        chances = outlooks_of(engine, game)[seat].chances
        left, best = chances.get(game.direction_of(seat, code), 0.0), max(chances.values())
        if is_mistake(left, best) and (best - left > most or not left):
            right = [move for move, chance in chances.items() if not is_mistake(chance, best)]
            costliest, most = _point(replay, game, seat, code, right, (left, best)), best - left
            if not left:
                break
    return costliest


def _going_back(replay: Replay, seat: int, death: PostMortem) -> Iterator[tuple[Any, int]]:
    """Each position before a death, the last first, with the move that was played in it."""
    games = replay.games()
    first = next(replay.games()).ticks
    start = max(0, death.last_tick - HORIZON - first)
    positions = [game.clone() for game in islice(games, start, death.last_tick - first + 1)]
    for game in reversed(positions):
        if seat in game.playing():
            yield game, replay.moves[(game.ticks - first) * game.seats + seat]


def _point(
    replay: Replay,
    game: Any,
    seat: int,
    code: int,
    right: list[int],
    chances: tuple[float, float] | None = None,
) -> TurningPoint:
    words, is_missed = move_words(game), game.ticks in replay.misses.get(seat, ())
    return TurningPoint(
        tick=game.ticks,
        played=None if is_missed else words.get(code),
        right_moves=[words[move] for move in right],
        chances=chances and (round(chances[0], 3), round(chances[1], 3)),
        position=game.position(seat),
    )
