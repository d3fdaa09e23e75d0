"""Each student's draft, and the earlier drafts that they can have back.

A page names each text that it sends by a stamp, and says which stamps that text grew from. So a
save may arrive twice or late, and it replaces only a draft that its page has seen.
"""

import hashlib
import itertools
import json
import secrets
import time
from typing import Literal, NamedTuple

import msgspec

from snakery.league import quotas
from snakery.league.bot_files import BotFiles
from snakery.league.database import Database
from snakery.players.handins.entry import Quota

Reason = Literal["typing", "deleting", "another tab", "set aside", "upload", "restore", "team"]
"""Why a draft was kept. Each reason has its own quota, so that typing pushes out no other."""

REMEMBERED_WRITERS = 200
"""How many writers a draft remembers. A repeated save from a forgotten one is set aside as new."""
LARGE_DELETION = 80
"""The bytes of whole lines that one save has to remove for the draft before it to be kept."""
EXCERPT_LENGTH = 80
COPIED = "drafts of {} copied to {}"
NO_STARTER = BotFiles("", {})


class Stamp(NamedTuple):
    writer: str
    """A page makes up a name for itself."""
    serial: int
    """It rises with each change that the page makes."""

    def is_among(self, serials: dict[str, int]) -> bool:
        return self.serial <= serials.get(self.writer, -1)


class Draft(NamedTuple):
    files: BotFiles
    stamp: Stamp


class EarlierDraft(NamedTuple):
    id: int
    time: float
    reason: Reason
    excerpt: str
    """Its first line that the next draft no longer had."""


class Drafts:
    def __init__(
        self, database: Database, starter: BotFiles = NO_STARTER, upload: Quota = quotas.UPLOAD
    ) -> None:
        self._database, self._starter, self.upload = database, starter, upload

    @property
    def room(self) -> int:
        """The bytes that one player's earlier drafts may take."""
        return quotas.in_proportion(quotas.DRAFT_BYTES, self.upload)

    def current(self, player: int) -> Draft:
        query = "SELECT files, serials FROM drafts WHERE player = ?"
        for files, serials in self._database.rows(query, player):
            return Draft(BotFiles.decode(files), _last(json.loads(serials)))
        return Draft(self._starter, _last({}))

    def has_one(self, player: int) -> bool:
        """Whether they have written anything yet."""
        return bool(self._database.value("SELECT 1 FROM drafts WHERE player = ?", player))

    def stamp(self, player: int) -> Stamp:
        return _last(self._serials(player))

    def save(self, player: int, typed: Draft, seen: dict[str, int]) -> bool:
        """Make `typed` the draft if it grew from the present one, and return whether it did.

        Otherwise it is set aside among the earlier drafts. `seen` has the last serial of each
        writer that it grew from.
        """
        seen = seen | dict([typed.stamp])
        with self._database.transaction():
            if typed.stamp.is_among(self._serials(player)):
                return True
            current = self.current(player)
            self._drop_continued(player, typed, seen)
            if is_taken := current.stamp.is_among(seen):
                if reason := self._reason_to_keep(player, current, typed):
                    self._keep(player, current, reason, typed.files)
                self._write(player, typed)
            elif not any(typed.stamp.is_among(dict([one])) for _, one in self._aside(player)):
                self._keep(player, typed, "set aside", current.files)
        return is_taken

    def replace(self, player: int, files: BotFiles, reason: Reason) -> None:
        with self._database.transaction():
            if (current := self.current(player)).files != files:
                self._keep(player, current, reason, files)
                self._write(player, Draft(files, Stamp(secrets.token_hex(8), 0)))

    def mark_for_copying(self, student: int, team: int) -> None:
        """Have `copy_to_team` copy their drafts, even if they have been in that team before."""
        self._database.set(COPIED.format(student, team), False)

    def copy_to_team(self, student: int, team: int) -> None:
        """Copy what a student wrote before they were in a team to its earlier drafts, once."""
        if (own := self.current(student)).files == self._starter and not self.earlier(student):
            return
        with self._database.transaction():
            if self._database.get(COPIED.format(student, team)):
                return
            self._database.set(COPIED.format(student, team), True)
            self._copy_earlier(student, team)
            self._keep(team, own, "team", (present := self.current(team)).files)
            if present == Draft(self._starter, _last({})):
                self._write(team, own)

    def copy_from_team(self, team: int, student: int) -> None:
        """Give a student who leaves a team its draft, and add its earlier drafts to their own."""
        with self._database.transaction():
            if (shared := self.current(team)).files != self._starter:
                self.replace(student, shared.files, "team")
            self._copy_earlier(team, student)

    def earlier(self, player: int) -> list[EarlierDraft]:
        """The latest comes first."""
        query = f"SELECT {', '.join(EarlierDraft._fields)} FROM earlier_drafts WHERE player = ?"
        rows = self._database.rows(f"{query} ORDER BY id DESC", player)
        return list(map(EarlierDraft._make, rows))

    def earlier_files(self, player: int, draft: int) -> BotFiles | None:
        rows = self._database.rows(
            "SELECT main, key, content FROM earlier_drafts AS draft, json_each(digests) "
            "JOIN draft_files AS file ON file.player = draft.player AND digest = value "
            "WHERE draft.player = ? AND draft.id = ?",
            player,
            draft,
        )
        return BotFiles(rows[0][0], {name: content for _, name, content in rows}) if rows else None

    def earlier_content(self, player: int, digest: str) -> bytes | None:
        """The content of a file that one of a player's earlier drafts has."""
        query = "SELECT content FROM draft_files WHERE player = ? AND digest = ?"
        return self._database.value(query, player, digest)  # type: ignore[no-any-return]

    def _copy_earlier(self, source: int, player: int) -> None:
        for statement in (
            "INSERT OR IGNORE INTO draft_files SELECT ?2, digest, content FROM draft_files "
            "WHERE player = ?1",
            "INSERT INTO earlier_drafts SELECT NULL, ?2, time, reason, excerpt, writer, serial, "
            "main, digests FROM earlier_drafts WHERE player = ?1 AND (time, digests) NOT IN "
            "(SELECT time, digests FROM earlier_drafts WHERE player = ?2) ORDER BY id",
        ):
            self._database.change(statement, source, player)

    def _serials(self, player: int) -> dict[str, int]:
        """The last serial that was taken from each writer. The present draft's comes last."""
        stored = self._database.value("SELECT serials FROM drafts WHERE player = ?", player)
        return msgspec.json.decode(stored or "{}", type=dict[str, int])

    def _write(self, player: int, draft: Draft) -> None:
        others = [one for one in self._serials(player).items() if one[0] != draft.stamp.writer]
        serials = json.dumps(dict([*others, draft.stamp][-REMEMBERED_WRITERS:]))
        statement = "REPLACE INTO drafts (player, serials, files) VALUES (?, ?, ?)"
        self._database.change(statement, player, serials, draft.files.encode())

    def _reason_to_keep(self, player: int, old: Draft, new: Draft) -> Reason | None:
        if old.files == new.files:
            return None
        if _deletes_much(old.files, new.files):
            return "deleting" if old.stamp.writer in ("", new.stamp.writer) else "another tab"
        if old.stamp.writer != new.stamp.writer and _lost_lines(old.files, new.files):
            return "another tab"
        query = "SELECT max(time) FROM earlier_drafts WHERE player = ?"
        waited = time.time() - (self._database.value(query, player) or 0)
        return "typing" if waited > 60 * quotas.DRAFT_MINUTES else None

    def _aside(self, player: int) -> list[tuple[int, Stamp]]:
        query = "SELECT id, writer, serial FROM earlier_drafts WHERE player = ? AND reason = ?"
        rows = self._database.rows(query, player, "set aside")
        return [(draft, Stamp(*stamp)) for draft, *stamp in rows]

    def _drop_continued(self, player: int, typed: Draft, seen: dict[str, int]) -> None:
        """Delete the drafts that were set aside, if the `typed` one has grown from them."""
        for draft, stamp in self._aside(player):
            if stamp != typed.stamp and stamp.is_among(seen):
                files = self.earlier_files(player, draft)
                if files and not _deletes_much(files, typed.files):
                    self._database.change("DELETE FROM earlier_drafts WHERE id = ?", draft)

    def _keep(self, player: int, draft: Draft, reason: Reason, successor: BotFiles) -> None:
        """Keep an earlier draft. Each content is stored once, so data does not fill the quota."""
        if draft.files == self._starter:
            return
        digests = {name: digest_of(content) for name, content in draft.files.files.items()}
        for name, content in draft.files.files.items():
            row = player, digests[name], content
            self._database.change("INSERT OR IGNORE INTO draft_files VALUES (?, ?, ?)", *row)
        lost = _lost_lines(draft.files, successor)
        excerpt = lost[0].decode(errors="replace")[:EXCERPT_LENGTH] if lost else ""
        self._database.change(
            "INSERT INTO earlier_drafts VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)",
            *(player, time.time(), reason, excerpt, *draft.stamp),
            *(draft.files.main, json.dumps(digests)),
        )
        self._drop_oldest(player)

    def _drop_oldest(self, player: int) -> None:
        """Keep within the quotas. A content's size counts for the latest draft that has it."""
        self._database.change(
            """DELETE FROM earlier_drafts WHERE id IN (
                SELECT id FROM (
                    SELECT id, row_number() OVER (PARTITION BY reason ORDER BY id DESC) AS place
                    FROM earlier_drafts WHERE player = ?
                ) WHERE place > ?
            )""",
            player,
            quotas.EARLIER_DRAFTS,
        )
        used = """SELECT value, max(draft.id) AS latest FROM earlier_drafts AS draft,
            json_each(digests) WHERE player = ?1 GROUP BY value"""
        self._database.change(
            f"""DELETE FROM earlier_drafts WHERE player = ?1 AND id <= (
                SELECT max(latest) FROM (
                    SELECT latest, sum(length(content)) OVER (ORDER BY latest DESC) AS size
                    FROM ({used}) JOIN draft_files ON player = ?1 AND digest = value
                ) WHERE size > ?2
            )""",
            player,
            self.room,
        )
        self._database.change(
            f"DELETE FROM draft_files WHERE player = ?1 AND digest NOT IN "
            f"(SELECT value FROM ({used}))",
            player,
        )


def digest_of(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _last(serials: dict[str, int]) -> Stamp:
    return Stamp(*next(reversed(serials.items()), ("", 0)))


def _lost_lines(old: BotFiles, new: BotFiles) -> list[bytes]:
    """The lines of the files that changed which are no longer in them."""

    def lost_from(name: str) -> list[bytes]:
        kept = {line.strip() for line in new.files.get(name, b"").splitlines()}
        lines = (line.strip() for line in old.files[name].splitlines())
        return [line for line in lines if line and line not in kept]

    changed = (name for name in old.files if old.files[name] != new.files.get(name))
    return list(itertools.chain.from_iterable(map(lost_from, changed)))


def _deletes_much(old: BotFiles, new: BotFiles) -> bool:
    """Whether it loses a file, several lines, or more text than a line that is edited would."""
    lost = _lost_lines(old, new)
    is_large = len(lost) > 2 or sum(map(len, lost)) > LARGE_DELETION
    return is_large or not old.files.keys() <= new.files.keys()
