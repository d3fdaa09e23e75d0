"""Checking replays, and that a results folder's ranking is the one that its replays give."""

import csv
import io
import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import msgspec

from snakery.arena.leaderboard import Leaderboard
from snakery.arena.report import marks
from snakery.arena.results import PlayerResult, Results
from snakery.arena.results_folder import (
    MAX_RESULTS_BYTES,
    RESULTS_CSV,
    RESULTS_JSON,
    Identity,
    ResultsReader,
    StoredMatch,
    read_only,
    read_ranking,
    without_newer_settings,
)
from snakery.arena.schedule import ENDLESS, Match
from snakery.errors import InputError, Mismatch
from snakery.replay import Replay, Summary
from snakery.rules.registry import game_named
from snakery.rules.standing import with_failures_last
from snakery.settings import values
from snakery.storage import files
from snakery.storage.folder_listing import RESULTS_DATABASE
from snakery.storage.output_folder import REPLAYS
from snakery.style import without_graphics
from snakery.views.spreadsheet import as_text

MAX_SHOWN = 5


def results_folders(path: Path) -> list[Path]:
    """The results folders at or under `path`, those that have lost their database included."""
    ranked = (file.parent for file in path.rglob(RESULTS_JSON) if (file.parent / REPLAYS).is_dir())
    return sorted({*ranked, *(file.parent for file in path.rglob(RESULTS_DATABASE))})


def check_replay(file: Path) -> str:
    """Raise `Mismatch`, or return the line that tells the user that all is well."""
    replay = Replay.load(file)
    replay.verify()
    extent = " (it holds frames, not moves: they are intact)" if replay.film else ""
    return f"ok   {file}: {replay.game}, {replay.ticks:,} ticks{extent}"


def check_ranking(folder: Path) -> str:
    """Raise `Mismatch` if a folder's ranking is wrong, or return the line that says it is right."""
    if found := discrepancies(folder):
        more = f"; and {len(found) - MAX_SHOWN:,} more" if len(found) > MAX_SHOWN else ""
        raise Mismatch("; ".join(found[:MAX_SHOWN]) + more)
    if not (folder / RESULTS_JSON).exists():
        return f"The games in {folder} agree with its replays. It has no ranking: repeat the run."
    return f"The results in {folder} agree with its replays."


def discrepancies(folder: Path) -> list[str]:
    """Each way in which the stored games or the published ranking differ from the replays.

    It takes each replay's stated result on trust: `Replay.verify` checks those.
    """
    with read_only(folder) as stored:
        if not (stored.version and stored.identity):
            is_empty = not (stored.replay_files() or (folder / RESULTS_JSON).exists())
            return [] if is_empty and stored.version else [f"{RESULTS_DATABASE} has been lost"]
        with stored.explaining_errors():
            identity = msgspec.convert(stored.identity, Identity)
        published = read_ranking(folder) if (folder / RESULTS_JSON).exists() else None
        names, found, listed = identity.names, [], set()
        leaderboard = identity.new_leaderboard()
        for game, match in zip(stored.matches(), identity.schedule(ENDLESS), strict=False):
            listed.add(folder / game.replay)
            if fault := _game_discrepancy(folder, game, match, names, identity.settings_of(match)):
                found.append(f"{game.replay} {fault}")
            if published and game.round < published.games:
                leaderboard.add(game.round, game.players, game.outcomes)
        # A run that is killed can leave one replay that it has not listed yet.
        if len(unlisted := set(stored.replay_files()) - listed) > 1:
            found.append(f"{RESULTS_DATABASE} leaves out {len(unlisted)} of the replays")
        if published:
            found += _ranking_discrepancies(stored, published, leaderboard)
        return found


def _game_discrepancy(
    folder: Path, game: StoredMatch, match: Match, names: Sequence[str], settings: dict[str, Any]
) -> str | None:
    if not (folder / game.replay).is_file():
        return "is missing"
    try:
        replay = Summary.load(folder / game.replay)
    except InputError:
        return "cannot be read"
    seated = [names[index] for index in match.seated]
    same_rules = without_graphics(_as_stored(replay, settings)) == without_graphics(settings)
    if not same_rules or (replay.seed, replay.players) != (match.seed, seated):
        return "is not the game that this contest's seed and settings give"
    standings = [outcome.standing for outcome in game.outcomes]
    counted = replay.standings if match.stand_in is None else with_failures_last(replay.standings)
    played = [counted[match.seated.index(index)] for index in match.players]
    if (game.players, standings) != ([names[index] for index in match.players], played):
        return f"has another result than {RESULTS_DATABASE}"
    return None


def _as_stored(replay: Summary, stored: dict[str, Any]) -> dict[str, Any]:
    """A replay's settings, as a folder that was begun by an older Snakery would have them."""
    if replay.settings.keys() <= stored.keys():
        return replay.settings
    spec = game_named(replay.game)  # A custom mode's defaults cannot be known.
    usual = values(spec.defaults) if spec else replay.settings
    return without_newer_settings(replay.settings, stored, usual)


def _ranking_discrepancies(
    stored: ResultsReader, published: Results, leaderboard: Leaderboard
) -> Iterator[str]:
    if leaderboard.rounds != published.games:
        ranked = f"{RESULTS_JSON} ranks {published.games} games each"
        yield f"{ranked}, and {leaderboard.rounds} are stored"
        return
    true, _ = leaderboard.leaderboard({})
    stated = published.players[: len(true)]
    # Older formats found their places by other tests, so only the figures are checked.
    if stored.version == 1 or (stored.version == 2 and published.clear is not None):
        order = {player.name: rank for rank, player in enumerate(true)}
        stated.sort(key=lambda player: order.get(player.played_as or player.name, -1))
        for player, row in zip(true, stated, strict=False):
            player.places = row.places
    wrong = [a.name for a, b in zip(true, stated, strict=False) if not _agree(a, b)]
    last = (len(true) + 1, len(published.players))
    left_out = published.players[len(true) :] if stored.version > 1 else []
    extra = [one.name for one in left_out if (one.places, one.games, one.wins) != (last, 0, 0)]
    if wrong := [*wrong, *(player.name for player in true[len(stated) :]), *extra]:
        yield f"{RESULTS_JSON} has another place or score for {wrong[0]} than the games give"
    table = stored.folder / RESULTS_CSV
    if table.exists() and (name := _wrong_row(table, published.players)):
        yield f"{RESULTS_CSV} has another place, score or id for {name} than {RESULTS_JSON}"


def _agree(true: PlayerResult, stated: PlayerResult) -> bool:
    counts = [
        (one.played_as or one.name, one.places, one.games, one.wins) for one in (true, stated)
    ]
    means = (math.isclose(mean, stated.mean.get(key, math.nan)) for key, mean in true.mean.items())
    rating = math.isclose(true.rating or 0, stated.rating or 0, abs_tol=0.01)
    return counts[0] == counts[1] and all(means) and rating


def _wrong_row(path: Path, players: list[PlayerResult]) -> str | None:
    """The first student whose row is missing or changed. A spreadsheet may have rounded it."""
    text = files.read_bytes(path, MAX_RESULTS_BYTES).decode("utf-8-sig", "replace")
    rows = defaultdict(list)
    for row in csv.DictReader(io.StringIO(text, newline="")):
        rows[row.get("name"), (row.get("id") or "").lstrip("0")].append(row)
    titles = ["best_place", "worst_place", "games", "wins", "rating", *players[0].mean]
    for true in marks(players):
        try:
            row = rows[as_text(true["name"]), as_text(true.get("id") or "").lstrip("0")].pop(0)
            pairs = [(float(row[title] or 0), true.get(title) or 0) for title in titles]
        except (LookupError, TypeError, ValueError):
            return str(true["name"])
        if not all(math.isclose(*pair, rel_tol=1e-8, abs_tol=1e-8) for pair in pairs):
            return str(true["name"])
    return next((name or "a row" for (name, _), left in rows.items() if left), None)
