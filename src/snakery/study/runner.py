"""Running a whole study, from checking its options to writing its folder."""

import os
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from snakery.core.seeds import given_or_drawn
from snakery.settings import configure, flatten
from snakery.storage.files import as_path
from snakery.study import report
from snakery.study.claims import Claim, evaluate_claims
from snakery.study.own_players import OwnPlayers
from snakery.study.plan import QUICK, StudyPlan, StudySize
from snakery.study.play import play_study
from snakery.study.study_folder import StudyFolder


def run(
    out: str | os.PathLike[str] = "serpent-study",
    *,
    players: Any = None,
    quick: bool = False,
    games: int | None = None,
    seed: int | None = None,
    jobs: int | None = None,
    executor: Any = None,
    limits: Mapping[str, Any] | None = None,
    settings: Mapping[str, Any] | None = None,
    **more_settings: Any,
) -> list[Claim]:
    """Do what `snakery study` does, and return its claims.

    `players`, `executor` and `limits` are as for `snakery.run`. Serpent's settings go in
    `settings`, or as further keywords.
    """
    changes = flatten(settings or {}) | flatten(more_settings)
    plan = plan_for(quick, games, seed, jobs, changes)
    with StudyRunner(as_path(out, "`out`"), plan, players, limits or {}, executor) as runner:
        return runner.run(lambda done: None)


def plan_for(
    quick: bool, games: int | None, seed: int | None, jobs: int | None, settings: Mapping[str, Any]
) -> StudyPlan:
    size = QUICK if quick else StudySize()
    size = configure(size, {"games": size.games if games is None else games, "jobs": jobs})
    return StudyPlan(size, given_or_drawn(seed), settings)


class StudyRunner(ExitStack):
    """One study. It checks its input when it is built, and writes nothing until it runs."""

    def __init__(
        self, out: Path, plan: StudyPlan, players: Any, limits: Mapping[str, Any], executor: Any
    ) -> None:
        super().__init__()
        self._plan, self._executor = plan, executor
        self._folder = StudyFolder(out, report.FILE_NAMES)
        self._own = OwnPlayers(players, plan, limits, executor) if players else None
        self.games, self.notes = plan.games, list[str]()
        if self._own:
            self.callback(self._own.close)
            self.games += self._own.games

    def run(self, progress: Callable[[int], None]) -> list[Claim]:
        """Afterwards, `notes` tell of the user's players that failed."""
        played = play_study(self._plan, progress, self._executor, self._own)
        claims, self.notes = evaluate_claims(played), played.notes
        self._folder.replace_study(report.contents(played, claims))
        return claims
