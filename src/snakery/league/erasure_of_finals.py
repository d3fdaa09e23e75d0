"""Taking players' names, code and prints out of a final's folder. Nobody's result changes."""

import dataclasses
import shutil
import sqlite3
from contextlib import closing, suppress
from pathlib import Path

import msgspec
from msgspec.structs import replace

from snakery.arena.leaderboard import Totals
from snakery.arena.match import Outcome
from snakery.arena.report import ranking_files, write_pages
from snakery.arena.results import Results
from snakery.arena.results_folder import ResultsWriter, read_ranking, replay_path
from snakery.bots.faults import Fault
from snakery.errors import InputError, Mismatch
from snakery.league.finals import Final, Finals
from snakery.league.sharing import Renaming, renamed
from snakery.prints import prints_path, read_prints, write_prints
from snakery.replay import Replay
from snakery.storage import files
from snakery.storage.folder_listing import RESULTS_DATABASE
from snakery.storage.output_folder import FEEDBACK, PRINTS, REPLAYS
from snakery.views.web.viewer import FAULT_IN_PUBLIC

NO_TEXT = {"message": FAULT_IN_PUBLIC, "fix": "", "trace": "", "file": None, "line": None}


def erase_from_final(finals: Finals, final: Final, renaming: Renaming) -> None:
    """The final's entries have their new names already. This can be repeated after a stop."""
    folder = finals.results(final)
    unfinished = [folder] if final.status in ("stopped", "running") else []
    for stale in (*unfinished, *folder.parent.glob("set-aside-*"), folder.with_name("bots")):
        if stale.exists():
            shutil.rmtree(stale)
    if not folder.exists():
        return
    _erase_from_games(folder, renaming)
    results = read_ranking(folder)
    _erase_from_ranking(results, renaming)
    for name, content in ranking_files(results, folder).items():
        files.write_bytes(folder / name, content)
    finals.refresh(final)
    for page in folder.glob(f"{FEEDBACK}/*-{'[0-9a-f]' * 8}.html"):
        page.unlink()
    with closing(ResultsWriter(folder)) as store:
        write_pages(_as_played(read_ranking(folder), store), store)


def _erase_from_games(folder: Path, renaming: Renaming) -> None:
    with closing(sqlite3.connect(folder / RESULTS_DATABASE, isolation_level=None)) as database:
        database.execute("PRAGMA synchronous = NORMAL")
        for number, table, names, stored, path in database.execute(
            "SELECT * FROM matches"
        ).fetchall():
            players = msgspec.json.decode(names, type=list[str])
            if not any(map(renaming.covers, players)):
                continue
            outcomes = [
                _outcome(outcome, renaming.covers(name), renaming)
                for name, outcome in zip(
                    players, msgspec.json.decode(stored, type=list[Outcome]), strict=True
                )
            ]
            players = list(map(renaming, players))
            new_path = replay_path(number, table, players)  # A solo game's has its player's name.
            _move_game(folder / REPLAYS / Path(path).name, folder / new_path, renaming)
            encoded = (msgspec.json.encode(part).decode() for part in (players, outcomes))
            row = number, table, *encoded, new_path
            database.execute("REPLACE INTO matches VALUES (?, ?, ?, ?, ?)", row)
        for (stored,) in database.execute("SELECT identity FROM contest").fetchall():
            identity = msgspec.json.decode(stored)
            identity["players"] = {renaming(name): one for name, one in identity["players"].items()}
            encoded_identity = msgspec.json.encode(identity).decode()
            database.execute("UPDATE contest SET identity = ?", [encoded_identity])
        database.execute("VACUUM")
        database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    for kind, pattern in ((REPLAYS, "*.replay"), (PRINTS, "*.json")):
        files.remove_leftovers(folder / kind, pattern)


def _move_game(old: Path, new: Path, renaming: Renaming) -> None:
    """A replay that is damaged cannot be rid of its names, so it is deleted."""
    try:
        replay = Replay.from_bytes(old.read_bytes())
    except (FileNotFoundError, InputError):
        prints_path(old).unlink(missing_ok=True)
        return old.unlink(missing_ok=True)
    erased = {seat for seat, name in enumerate(replay.players) if renaming.covers(name)}
    prints = {
        seat: {tick: renaming.in_text(text) for tick, text in printed.items()}
        for seat, printed in read_prints(old).items()
        if seat not in erased
    }
    faults = [
        fault and (FAULT_IN_PUBLIC if seat in erased else renaming.in_text(fault))
        for seat, fault in enumerate(replay.faults)
    ]
    misses = {
        seat: {
            tick: FAULT_IN_PUBLIC if seat in erased else renaming.in_text(reason)
            for tick, reason in reasons.items()
        }
        for seat, reasons in replay.misses.items()
    }
    replay = renamed(replay, {seat: renaming(replay.players[seat]) for seat in erased})
    _without_remarks(replace(replay, faults=faults, misses=misses, thoughts={})).save(new)
    write_prints(new, prints)
    if not prints or new != old:
        prints_path(old).unlink(missing_ok=True)
    if new != old:
        old.unlink()


def _without_remarks(replay: Replay) -> Replay:
    """Annotations can hold what bots said of themselves. They stay only if the game needs them."""
    if replay.annotations is not None:
        with suppress(InputError, Mismatch):
            (plain := replace(replay, annotations=None)).verify()
            return plain
    return replay


def _outcome(outcome: Outcome, is_erased: bool, renaming: Renaming) -> Outcome:
    def cleared(fault: Fault) -> Fault:
        if is_erased:
            return Fault(fault.kind, FAULT_IN_PUBLIC, "", tick=fault.tick)
        message, trace = renaming.in_text(fault.message), renaming.in_text(fault.trace)
        return dataclasses.replace(fault, message=message, trace=trace)

    replies = outcome.replies
    return replace(
        outcome,
        fault=outcome.fault and cleared(outcome.fault),
        output="" if is_erased else renaming.in_text(outcome.output),
        replies=replies and replace(replies, faults=list(map(cleared, replies.faults))),
    )


def _erase_from_ranking(results: Results, renaming: Renaming) -> None:
    """Only the names that they played under change here. The final then gives them today's."""
    results.notes = list(map(renaming.in_text, results.notes))
    for player in results.players:
        player.played_as = played_as = renaming(player.played_as or player.name)
        player.faults = [
            replace(fault, **NO_TEXT)
            if renaming.covers(played_as)
            else replace(
                fault, message=renaming.in_text(fault.message), trace=renaming.in_text(fault.trace)
            )
            for fault in player.faults
        ]


def _as_played(results: Results, store: ResultsWriter) -> Results:
    """The pages go by the names in the games, and show prints, which the ranking lacks."""
    totals: dict[str, Totals] = {}
    for game in store.matches():
        for name, outcome in zip(game.players, game.outcomes, strict=True):
            if outcome.output:
                totals.setdefault(name, Totals()).add_output(outcome.output, game.round + 1)
    players = [replace(one, name=one.played_as or one.name) for one in results.players]
    names = {now.name: then.name for now, then in zip(results.players, players, strict=True)}
    return replace(
        results,
        players=players,
        cpu={names[name]: use for name, use in results.cpu.items()},
        output={name: one.output for name, one in totals.items()},
    )
