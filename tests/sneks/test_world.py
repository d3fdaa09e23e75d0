import heapq
import subprocess
import sys

import pytest
from support import CLASS, ROOT, bot, by_name, plain, write

import snakery
from snakery import InputError
from snakery.sneks import (
    Action,
    Bearing,
    BearingManager,
    Cell,
    Classic,
    ClassicConfig,
    Config,
    Criteria,
    FoodEntity,
    Snek,
    SnekConfig,
    SnekEntity,
    Space,
    SpaceConfig,
    StaticEntity,
    Toroidal,
    World,
    WorldConfig,
    run,
)

GREY = (9, 9, 9)


class Coaster(Snek):
    def get_next_action(self):
        return Action.MAINTAIN


def cells(points):
    return [Cell(*point) for point in points]


def snek(bearing, *points, bot=Coaster):
    options = {"initial_position": cells(points), "initial_bearing": Bearing(*bearing)}
    return SnekEntity(name="snek", color=GREY, implementation=bot, **options)


def thing(kind, *points, bearing=(0, 0)):
    options = {"initial_position": cells(points), "initial_bearing": Bearing(*bearing)}
    return kind(name=kind.__name__, color=GREY, **options)


def play(*entities, ticks=1, **options):
    world = World(Config(world=WorldConfig(rows=12, columns=12), snek=SnekConfig(**options)))
    for entity in entities:
        world.register(entity)
    for _ in range(ticks):
        world.perform_step()
    return world


@pytest.mark.parametrize(
    ("pair", "crashed"),
    [
        ([((1, 0), (1, 1)), ((-1, 0), (3, 1))], [True, True]),  # head-on
        ([((1, 0), (1, 1)), ((-1, 0), (2, 1))], [False, False]),  # lone heads swap
        ([((1, 0), (1, 1), (0, 1)), ((-1, 0), (2, 1), (3, 1))], [True, True]),  # longer ones do not
        ([((1, 0), (1, 1)), ((1, 0), (3, 1), (2, 1))], [False, False]),  # following a tail
        ([((2, 0), (1, 1)), ((0, 0), (2, 1))], [False, True]),  # the first cell is jumped
        ([((3, 0), (1, 1)), ((0, 0), (3, 1))], [True, True]),  # the second is not
    ],
)
def test_meetings(pair, crashed):
    sneks = [snek(*setup) for setup in pair]
    play(*sneks)
    assert [one.ended for one in sneks] == crashed
    assert [one.count_ended for one in sneks] == crashed


def test_a_snek_hits_its_own_body_but_not_its_own_trail():
    loop = [(5, 5), (5, 4), (6, 4), (7, 4), (7, 5), (8, 5)]
    for body, crashed in [(loop, False), ([*loop, (9, 5)], True)]:
        looper = snek((2, 0), *body)
        play(looper)
        assert looper.ended == crashed


def test_the_head_travels_cell_by_cell_and_wraps():
    traveller = snek((2, 1), (10, 11))
    traveller.size = 4
    play(traveller)
    points = [(cell.x, cell.y) for cell in traveller.position_cells]
    assert points == [(0, 0), (11, 0), (11, 11), (10, 11)]
    assert traveller.distance == 5**0.5


def test_acceleration_keeps_to_its_limits():
    Config(snek=SnekConfig(directional_speed_limit=2, combined_speed_limit=3))
    manager, bearings = BearingManager(), []
    for action in ["up", "up", "up", "right", "right", "down", "maintain"]:
        manager.apply(Action(action))
        bearings.append((manager.x, manager.y))
    assert bearings == [(0, 1), (0, 2), (0, 2), (1, 2), (2, 1), (2, 0), (2, 0)]


@pytest.mark.parametrize(("idle", "head"), [(False, Cell(5, 4)), (True, Cell(5, 5))])
def test_braking_reverses_unless_idling_is_allowed(idle, head):
    class Braker(Snek):
        def get_next_action(self):
            return "down"

    braker = snek((0, 1), (5, 5), bot=Braker)
    play(braker, idle_allowed=idle)
    assert braker.head == head


def test_one_food_at_speed_grows_by_one_and_returns_on_a_free_cell():
    eater, food = snek((2, 0), (1, 1)), thing(FoodEntity, (3, 1))
    world = play(eater, food)
    assert (eater.size, len(eater.position_cells), food.ended) == (2, 1, True)
    world.before_step()
    assert not food.ended and food.position_cells[0] not in eater.position_cells


def test_a_dead_bot_is_not_called_and_a_respawn_is_a_new_instance():
    for respawn, expected in [(False, [1]), (True, [1, 1, 2])]:
        calls = []

        class Counter(Coaster):
            count = 0

            def get_next_action(self, calls=calls):
                self.count += 1
                calls.append(self.count)
                return Action.MAINTAIN

        options = {"idle_allowed": True, "initial_bearing": Bearing(0, 0), "respawn": respawn}
        play(snek((1, 0), (1, 1), bot=Counter), thing(StaticEntity, (2, 1)), ticks=3, **options)
        assert calls == expected


def test_a_survivor_outranks_a_crash_on_the_last_tick():
    class Short(World):
        criteria = Criteria.AGE | Criteria.CRASHES

        def load_entities(self):
            self.entities += [
                snek((1, 0), (0, 0)),
                snek((1, 0), (0, 5)),
                thing(StaticEntity, (3, 5)),
            ]

    world = Short(Config(turn_limit=3))
    world.run()
    scores = [(s.raw.age, s.raw.crashes, s.total(world.criteria)) for s in world.score()]
    assert (world.steps, scores) == (3, [(3, 0, 2), (2, 1, 0)])


def test_hooks_may_edit_entities_as_plain_objects():
    mover, rock = snek((1, 0), (1, 1)), thing(StaticEntity, (2, 1), (7, 7))
    world = play(mover, rock, ticks=0)
    rock.position_cells.popleft()
    world.perform_step()
    assert not mover.ended
    rock.position_cells = cells([(3, 1)])
    world.entities.remove(rock)
    world.entities.insert(0, thing(FoodEntity, (3, 1)))
    world.perform_step()
    assert (mover.ended, mover.size, list(rock.position_cells)) == (False, 2, [Cell(3, 1)])
    mover.bearing_manager.y, mover.bearing_manager.x = 1, 0
    world.perform_step()
    assert list(mover.position_cells) == cells([(3, 2), (3, 1)])


def test_an_entity_may_replace_a_phase():
    class Ghost(SnekEntity):
        def after_step(self, occupied):
            self.claims = occupied[self.head]

    options = {"initial_position": Cell(1, 1), "initial_bearing": Bearing(1, 0)}
    ghost = Ghost(name="ghost", color=GREY, implementation=Coaster, **options)
    play(ghost, thing(StaticEntity, (2, 1)))
    assert (ghost.ended, ghost.claims) == (False, 2)


def test_cells_are_equal_modulo_the_board_and_ordered():
    Config(world=WorldConfig(rows=10, columns=12))
    assert Cell(-1, 12) == Cell(11, 2) and len({Cell(-1, 12), Cell(11, 2)}) == 1
    assert Cell(0, 0) not in [None, (0, 1)]
    assert Cell(0, 0).get_distance(Cell(9, 26)) == 5
    assert heapq.nsmallest(1, [(1, Cell(2, 0)), (1, Cell(1, 5))]) == [(1, Cell(1, 5))]


def test_each_world_has_its_own_config():
    class Curious(Coaster):
        def get_next_action(self):
            seen.append((Config(), ClassicConfig(), Cell(12, 0) == Cell(0, 0)))
            return Action.MAINTAIN

    seen = []
    world = play(snek((0, 1), (1, 1), bot=Curious), ticks=0)
    later = ClassicConfig(turn_limit=7)
    world.perform_step()
    assert seen == [(world.config, world.config, True)]
    assert Config() is later and ClassicConfig() is later
    assert SpaceConfig().world.asteroid_count == 20


@pytest.mark.parametrize(
    ("name", "world"), {"sneks": Classic, "space": Space, "toroidal": Toroidal}.items()
)
def test_a_stock_world_plays_just_as_its_compiled_game(name, world):
    def results(game):
        players = [CLASS / "hungry", CLASS / "drunk", "floodfill"]
        return plain(snakery.run(game, players, games=2, seed=3, jobs=1, turn_limit=150))

    assert results(world) == results(name)


def test_runner_plays_a_folder_repeatably(capsys):
    config = ClassicConfig(
        registrar_prefix=str(CLASS), registrar_submission_sneks=2, runs=2, turn_limit=30
    )
    scores = run(Classic, config, seed=1)
    assert {"drunk0", "drunk1", "wary1"} < {score.name for score in scores} and len(scores) == 12
    assert scores[0].name in capsys.readouterr().out
    assert scores == run(Classic, config, seed=1) != run(Classic, config, seed=2)
    assert len(run(Classic, config, group_scores=False)) == 24


def test_runner_reports_a_broken_bot_and_plays_on(tmp_path, caplog):
    write(tmp_path, {"a/submission.py": bot("return None"), "b/submission.py": bot()})
    scores = run(Classic, ClassicConfig(registrar_prefix=str(tmp_path), turn_limit=9))
    assert [(score.name, score.raw.age) for score in scores] == [("b", 9), ("a", 0)]
    assert "a is out: submission.py:6, tick 0: It returned None" in caplog.text


def test_the_example_mode_runs_as_a_script():
    printed = subprocess.check_output([sys.executable, ROOT / "examples/minefield.py"], text=True)
    assert all(folder.name in printed for folder in CLASS.iterdir())


MODE = """
from dataclasses import dataclass
from sneks.engine.config.base import Config
from sneks.engine.config.world import WorldConfig
from sneks.games.classic.world import Classic

games = []

@dataclass(frozen=True)
class GiftConfig(Config):
    world: WorldConfig = WorldConfig(rows=33, food_count=0)
    gift: int = 2

class Gift(Classic):
    def start(self):
        games.append(self)
        for entity in self.entities:
            entity.size += self.config.gift * len(games)
            1 / self.config.gift
"""


def test_a_mode_from_a_file_has_its_own_settings_and_no_memory(tmp_path):
    checks = "assert (Config().gift, Config().world.rows, Cell(0, 33)) == (5, 33, Cell(0, 0))"
    top = "from sneks.engine.config.base import Config"
    write(tmp_path, {"gift.py": MODE, "ada/submission.py": bot(checks, "return 'up'", top=top)})
    mode = f"{tmp_path}/gift.py:Gift"
    ada = by_name(snakery.run(mode, [tmp_path / "ada"], games=3, jobs=1, gift=5, turn_limit=3))[
        "ada"
    ]
    assert (ada.faults, ada.mean["length"]) == ([], 6)

    with pytest.raises(InputError, match=r"Gift failed at gift.py:19: ZeroDivisionError"):
        snakery.run(mode, ["greedy"], gift=0)
    with pytest.raises(InputError, match="Did you mean 'Gift'"):
        snakery.run(f"{tmp_path}/gift.py:Gif", ["greedy"])
