"""Players that are given from Python: their copy of the game, their names, and threads."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from support import CLASS, bot, by_name, command, plain, write

import snakery
from snakery import InputError


class Seer(snakery.Agent):
    """It plays each move on a clone first, and counts the apples that came where it saw them."""

    guesses = []  # noqa: RUF012

    def __init__(self):
        self.pilot, self.foreseen = snakery.agent("floodfill", seed=0), None

    def move(self, game, seat=0):
        if self.foreseen:
            self.guesses.append(self.foreseen == game.food)
        ahead, move = game.clone(), self.pilot.move(game)
        ahead.step(move)
        self.foreseen = ahead.ate and ahead.food
        return move


class Deep(snakery.Agent):
    def __init__(self, depth):
        self.depth = depth

    def move(self, game, seat=0):
        return (game.ticks // self.depth) % 4


class Versioned(Deep):
    def fingerprint(self):
        return str(self.depth)


class Meddler(Deep):
    def move(self, game, seat=0):
        move = super().move(game)
        game.step("up" if game.seats == 1 else ["up"] * game.seats)
        return move


def test_an_agent_cannot_foresee_the_apples():
    snakery.run("classic", [Seer()], games=5, seed=0, width=12, height=12)
    assert len(Seer.guesses) > 100 and sum(Seer.guesses) < len(Seer.guesses) / 10


@pytest.mark.parametrize("game", ["classic", "serpent", "sneks"])
def test_an_agent_cannot_change_the_real_game(tmp_path, game):
    def results(agent, out=None):
        return plain(
            snakery.run(game, {"mine": agent, "rival": "greedy"}, games=3, seed=0, out=out)
        )

    assert results(Meddler(3), tmp_path) == results(Deep(3))
    assert command("verify", tmp_path).returncode == 0


def test_stored_games_are_never_served_for_another_agent(tmp_path):
    def run(agent, out, games=2):
        return plain(snakery.run("classic", [agent], games=games, seed=0, out=tmp_path / out))

    run(Deep(1), "plain")
    with pytest.raises(InputError, match="no way to tell that Deep is unchanged"):
        run(Deep(8), "plain")
    run(Versioned(2), "versioned")
    with pytest.raises(InputError, match="changed: Versioned"):
        run(Versioned(8), "versioned")
    assert run(Versioned(2), "versioned", games=4) == run(Versioned(2), "new", games=4)


def names(game, players, **settings):
    return sorted(by_name(snakery.run(game, players, games=1, seed=0, jobs=1, **settings)))


def test_built_in_agents_are_named_as_their_specs_would_be():
    players = [snakery.agent("fsm", depth=depth) for depth in (2, 4)]
    assert names("classic", players, max_ticks=2) == ["fsm:depth=2", "fsm:depth=4"]
    players = [snakery.agent("planner"), snakery.agent("astar")]
    assert names("serpent", players, max_ticks=2) == ["astar", "planner"]


def test_a_dict_gives_names():
    assert names("classic", {"shallow": Deep(1), "baseline": "greedy"}) == ["baseline", "shallow"]


def test_namesakes_are_named_by_their_folders(tmp_path):
    paths = ["monday/alex", "monday/bo", "friday/alex", "friday/cy"]
    write(tmp_path, {f"{path}/submission.py": bot() for path in paths})
    players = [tmp_path / "monday", tmp_path / "friday"]
    assert names("sneks", players, turn_limit=2) == ["bo", "cy", "friday/alex", "monday/alex"]


class Lucky(snakery.sneks.Snek):
    def get_next_action(self):
        import random

        return random.choice([way for way in snakery.sneks.Direction if self.look(way)] or ["up"])


def test_runs_in_threads_do_not_touch_each_other():
    def run(number):
        players = [CLASS / "hungry", Lucky if number % 2 else CLASS / "drunk", "greedy"]
        options = {"turn_limit": 60, "world": {"rows": 20 + number}, "jobs": 1 + number // 2}
        return plain(snakery.run("sneks", players, games=2 + 2 * number, seed=number, **options))

    with ThreadPoolExecutor(4) as threads:
        together = list(threads.map(run, range(4)))
    assert together == [run(number) for number in range(4)]
    assert not any(player["faults"] for results in together for player in results)


def test_one_agent_serves_several_threads():
    """It starts afresh whenever the board changes, so how it breaks ties depends on the threads."""

    def play(side):
        game = snakery.make("serpent", seed=0, width=side, height=side, max_ticks=300)
        while not game.done:
            move, safe = shared.move(game), game.safe_moves(0)
            assert move in safe or not safe
            game.step(move)
        return game.ticks

    shared = snakery.agent("lookahead", seed=0)
    with ThreadPoolExecutor(2) as threads:
        assert min(threads.map(play, [30, 90])) > 20
