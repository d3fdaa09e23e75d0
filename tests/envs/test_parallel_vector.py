"""Every seat of many boards, against the PettingZoo env; and the global state."""

import copy

import numpy as np
import pettingzoo
import pytest
from gymnasium.utils.env_checker import data_equivalence
from gymnasium.vector import AutoresetMode
from gyms import SMALL, id_of
from pettingzoo.test.state_test import test_parallel_env as check_state

import snakery
from snakery import InputError
from snakery.envs import make_parallel_vec

CROWD = {"rows": 14, "columns": 30, "food_count": 30}
TABLES = {
    "sneks": ("sneks", SMALL["sneks"] | {"players": 3, "opponents": ["floodfill"]}),
    "a crowd": ("sneks", {"players": 20, "world": CROWD, "max_cycles": 15}),
    "space": ("space", SMALL["space"] | {"players": 2, "actions": "relative"}),
    "toroidal": ("toroidal", SMALL["toroidal"] | {"players": 4, "observation": "planes"}),
    "battlesnake": ("battlesnake", {"width": 7, "height": 7, "observation": "planes"}),
}


def twins(case, count, **keywords):
    game, shared = TABLES[case]
    shared = {"observation": "window"} | shared
    tables = [pettingzoo.make("parallel", id_of(game), **shared) for _ in range(count)]
    return make_parallel_vec(id_of(game), count, **shared, **keywords), tables


def assert_shows(names, observations, infos, their_observations, their_infos):
    """For one game. A snake that PettingZoo leaves out sees zeros, and may take any action."""
    for seat, name in enumerate(names):
        info = {key: infos[key][seat] for key in ("action_mask", "score", "end")}
        if name in their_observations:
            assert np.array_equal(observations[seat], their_observations[name])
            assert all(np.array_equal(info[key], their_infos[name][key]) for key in info)
        else:
            assert not observations[seat].any() and info["action_mask"].all() and info["end"] > 0


def of_game(infos, game):
    return {key: infos[key][game] for key in ("action_mask", "score", "end")}


@pytest.mark.parametrize("mode", AutoresetMode)
@pytest.mark.parametrize("case", TABLES)
def test_it_returns_what_the_pettingzoo_env_does(case, mode):
    (envs, tables), episodes, left_out = twins(case, 3, autoreset_mode=mode), 0, 0
    names = envs.possible_agents
    observations, infos = envs.reset(seed=7)
    for game, table in enumerate(tables):
        assert_shows(names, observations[game], of_game(infos, game), *table.reset(seed=7 + game))
    envs.action_space.seed(0)
    for _ in range(90):
        actions = envs.action_space.sample()
        observations, rewards, terminated, truncated, infos = envs.step(actions)
        assert observations in envs.observation_space
        assert rewards.shape == terminated.shape == truncated.shape == (3, envs.players)
        over = (terminated | truncated).all(axis=1)
        for game, table in enumerate(tables):
            shown = observations[game], of_game(infos, game)
            if not table.agents:
                assert_shows(names, *shown, *table.reset())
                assert not (rewards[game].any() or (terminated | truncated)[game].any())
                continue
            seen, earned, dead, cut, told = table.step(dict(zip(names, actions[game], strict=True)))
            assert rewards[game].tolist() == [earned.get(name, 0) for name in names]
            assert terminated[game].tolist() == [dead.get(name, True) for name in names]
            assert truncated[game].tolist() == [cut.get(name, False) for name in names]
            assert over[game] == (not table.agents)
            episodes, left_out = episodes + over[game], left_out + len(names) - len(seen)
            if over[game] and mode is AutoresetMode.SAME_STEP:
                last = infos["final_obs"][game], of_game(infos["final_info"], game)
                assert_shows(names, *last, seen, told)
                seen, told = table.reset()
            assert_shows(names, *shown, seen, told)
        assert np.array_equal(envs.state(), [table.state() for table in tables])
        if mode is AutoresetMode.DISABLED and over.any():
            again, infos = envs.reset(options={"reset_mask": over})
            for game, table in enumerate(tables):
                if over[game]:
                    assert_shows(names, again[game], of_game(infos, game), *table.reset())
                else:
                    playing = ~terminated[game]
                    assert np.array_equal(again[game, playing], observations[game, playing])
    assert episodes >= 6 and (left_out or case == "space")


def test_threads_reused_arrays_and_copies_give_the_same_results():
    plain, shared = twins("a crowd", 5)[0], twins("a crowd", 5, threads=2, copy=False)[0]
    assert data_equivalence(plain.reset(seed=1), shared.reset(seed=1), exact=True)
    for step in range(40):
        shared = copy.deepcopy(shared) if step == 20 else shared
        actions = plain.action_space.sample()
        columns_first = np.asfortranarray(actions, np.int8)
        assert data_equivalence(plain.step(actions), shared.step(columns_first), exact=True)


def test_any_game_of_the_batch_can_be_replayed_and_rendered():
    envs = twins("sneks", 2, record=True, render_mode="ansi")[0]
    envs.reset(seed=0)
    envs.step([[0, 1, 2]] * 2)
    replay = envs.replay(1)
    replay.verify()
    assert replay.players == ["snek_0", "snek_1", "snek_2", "floodfill"] and replay.seed == 1
    assert envs.render() == (str(envs.game(0)), str(envs.game(1)))


def test_an_episode_from_a_late_position_is_limited_and_recorded_from_its_start():
    game = snakery.make("sneks", 0, players=2, world={"food_count": 0})
    while game.ticks < 600:
        game.step(["up", "up"])
    options = {"players": 2, "observation": "window", "max_cycles": 3, "record": True}
    envs = make_parallel_vec("sneks", 2, position=game.position(), **options)
    envs.reset(seed=0)
    assert [envs.step([[1, 1]] * 2)[3].all() for _ in range(3)] == [False, False, True]
    assert envs.replay(0).checksums[-1] == envs.game(0).checksum()


@pytest.mark.parametrize("case", ["sneks", "space", "battlesnake"])
def test_the_state_is_the_whole_board(case):
    (table,) = twins(case, 1)[1]
    check_state(table)
    table.reset(seed=3)
    while table.agents:
        game, planes = table.game, dict(zip(table.state_names, table.state(), strict=True))
        figures = game.frame().figures
        expected = {name: np.zeros(game.width * game.height) for name in planes}
        for figure in figures:
            if figure.kind == "food":
                expected["food"][list(figure.cells)] = 1
            elif case != "battlesnake" or not figure.end:
                expected["blocked"][list(figure.cells)] = 1
        for seat, snake in enumerate(figures[: game.seats]):
            if case != "battlesnake" or not snake.end:
                expected["bodies"][list(snake.cells)] = (seat + 1) / game.seats
            if not snake.end:
                expected["heads"][snake.cells[0]] = (seat + 1) / game.seats
                assert planes["order"].flat[snake.cells[0]] == 1
                assert planes["headings"].flat[snake.cells[0]] in (0.25, 0.5, 0.75, 1)
        for name in ("food", "blocked", "bodies", "heads"):
            np.testing.assert_allclose(planes[name].ravel(), expected[name], 1e-6, err_msg=name)
        assert table.state() in table.state_space
        table.step({name: table.action_space(name).sample() for name in table.agents})


def test_battlesnake_planes_and_rewards_follow_the_apis_request():
    envs, ends = twins("battlesnake", 1, ruleset="royale", shrink_every=2)[0], set()
    observations, infos = envs.reset(seed=0)
    lots, was_in = np.random.default_rng(0), np.ones(4, bool)
    for _ in range(150):
        for seat in np.flatnonzero(infos["end"][0] == 0).tolist():
            request = envs.game(0).request(seat)
            you, board = request["you"], request["board"]
            rivals = [snake for snake in board["snakes"] if snake["id"] != you["id"]]
            planes = dict(zip(envs.observation_names, observations[0, seat], strict=True))
            for name, points in {
                "body": you["body"],
                "head": [you["head"]],
                "food": board["food"],
                "rivals": [point for rival in rivals for point in rival["body"]],
                "longer heads": [one["head"] for one in rivals if one["length"] >= you["length"]],
                "shorter heads": [one["head"] for one in rivals if one["length"] < you["length"]],
                "hazards": board["hazards"],
            }.items():
                marked = {(x, 6 - row) for row, x in np.argwhere(planes[name]).tolist()}
                assert marked == {(point["x"], point["y"]) for point in points}, name
            health = planes["health"][6 - you["head"]["y"], you["head"]["x"]]
            assert health == pytest.approx(you["health"] / 100)
        actions = (infos["action_mask"] * lots.random((1, 4, 4))).argmax(axis=2)
        observations, rewards, terminated, _, infos = envs.step(actions)
        for seat in range(4):
            end = envs.end_names[infos["end"][0, seat]] if was_in[seat] else None
            by_place = envs.game(0).standings()[seat].measures["score"] / 50 - 1
            assert rewards[0, seat] == pytest.approx(by_place if end else 0)
            ends.add(end)
        was_in = ~terminated[0]
    assert {"won", "hazard"} <= ends


@pytest.mark.parametrize(
    ("game", "keywords", "message"),
    [
        ("snakery/Classic-v0", {}, "one snake"),
        ("snakery/Snek-v0", {}, "Did you mean 'snakery/Sneks-v0'"),
        ("sneks", {"players": 0}, "players must be"),
        ("sneks", {"player": 2}, "unexpected keyword argument 'player'"),
        ("battlesnake", {"players": 16, "opponents": "random"}, "1 to 16 players"),
        ("sneks", {"players": 5000, "world": {"rows": 1000, "columns": 1000}}, "too much memory"),
    ],
)
def test_bad_keywords(game, keywords, message):
    with pytest.raises(InputError, match=message):
        make_parallel_vec(game, 2, **keywords)


def test_bad_steps_change_nothing():
    envs = twins("sneks", 2)[0]
    for call in (envs.state, lambda: envs.step([[0] * 3] * 2)):
        with pytest.raises(InputError, match="call reset"):
            call()
    envs.reset(seed=0)
    for actions, message in [([0] * 6, r"shape \(2, 3\)"), ([[0, 0, 4]] * 2, "4 is not an action")]:
        with pytest.raises(InputError, match=message):
            envs.step(actions)
    assert envs.game(0).ticks == 0


@pytest.mark.parametrize("every", [1, 3, 50])
def test_any_part_of_a_result_stays_as_it_was_for_as_long_as_it_is_held(every):
    envs, twin = (make_parallel_vec("battlesnake", 3, copy=copy) for copy in (True, False))
    envs.reset(seed=0), twin.reset(seed=0)
    lots, held = np.random.default_rng(0), []
    for tick in range(120):
        actions = lots.integers(4, size=(3, 4))
        ours, theirs = (
            [*one[:4], *one[4].values()] for one in (envs.step(actions), twin.step(actions))
        )
        np.testing.assert_equal(ours, theirs)
        assert ours[1].flags.writeable
        if tick % every == 0:
            part = lots.integers(len(ours))
            held = [*held[-4:], (ours[part][1:], theirs[part][1:].copy())]
        assert all(np.array_equal(*pair) for pair in held)
        ours[1].flags.writeable = False  # This must not reach a later result.
        del ours
