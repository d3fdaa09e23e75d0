"""An organiser's script, printing all: organiser.py ENGINE MODE FIRST_SEED END_SEED.

It makes every draw itself, so Snakery and sneks-engine have to print the same. It keeps clear of
the places where they differ on purpose: sneks grow only at speed 1.
"""

import random
import sys
from dataclasses import dataclass

engine, mode, seeds = sys.argv[1], sys.argv[2], range(int(sys.argv[3]), int(sys.argv[4]))
if engine == "snakery":
    import snakery.sneks

    snakery.sneks.install()

from sneks.engine.config.graphics import GraphicsConfig
from sneks.engine.config.snek import SnekConfig
from sneks.engine.config.world import WorldConfig
from sneks.engine.core.action import Action
from sneks.engine.core.bearing import Bearing
from sneks.engine.core.cell import Cell
from sneks.engine.core.direction import Direction
from sneks.engine.core.snek import Snek
from sneks.engine.entity.dynamic import DynamicEntity
from sneks.engine.entity.food import FoodEntity
from sneks.engine.entity.snek import SnekEntity
from sneks.engine.entity.static import StaticEntity
from sneks.games.classic.config import ClassicConfig
from sneks.games.classic.world import Classic
from sneks.games.space.world import Space
from sneks.games.toroidal.world import Toroidal

COLUMNS, ROWS, GREY = 22, 17, (9, 9, 9)
FAST = {"directional_speed_limit": 3, "combined_speed_limit": 4, "idle_allowed": True}
config = ClassicConfig(
    world=WorldConfig(rows=ROWS, columns=COLUMNS),
    snek=SnekConfig(vision_range=10, **(FAST if mode == "space" else {})),
    graphics=GraphicsConfig(display=False),
)
dice = random.Random()


def points(cells):
    return [(cell.x, cell.y) for cell in cells]


def body(head):
    return [Cell(head.x, (head.y - behind) % ROWS) for behind in range(dice.randint(1, 4))]


class Reporter(Snek):
    def get_next_action(self):
        views = {direction: self.look(direction) for direction in Direction}
        print("sees", self.bearing, points(self.body), list(views.values()))
        print(sorted(points(self.occupied)), sorted(points(self.food)))
        if self.food:
            print(self.head.get_distance(self.get_closest_food()))
        print(self.get_direction_to_destination(Cell(dice.randrange(-8, 8), dice.randrange(-8, 8))))
        clear = [direction.get_action() for direction in Direction if views[direction] > 2]
        return dice.choice(clear or list(Action))


class Worm(DynamicEntity):
    def get_next_action(self):
        return dice.choice(list(Action))


@dataclass(kw_only=True)
class Sensor(StaticEntity):
    label: str

    def before_step(self, occupied, food):
        super().before_step(occupied=occupied, food=food)
        print(self.label, len(occupied), len(food))

    def after_step(self, occupied):
        super().after_step(occupied=occupied)
        print(self.label, sorted(points(occupied.elements())))


class Scene({"classic": Classic, "space": Space, "toroidal": Toroidal}[mode]):
    def free_cell(self):
        taken = self.get_occupied_cells()
        cells = (Cell(x, y) for x in range(COLUMNS) for y in range(ROWS))
        return dice.choice([cell for cell in cells if cell not in taken])

    def load_entities(self):
        def add(kind, shape=lambda cell: cell, **more):
            position = shape(self.free_cell())
            self.register(kind(name=kind.__name__, color=GREY, initial_position=position, **more))

        for _ in range(4):
            add(SnekEntity, body, implementation=Reporter, initial_bearing=Bearing(0, 1))
        for _ in range(20 if mode == "classic" else 0):
            add(FoodEntity)
        add(Sensor, label="sensor")
        if mode == "space":
            add(Worm, body, initial_bearing=Bearing(1, 0))
            bearing = Bearing(dice.randint(-3, 3), dice.randint(-2, 2))
            add(StaticEntity, lambda cell: [cell, cell.get_up()], initial_bearing=bearing)

    def after_step(self):
        super().after_step()
        for entity in self.entities:
            if isinstance(entity, FoodEntity) and entity.ended:
                entity.reset(initial_position=self.free_cell(), initial_bearing=None)
                entity.ended = False


for seed in seeds:
    dice.seed(seed)
    world = Scene(config)
    world.load_entities()
    while world.steps < 40 and world.should_continue():
        world.perform_step()
        for entity in world.entities:
            cells = points(entity.position_cells)
            print(entity.name, cells if isinstance(entity, DynamicEntity) else sorted(cells))
            print(entity.size, entity.steps, round(entity.distance, 6), entity.ended)
    print(sorted((score.age, score.length, round(score.distance, 6)) for score in world.score()))
