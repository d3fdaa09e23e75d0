"""The rules of a Sneks game in a few sentences."""

from collections.abc import Iterator

from snakery.rules.sneks.scoring import Criteria
from snakery.rules.sneks.settings import Config
from snakery.rules.spec import board_in_brief, counted

AIMS = {
    "age": "surviving long",
    "crashes": "crashing seldom",
    "length": "growing long",
    "distance": "flying far",
}


def rules_in_brief(config: Config, criteria: object, growth: int) -> Iterator[str]:
    """A custom mode may have `criteria` of its own, which cannot be described."""
    world, snek = config.world, config.snek
    yield board_in_brief(world.columns, world.rows, wraps=True)
    if snek.has_momentum:
        yield (
            f"All sneks move at once, and a move is a push: it changes your speed by 1, up to "
            f"{counted(snek.directional_speed_limit, 'cell')} a tick along one axis and "
            f"{snek.combined_speed_limit} along both."
        )
    else:
        yield "In each tick, all sneks move one cell at once."
    if world.food_count:
        yield f"The board has {counted(world.food_count, 'piece')} of food, and eating adds a cell."
    if growth:
        yield f"Every snek grows by {counted(growth, 'cell')} in each tick."
    asteroids = getattr(world, "asteroid_count", 0)
    also = f", or an asteroid (the board has {asteroids:,})" if asteroids else ""
    fate = "you start again" if snek.respawn else "you are out, and your body stays in the way"
    yield f"If you hit yourself or another snek{also}, {fate}."
    yield f"A bot sees obstacles that are nearer than {counted(snek.vision_range, 'cell')}."
    yield f"A game lasts up to {counted(config.turn_limit, 'tick')}."
    if isinstance(criteria, Criteria) and (weights := config.score_weights.counted(criteria)):
        aims = " and for ".join(AIMS[measure] for measure in weights)
        yield f"You score for {aims}, from 0 for the game's worst snek to 1 for its best."
        for measure, weight in weights.items():
            if weight != 1:
                yield f"{AIMS[measure].capitalize()} counts {weight:g} times."
