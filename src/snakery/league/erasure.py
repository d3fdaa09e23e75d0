"""Erasing students from a league for good.

The organiser's request is stored, and the ladder's process carries it out between games, so that
no game in hand writes a name back. Each step can be repeated, so a stop only delays it.
"""

import msgspec
from msgspec import Struct

from snakery.arena.results_folder import read_ranking
from snakery.errors import InputError
from snakery.league.database import Database
from snakery.league.enrolment import Enrolment
from snakery.league.erasure_of_finals import erase_from_final
from snakery.league.finals import ERASING, Finals
from snakery.league.gradebook import Gradebooks
from snakery.league.ladder.records import Record
from snakery.league.members import Member, Members
from snakery.league.sharing import Renaming
from snakery.players.handins import Student

ERASED = "(SELECT id FROM players WHERE is_erased)"
PLAYED_AGAIN = "A student was erased, so Resume plays it from the start."


class Pending(Struct):
    names: dict[str, str] = {}
    """What takes the place of each name that the ladder has known."""
    finals: dict[int, dict[str, str]] = {}
    """The same for each final that has to change."""


class Erasure:
    def __init__(self, database: Database) -> None:
        self._database, self._members, self._finals = database, Members(database), Finals(database)

    def is_pending(self) -> bool:
        return self._database.get(ERASING) is not None

    def request_student(self, student: Member) -> None:
        """Ask for a student's erasure. A team that nobody else has ever been in is erased too."""
        with self._database.revising():
            places = "SELECT player, team FROM past_teams UNION SELECT id, team FROM players"
            teams = self._database.rows(
                f"SELECT team FROM ({places}) WHERE team AND player NOT IN {ERASED} "
                "GROUP BY team HAVING count(*) = 1 AND max(player) = ?",
                student.id,
            )
            self._request({one: f"Erased {one}" for one in (student.id, *(t for (t,) in teams))})
            Enrolment(self._database).forget(student)

    def request_class(self) -> None:
        """The finals keep their results and games, under nicknames."""
        with self._database.revising():
            everyone = (one for one in self._members.all() if not (one.agent or one.is_erased))
            self._request({one.id: one.nickname for one in everyone})
            Enrolment(self._database).forget(None)

    def carry_out(self) -> None:
        if not (pending := self._database.get(ERASING, Pending | None)):
            return
        if pending.names:
            self._delete_rows(Renaming(pending.names))
            for final in self._finals.all():
                if final.id in pending.finals:
                    erase_from_final(self._finals, final, Renaming(pending.finals[final.id]))
            self._database.set(ERASING, Pending())  # The request itself holds the names.
        self._database.wipe_deleted()
        with self._database.revising():
            self._database.set(ERASING, None)

    def _request(self, stand_ins: dict[int, str]) -> None:
        if self.is_pending():
            raise InputError("The last erasure has not ended: try again in a moment.")
        if self._finals.running():
            raise InputError("A final is being played: let it finish, or stop it.")
        if not stand_ins:
            return
        pending = Pending(finals=self._rename_finalists(stand_ins))
        for member in (one for one in self._members.all() if one.id in stand_ins):
            name, known = stand_ins[member.id], member.student
            pending.names |= {
                old: name for old in (member.name, known.name if known else "") if old
            }
            self._database.change(
                "UPDATE players SET name = ?1, nickname = ?1, student = ?2, team = NULL, "
                "is_removed = 1, is_erased = 1 WHERE id = ?3",
                *(name, known and msgspec.json.encode(Student("")), member.id),
            )
        self._database.change(f"DELETE FROM secrets WHERE player IN {ERASED}")
        Gradebooks(self._database).keep(None)  # The roster's file names them too.
        self._members.remove_empty_teams()
        self._database.set(ERASING, pending)

    def _rename_finalists(self, stand_ins: dict[int, str]) -> dict[int, dict[str, str]]:
        changed = {}
        for final in self._finals.all():
            if not any(stand_ins.keys() & {one.player, *one.students} for one in final.entries):
                continue
            if final.status == "stopped":
                self._finals.move(final, "stopped", "stopped", PLAYED_AGAIN)
            elif (folder := self._finals.results(final)).exists():
                read_ranking(folder)  # One that is damaged is reported now, while nothing is lost.
            erased = {
                one.name: stand_ins[one.player] for one in final.entries if one.player in stand_ins
            }
            entries = [
                one._replace(name=erased[one.name], version=None) if one.name in erased else one
                for one in final.entries
            ]
            statement = "UPDATE finals SET entries = ? WHERE id = ?"
            self._database.change(statement, msgspec.json.encode(entries), final.id)
            changed[final.id] = erased
        return changed

    def _delete_rows(self, renaming: Renaming) -> None:
        """Clear every table with a `player` or `version` column, so that none can be forgotten."""
        database = self._database
        with database.revising():
            database.change(
                f"DELETE FROM games WHERE id IN (SELECT game FROM seats WHERE player IN {ERASED})"
            )
            database.change("DELETE FROM seats WHERE game NOT IN (SELECT id FROM games)")
            self._delete_copied_drafts()
            # Seats get no trigger: a later erasure needs them all, to tell whose game it is.
            for table in self._tables_with("player") - {"seats"}:
                database.change(f"DELETE FROM {table} WHERE player IN {ERASED}")
                database.change(  # A practice game under way may end later, and must write nothing.
                    f"CREATE TRIGGER IF NOT EXISTS no_erased_{table} BEFORE INSERT ON {table} "
                    f"WHEN NEW.player IN {ERASED} BEGIN SELECT RAISE(IGNORE); END"
                )
            for table in self._tables_with("version") - self._tables_with("player"):
                database.change(
                    f"DELETE FROM {table} WHERE version NOT IN (SELECT id FROM versions)"
                )
            for version, stored in database.rows("SELECT version, record FROM records"):
                record = msgspec.json.decode(stored, type=Record)
                for fault in record.faults:  # A bot can quote its rival's name.
                    fault.message, fault.trace = map(renaming.in_text, (fault.message, fault.trace))
                statement = "UPDATE records SET record = ? WHERE version = ?"
                database.change(statement, msgspec.json.encode(record), version)

    def _delete_copied_drafts(self) -> None:
        """Delete the copies that teams have of what the erased students wrote alone."""
        self._database.change(
            f"""DELETE FROM earlier_drafts WHERE player NOT IN {ERASED}
            AND writer IN (
                SELECT key FROM drafts, json_each(serials) WHERE player IN {ERASED}
                EXCEPT SELECT '' EXCEPT SELECT key FROM drafts, json_each(serials)
                WHERE player NOT IN {ERASED}
            )"""
        )
        self._database.change(
            "DELETE FROM draft_files WHERE (player, digest) NOT IN "
            "(SELECT player, value FROM earlier_drafts, json_each(digests))"
        )

    def _tables_with(self, column: str) -> set[str]:
        query = (
            "SELECT tables.name FROM sqlite_master AS tables, pragma_table_info(tables.name) AS "
            "columns WHERE tables.type = 'table' AND columns.name = ?"
        )
        return {table for (table,) in self._database.rows(query, column)}
