"""The user's players, who play the ladder's games as they would in a contest."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from typing import Any

from snakery.arena.contest import Contest
from snakery.arena.field import ContestOptions
from snakery.arena.match import MatchResult
from snakery.errors import InputError
from snakery.settings import values
from snakery.study.game_record import GameRecord, measure
from snakery.study.plan import LADDER, StudyPlan


class OwnPlayers:
    """It checks them when it is built, and holds their processes until it is closed."""

    def __init__(
        self, specs: Any, plan: StudyPlan, limits: Mapping[str, Any], executor: Any
    ) -> None:
        options = ContestOptions(games=plan.size.games, jobs=plan.size.jobs)
        terms = options, plan.seed, values(plan.settings), limits, None, executor
        self._contest = Contest("serpent", specs, *terms, on_match=self._add)
        self._trials = plan.series("", plan.settings, plan.size.games)
        self._games: dict[str, list[GameRecord]] = defaultdict(list)
        self._taken = {*LADDER, *(player.name for player in self._contest.field.players)}
        self.games = self._contest.matches

    def play(self, on_game: Callable[[], None]) -> tuple[dict[str, list[GameRecord]], list[str]]:
        """Each one's games, and a note on each who failed. One that never moved is left out."""
        with self._contest as contest:
            results = contest.play(lambda done: on_game())
        failures = [
            f"{self._name(one.name)} "
            + (f"failed in {one.ends.get('fault', 0)} games" if one.games else "cannot play")
            + f" ({fault.where}): {fault.message} "
            + fault.fix.replace("--debug", "`snakery validate --debug`")
            for one in results.players
            for fault in one.faults[:1]
        ]
        moved = {name: own for name, own in self._games.items() if any(r.ticks for r in own)}
        if not moved:
            raise InputError(failures[0])
        return moved, [*contest.field.notes, *failures]

    def close(self) -> None:
        self._contest.close()

    def _add(self, game: int, names: list[str], played: MatchResult) -> None:
        trial = self._trials[game - 1]._replace(agent=self._name(names[0]))
        self._games[trial.agent].append(measure(trial, played.replay or b""))

    def _name(self, name: str) -> str:
        """The ladder keeps its names."""
        if name in LADDER:
            while name in self._taken:
                name += " (yours)"
        return name
