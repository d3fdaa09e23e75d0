"""A game's spec: all that the rest of Snakery knows about it. This imports without Numba."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

from snakery.bots.api import BotApi
from snakery.core.end_reasons import ENDS, RIVAL
from snakery.core.moves import MOVE_CODES
from snakery.lazy import Lazy, load
from snakery.settings import POSITION, configure, flatten, setting

if TYPE_CHECKING:
    from snakery.rules.game import Game
    from snakery.rules.game_file import GameFile
    from snakery.rules.kernels import Kernels
    from snakery.rules.observing.hints import Hints
    from snakery.rules.observing.observers import Observers
    from snakery.rules.observing.sensors import Sensors
    from snakery.rules.symmetry import Symmetry

MAX_REWARD = 10**9


@dataclass(frozen=True)
class Rewards:
    """What a learner earns in an environment."""

    food: float = setting(0.0, "for each food eaten", -MAX_REWARD, MAX_REWARD)
    score: float = setting(0.0, "for each point of the game's score", -MAX_REWARD, MAX_REWARD)
    tick: float = setting(0.0, "for each tick survived", -MAX_REWARD, MAX_REWARD)
    death: float = setting(-1.0, "for a crash or starving", -MAX_REWARD, MAX_REWARD)
    place: float = setting(
        0.0, "for first place, down to minus it for last", -MAX_REWARD, MAX_REWARD
    )


def is_saved_position(text: str) -> bool:
    return '"snakery_position"' in text


class GameSpec:
    """Subclass this to define a game. A part that needs Numba can be named with `Lazy`."""

    name: str
    summary = ""
    version = 1
    """Raise this whenever the same seed and moves would give another game."""
    defaults: Any
    """A frozen dataclass of its settings."""
    seats = range(1, 2)
    """How many players a board can take."""
    board_seats: int | None = None
    """The usual number of players on one board, if any. A larger field is split into such
    boards."""
    is_duel = False
    """Whether a game of two is a fair test of skill, so that `compare` plays them by default."""
    move_codes: Mapping[object, int] = MOVE_CODES
    ends: tuple[str | None, ...] = (*ENDS[:RIVAL], "snake", *ENDS[RIVAL + 1 :])
    ends_without_crash: tuple[str, ...] = ("starved", "fault", "rule")
    """The ends for which a post-mortem does not look for what the snake hit."""
    rewards = Rewards(score=1)
    unused_settings: Mapping[str, str] = MappingProxyType({})
    """Settings that a contest refuses, each with what to use in its place."""
    snake_word = "snake"
    """What a player's figure is called if it has no name."""

    game: "type[Game] | Lazy"
    kernels: "Kernels | Lazy"
    observers: "Observers | Lazy | None" = None
    """What learners observe. With none, environments show what the grid holds."""
    sensors: "Mapping[str, Sensors] | Lazy" = MappingProxyType({})
    """The sets of sensors besides `general`, by name. The first is an env's usual features."""
    hints: "Hints | Lazy | None" = None
    """With none, the `general` sensors read only the grid and the kernels."""
    hand_set_weights: Mapping[str, float] = MappingProxyType({})
    """Changes to the weights of the agent `handset`, by the label of a `general` sensor."""
    bot_api = BotApi()
    starter = Path(__file__).parents[1] / "bots" / "starter.py"
    """The bot that `snakery new` hands out."""
    first_lesson: Path | None = None
    """A plainer starter, with which a course begins. With none, it begins with `starter`."""
    server_starters: Mapping[str, tuple[Path, Path]] = MappingProxyType({})
    """For each other language, a starter, and a first lesson to replace the first part of that."""
    course: Path | None = None
    """Its own goals file. A game that is derived from it under another name has none."""
    benchmark: Path | None = None
    """A goals file that never changes, so that scores can be quoted. It too is not inherited."""
    turn_position: "Callable[[Any, Symmetry], str] | Lazy | None" = None
    """A function of settings and a symmetry, which gives their position turned or mirrored."""
    starter_name = "submission.py"
    manual: tuple[str, ...] = ("bots.md#One-snake bots",)
    """The sections of Snakery's docs that a league shows its students, as "page.md#Title"."""
    game_file: "GameFile | Lazy | None" = None
    """Another program's format for this game, which opens as a replay and which `record` writes."""
    file: Path | None = None
    class_name = ""
    """This and `file` are set if the game was named as "file.py:Class"."""
    runner: Any = None
    """A `MatchRunner` class, for a game whose matches are not played by its kernels."""

    @property
    def league_settings(self) -> Mapping[str, Any]:
        """The settings with which a new league starts, where a class needs other defaults."""
        return {}

    @property
    def recipes(self) -> Mapping[str, Mapping[str, Any]]:
        """Recipes for evolution as plain data, the usual one first. See `classic/evolving.py`."""
        return {}

    @property
    def ties_go_straight(self) -> bool:
        """Whether a brain with this game's own sensors goes straight when left and right tie."""
        return False

    def sample_positions(self, width: int, height: int, count: int) -> Iterable[Any] | None:
        """States and headings on which a user's sensors are tried. With none, play is random."""
        return None

    @property
    def solo(self) -> bool:
        return self.seats[-1] == 1

    @property
    def is_built_in(self) -> bool:
        return type(self).__module__.startswith("snakery.")

    def is_one_of(self, names: tuple[str, ...]) -> bool:
        """Whether this is one of the games of these names, or is derived from one."""
        return any(vars(base).get("name") in names for base in type(self).__mro__)

    @property
    def has_own_step(self) -> bool:
        """Whether it plays a tick otherwise than the built-in game that it is derived from."""
        bases = type(self).__mro__
        ours = next(base for base in bases if base.__module__.startswith("snakery."))
        own_parts = [vars(self), *map(vars, bases[: bases.index(ours)])]
        if not any("kernels" in parts for parts in own_parts):  # This spares loading Numba.
            return False
        usual = getattr(ours, "kernels", None)
        return usual is None or self.kernels.advance is not usual.advance

    @property
    def hides_its_step(self) -> bool:
        """Whether the agents that specialise in its built-in game would plan by the wrong rules."""
        return self.has_own_step

    def settings(self, changes: Mapping[str, Any]) -> Any:
        """A saved position brings the settings of its own game, which `changes` may override."""
        start = flatten(changes).get(POSITION)
        if isinstance(start, str) and is_saved_position(start):
            saved = load("snakery.rules.position_file:saved_settings")(start, self.name)
            changes = flatten(saved) | flatten(changes)
        return configure(self.defaults, changes)

    def rules_in_brief(self, settings: Any) -> Iterable[str]:
        """The rules in a few plain sentences, with these settings' numbers, for a beginner."""
        frame = self.new(settings, 0).frame()
        if self.summary:
            yield self.summary
        yield board_in_brief(frame.width, frame.height, frame.wrap)
        yield "Get the highest score that you can."

    def manual_for(self, settings: Any) -> Sequence[str]:
        """The sections of `manual` that hold with these settings."""
        return self.manual

    def seats_for(self, settings: Any) -> range:
        """How many players a board takes with these settings."""
        return self.seats

    def rivals_for(self, settings: Any, agents: Sequence[str], players: int = 1) -> list[str]:
        """As many of `agents` as suit a board with this many `players`, repeated if need be."""
        seats = _within(self.seats_for(settings), self.board_seats or players + len(agents))
        return list(islice(cycle(agents), max(0, seats - players)))

    def new(self, settings: Any, seed: int, seats: int | None = None) -> Any:
        if seats is None:
            seats = _within(self.seats_for(settings), self.board_seats or 1)
        return self.game(self, settings, seed, seats)


def board_in_brief(width: int, height: int, wraps: bool) -> str:
    board = f"The board is {width:,} by {height:,} cells"
    return f"{board}, and wraps round at its edges." if wraps else f"{board}, with a wall round it."


def counted(number: int, thing: str) -> str:
    return f"{number:,} {thing}{'s' * (number != 1)}"


def _within(seats: range, wanted: int) -> int:
    return min(max(wanted, seats[0]), seats[-1])
