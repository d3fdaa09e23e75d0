"""What a search reports: how far it has come, and in the end what it found."""

from typing import TYPE_CHECKING, Any, NamedTuple

import msgspec

from snakery.arena.verdict import BETTER, NOT_BETTER, Verdict
from snakery.parallel.forecast import roughly
from snakery.players.player_text import as_listed
from snakery.safe_text import printable
from snakery.tuning.effects import Effect, draw_effects
from snakery.tuning.games import Trial

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Progress(NamedTuple):
    """How far a search has come. As text, it is a line for a person."""

    games: int
    most_games: int
    seconds_left: float | None
    """An upper bound, since the check may end early."""
    generation: int
    generations: int
    best: dict[str, float]
    check: Verdict | None
    """The verdict so far, once the search is over."""

    def __str__(self) -> str:
        left = f", up to {roughly(self.seconds_left)} left" if self.seconds_left else ""
        if self.check is not None:
            return f"Checking on fresh seeds{left}: {self.check.figures}"
        return f"Generation {self.generation} of {self.generations}{left}: {as_listed(self.best)}"


class Tuned(msgspec.Struct, kw_only=True):
    """What a search found. As text, it is a few sentences for a person."""

    best: dict[str, float]
    """The search's answer, by key. `gained` says whether to use it."""
    player: str | None
    """That answer as a PLAYER, unless the player was an object."""
    start: dict[str, float | None]
    games: int
    """How many games the search and the check played."""
    seed: int
    check: Verdict
    """The answer against the player as it was given, on seeds that the search never saw."""
    unit: str
    """The unit of the effects and of the trials' scores."""
    effects: list[Effect]
    trials: list[Trial]
    notes: list[str]

    @property
    def gained(self) -> bool:
        return self.check.verdict == BETTER

    def figure(self) -> "Figure":
        """A Matplotlib figure of how each option matters."""
        return draw_effects(self.effects, self.trials, self.best, self.start, self.unit)

    def to_dict(self) -> dict[str, Any]:
        """As `--json` prints it."""
        parts = msgspec.structs.asdict(self) | {"check": self.check.to_dict()}
        return dict(msgspec.to_builtins(parts), gained=self.gained)

    def __repr__(self) -> str:
        return f"<Tuned: {as_listed(self.best)}, {self.check.verdict}, {self.check.figures}>"

    def __str__(self) -> str:
        check = self.check
        measured = f"{check.figures} in {check.games:,} games on fresh seeds"
        if self.gained:
            told = f"Tuning gained {measured}."
        elif check.verdict == NOT_BETTER:
            bound = f", or under {check.bound_in_words}" if check.interval else ""
            told = f"Nothing was gained{bound}: {measured}. Keep {check.old}."
        elif check.spoilt_by:
            told = "No gain is proven:"
        else:
            told = f"No gain is proven: {measured}."
        return printable(f"{told} {check.caveat}".strip())
