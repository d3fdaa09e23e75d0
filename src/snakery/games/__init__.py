"""Games as Python objects, and the table of them."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from snakery.core.seeds import given_or_drawn
from snakery.errors import unknown
from snakery.lazy import load
from snakery.rules.classic.settings import ClassicSettings
from snakery.rules.serpent.settings import SerpentSettings
from snakery.rules.sneks.modes import ClassicConfig, SpaceConfig, ToroidalConfig
from snakery.settings import configure


class RuleSet(NamedTuple):
    name: str
    summary: str
    family: str
    """Games of one family share their step, their bot API and their agents."""
    defaults: Any
    game_class: str

    @property
    def solo(self) -> bool:
        return self.family != "sneks"

    def settings(self, changes: Mapping[str, Any]) -> Any:
        return configure(self.defaults, changes)

    def new(self, settings: Any, seed: int, seats: int = 1) -> Any:
        return load(self.game_class)(self.name, settings, seed, seats)


GAMES = {
    rules.name: rules
    for rules in (
        RuleSet(
            "classic",
            "One snake eats apples until it fills the board.",
            "classic",
            ClassicSettings(),
            "snakery.games.classic:ClassicGame",
        ),
        RuleSet(
            "serpent",
            "One snake grows long and thick, and trims itself on walls at a price.",
            "serpent",
            SerpentSettings(),
            "snakery.games.serpent:SerpentGame",
        ),
        RuleSet(
            "sneks",
            "Many sneks share a board; the oldest and longest wins.",
            "sneks",
            ClassicConfig.defaults(),
            "snakery.games.sneks:SneksGame",
        ),
        RuleSet(
            "space",
            "Sneks with momentum fly far and dodge asteroids.",
            "sneks",
            SpaceConfig.defaults(),
            "snakery.games.sneks:SpaceGame",
        ),
        RuleSet(
            "toroidal",
            "Sneks grow on every tick; the oldest wins.",
            "sneks",
            ToroidalConfig.defaults(),
            "snakery.games.sneks:ToroidalGame",
        ),
    )
}


def rule_set(name: str) -> RuleSet:
    if name.lower() not in GAMES:
        raise unknown("game", name, GAMES)
    return GAMES[name.lower()]


def make(game: str = "classic", seed: int | None = None, players: int = 1, **settings: Any) -> Any:
    """A new game. Nested settings are dicts: `make("sneks", players=4, world={"rows": 30})`."""
    rules = rule_set(game)
    return rules.new(rules.settings(settings), given_or_drawn(seed), players)
