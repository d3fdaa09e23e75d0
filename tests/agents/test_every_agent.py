"""What every built-in agent has to do."""

import pytest

import snakery
from snakery import InputError
from snakery.agents.built_in import AGENTS

SETUPS = {
    "classic": {"width": 10, "height": 10},
    "serpent": {},
    "sneks": {},
    "battlesnake": {"players": 1},
}
PAIRS = [(agent, game) for agent in AGENTS for game in SETUPS]
FITTING = [(agent, game) for agent, game in PAIRS if game in (AGENTS[agent].games or [game])]


@pytest.mark.parametrize(("agent", "name"), FITTING)
def test_it_does_not_see_the_games_draws(agent, name):
    game = snakery.make(name, 2, **SETUPS[name])
    options = {"nodes": 300} if agent == "tactician" else {}
    honest, misled = (snakery.agent(agent, seed=1, **options) for _ in range(2))
    while not game.done and game.ticks < 450:
        other = game.clone()
        other.reseed(game.ticks)
        move = honest.move(game)
        assert misled.move(other) == move
        game.step(move)


@pytest.mark.parametrize(("agent", "name"), [pair for pair in PAIRS if pair not in FITTING])
def test_it_refuses_a_game_that_it_does_not_play(agent, name):
    with pytest.raises(InputError, match=f"{agent} plays only .*, not {name}. These do: .*greedy"):
        snakery.agent(agent).move(snakery.make(name))
