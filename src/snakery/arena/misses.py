"""Older replays do not say why a bot missed a move. Their results folder still has the reasons."""

import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from snakery.arena.match import Outcome
from snakery.arena.results_folder import read_only
from snakery.bots.faults import seen_tick
from snakery.core.moves import MAINTAIN
from snakery.errors import InputError
from snakery.replay import Replay
from snakery.rules.registry import game_named
from snakery.storage.folder_listing import RESULTS_DATABASE


def with_misses(replay: Replay, outcomes: Mapping[str, Outcome]) -> Replay:
    """The replay with a reason for each missed move, taken from the players' outcomes.

    An outcome has only the first fault of each kind, so a miss is given the latest one before it.
    """
    if replay.misses or replay.film:
        return replay
    misses, seats = {}, len(replay.players)
    for name, outcome in outcomes.items():
        if outcome.replies and outcome.replies.missed and name in replay.players:
            seat = replay.players.index(name)
            reasons = {seen_tick(one.tick): one.reason for one in outcome.replies.faults}
            misses[seat] = {
                tick: reasons[max(earlier)]
                for tick, code in enumerate(replay.moves[seat::seats])
                if code == MAINTAIN and (earlier := [one for one in reasons if one <= tick])
            }
    return replace(replay, misses=misses)


def load_with_misses(source: str | os.PathLike[str]) -> Replay:
    """Open a replay. If it lacks the reasons for missed moves, look in its results folder."""
    replay, path = Replay.load(source), Path(source).absolute()
    folder, spec = path.parent.parent, game_named(replay.game)
    if replay.misses or MAINTAIN not in replay.moves or not (folder / RESULTS_DATABASE).is_file():
        return replay
    if spec and spec.bot_api.timeout(spec.defaults):
        with suppress(InputError), read_only(folder) as stored:
            for game in stored.matches():
                if folder / game.replay == path:
                    return with_misses(replay, dict(zip(game.players, game.outcomes, strict=True)))
    return replay
