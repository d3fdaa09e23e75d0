"""Going through a finished game with `tactician`, as a chess engine does."""

import os
from collections.abc import Callable, Iterator
from itertools import accumulate
from typing import Any, Literal, NamedTuple

from msgspec.structs import replace

from snakery.agents.registry import agent
from snakery.errors import InputError
from snakery.frame import Analysis, Mistake, Outlook, Verdict
from snakery.replay import Replay

USUAL_NODES = 20_000
COSTLY = 0.25
"""A move is a mistake if it lowered the chance of winning by this much, or lost nearly all of a
chance that was at least FAIR."""
FAIR, NEARLY_NONE = 0.1, 0.1
SUDDEN = 0.6
"""A game was lost in one turn if that took this share of a good chance, which never came back."""
NEARLY_EVEN = 0.7
"""A guess is not a mistake if it had this share of the best move's chance."""
SLIGHT = 0.02
"""No move is blamed for losing a smaller chance than this."""
ANALYSED_GAMES = ("battlesnake",)


class Turn(NamedTuple):
    """One snake's choice."""

    move: Mistake
    """What it played, beside the best of its other moves, which need not be better."""
    is_guess: bool

    @property
    def best(self) -> float:
        return max(self.move.chance_played, self.move.chance_better)

    @property
    def is_poor(self) -> bool:
        return self.move.chance_played < NEARLY_EVEN * self.best

    @property
    def had_a_choice(self) -> bool:
        move = self.move
        return move.better != move.played and move.chance_better > NEARLY_NONE * self.best


def analyse(
    replay: Replay | str | os.PathLike[str],
    nodes: int = USUAL_NODES,
    progress: Callable[[int], object] = lambda ticks: None,
) -> Analysis:
    """Each player's chances at every tick, the moves that threw them away, and how each lost.

    The search sees neither the food to come nor the moves that were really played.
    """
    replay = replay if isinstance(replay, Replay) else Replay.load(replay)
    if replay.game not in ANALYSED_GAMES:
        raise InputError(f"Only games of battlesnake can be analysed, and this is {replay.game}.")
    engine, seats = new_engine(nodes), len(replay.players)
    analysis, turns = Analysis([], [], []), [list[Turn]() for _ in range(seats)]
    for game in replay.games():
        best = [0.0] * seats
        if game.done:
            best = [float(one.measures["place"] == 1) for one in game.standings()]
        played = replay.moves[game.ticks * seats :][:seats]
        for seat, (chances, is_guess) in outlooks_of(engine, game).items():
            best[seat] = max(chances.values())
            if played and (move := game.direction_of(seat, played[seat])) is not None:
                other = max(chances, key=lambda one: (one != move, chances[one]))
                left, missed = chances.get(move, 0.0), replay.misses.get(seat, {}).get(game.ticks)
                found = Mistake(game.ticks, seat, move, other, left, chances[other], missed)
                turns[seat].append(Turn(found, is_guess))
                if is_mistake(left, best[seat]):
                    analysis.mistakes.append(found)
        analysis.chances.append(_shared_out(best, game))
        progress(game.ticks)
    for seat, standing in enumerate(replay.standings):
        if turns[seat] and not (game.alive[seat] or standing.won):
            analysis.verdicts.extend(_verdicts(turns[seat]))
    return analysis


def new_engine(nodes: int) -> Any:
    """Its seed is fixed, so that a game's analysis is always the same."""
    return agent("tactician", 0, nodes=nodes)


def outlooks_of(engine: Any, game: Any) -> dict[int, Outlook]:
    """Each living snake's outlook.

    With nobody to beat, all that matters about a move is whether the snake can live.
    """
    outlooks: dict[int, Outlook] = {} if game.done else engine.outlooks(game)
    if len(outlooks) == 1:
        ((seat, (chances, _)),) = outlooks.items()
        enough = NEARLY_NONE * max(chances.values())
        return {seat: Outlook({move: float(one > enough) for move, one in chances.items()})}
    return outlooks


def is_mistake(chance: float, best: float) -> bool:
    return best - chance >= COSTLY or (best >= FAIR and chance <= NEARLY_NONE * best)


def _verdicts(turns: list[Turn]) -> Iterator[Verdict]:
    """What cost a snake the game, and then what ended it, if that came later."""
    chances = [*(turn.best for turn in turns), 0.0]
    ceiling = list(accumulate(reversed(chances), max))[::-1]  # the best that was yet to come
    seat, first_tick = turns[0].move.seat, turns[0].move.tick
    lost_at = ceiling.index(0)
    if lost_at == 0:
        yield Verdict(seat, "forced", first_tick, first_tick, 0, 0)
        return

    good = NEARLY_EVEN * min(ceiling[0], 0.5)
    sudden = (
        _blame(turn, chances[index + 1])
        for index, turn in enumerate(turns)
        if turn.had_a_choice and turn.best - ceiling[index + 1] >= SUDDEN * max(turn.best, good)
    )
    cause = next(sudden, None)
    if not cause:
        start = sum(one >= good for one in ceiling) - 1  # the last time that it stood well
        while start and not turns[start].had_a_choice:
            start -= 1
        end = sum(one > NEARLY_NONE * good for one in ceiling)
        end = max(start + 1, min(end, len(turns) - 1))
        ticks = first_tick + start, first_tick + end
        cause = Verdict(seat, "slow", *ticks, chances[start], chances[end])
    yield cause
    last, turn = first_tick + min(lost_at, len(turns) - 1), turns[lost_at - 1]
    ending = Verdict(seat, "forced", last, last, 0, 0)
    is_after_cause = turn.move.tick >= cause.last_tick and turn.best >= SLIGHT
    if is_after_cause and turn.had_a_choice and (turn.is_poor or turn.is_guess):
        ending = _blame(turn, 0)
    if (ending.kind, ending.tick) != (cause.kind, cause.tick):
        yield replace(ending, is_sequel=True)


def _blame(turn: Turn, after: float) -> Verdict:
    """If a chance fell to `after` though the move was a good one, a rival's reply took it."""
    move, ticks = turn.move, (turn.move.tick,) * 2
    kind: Literal["mistake", "guess"] = "mistake" if turn.is_poor else "guess"
    return Verdict(move.seat, kind, *ticks, turn.best, after, move)


def _shared_out(best: list[float], game: Any) -> list[float]:
    """The snakes' own figures can add up to less than 1, as the game may be drawn."""
    if game.seats == 1:
        return [float(game.standings()[0].end == "limit")] if game.done else best
    if not any(best):
        best = list(map(float, game.alive))
    return [round(chance / sum(best), 3) for chance in best]
