"""Trying each submitted version before it is entered, so that a typo replaces no bot that plays."""

import sqlite3
import threading
import time
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import BrokenExecutor
from contextlib import suppress
from typing import TYPE_CHECKING

from starlette.exceptions import HTTPException

from snakery.errors import InputError
from snakery.league import playing
from snakery.league.submissions import Version

if TYPE_CHECKING:
    from snakery.league.web.site import Site

RETRY_SECONDS = 5


class Trials:
    def __init__(self, site: "Site") -> None:
        self._site = site
        self._locks = defaultdict[int, threading.Lock](threading.Lock)

    def hold(self, version: Version) -> None:
        """Return once the version has been tried. A player has one trial at a time."""
        site = self._site
        with self._locks[version.player]:
            if version not in site.submissions.waiting():
                return
            name, files = site.members.names()[version.player], site.submissions.files(version.id)
            seated = playing.with_partners_if_needed(site.rules, [playing.Contestant(name, files)])
            setup = playing.GameSetup(seated, 0)
            fault = site.play(version.player, "trial", playing.hold_trial, setup)
            site.submissions.record_trial(version, fault)

    def hold_all(self) -> None:
        for version in self._site.submissions.waiting():
            self.hold(version)

    def catch_up(self, on_broken_pool: Callable[[], None]) -> None:
        """Keep holding the trials that a stop, a full disk or a full queue has cut short."""
        with suppress(BrokenExecutor):
            while True:
                with suppress(HTTPException, InputError, sqlite3.OperationalError, OSError):
                    self.hold_all()
                time.sleep(RETRY_SECONDS)
        on_broken_pool()
