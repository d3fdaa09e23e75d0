"""Choosing the games that a study plays: the ladder of agents, two sweeps and the thesis."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import product
from typing import Any, NamedTuple

from snakery.agents.built_in import AGENTS
from snakery.agents.registry import find_agent
from snakery.core.seeds import derive
from snakery.errors import InputError
from snakery.rules.serpent.settings import SerpentSettings
from snakery.settings import configure, setting
from snakery.study.thesis_design import CONTROLLER, MEASURES, candidates, kinds_of_game

TRIMMERS = ("minlength", "pressure-rule", CONTROLLER, "planner")
"""The agents that hit walls in order to get shorter."""
LADDER = (
    *("greedy", "astar", "lookahead", "wallcost", "nogrow", "nogrow-strict", "floodfill"),
    *("tailguard", "depth2", *TRIMMERS),
)
THRESHOLD_FACTORS = (0.25, 0.5, 1, 2, 4)
MAX_TICKS = 1_000_000
THESIS_GAMES = 100


@dataclass(frozen=True)
class StudySize:
    games: int = setting(200, "for each agent of the ladder", 2, 10_000)
    sweep_games: int = setting(16, "for each agent at each point of a sweep", 2, 10_000)
    sweep_ticks: int = setting(12_000, "cuts a sweep's games off", 1, MAX_TICKS)
    """Trimming pays only after the growing agents have died, so much shorter games rank it last."""
    tuning_games: int = setting(8, "for each choice of options, in each kind of game", 1, 10_000)
    jobs: int | None = setting(None, "games at once", 1, 1024)


QUICK = StudySize(games=12, sweep_games=6, sweep_ticks=600, tuning_games=2)


class Trial(NamedTuple):
    """One game to play."""

    agent: str
    settings: SerpentSettings
    number: int
    seed: int


Series = list[Trial]
"""One agent under one set of rules, on the first seeds of the study."""


class StudyPlan:
    def __init__(self, size: StudySize, seed: int, changes: Mapping[str, Any]) -> None:
        self.size, self.seed = size, seed
        self.settings = configure(SerpentSettings(), changes)
        if not self.settings.max_ticks or self.settings.max_ticks > MAX_TICKS:
            raise InputError(
                f"Some agents may never die, so a study needs max_ticks of {MAX_TICKS:,} or less."
            )
        self.ticks = self.settings.max_ticks
        self.sweep_games = min(size.sweep_games, size.games)
        self.sweep_ticks = min(size.sweep_ticks, self.ticks)
        short = configure(self.settings, {"max_ticks": self.sweep_ticks})

        self.ladder = self._ladder(self.settings, size.games)
        self.baseline = self._ladder(short, self.sweep_games)
        """Both sweeps are compared with these games, which are as short but change no setting."""
        self.thresholds = {
            spec: self.series(spec, short, self.sweep_games) for spec in _thresholds()
        }
        self.variants: dict[str, dict[str, Series]] = {}
        self.skipped: dict[str, str] = {}
        """The variants that cannot be played, and why."""
        for change in _variations(short):
            label = ", ".join(f"{name}={str(value).lower()}" for name, value in change.items())
            try:
                if (varied := configure(short, change)) != short:
                    self.variants[label] = self._ladder(varied, self.sweep_games)
            except InputError as error:
                self.skipped[label] = str(error)

        self.kinds = kinds_of_game(short)
        self.thesis_games = min(THESIS_GAMES, size.games)
        self.tuning_games = min(size.tuning_games, size.games // 2)
        self.tuning = {
            candidate: [
                Trial(candidate.agent, rules, n, derive(seed, "tuning", n))
                for n in range(self.tuning_games)
                for rules in self.kinds.values()
            ]
            for candidate in (candidates(short) if self.kinds else ())
        }
        """The games that choose each controller's options. No figure is reported from them."""

    @property
    def games(self) -> int:
        """How many it plays in all."""
        compared = (len(MEASURES) + 1) * len(self.kinds) * self.thesis_games
        return len(self.trials()) + sum(map(len, self.tuning.values())) + compared

    def trials(self) -> list[Trial]:
        """The games of the ladder and the sweeps."""
        groups = [self.ladder, self.baseline, self.thresholds, *self.variants.values()]
        every = (trial for group in groups for series in group.values() for trial in series)
        # In order of seed, slow and quick games alternate, and so progress is even.
        return sorted(dict.fromkeys(every), key=self._share_of_series)

    def _share_of_series(self, trial: Trial) -> float:
        return trial.number / (
            self.size.games if trial.settings == self.settings else self.sweep_games
        )

    def _ladder(self, settings: SerpentSettings, games: int) -> dict[str, Series]:
        return {agent: self.series(agent, settings, games) for agent in LADDER}

    def series(self, agent: str, settings: SerpentSettings, games: int) -> Series:
        return [Trial(agent, settings, n, derive(self.seed, n)) for n in range(games)]


def _thresholds() -> Iterator[str]:
    """The controller with each pair of multiples of its default thresholds that it accepts."""
    own = AGENTS[CONTROLLER].defaults
    for low_factor, high_factor in product(THRESHOLD_FACTORS, repeat=2):
        low, high = round(own.low * low_factor), round(own.high * high_factor)
        spec = f"{CONTROLLER}:low={low},high={high}"
        with suppress(InputError):
            if low <= high and find_agent(spec):
                yield spec


def _variations(base: SerpentSettings) -> Iterator[dict[str, Any]]:
    """One change at a time to each setting that is Snakery's own choice."""
    yield {"wrap": not base.wrap}
    yield {"start_length": 3 * base.start_length}
    for factor in (0.75, 1.5):
        yield {"width": round(base.width * factor), "height": round(base.height * factor)}
    for name in ("foods", "walls", "hazards", "clearance", "bonus_ticks"):
        yield {name: getattr(base, name) // 2}
        yield {name: getattr(base, name) * 2}
    for factor in (0.5, 2):
        yield {"bonus_chance": base.bonus_chance * factor}
    for factor in (0.5, 2):  # the clock keeps its seconds
        clock = round(base.starve_after / factor)
        yield {"tick_seconds": base.tick_seconds * factor, "starve_after": clock}
