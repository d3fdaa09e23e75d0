"""The final: an ordinary contest between the students' last versions."""

import dataclasses
import math
import os
import shlex
import sqlite3
import threading
import time
from collections import deque
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Literal, NamedTuple

import msgspec

from snakery.arena.contest import Contest
from snakery.arena.report import file_stem, ranking_files
from snakery.arena.results_folder import read_ranking
from snakery.core.seeds import given_or_drawn
from snakery.errors import InputError
from snakery.league.database import Database, cannot_store
from snakery.league.members import REMOVED_NAME, Member, Members
from snakery.league.rules import Rules
from snakery.league.submissions import Submissions
from snakery.parallel.forecast import Forecast
from snakery.players.handins import Student
from snakery.players.handins.sites import LIST_FORMAT, EntryList, Listed
from snakery.settings import configure
from snakery.storage import files
from snakery.storage.output_folder import FolderInUse

FOLDER = "finals"
MAX_GAMES = MAX_MINUTES = 10_000
PROGRESS_SECONDS = 1.0
ERASING = "erasing"
"""The database's key for an unfinished erasure. The finals' folders are left to it meanwhile."""

Status = Literal["running", "stopped", "finished", "released"]
"""Students see a final only once it is released."""


class Finalist(NamedTuple):
    player: int
    name: str
    """What it was called then. The games are stored under this name."""
    students: list[int]
    version: int | None


class Final(NamedTuple):
    id: int
    time: float
    seed: int
    games: int | None
    entries: list[Finalist]
    """These are fixed when the final is asked for."""
    status: Status
    detail: str
    """How far it has got, why it stopped, or the command that repeats it."""
    ends_at: float | None
    """When it has to have ended, if the organiser has said."""
    note: str
    """What that time limit did to the final."""


class Finals:
    def __init__(self, database: Database) -> None:
        self._database = database

    def all(self) -> list[Final]:
        """The latest comes first."""
        return self._select("ORDER BY id DESC")

    def get(self, final: int) -> Final | None:
        return next(iter(self._select("WHERE id = ?", final)), None)

    def running(self) -> Final | None:
        return next(iter(self._select("WHERE status = 'running'")), None)

    def released(self) -> int | None:
        query = "SELECT max(id) FROM finals WHERE status = 'released'"
        return self._database.value(query)  # type: ignore[no-any-return]

    def results(self, final: Final) -> Path:
        return self._database.folder.resolve() / FOLDER / str(final.id) / "results"

    def command(self, final: Final) -> str:
        """The command that repeats a finished final, wherever the league's folder is now."""
        home, now = f"/{FOLDER}/{final.id}/", self.results(final).parent
        words = shlex.split(final.detail)
        return shlex.join(str(now / w.rpartition(home)[2]) if home in w else w for w in words)

    def request(self, games: int | None, minutes: int | None = None) -> None:
        if games is not None and not 1 <= games <= MAX_GAMES:
            raise InputError(f"Ask for 1 to {MAX_GAMES:,} games, or leave the number out.")
        with self._database.transaction():
            self._refuse_a_second()
            latest = {
                player: one.id for player, one in Submissions(self._database).latest().items()
            }
            students = (members := Members(self._database)).students()
            entries = [
                Finalist(
                    one.id,
                    one.public_name,
                    [s.id for s in students if one.id in (s.id, s.team)],
                    latest.get(one.id),
                )
                for one in members.players()
                if not one.agent
            ]
            if not any(entry.version for entry in entries):
                raise InputError("No student has submitted a bot yet.")
            row = time.time(), given_or_drawn(None), games, msgspec.json.encode(entries)
            statement = "INSERT INTO finals VALUES (NULL, ?, ?, ?, ?, 'running', '', NULL, '')"
            self.end_within(self._database.change(statement, *row), minutes)

    def end_within(self, final: int, minutes: int | None) -> None:
        """Set the time that a final has from now, or with None let it play all its games."""
        if minutes is not None and not 1 <= minutes <= MAX_MINUTES:
            raise InputError(f"Give it 1 to {MAX_MINUTES:,} minutes, or leave the number out.")
        ends_at = minutes and time.time() + 60 * minutes
        self._database.change("UPDATE finals SET ends_at = ? WHERE id = ?", ends_at, final)

    def move(self, final: Final, before: Status, after: Status, detail: str | None = None) -> bool:
        """Change a final's status if it is still `before`, and return whether it was."""
        with self._database.transaction():
            now = self.get(final.id)
            if not now or now.status != before:
                return False
            if after == "running" != before:
                self._refuse_a_second()
                if now.ends_at and now.ends_at < time.time():
                    self.end_within(final.id, None)
            values = after, now.detail if detail is None else detail, final.id
            self._database.change("UPDATE finals SET status = ?, detail = ? WHERE id = ?", *values)
        return True

    def play(self, final: Final, rules: Rules, jobs: int | None, cluster: str | None) -> None:
        """Play a final, or the rest of it. If the organiser stops it, this process ends."""
        results, ended = self.results(final), threading.Event()
        latest = deque[Forecast](maxlen=1)
        bots = self._entry_list(final)
        options = configure(rules.options, {"games": final.games, "jobs": jobs})
        options = dataclasses.replace(options, within=math.inf)  # An end may be set at any time.
        changes = rules.changes, rules.limit_changes
        try:
            self._export(final, rules.servers)
            with Contest(
                rules.game, [bots], options, final.seed, *changes, results, cluster
            ) as run:
                run.callback(ended.set)
                run.ends_at, rounds = _by_monotonic_clock(final.ends_at), run.field.rounds
                arguments = final, run, latest, ended
                threading.Thread(target=self._follow, args=arguments, daemon=True).start()
                games = run.play(on_forecast=latest.append).games
        except FolderInUse:  # Its games so far had other rules, so the next call starts it afresh.
            results.rename(results.with_name(f"set-aside-{time.strftime('%Y%m%d-%H%M%S')}"))
            return
        except (InputError, OSError) as error:
            reason = str(error) if isinstance(error, InputError) else cannot_store(error)
            self.move(final, "running", "stopped", reason)
            return
        again = [
            "run",
            rules.game,
            str(bots),
            "--seed",
            str(final.seed),
            "--games",
            str(games or 1),
        ]
        self._follow_names(final)
        note = _what_the_end_did(games, rounds, time.monotonic() > run.ends_at)
        self._database.change("UPDATE finals SET note = ? WHERE id = ?", note, final.id)
        self.move(final, "running", "finished", shlex.join(["snakery", *again, *rules.arguments()]))

    def bring_up_to_date(self) -> None:
        """Give each finished final today's names and ids, and its list if it has none yet."""
        for final in self.all() if self._database.get(ERASING) is None else []:
            if final.status in ("finished", "released") and self.results(final).exists():
                self.refresh(final)

    def refresh(self, final: Final) -> None:
        self._follow_names(final)
        if not self._entry_list(final).exists():
            self._export(final, tuple((self._database.get("rules") or {}).get("--language", ())))

    def _follow_names(self, final: Final) -> None:
        folder, members = (
            self.results(final),
            {one.id: one for one in Members(self._database).all()},
        )
        try:
            results = read_ranking(folder)
        except InputError:  # The final's own pages report that its results are damaged.
            return
        before, finalists = results.to_dict(), {one.name: one for one in final.entries}
        names = {}
        for player in results.players:
            finalist = finalists[player.played_as or player.name]
            member = members[finalist.player]
            names[player.name] = name = REMOVED_NAME if member.is_hidden else member.name
            is_nicknamed = member.public_name != member.name and not member.is_hidden
            player.nickname = member.public_name if is_nicknamed else None
            player.name, player.played_as = name, None if name == finalist.name else finalist.name
            player.name_students(_students_of(finalist, members))
        for player in results.players:
            player.tied_with = [names[name] for name in player.tied_with]
        results.cpu = {names[name]: use for name, use in results.cpu.items()}
        if results.to_dict() != before:
            for name, content in ranking_files(results, folder).items():
                files.write_bytes(folder / name, content)

    def _follow(
        self, final: Final, run: Contest, latest: deque[Forecast], ended: threading.Event
    ) -> None:
        """Tell the organiser how it is going, and pass on what they ask."""
        while not ended.is_set():
            with suppress(sqlite3.OperationalError):  # The contest itself reports a full disk.
                progress = str(latest[0]) if latest else ""
                if not (self.move(final, "running", "running", progress) or ended.is_set()):
                    os._exit(0)  # The results folder survives this.
                run.ends_at = _by_monotonic_clock((self.get(final.id) or final).ends_at)
            time.sleep(PROGRESS_SECONDS)

    def _entry_list(self, final: Final) -> Path:
        return self.results(final).with_name("bots") / "final.entries"

    def _export(self, final: Final, servers: tuple[str, ...]) -> None:
        """Write each bot's files, and a list that says whose they are and which one plays."""
        path, members = (
            self._entry_list(final),
            {one.id: one for one in Members(self._database).all()},
        )
        (self._database.folder / FOLDER).mkdir(0o700, exist_ok=True)  # Other users may not look.
        path.parent.mkdir(parents=True, exist_ok=True)
        listed = []
        for one in final.entries:
            folder, main = f"{one.player}-{file_stem(one.name)}", None
            if one.version:
                (bot := Submissions(self._database).files(one.version)).write_to(
                    path.parent / folder
                )
                main = bot.main
            listed.append(Listed(one.name, _students_of(one, members), folder, main))
        encoded = msgspec.json.encode(EntryList(LIST_FORMAT.version, listed, servers))
        files.write_bytes(path, msgspec.json.format(encoded))

    def _refuse_a_second(self) -> None:
        if self.running():
            raise InputError("A final is being played: let it finish, or stop it.")

    def _select(self, condition: str, *values: object) -> list[Final]:
        rows = self._database.rows(f"SELECT * FROM finals {condition}", *values)
        decode = msgspec.json.Decoder(list[Finalist]).decode
        return [Final(*row)._replace(entries=decode(row[4])) for row in rows]


def _by_monotonic_clock(ends_at: float | None) -> float:
    return math.inf if ends_at is None else time.monotonic() + ends_at - time.time()


def _what_the_end_did(games: int, planned: int, is_late: bool) -> str:
    fewer = f"Everyone played {games:,} of {planned:,} games." * (0 < games < planned)
    late = "It ran over its time, since it always finishes its first round and its reports."
    return f"{fewer} {late * is_late}".strip()


def _students_of(finalist: Finalist, members: dict[int, Member]) -> tuple[Student, ...]:
    """A finalist's students, as they are known now. One who was removed gets no mark."""
    team = None if members[finalist.player].student else members[finalist.player].name
    present = (members[one] for one in finalist.students if not members[one].is_removed)
    return tuple(replace(one.as_student, team=team) for one in present)
