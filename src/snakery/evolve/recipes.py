"""A recipe is a game, sensors, a network, a fitness and an optimiser."""

import dataclasses
import inspect
import zlib
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from snakery.brains.network import Network, Shape
from snakery.brains.sensor_signature import signature_digest
from snakery.errors import InputError, unknown
from snakery.evolve.cma import Cma
from snakery.evolve.evaluator import Evaluator
from snakery.evolve.fitness import Classroom, FillQuickly, Fitness, Lead
from snakery.evolve.genetic import Genetic
from snakery.evolve.opponents import Opponents
from snakery.evolve.optimiser import Optimiser
from snakery.evolve.strategy import Strategy
from snakery.rules.observing.sensors import (
    DEFAULT_GAME,
    GENERAL,
    Sensors,
    sensors_given,
    sensors_named,
)
from snakery.rules.registry import find_game, fingerprint_of
from snakery.rules.spec import GameSpec
from snakery.settings import MAX_TICKS, configure, describe, flatten, setting

MAX_GENES = 250_000_000
"""The most weights that one generation can hold."""
MAX_GAMES = 10_000_000
"""The most games that one generation can play."""
GAMES_GROW_UNTIL = 3000
"""The generation after which no more games are added."""
PARTS = ("sensors", "fitness", "optimiser")
ON_SHARED_BOARDS = ("players", "pool", "pool_every")
USUAL_PLAYERS, MOST_PLAYERS = 4, 10
"""A board grows to seat all the opponents, unless that would take more than MOST_PLAYERS."""
USUAL_GAME = find_game(DEFAULT_GAME)
NAMED_PARTS: dict[str, Any] = {
    kind.__name__: kind for kind in (Classroom, FillQuickly, Lead, Cma, Genetic, Strategy)
}
"""The fitnesses and optimisers that a game's recipes may name."""


@dataclass(frozen=True)
class Recipe:
    name: str
    summary: str
    generations: int
    """How many generations a run takes if it is given no other limit."""
    game: Any
    """The game's settings."""
    network: Shape
    fitness: Fitness
    optimiser: Optimiser
    sensors: Any = setting("moves", "general, the game's own, file.py:NAME, or a+b for both")
    games: int = setting(1, "games of each snake in a generation", 1, MAX_GAMES)
    more_games: float = setting(0, "added to those every 100 generations", 0, 100)
    common_seeds: bool = setting(True, "whether all the snakes of a generation get the same games")
    validation_games: int = setting(
        4000, "the most games on which the best is chosen", 1, MAX_GAMES
    )
    validation_share: float = setting(0.15, "ticks of validation for each tick of training", 0, 100)
    test_games: int = setting(1000, "fresh games on which it is then reported", 1, MAX_GAMES)
    on_odd_boards: tuple[tuple[str, Any], ...] = ()
    """Other defaults, which `changed` applies when both sides of the board are odd."""
    cut_off: int | None = setting(None, "ticks after which a game is stopped", 1, MAX_TICKS)
    players: int | None = setting(None, "snakes on a board; none: the usual number", 1, 10**6)
    pool: int = setting(20, "the past champions that self-play keeps as rivals", 1, 1000)
    pool_every: int = setting(5, "generations between the champions that join them", 1, 10**6)
    spec: GameSpec = USUAL_GAME
    opponents: Opponents = dataclasses.field(default=Opponents((), USUAL_GAME), compare=False)

    @property
    def seats(self) -> int:
        allowed, entered = self.spec.seats_for(self.game), 1 + len(self.opponents.for_training)
        fitting = max(entered, USUAL_PLAYERS) if entered <= MOST_PLAYERS else USUAL_PLAYERS
        usual = self.spec.board_seats or fitting
        if self.players and self.players not in allowed:
            raise InputError(
                f"This game takes {allowed[0]} to {allowed[-1]:,} players, not {self.players:,}."
            )
        return self.players or min(max(usual, allowed[0]), allowed[-1])

    def build_network(self) -> Network:
        return Network(sensors_named(self.sensors, self.spec), self.network)

    def build_evaluator(self) -> Evaluator:
        game, network = (self.spec, self.game, self.seats), self.build_network()
        counts_steps = getattr(self.fitness, "uses_steps", True)
        return Evaluator(*game, network, self.opponents, self.cut_off, counts_steps)

    def games_in(self, generation: int) -> int:
        """Each snake's games in a generation. Late gains are small, so they need more games."""
        return self.games + int(self.more_games * min(generation, GAMES_GROW_UNTIL) / 100)

    def check(self) -> None:
        getattr(self.game, "check", lambda: None)()
        if getattr(self.game, "position", ""):
            raise InputError("Brains are evolved on games that are dealt: leave out position.")
        has_limit = self.cut_off or getattr(self.game, "max_ticks", None)
        if getattr(self.game, "starve_after", None) == 0 and not has_limit:
            raise InputError("With starve_after = 0 a snake could circle for ever: set max_ticks.")
        self.build_network().sensors.check_fits(self.spec, self.seats)
        if not isinstance(self.optimiser, Optimiser) or not callable(self.fitness):
            raise InputError("Give an Optimiser object as optimiser, and a function as fitness.")
        population, genes = getattr(self.optimiser, "population", 1), self.build_network().genes
        games = self.games_in(GAMES_GROW_UNTIL)
        if population * genes > MAX_GENES or population * games > MAX_GAMES:
            raise InputError(
                f"A generation holds at most {MAX_GENES:,} weights and {MAX_GAMES:,} games: "
                "lower population."
            )

    def changed(self, changes: Mapping[str, Any]) -> "Recipe":
        """A copy with other parts and settings. A dotted name may be shortened to its last part."""
        parts = {
            name: part
            for name, part in changes.items()
            if name in PARTS and not isinstance(part, str | Mapping)
        }
        if "opponents" in changes:
            parts["opponents"] = Opponents(changes["opponents"], self.spec)
        if "sensors" in parts or ".py" in str(changes.get("sensors")).lower():
            parts["sensors"] = sensors_given(changes["sensors"], self.spec)
        recipe = dataclasses.replace(self, **parts)
        given = flatten({name: value for name, value in changes.items() if name not in parts})
        chosen = {recipe._whole_name(name): value for name, value in given.items()}
        if self.sensors == GENERAL != (chosen | parts).get("sensors", GENERAL):
            chosen = {"network.without": ()} | chosen  # Other sensors have other groups.
        return configure(recipe, chosen)._with_board_defaults({*chosen, *parts})

    def _whole_name(self, name: str) -> str:
        known = self.setting_names()
        fitting = [name] if name in known else [one for one in known if one.endswith(f".{name}")]
        if not fitting:
            raise unknown(f"{self.name} setting", name, known)
        if len(fitting) > 1:
            raise InputError(f"Several settings end in {name}: write {' or '.join(fitting)}.")
        return fitting[0]

    def _with_board_defaults(self, chosen: set[str]) -> "Recipe":
        """Apply the defaults for odd boards, except to the settings and parts in `chosen`."""
        if not self.on_odd_boards:
            return self
        pending = {
            name: value
            for name, value in self.on_odd_boards
            if not chosen & {name, name.partition(".")[0]} and name in self.setting_names()
        }
        if "sensors" in chosen:
            pending.pop("network.without", None)
        if self.game.width * self.game.height % 2:
            return configure(dataclasses.replace(self, on_odd_boards=()), pending)
        return dataclasses.replace(self, on_odd_boards=tuple(pending.items()))

    def setting_names(self) -> list[str]:
        """Only fields with help text, and the parts' fields, are for users to set."""
        hidden = {f"game.{name}" for name in self.spec.unused_settings}
        hidden |= {*ON_SHARED_BOARDS} if self.spec.solo else set()
        names = (field.name for field in describe(self) if field.about.help or "." in field.name)
        return [name for name in names if name not in hidden]

    def identity(self) -> dict[str, str]:
        """Everything that decides how a run goes. A run resumes only if this is unchanged."""
        names = set(self.setting_names()) - {"test_games"}
        settings = {name: _text(value) for name, value, _ in describe(self) if name in names}
        parts = {name: _fingerprint(getattr(self, name)) for name in PARTS}
        if not (network := self.build_network()).sensors.built_in:
            # The digest of their code misses a change in what they call, or in a notebook.
            board = self.build_evaluator().template_game
            parts["signature of the sensors"] = signature_digest(network, board.width, board.height)
        if not self.spec.solo:
            parts["field of opponents"] = self.opponents.fingerprint()
        game = {"game": self.spec.name, "version of the game": fingerprint_of(self.spec) or ""}
        return game | {"recipe": self.name} | settings | parts


def _text(value: Any) -> str:
    return f"{value:.17g}" if isinstance(value, float) else str(value)


def _fingerprint(part: Any) -> str:
    """A part's name, with a digest of its code if it is the user's own.

    Checkpoints store this, so the built-in fitnesses and optimisers cannot be renamed.
    """
    if isinstance(part, str) or getattr(part, "built_in", False):
        return str(part)
    if isinstance(part, Sensors) and len(part.parts) > 1:
        return "+".join(map(_fingerprint, part.parts))
    code = part.read.py_func if isinstance(part, Sensors) else part
    code = code if inspect.isfunction(code) else type(code)
    if not code.__module__.startswith("snakery."):
        with suppress(OSError, TypeError):
            return f"{code.__name__} ({zlib.crc32(inspect.getsource(code).encode()):08x})"
    return str(code.__name__)


def _general(spec: GameSpec) -> Recipe:
    """The `general` recipe, without the sensors that would always read 0 in this game."""
    has = {"items": bool(spec.hints and spec.hints.has_items), "rivals": not spec.solo}
    return Recipe(
        name=GENERAL,
        summary="A small scorer of moves on sensors that any game offers.",
        generations=100,
        spec=spec,
        game=spec.defaults,
        opponents=Opponents((), spec),
        sensors=GENERAL,
        network=Shape((4,), "relu", "linear", tuple(group for group in has if not has[group])),
        fitness=Lead(),
        optimiser=Strategy(population=64),
        games=1 if spec.solo else 2,
        more_games=1,
        cut_off=100_000,
        validation_games=1000,
        test_games=200,
    )


def recipes_for(spec: GameSpec) -> dict[str, Recipe]:
    """A game's recipes: its own, the usual one first, and `general` with any changes it makes."""
    recipes = {}
    for name, data in ({**spec.recipes} | {GENERAL: spec.recipes.get(GENERAL, {})}).items():
        fields = {**data, "game": dataclasses.replace(spec.defaults, **data.get("game", {}))}
        if "network" in data:
            fields["network"] = Shape(**data["network"])
        for part in data.keys() & {"fitness", "optimiser"}:
            kind, settings = data[part]
            fields[part] = NAMED_PARTS[kind](**settings)
        if name == GENERAL:
            recipes[name] = dataclasses.replace(_general(spec), **fields)
        else:
            recipes[name] = Recipe(name, spec=spec, opponents=Opponents((), spec), **fields)
    return recipes


RECIPES = recipes_for(USUAL_GAME)


def recipe_named(name: str | Recipe | None, game: Any = None) -> Recipe:
    """The recipe for a GAME. With no name, it is that game's usual one."""
    if isinstance(name, Recipe):
        if game is not None and find_game(game).name != name.spec.name:
            raise InputError(f"That recipe is for {name.spec.name}: leave out `game`.")
        return name
    spec = find_game(game or DEFAULT_GAME)
    offered = RECIPES if type(spec) is type(USUAL_GAME) else recipes_for(spec)
    word = str(name or next(iter(offered))).strip().lower()
    if word in RECIPES.keys() - offered.keys():
        takes = " or ".join(offered)
        raise InputError(f"The recipe {word} is for {USUAL_GAME.name}: {spec.name} takes {takes}.")
    if word not in offered:
        raise unknown("recipe", str(name), offered)
    return offered[word]
