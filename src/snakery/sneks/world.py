"""The base class of game modes."""

import functools
import operator
from collections import Counter
from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np
from msgspec.structs import replace

from snakery.core.grid import NOWHERE, draw_free_cell
from snakery.core.moves import MAINTAIN
from snakery.core.seeds import given_or_drawn
from snakery.frame import Figure, Frame
from snakery.lazy import load
from snakery.parallel import check_cancelled
from snakery.rules.sneks import step as rules
from snakery.rules.sneks.bot_api.cell import Cell
from snakery.rules.sneks.game import figure_of, normalized_scores, standings_of
from snakery.rules.sneks.placing import draw_cluster
from snakery.rules.sneks.scoring import Criteria, NormalizedScore
from snakery.rules.sneks.settings import Config, running
from snakery.rules.sneks.state import CLAIM
from snakery.rules.spec import GameSpec
from snakery.rules.standing import Standing, result_of, shown_measure
from snakery.safe_text import printable
from snakery.settings import check
from snakery.sneks import registrar
from snakery.sneks.entities import DynamicEntity, Entity, FoodEntity
from snakery.sneks.graphics import Graphics
from snakery.sneks.snek_entity import SnekEntity
from snakery.sneks.world_state import WorldState


def _in_its_config(method: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(method)
    def run(world: "World", *arguments: Any, **keywords: Any) -> Any:
        with running(world.config):
            return method(world, *arguments, **keywords)

    return run


class World:
    """Override the hooks, and call `super()` in each to keep the usual rules.

    A tick is `before_step` (food and sneks come back), `step` (bots choose, all move) and
    `after_step` (crashes and meals).
    """

    criteria: Criteria = Criteria(0)
    growth: ClassVar[int] = 0
    """What a living snek's size gains in every tick."""
    halt_flag = False
    steps = 0
    config: Config

    def __init_subclass__(cls) -> None:
        for name in vars(cls).keys() & {"load_entities", "perform_step", "run"}:
            setattr(cls, name, _in_its_config(getattr(cls, name)))

    @classmethod
    def as_game(cls) -> GameSpec:
        """This is what lets a world be given as a GAME."""
        spec: GameSpec = load("snakery.sneks.mode_spec:CustomMode")(cls)
        return spec

    def __init__(self, config: Config) -> None:
        check(config)
        self.config = config
        self.seed = (
            registrar.match_setups[-1].seed if registrar.match_setups else given_or_drawn(None)
        )
        self.entities: list[Entity] = []
        self.observers: list[Callable[[World], object]] = []
        """Each is called when `run` has set the board up, and after each of its ticks."""
        self.graphics = Graphics(config)
        self._board = WorldState(config, self.seed, self.growth)
        self._clear_lists()

    @_in_its_config
    def load_entities(self) -> None:
        colors = self.config.graphics.colors
        for seat, submission in enumerate(registrar.get_submissions()):
            self.register(
                SnekEntity(
                    name=submission.name,
                    color=colors.of_seat(seat),
                    implementation=submission.snek,
                    initial_position=self.get_random_free_cell() or [],
                    initial_bearing=self.config.snek.initial_bearing,
                )
            )
        for _ in range(self.config.world.food_count):
            self.register(
                FoodEntity(
                    name="Food",
                    color=colors.food,
                    initial_position=self.get_random_free_cell() or [],
                )
            )

    def register(self, entity: Entity) -> None:
        self.entities.append(entity)
        self._sync()

    def start(self) -> None:
        """A hook that runs before the first tick."""

    def before_step(self) -> None:
        board, index = self._sync(), NOWHERE
        while (index := rules.next_to_renew(board.state, index + 1)) != NOWHERE:
            entity = self._by_index[index]
            bearing = self.config.snek.initial_bearing if isinstance(entity, SnekEntity) else None
            if cell := self.get_random_free_cell():
                entity.reset(initial_position=cell, initial_bearing=bearing)
        if hooked := self._hooked["before_step"]:
            occupied, food = self.get_occupied_cells(include_food=False), self.get_food_cells()
            for entity in list(hooked):
                entity.before_step(occupied=occupied, food=food)

    def step(self) -> None:
        check_cancelled()
        board = self._sync()
        board.ticks = self.steps
        playing = [snek for snek in self._sneks if not snek.ended and snek._row["length"]]
        answers: dict[int, int] = {}
        board.seating.ask([snek._index for snek in playing], answers)
        for snek in playing:
            snek._answer = answers[snek._index]
        codes = {entity._index: entity._action_code() for entity in self._steering}
        actions = np.full(board.seats, MAINTAIN, np.int32)
        actions[list(codes)] = list(codes.values())
        board.prepare_to_move()
        rules.move_all(board.state, actions, 0)
        for entity in list(self._hooked["step"]):
            entity.step()

    def after_step(self) -> None:
        board = self._sync()
        rules.settle_all(board.state)
        if hooked := self._hooked["after_step"]:
            claims = Counter(cell for entity in self._seated for cell in entity._claims())
            for entity in list(hooked):
                entity.after_step(occupied=claims)
        rules.clear_trails(board.state)

    def end(self) -> None:
        """A hook that runs after the last tick."""

    def interrupt(self) -> None:
        self.halt_flag = True

    def should_continue(self) -> bool:
        in_time = not self.halt_flag and self.steps < self.config.turn_limit
        return in_time and rules.anyone_left(self._sync().state)

    @_in_its_config
    def perform_step(self) -> None:
        self.before_step()
        self.step()
        self.after_step()
        self.steps += 1

    @_in_its_config
    def run(self) -> None:
        """Load the entities, and play to the end."""
        scripted = not (registrar.match_setups and registrar.match_setups[-1].submissions)
        try:
            self.load_entities()
            if scripted:  # a contest neither opens windows nor writes pictures
                self.graphics.start()
            self.start()
            while True:
                for observer in self.observers:
                    observer(self)
                if not self.should_continue():
                    break
                if scripted and self.graphics.active:
                    self.graphics.show(self.frame())
                self.perform_step()
            self.end()
            if scripted and self.graphics.active:
                self.graphics.show(self._last_frame())
            if scripted:
                self.graphics.end()
        finally:
            self.graphics.close()
            self._board.seating.end(is_over=False)
        if scripted:
            self._tell_of_bots()

    def score(self) -> list[NormalizedScore]:
        """One for each snek, normalised against the others."""
        rows = self._sync().table[[snek._index for snek in self._sneks]]
        return normalized_scores([snek.name for snek in self._sneks], rows)

    def get_occupied_cells(self, include_food: bool = True) -> frozenset[Cell]:
        board = self._sync()
        return frozenset(board.where(board.grid if include_food else board.grid > 0))

    def get_food_cells(self) -> frozenset[Cell]:
        board = self._sync()
        return frozenset(board.where(board.grid % CLAIM))

    def get_random_free_cell(self) -> Cell | None:
        board = self._sync()
        number = draw_free_cell(board.state)
        return None if number == NOWHERE else board.cell(number)

    def get_random_cluster(self, size: int) -> list[Cell] | None:
        """`size` connected free cells."""
        board = self._sync()
        if not 0 < size <= len(board.grid):
            return None
        numbers = np.empty(size, np.int32)
        found = draw_cluster(board.state, size, numbers)
        return list(map(board.cell, numbers.tolist())) if found else None

    @functools.cached_property
    def cells(self) -> set[Cell]:
        """Every cell of the board."""
        return set(map(self._board.cell, range(len(self._board.grid))))

    def frame(self) -> Frame:
        board = self._sync()
        figures = [Figure("obstacle", "", (0, 0, 0), ())] * board.seats
        shown = shown_measure(self.config.score_weights.counted(self.criteria))
        sight = self.config.snek.vision_range
        for index, entity in self._by_index.items():
            red, green, blue = (int(part) for part in tuple(entity.color)[:3])
            look = str(entity.name), (red, green, blue), shown, sight
            figures[index] = figure_of(board.state, index, entity._row, *look)
        return Frame(self.steps, board.width, board.height, True, tuple(figures), measure=shown)

    def _last_frame(self) -> Frame:
        scored = self._standings(over=True)
        result = result_of([str(snek.name) for _, snek in scored], [one for one, _ in scored])
        return replace(self.frame(), result=result)

    def _standings(self, over: bool) -> list[tuple[Standing, SnekEntity]]:
        """How each snek that `score` names has done."""
        by_name = {score.name: score for score in self.score()}
        sneks = [snek for snek in self._sneks if snek.name in by_name]
        rows = self._board.table[[snek._index for snek in sneks]]
        scores = [by_name[snek.name] for snek in sneks]
        standings = standings_of(rows, scores, self.criteria, over, self.config)
        return list(zip(standings, sneks, strict=True))

    def _sync(self) -> WorldState:
        """Make the board agree with `entities`, which hooks may change as any list."""
        known = len(self._seated)
        if len(self.entities) < known or not all(map(operator.is_, self.entities, self._seated)):
            self._drop_removed()
        elif len(self.entities) > known:
            for entity in self.entities[known:]:
                entity._join(self._board)
                self._add_to_lists(entity)
        return self._board

    def _drop_removed(self) -> None:
        wanted, before = set(map(id, self.entities)), list(self._seated)
        self._clear_lists()
        for entity in before:
            if id(entity) not in wanted:
                entity._leave()
        for entity in self.entities:
            if entity._board is not self._board:
                entity._join(self._board)
            self._add_to_lists(entity)

    def _clear_lists(self) -> None:
        self._seated: list[Entity] = []
        self._by_index: dict[int, Entity] = {}
        self._sneks: list[SnekEntity] = []
        self._steering: list[DynamicEntity] = []
        self._hooked: dict[str, list[Entity]] = {"before_step": [], "step": [], "after_step": []}

    def _add_to_lists(self, entity: Entity) -> None:
        self._seated.append(entity)
        self._by_index[entity._index] = entity
        if isinstance(entity, SnekEntity):
            self._sneks.append(entity)
        if isinstance(entity, DynamicEntity) and type(entity).step is Entity.step:
            self._steering.append(entity)
        for hook, entities in self._hooked.items():
            if getattr(type(entity), hook) is not getattr(Entity, hook):
                entities.append(entity)

    def _tell_of_bots(self) -> None:
        for snek in self._sneks:
            if self.config.debug and snek._seat.output:
                print(printable(snek._seat.output, keep="\n\t"), end="")
            if snek.fault:
                news = f"{snek.name} is out: {snek.fault.with_fix}"
                registrar.log.warning("%s", printable(news))
