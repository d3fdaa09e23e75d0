"""A league's folder: taking it, checking that bots cannot reach it, and keeping its rules fixed."""

import os
import secrets
import sys
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from snakery.arena.match import Referee
from snakery.errors import InputError
from snakery.league.bot_files import BotFiles
from snakery.league.confined import PrivateCopies
from snakery.league.database import FILE_NAME, Database
from snakery.league.finals import Finals
from snakery.league.rules import Rules
from snakery.league.server_checks import require_servers
from snakery.league.submissions import Submissions
from snakery.players.sandbox.launcher import fork_server

assert sys.platform != "win32"

import fcntl  # noqa: E402

LOCK_TRIES, LOCK_PAUSE = 30, 0.1
"""The processes of a league that was just killed take a moment to end."""
NEW_RULES = "The rules were changed, so Resume plays it from the start, under the new ones."


@contextmanager
def holding(folder: Path) -> Iterator[None]:
    """Make the folder if need be, and keep other leagues out until this one's processes end."""
    is_ours_or_new = (folder / FILE_NAME).exists() or not folder.exists()
    if not is_ours_or_new and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} holds something else: name a new or an empty folder.")
    folder.mkdir(0o700, parents=True, exist_ok=True)
    handle = os.open(folder, os.O_RDONLY)
    try:
        for _ in range(LOCK_TRIES):
            with suppress(BlockingIOError):
                fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            time.sleep(LOCK_PAUSE)
        else:
            raise InputError(f"A league is running in {folder} already: stop it first.")
        yield
    finally:
        os.close(handle)


def check_out_of_reach(database: Database, rules: Rules) -> None:
    """Have a confined bot try to read the database. Bots may read Python's own folders."""
    require_servers(rules.servers, rules.limits, "this machine", database.path.resolve())
    source = f"open({str(database.path.resolve())!r}, 'rb').close()\nraise SystemExit\n"
    with closing(PrivateCopies()) as copies, fork_server():
        probe = copies.player(
            rules, "probe", BotFiles("probe.py", {"probe.py": source.encode()}), 60
        )
        referee = Referee(rules.runner, [probe], rules.limits, False, [])
        referee.warm_up(rules.runner.seats[0])
        failure = referee.hold_trial(0)
    if failure and failure.fault.kind == "exit":
        raise InputError(
            f"Bots could read {database.folder}, since it lies among Python's libraries: move it."
        )
    if not failure or failure.fault.kind != "forbidden":
        reason = failure.fault.message if failure else "it had no fault"
        raise InputError(f"A test of the bots' confinement went wrong ({reason}): check --limit.")


def keep_rules(database: Database, rules: Rules, may_change: bool) -> None:
    """Store the rules of a new league. Other rules later on would make its scores meaningless."""
    stored, wanted = database.get("rules") or {}, rules.identity()
    # A setting that is newer than the league changes nothing while it is unset.
    changed = [name for name in stored | wanted if stored.get(name) != wanted.get(name)]
    if not changed:
        return
    if stored and not may_change:
        what, fix = ", ".join(changed[:5]), "Repeat the command that started it"
        if changed[0] == "the game":
            what, fix = "the game", fix + ", with the game's files as they were then"
        raise InputError(
            f"The league in {database.folder} has other rules (changed: {what}). {fix}, or add "
            "--new-rules to keep its students and start its ladder again."
        )
    with database.revising():
        for final in (finals := Finals(database)).all():
            if final.status in ("running", "stopped"):
                finals.move(final, final.status, "stopped", NEW_RULES)
        database.change("DELETE FROM records")
        database.change("DELETE FROM standings")
        Submissions(database).forget_failures()
        database.set("games", 0)
        database.set("rules", wanted)
        if not stored:
            database.set("cookie", (f"league-{secrets.token_hex(4)}", secrets.token_hex(32)))
