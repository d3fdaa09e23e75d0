"""The weights of the Sneks score."""

import pytest

import snakery
from snakery import InputError, Replay
from snakery.rules.registry import find_game
from snakery.settings import configure

SMALL = {"world.columns": 14, "world.rows": 14, "world.food_count": 8, "turn_limit": 60}


def played(settings, **options):
    players = ["greedy", "greedy", "random"]
    options |= {"games": 3, "seed": 1, "jobs": 1}
    results = snakery.run("sneks", players, settings=SMALL | settings, **options)
    return {player.name: player for player in results.players}


def test_weights_scale_the_parts_of_a_score_and_are_kept_in_replays(tmp_path):
    usual = played({})
    weights = {"score_weights": {"length": 3, "age": 0, "distance": 0.5}}
    for name, player in played(weights, out=tmp_path).items():
        assert player.normalised.keys() == {"length", "distance"}
        assert player.normalised["length"] == pytest.approx(3 * usual[name].normalised["length"])
        assert player.mean["score"] == pytest.approx(sum(player.normalised.values()))
    replay = Replay.load(min((tmp_path / "replays").iterdir()))
    replay.verify()
    assert replay.settings["score_weights.length"] == 3
    with pytest.raises(InputError, match=r"changed: score_weights"):
        played({}, out=tmp_path)


def test_a_score_of_nothing_is_refused():
    with pytest.raises(InputError, match="every score is 0"):
        played({"score_weights.age": 0, "score_weights.length": 0})


def test_in_a_new_league_a_snek_that_only_hides_cannot_be_first():
    class Hider(snakery.Agent):
        def move(self, game, seat=0):
            return ("up", "right", "down", "left")[game.ticks % 4]

    def hiders_places(settings):
        players = [Hider(), *["greedy"] * 4]
        results = snakery.run("sneks", players, settings=settings, games=30, seed=1, jobs=1)
        return next(one.places for one in results.players if "greedy" not in one.name)

    assert hiders_places({})[0] == 1
    assert hiders_places(find_game("sneks").league_settings)[0] > 1


def test_students_are_told_the_weights():
    spec = find_game("sneks")
    told = [*spec.rules_in_brief(configure(spec.defaults, spec.league_settings))]
    assert told[-1] == "Growing long counts 3 times."
