"""A custom mode: mines keep appearing, and sneks shrink unless they keep eating.

It is written against sneks-engine's import paths. Play it in either way:

    snakery run examples/minefield.py:Minefield examples/class --set mine_every=5
    python examples/minefield.py
"""

from dataclasses import dataclass
from pathlib import Path

import snakery.sneks

snakery.sneks.install()  # only a script needs this: `snakery run` does it by itself

from sneks.engine import runner
from sneks.engine.config.base import Config
from sneks.engine.entity.snek import SnekEntity
from sneks.engine.entity.static import StaticEntity
from sneks.engine.scoring import Criteria
from sneks.engine.world import World

MINE_COLOR = (235, 110, 60)


@dataclass(frozen=True)
class MinefieldConfig(Config):
    title: str = "Minefield"
    turn_limit: int = 500
    mine_every: int = 10
    shrink_every: int = 25


class Minefield(World):
    """Mines keep appearing, and sneks shrink unless they keep eating."""

    config: MinefieldConfig
    criteria = Criteria.AGE | Criteria.LENGTH

    def before_step(self) -> None:
        super().before_step()
        if self.steps % self.config.mine_every == 0 and (cells := self.get_random_cluster(3)):
            self.register(StaticEntity(name="Mine", color=MINE_COLOR, initial_position=cells))

    def after_step(self) -> None:
        super().after_step()
        if self.steps % self.config.shrink_every == 0:
            for entity in self.entities:
                if isinstance(entity, SnekEntity) and not entity.ended:
                    entity.size = max(1, entity.size - 1)


if __name__ == "__main__":
    bots = Path(__file__).parent / "class"
    runner.run(Minefield, MinefieldConfig(registrar_prefix=str(bots), runs=3))
