"""An agent that plans by a game's usual rules does not play a variant that has others."""

from dataclasses import replace

import pytest
from support import ROOT

import snakery
from snakery.agents.built_in import AGENTS
from snakery.kernels import kernel
from snakery.players.person import Person
from snakery.rules.built_in import built_in_games
from snakery.sneks import Classic

GAMES = built_in_games()


def variant(game, **parts):
    return type("Variant", (type(GAMES[game]),), {"__module__": __name__, **parts})


def with_double_steps(game, **parts):
    usual = GAMES[game].kernels.advance

    @kernel
    def advance(state, moves, first):
        return usual(state, moves, first) or usual(state, moves, first)

    return variant(game, kernels=GAMES[game].kernels._replace(advance=advance), **parts)


@pytest.mark.parametrize("game", GAMES)
def test_every_specialist_is_refused_wherever_it_would_play(game):
    spec = with_double_steps(game, name="double")
    board = snakery.make(spec, 0)
    specialists = [name for name, one in AGENTS.items() if one.games and one.plays(GAMES[game])]
    assert specialists
    for name in specialists:
        for use in (
            lambda name: snakery.run(spec, name, games=1),
            lambda name: snakery.agent(name).move(board),
            lambda name: Person.helped_by(name, spec()),
        ):
            with pytest.raises(
                snakery.InputError, match=r"own. These do: .*, floodfill, handset\."
            ):
                use(name)


def test_a_variant_with_the_usual_step_keeps_its_specialists():
    usual = GAMES["classic"]
    small = replace(usual.defaults, width=4, height=4)
    spec = variant("classic", name="small", defaults=small, kernels=usual.kernels._replace())
    assert snakery.run(spec, "hamilton", games=1).players[0].mean["length"] == 16


def test_a_custom_mode_keeps_tactician_unless_it_changes_the_tick():
    class Gift(Classic):
        def start(self):
            super().start()

    assert AGENTS["tactician"].plays(Gift.as_game())
    with pytest.raises(snakery.InputError, match="tactician plans by the usual rules"):
        snakery.run(f"{ROOT}/examples/minefield.py:Minefield", "tactician", games=1)


@pytest.mark.parametrize("parts", [{}, {"name": "double"}], ids=["the same name", "its own name"])
def test_a_variant_of_battlesnake_is_not_analysed_by_the_usual_rules(parts, tmp_path):
    spec = with_double_steps("battlesnake", **parts)
    snakery.run(spec, ["random"] * 2, games=1, seed=0, out=tmp_path)
    with pytest.raises(snakery.InputError, match=r"holds frames|can be analysed"):
        snakery.analyse(next(tmp_path.glob("replays/*")))
