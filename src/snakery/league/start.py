"""Starting a league: its checks, its links, and its two processes."""

import functools
import gc
import os
import sqlite3
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from snakery.arena.field import SMALL_FIELD
from snakery.errors import InputError
from snakery.league import home, playing, quotas
from snakery.league.access import ORGANISER, Access
from snakery.league.course import choose_course, keep_course
from snakery.league.database import Database, cannot_store
from snakery.league.enrolment import Enrolment
from snakery.league.erasure import Erasure
from snakery.league.finals import Finals
from snakery.league.gradebook import Gradebooks, RosterFile
from snakery.league.ladder.loop import Ladder
from snakery.league.manual import manual_for
from snakery.league.processes import explain, keep_running
from snakery.league.rules import Rules
from snakery.league.web.address import Address
from snakery.league.web.app import serve_site
from snakery.parallel import Pool, open_pool, usable_cores
from snakery.players.handins.entry import Quota
from snakery.safe_text import say

BACKGROUND = 5
"""The niceness of the ladder's games, so that pages and practice games go first."""


@dataclass(frozen=True)
class Options:
    roster: RosterFile | None = None
    notes: str = ""
    """The organiser's own text for the students, in Markdown."""
    goals: str | None = None
    """With none, the league keeps those that it has, and a new one takes its game's course."""
    upload: Quota | None = None
    """With none, the league keeps the limit that it has, so that its drafts still fit."""
    trust: bool = False
    new_rules: bool = False
    jobs: int | None = None
    cluster: str | None = None


def run_league(folder: Path, rules: Rules, address: Address, options: Options) -> None:
    """Serve the league until Ctrl-C."""
    with home.holding(folder), address.listen() as listener:
        with closing(Database(folder)) as database:
            rules.add_league_settings(database.get("rules"))
            rules.upload = options.upload or database.get("upload", Quota) or rules.upload
        playing.warm_up(rules)
        manual = manual_for(rules, options.notes)
        with closing(Database(folder)) as database:  # No connection may be open across a fork.
            try:
                home.check_out_of_reach(database, rules)
                source = choose_course(database, rules, options.goals, options.trust)
                rules.starter.check()
                home.keep_rules(database, rules, options.new_rules)
                if options.upload:
                    database.set("upload", options.upload)
                for sentence in keep_course(database, rules, source):
                    say(sentence)
                _welcome(database, address, options.roster)
            except sqlite3.OperationalError as error:
                raise InputError(cannot_store(error)) from None
        gc.freeze()  # The forks then share what is loaded, as no collector writes to it.
        site = functools.partial(serve_site, folder, rules, manual, address, listener)
        ladder = functools.partial(_play, folder, rules, options)
        keep_running({"site": site, "ladder": ladder})


def _welcome(database: Database, address: Address, roster: RosterFile | None) -> None:
    access = Access(database)
    Erasure(database).carry_out()
    if roster:
        for sentence in Enrolment(database).offer(roster.listed()):
            say(sentence)
        Gradebooks(database).keep_if_new(roster)
    Finals(database).bring_up_to_date()
    print(f"Organiser (keep this private): {address.link('enter', access.issue(ORGANISER))}")
    if access.is_open:
        token, code = access.invite()
        print(f"Class: {address.link('join', token)}")
        print(f"   or: {address.url}/ with the code {code}", flush=True)
    else:
        print("Class: joining with a code is closed. The organiser's page opens it.", flush=True)
    say(f"{address.reach()} Ctrl-C stops.")


def _play(folder: Path, rules: Rules, options: Options) -> None:
    """Carry out an erasure or play a final if one is due, or else the ladder until one is."""
    database = Database(folder)
    finals, erasure = Finals(database), Erasure(database)
    try:
        erasure.carry_out()
        if final := finals.running():
            os.nice(BACKGROUND)
            return finals.play(final, rules, options.jobs, options.cluster)
        with _open_pool(rules, options) as pool:
            database.set("trouble", None)
            Ladder(database, rules, pool).run(lambda: finals.running() or erasure.is_pending())
    except Exception as error:
        with suppress(sqlite3.Error):
            database.set("trouble", explain(error))
        raise


def _open_pool(rules: Rules, options: Options) -> Pool:
    if options.cluster:
        return open_pool(rules, jobs=options.jobs, executor=options.cluster)
    seats = max(map(rules.seats_for, (SMALL_FIELD, quotas.PLAYERS)))
    pool = playing.open_pool(rules, options.jobs or usable_cores(), seats)
    for fork in psutil.Process().children():
        fork.nice(max(fork.nice(), BACKGROUND))
    return pool
