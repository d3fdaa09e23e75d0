"""The two sources of `Transitions`: a player's new games, and replays."""

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from snakery.arena.field import SPARRING_PARTNERS
from snakery.arena.match import CompiledRunner, Fixture, Referee
from snakery.arena.schedule import Match
from snakery.batch import Batch
from snakery.core.moves import FORFEIT
from snakery.core.seeds import MAX_SEED, given_or_drawn
from snakery.envs.options import (
    MOST,
    game_and_keywords,
    options_and_settings,
    whole_number,
)
from snakery.envs.pool import Pool, entries_of
from snakery.envs.transitions import PlayedGame, Transitions, Viewpoint, transitions_of
from snakery.errors import InputError, Mismatch, unknown
from snakery.players.consent import require_consent
from snakery.players.handins import Finder
from snakery.players.limits import Limits
from snakery.players.resolve import resolve_each
from snakery.players.sandbox.launcher import fork_server
from snakery.players.seats import Seating
from snakery.replay import Replay
from snakery.replay.game_files import replays_at
from snakery.rules.observing.actions import Masks
from snakery.rules.observing.options import Options
from snakery.rules.registry import find_game, game_named
from snakery.settings import configure, flatten, values
from snakery.storage.files import as_path


def collect(
    game: Any,
    player: Any,
    games: int = 100,
    *,
    seed: int | None = None,
    opponents: Any = None,
    limits: Mapping[str, Any] | None = None,
    **keywords: Any,
) -> Transitions:
    """Have any PLAYER play in the learner's seat. Game i is the one that `seed + i` deals.

    `keywords` are an environment's options, and the game's settings.
    """
    game, keywords = game_and_keywords(game, keywords)
    spec, games = find_game(game), whole_number("games", games, 1, MOST)
    if spec.runner:
        raise InputError(f"{spec.name} is a custom mode, which has no observations to collect.")
    if spec.solo and opponents:
        raise InputError(f"{spec.name} is a game for one snake: leave out opponents.")
    if any(isinstance(entry.player, Pool) for entry in entries_of(opponents)):
        raise InputError("Only an environment draws from a pool: name its players as opponents.")
    options, settings = options_and_settings(spec, keywords)
    first = whole_number("seed", given_or_drawn(seed), 0, MAX_SEED - games + 1)
    rivals = spec.rivals_for(settings, SPARRING_PARTNERS) if opponents is None else opponents
    with closing(Finder(spec)) as finder, fork_server():
        own, others = (
            [one for group in resolve_each(given, spec, finder) for one in group]
            for given in (player, rivals)
        )
        if len(own) != 1:
            raise InputError(f"Collect the games of one player at a time, not of {len(own)}.")
        seated, allowed = [*own, *others], configure(Limits(), limits or {}, "limit")
        require_consent(seated, allowed)
        viewpoint = Viewpoint(spec.new(settings, first, len(seated)), options)
        runner = _MoveKeeper(spec, values(settings))
        referee = Referee(runner, seated, allowed, False, [])

        def play(number: int) -> PlayedGame:
            label, dealt = f"game {number + 1}", first + number
            result = referee.play(Fixture(Match(number, 0, dealt, tuple(range(len(seated))))))
            for one, outcome in zip(seated, result.outcomes, strict=True):
                for fault in outcome.faults:
                    raise InputError(f"{one.name} failed in {label}: {fault.with_fix}")
            return PlayedGame(label, viewpoint, dealt, bytes(runner.moves), {0: own[0].name})

        return transitions_of(map(play, range(games)))


def from_replays(
    replays: Any, players: str | Iterable[str] | None = None, **options: Any
) -> Transitions:
    """Take the steps of everyone, or of the named `players`, from replays, files or folders.

    `options` are an environment's. Each replay brings its game's settings.
    """
    if "rewards" in (given := flatten(options)):
        raise InputError('Give rewards as a dict, such as rewards={"death": -2}.')
    if not isinstance(players, Iterable | None):
        raise InputError(f"Give `players` as a name or a list of names, not {players!r:.60}.")
    wanted = None if players is None else {players} if isinstance(players, str) else set(players)
    return transitions_of(_played_games(replays, wanted, given))


class _MoveKeeper(CompiledRunner):
    """A replay would not do, since that of a game in a user's file holds frames and no moves."""

    moves: bytearray

    def _moves(self, seating: Seating, record: bool) -> Iterator[Any]:
        self.moves = bytearray()
        for codes in super()._moves(seating, record):
            self.moves += np.asarray(codes, np.uint8).tobytes()
            yield codes


def _played_games(
    replays: Any, wanted: set[str] | None, options: Mapping[str, Any]
) -> Iterator[PlayedGame]:
    viewpoints: dict[object, Viewpoint] = {}
    seen: set[str] = set()
    for label, replay in _labelled(replays):
        seen.update(replay.players)
        seats = {n: one for n, one in enumerate(replay.players) if wanted is None or one in wanted}
        if not seats:
            continue
        if replay.film:
            raise InputError(f"{label} holds frames, not moves: use snakery.envs.collect instead.")
        _check_moves(label, replay)
        key = replay.game, replay.rules_version, len(replay.players), repr(replay.settings)
        if key not in viewpoints:
            game = next(replay.games())
            chosen = configure(Options(rewards=game.spec.rewards), options, "option")
            viewpoints[key] = Viewpoint(game, chosen)
        checks = replay.checksums[-1], None if replay.annotations is None else replay
        yield PlayedGame(label, viewpoints[key], replay.seed, replay.moves, seats, *checks)
    for name in sorted((wanted or set()) - seen, key=str):
        raise unknown("player", str(name), sorted(seen))


def _check_moves(label: str, replay: Replay) -> None:
    """A kernel trusts the codes that it is given."""
    spec = game_named(replay.game)  # If there is none, `games` will say so.
    known = bytes({*spec.move_codes.values(), FORFEIT} if spec else range(256))
    is_whole = replay.checksums and not len(replay.moves) % len(replay.players)
    if replay.moves.translate(None, known) or not is_whole:
        raise Mismatch(f"{label} is damaged: its moves are not those of its game.")


def _labelled(given: Any) -> Iterator[tuple[str, Replay]]:
    many = isinstance(given, Iterable) and not isinstance(given, str | bytes | os.PathLike)
    for number, one in enumerate(given if many else [given], 1):
        if isinstance(one, Replay):
            yield f"replay {number}", one
            continue
        path: Path = as_path(one, "Each replay, unless it is a Replay,")
        found = replays_at(path)
        if not found:
            raise InputError(f"There are no .replay files in {path}.")
        yield from ((str(file), Replay.load(file)) for file in found)


def observe(batch: Batch, seat: int = 0, **options: Any) -> tuple[NDArray[Any], Masks]:
    """One seat's observation and action mask in each game, for an environment's `options`."""
    if not isinstance(batch, Batch):
        raise InputError(f"Give a snakery.Batch to observe, not {batch!r:.60}.")
    seat = batch._model._checked_seat(seat)
    return batch._view(options).observe(batch.states, np.arange(len(batch)), seat)[:2]
