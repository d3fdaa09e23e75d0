"""What the tests of hand-ins share."""

from contextlib import closing
from typing import NamedTuple

from support import bot, by_name

import snakery
from snakery.players.handins import Finder, read_roster
from snakery.players.handins.entry import Quota
from snakery.rules.registry import find_game

S = "submission.py"
BOT = bot()


def bots(*paths):
    return dict.fromkeys(paths, BOT)


PAIR = bots(f"ada/{S}", f"bob/{S}")


class Found(NamedTuple):
    bots: dict
    """For each row, the file that plays, or None."""
    notes: str
    files: dict
    """For each row, all that its bot may read, with the content."""
    entries: dict


def finder_for(game="sneks", roster=None):
    return closing(Finder(find_game(game), roster and read_roster(roster)))


def ids(entry):
    return [student.id for student in entry.students]


def find(*paths, roster=None, game="sneks"):
    with finder_for(game, roster) as finder:
        found = finder.whole_class([entry for path in paths for entry in finder.find(path)])
        entries = {entry.name: entry for entry in found}
        assert len(entries) == len(found)
        return Found(
            {e.name: None if e.fault else e.file.relative_to(e.root).as_posix() for e in found},
            " ".join(finder.notes),
            {entry.name: _contents(entry.root) for entry in found},
            entries,
        )


def _contents(root):
    files = (path for path in root.rglob("*") if not path.is_dir())
    return {path.relative_to(root).as_posix(): path.read_bytes() for path in files}


def limit_students(monkeypatch, size, files):
    for module in ("archives", "bot_choice", "entry", "finder"):
        monkeypatch.setattr(f"snakery.players.handins.{module}.STUDENT_QUOTA", Quota(size, files))


def faults(*players, game="sneks", **options):
    """Play one short game, and give each player's first fault, or None."""
    short = {"turn_limit": 3} if game == "sneks" else {"max_ticks": 3}
    results = snakery.run(game, list(players), games=1, jobs=1, **short, **options)
    return {name: next(iter(one.faults), None) for name, one in by_name(results).items()}
