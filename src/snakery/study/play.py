"""Playing a study's games on a pool, and grouping their records as the plan does."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import count
from statistics import fmean
from typing import Any, NamedTuple, TypeVar

from snakery.agents.registry import agent as new_agent
from snakery.arena.match import CompiledRunner, MatchResult
from snakery.core.seeds import derive
from snakery.parallel import Pool, open_pool
from snakery.players.seats import AgentSeat, Entrant
from snakery.rules.serpent.spec import Serpent
from snakery.settings import values
from snakery.study.game_record import GameRecord, measure
from snakery.study.own_players import OwnPlayers
from snakery.study.plan import Series, StudyPlan, Trial
from snakery.study.thesis_design import CONTROLLER, MEASURES, Candidate

T = TypeVar("T")

GamesByAgent = dict[str, list[GameRecord]]
"""Each agent's games, in order of seed."""
UNTUNED = f"{CONTROLLER}, as on the ladder"


class ThesisGames(NamedTuple):
    tuning: dict[Candidate, float]
    """Each candidate's mean score on the seeds for tuning."""
    chosen: dict[str, Candidate]
    games: dict[str, GamesByAgent]
    """For each kind of game, the games of each measure's chosen controller, and of UNTUNED."""


class Study:
    """A plan whose games have been played, with a record in the place of each trial."""

    def __init__(
        self,
        plan: StudyPlan,
        records: Mapping[Trial, GameRecord],
        thesis: ThesisGames,
        players: GamesByAgent,
        notes: list[str],
    ) -> None:
        def played(group: dict[str, Series]) -> GamesByAgent:
            return {agent: [records[trial] for trial in series] for agent, series in group.items()}

        self.plan, self.settings = plan, plan.settings
        self.records = list(records.values())
        self.ladder, self.baseline = played(plan.ladder), played(plan.baseline)
        self.thresholds = played(plan.thresholds)
        self.variants = {label: played(group) for label, group in plan.variants.items()}
        self.thesis, self.players, self.notes = thesis, players, notes

    @property
    def everyone(self) -> GamesByAgent:
        """The ladder, and the user's players beside it."""
        return self.ladder | self.players


def play_study(
    plan: StudyPlan,
    progress: Callable[[int], None] = lambda done: None,
    executor: Any = None,
    own: OwnPlayers | None = None,
) -> Study:
    """The user's players go first, so that a mistake in one shows at once."""
    done = count(1)

    def on_game() -> None:
        progress(next(done))

    players, notes = own.play(on_game) if own else ({}, [])
    with open_pool(jobs=plan.size.jobs, executor=executor) as pool:
        played = _counted(pool.map(play_trial, plan.trials()), on_game)
        records = {record.trial: record for record in played}
        return Study(plan, records, play_thesis(plan, pool, on_game), players, notes)


def play_thesis(plan: StudyPlan, pool: Pool, on_game: Callable[[], None]) -> ThesisGames:
    """Choose each measure's best options, and then play those on other seeds."""
    trials = (trial for series in plan.tuning.values() for trial in series)
    scores = _counted(pool.map(score_trial, trials), on_game)
    tuning = {one: fmean(next(scores) for _ in series) for one, series in plan.tuning.items()}
    chosen = {
        name: max((one for one in tuning if one.measure == name), key=tuning.__getitem__)
        for name in (MEASURES if tuning else ())
    }
    agents = {name: one.agent for name, one in chosen.items()} | {UNTUNED: CONTROLLER}
    grid = {
        kind: {name: plan.series(agent, rules, plan.thesis_games) for name, agent in agents.items()}
        for kind, rules in plan.kinds.items()
    }
    trials = (trial for row in grid.values() for series in row.values() for trial in series)
    records = _counted(pool.map(play_trial, trials), on_game)
    games = {
        kind: {name: [next(records) for _ in series] for name, series in row.items()}
        for kind, row in grid.items()
    }
    return ThesisGames(tuning, chosen, games)


def play_trial(trial: Trial) -> GameRecord:
    return measure(trial, _play(trial, record=True).replay or b"")


def score_trial(trial: Trial) -> float:
    return _play(trial, record=False).outcomes[0].standing.measures["score"]


def _play(trial: Trial, record: bool) -> MatchResult:
    """The game that `snakery run` would play with this seed."""
    agent = new_agent(trial.agent, derive(trial.seed, "seat", 0))
    entrant = Entrant(trial.agent, lambda place: AgentSeat(place, agent))
    runner = CompiledRunner(Serpent(), values(trial.settings))
    return runner.play([entrant], trial.seed, record, None)


def _counted(results: Iterable[T], on_game: Callable[[], None]) -> Iterator[T]:
    for result in results:
        on_game()
        yield result
