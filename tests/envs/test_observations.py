"""Observations and masks against plain twins that read only what a bot or a viewer is given."""

import numpy as np
import pettingzoo
import pytest
from gyms import OBSERVATIONS, SMALL, id_of, make, wander
from hypothesis import given, settings
from hypothesis import strategies as st

from snakery.core.grid import GRID
from snakery.core.moves import STEPS
from snakery.envs import Policy, Tile
from snakery.rules.classic.sensors import SENSORS
from snakery.rules.observing.tiles import COLORS
from snakery.rules.sneks.state import CLAIM

RAYS = [(-1, -1), (0, -1), (1, -1), (-1, 0), (1, 0), (-1, 1), (0, 1), (1, 1)]


class Scene:
    """A game as tiles at points, with y down."""

    def __init__(self, game, seat=0, wake=True):
        frame = game.frame()
        self.size, self.wrap = (frame.width, frame.height), frame.wrap
        self.snake = snake = frame.figures[seat]
        self.head, self.heading = self.point(snake.cells[0]), snake.heading
        self.squares = [
            {self.point(cell) for cell in frame.covered((corner,), snake.thickness)}
            for corner in snake.cells
        ]
        self.items, self.tiles = {}, {}
        for figure in frame.figures:
            name = figure.name.split()[0].upper().replace("APPLE", "FOOD")
            if figure is not snake:
                tile = Tile.__members__.get(name, Tile.OBSTACLE)
                self.items |= dict.fromkeys(map(self.point, figure.cells), tile)
        if not game.spec.solo:
            vx, vy = game._entities[["vx", "vy"]][seat].item()
            self.velocity, back = (vx, vy), (-vx, vy)
            if vx or vy:
                self.heading = (3 if vx < 0 else 1) if abs(vx) > abs(vy) else 0 if vy > 0 else 2
            blocked = [f.cells for f in frame.figures if f.kind != "food" and f is not snake]
            self.items |= {self.point(cell): Tile.OBSTACLE for cells in blocked for cell in cells}
            self.unseen = {
                point
                for point in np.ndindex(self.size)
                if np.hypot(*self.offset(point)) >= snake.sight
                and self.items.get(point) != Tile.FOOD
            }
            self.items |= dict.fromkeys(self.unseen, Tile.UNSEEN)
        else:
            back = [-step if step >= 0 else snake.thickness for step in STEPS[snake.heading]]
        self.wake = self.on_board(np.add(self.head, back))
        self.tiles = ({self.wake: Tile.WAKE} if wake else {}) | self.items
        self.tiles |= dict.fromkeys(set().union(*self.squares), Tile.BODY)
        self.tiles |= dict.fromkeys(self.squares[-1], Tile.TAIL)
        self.tiles |= dict.fromkeys(self.squares[0], Tile.HEAD)

    def point(self, cell):
        return cell % self.size[0], cell // self.size[0]

    def on_board(self, point):
        x, y = int(point[0] % self.size[0]), int(point[1] % self.size[1])
        return (x, y) if self.wrap or (x, y) == tuple(point) else None

    def offset(self, point):
        steps = np.subtract(point, self.head)
        return steps - self.wrap * np.sign(steps) * self.size * (2 * abs(steps) > self.size)

    def points(self, width, height, centred):
        left, top = np.subtract(self.head, (width // 2, height // 2)) * centred
        return [[self.on_board((left + x, top + y)) for x in range(width)] for y in range(height)]

    def chart(self, *rectangle):
        rows = self.points(*rectangle)
        return np.array([[self.tiles.get(p, 0) if p else Tile.BORDER for p in r] for r in rows])

    def planes(self, centred):
        body, length = set().union(*self.squares), len(self.squares)
        order = {p: (length - i) / length for i in range(length)[::-1] for p in self.squares[i]}
        marks = {"body": body, "head": self.squares[0], "tail": self.squares[-1]}
        marks |= {"wake": {self.wake}}
        for tile in Tile.__members__:
            own = {point for point, item in self.items.items() if item == Tile[tile]}
            marks.setdefault(tile.lower(), own)
        marks["obstacles"] = marks["obstacle"] - body
        planes = {name: dict.fromkeys(points, 1) for name, points in marks.items()}
        rows = self.points(*self.size, centred)
        return {
            name: np.array([[values.get(point, 0) for point in row] for row in rows], np.float32)
            for name, values in (planes | {"order": order}).items()
        }


def check(env, game, seen, observation, relative=False, seat=0):
    space = env.observation_space(f"snek_{seat}") if hasattr(env, "agents") else None
    assert seen in (space or env.observation_space)
    shared = not game.spec.solo
    if observation == "window":
        scene = Scene(game, seat, wake=shared or (game.name == "serpent" and not relative))
        expected = np.rot90(scene.chart(*seen.shape, True), scene.heading * relative)
    elif observation == "pixels":
        scene = Scene(game, seat, wake=relative or game.name != "classic")
        colors = np.array([COLORS[tile] for tile in Tile])[scene.chart(*scene.size, shared)]
        pixels = len(seen) // game.height
        expected = colors.repeat(pixels, 0).repeat(pixels, 1)
    else:
        planes = Scene(game, seat).planes(shared)
        if game.name == "serpent":
            planes["bonus"] *= game.view().bonus_left / game.settings.bonus_ticks
            planes["hunger"] = np.full_like(planes["body"], game.hunger / 300)
        expected = [planes[name] for name in env.observation_names]
    np.testing.assert_allclose(seen, expected, atol=1e-6, err_msg=str(game))


@pytest.mark.parametrize("relative", [False, True])
@pytest.mark.parametrize("observation", ["planes", "window", "pixels"])
@pytest.mark.parametrize("game", [*SMALL, "serpent with a border"])
def test_observations(game, observation, relative):
    more = {"wrap": False} if " " in game else {}
    actions = "relative" if relative else "absolute"
    env = make(game.split()[0], observation=observation, actions=actions, **more)
    for _, _, after, (seen, *_) in wander(env, 50 if observation == "window" else 30, relative):
        check(env, after, seen, observation, relative)


def test_a_picture_of_one_pixel_a_cell():
    env = make("space", observation="pixels", cell_pixels=1)
    for _, _, after, (seen, *_) in wander(env, 5):
        check(env, after, seen, "pixels")


@settings(max_examples=40)
@given(
    sides=st.tuples(st.integers(2, 16), st.integers(2, 16)),
    size=st.sampled_from([3, 5, 11, 21]),
    filled=st.floats(0, 0.7),
    wrap=st.booleans(),
    relative=st.booleans(),
    seed=st.integers(0, 100),
)
def test_classic_windows_of_any_size(sides, size, filled, wrap, relative, seed):
    cells = sides[0] * sides[1]
    env = make(
        "classic",
        **{"observation": "window", "window_size": size, "width": sides[0], "height": sides[1]},
        **{"start_length": int(filled * cells) or 1, "foods": 1 + seed % 2 * cells // 8},
        **{"wrap": wrap, "actions": "relative" if relative else "absolute"},
    )
    for _, _, after, (seen, *_) in wander(env, 12, seed):
        check(env, after, seen, "window", relative)


@pytest.mark.parametrize("observation", ["planes", "window", "pixels"])
def test_each_snek_of_a_shared_board_has_its_own_view(observation):
    keywords = SMALL["sneks"] | {"observation": observation, "window_size": 17, "players": 5}
    env = pettingzoo.make("parallel", id_of("sneks"), **keywords)
    env.reset(seed=4)
    lots, counts = np.random.default_rng(0), set()
    while env.agents:
        observations, *_ = env.step({name: lots.integers(4) for name in env.agents})
        counts.add(len(observations))
        for name, seen in observations.items():
            check(env, env.game, seen, observation, seat=int(name[-1]))
    assert len(counts) > 2


@pytest.mark.parametrize("size", [7, 9, 15, 17])
def test_the_windows_of_a_crowd(size):
    world = {"rows": 15, "columns": 24, "food_count": 30}
    keywords = {"observation": "window", "window_size": size, "snek": {"vision_range": 8}}
    env = pettingzoo.make("parallel", id_of("sneks"), players=16, world=world, **keywords)
    env.reset(seed=size)
    for turn in range(4):
        observations, *_ = env.step(dict.fromkeys(env.agents, turn // 2))
    for name, seen in observations.items():
        check(env, env.game, seen, "window", seat=int(name.partition("_")[2]))


@pytest.mark.parametrize("observation", OBSERVATIONS)
@pytest.mark.parametrize("game", ["sneks", "space"])
def test_nothing_beyond_a_sneks_vision_shows(game, observation):
    class Spy(Policy):
        def act(self, observation, mask):
            self.saw = observation.tolist(), mask.tolist()
            return 0

    spy = Spy(observation=observation)

    def sight(game, points=()):
        game = game.clone()
        for x, y in points:
            game.state[GRID + y * game.width + x] = CLAIM
        spy.move(game)
        return spy.saw

    for before, *_ in wander(make(game), 10):
        scene = Scene(before)
        assert sight(before, scene.unseen) == sight(before)
        assert sight(before, set(np.ndindex(scene.size)) - scene.tiles.keys()) != sight(before)


@pytest.mark.parametrize("name", SENSORS)
def test_classic_features_are_the_evolution_sensors(name):
    env, sensors = make("classic", observation="features", sensors=name, foods=2), SENSORS[name]
    for _, _, game, (seen, *_) in wander(env, 60):
        moves = [(game.heading + turn) % 4 for turn in ([-1, 0, 1] if sensors.each_move else [0])]
        expected = np.zeros((len(moves), len(sensors)), np.float32)
        for move, readings in zip(moves, expected, strict=True):
            sensors.read(game.state, move, readings)
        assert seen.tolist() == expected.ravel().tolist() and seen in env.observation_space
    assert len(env.observation_names) == len(seen)


@pytest.mark.parametrize("game", ["serpent", "sneks", "space"])
def test_the_features_of_the_other_games(game):
    thin = {"max_thickness": 1} if game == "serpent" else {}
    env = make(game, observation="features", **thin)
    for _, _, after, (seen, *_) in wander(env, 80):
        scene = Scene(after)

        def offsets(*tiles, scene=scene):
            return [scene.offset(p) for p, tile in scene.tiles.items() if tile in tiles]

        def nearest(steps, ray):
            along = [
                abs(s).max() for s in steps if np.array_equal(s, np.multiply(ray, abs(s).max()))
            ]
            return min(along, default=None)

        food, blocked = offsets(Tile.FOOD, Tile.BONUS), offsets(Tile.BODY, Tile.TAIL, Tile.OBSTACLE)
        if game == "serpent":
            walls, spans = offsets(*range(Tile.FRAGILE, Tile.WAKE)), scene.size[::-1] * 2
            own = [1, after.hunger / 300]
        else:
            walls, spans = blocked, [scene.snake.sight] * 4
            own = np.divide(scene.velocity, after.settings.snek.directional_speed_limit)
        rays = [nearest(steps, ray) is not None for steps in (food, blocked) for ray in RAYS]
        gaps = [nearest(walls, step) for step in STEPS]
        room = [
            min(1, (gap - 1) / span) if gap else 1 for gap, span in zip(gaps, spans, strict=True)
        ]
        np.testing.assert_allclose([*seen[:16], *seen[18:]], [*rays, *room, *own], atol=1e-6)
        assert seen in env.observation_space and len(seen) == len(env.observation_names)


@pytest.mark.parametrize("game", ["serpent", "sneks"])
def test_the_approach_features_say_whether_the_food_is_getting_nearer(game):
    one_food = {"foods": 1, "bonus_chance": 0} if game == "serpent" else {"world.food_count": 1}
    env = make(game, observation="features", **{"world": {}} if game == "sneks" else {}, **one_food)
    signs = set()
    for _, _, after, (seen, _, terminated, *_) in wander(env, 80):
        scene = Scene(after)
        for point, tile in scene.items.items():
            if tile == Tile.FOOD and not terminated:
                assert (
                    seen[16:18].tolist()
                    == (np.sign(scene.offset(point)) * STEPS[scene.heading]).tolist()
                )
                signs.update(seen[16:18])
    assert signs == {-1, 0, 1}


@pytest.mark.parametrize("relative", [False, True])
@pytest.mark.parametrize("game", ["classic", "serpent"])
def test_masks_allow_the_moves_that_a_bot_is_told_are_safe(game, relative):
    tight = {"width": 8, "height": 6, "wrap": False, "start_length": 2 if relative else 1}
    tight |= {"foods": 8} | ({"walls": 0} if game == "serpent" else {})
    env, trapped = make(game, actions="relative" if relative else "absolute", **tight), 0
    for _, _, after, (*_, info) in wander(env, 600, care=1):
        moves = [(after.heading + turn) % 4 for turn in (-1, 0, 1)] if relative else range(4)
        safe = [move in after.view().safe_moves() for move in moves]
        trapped += not any(safe)
        assert env.action_masks().tolist() == (safe if any(safe) else [True] * len(safe))
        assert info["action_mask"].tolist() == env.action_masks().tolist()
    assert trapped


def test_a_snek_is_warned_off_what_it_sees_next_to_it():
    env, warnings = make("toroidal"), 0
    for _, _, after, (_, _, terminated, _, info) in wander(env, 200, care=1):
        scene = Scene(after, wake=False)
        clear = [scene.on_board(np.add(scene.head, step)) not in scene.tiles for step in STEPS]
        if any(clear) and not terminated:
            assert info["action_mask"].tolist() == clear
            warnings += sum(clear) < 3
    assert warnings
