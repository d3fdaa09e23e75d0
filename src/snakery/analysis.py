"""Going through a finished game with `tactician`, as a chess engine does."""

import os
from collections.abc import Callable
from typing import Any

from snakery.agents.registry import agent
from snakery.errors import InputError
from snakery.frame import Analysis, Mistake
from snakery.replay import Replay

USUAL_NODES = 20_000
COSTLY = 0.25
"""A move is a mistake if it cost this much of a chance, or all that was left of a fair one."""
FAIR = 0.1
ANALYSED_GAMES = ("battlesnake",)


def analyse(
    replay: Replay | str | os.PathLike[str],
    nodes: int = USUAL_NODES,
    progress: Callable[[int], object] = lambda ticks: None,
) -> Analysis:
    """Each player's chances at every tick, and the moves that threw them away.

    The search sees neither the food to come nor the moves that were really played.
    """
    replay = replay if isinstance(replay, Replay) else Replay.load(replay)
    if replay.game not in ANALYSED_GAMES:
        raise InputError(f"Only games of battlesnake can be analysed, and this is {replay.game}.")
    engine: Any = agent("tactician", nodes=nodes)
    seats, analysis = len(replay.players), Analysis([], [])
    for game in replay.games():
        best = [0.0] * seats
        if game.done:
            best = [float(one.measures["place"] == 1) for one in game.standings()]
        played = replay.moves[game.ticks * seats :][:seats]
        for seat in game.playing():
            chances = chances_of(engine, game, seat)
            better = max(chances, key=chances.__getitem__)
            best[seat] = chances[better]
            if played and (move := game.direction_of(seat, played[seat])) is not None:
                left, missed = chances.get(move, 0.0), replay.misses.get(seat, {}).get(game.ticks)
                if is_mistake(left, best[seat]):
                    analysis.mistakes.append(
                        Mistake(game.ticks, seat, move, better, left, best[seat], missed)
                    )
        analysis.chances.append(_shared_out(best, game))
        progress(game.ticks)
    return analysis


def chances_of(engine: Any, game: Any, seat: int) -> dict[int, float]:
    """With nobody to beat, all that matters about a move is whether the snake can live."""
    chances: dict[int, float] = engine.chances(game, seat)
    return {move: float(one > 0) for move, one in chances.items()} if game.seats == 1 else chances


def is_mistake(chance: float, best: float) -> bool:
    return best - chance >= COSTLY or (best >= FAIR and not chance)


def _shared_out(best: list[float], game: Any) -> list[float]:
    """Each snake expects the worst of its rivals, so their own figures add up to less than 1."""
    if game.seats == 1:
        return [float(game.standings()[0].end == "limit")] if game.done else best
    if not any(best):  # Each can be beaten by a rival that guesses its move.
        best = list(map(float, game.alive))
    return [round(chance / sum(best), 3) for chance in best]
