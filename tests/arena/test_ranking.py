import itertools
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import CLASS, ROOMIEST, bot, plain, write

import snakery
from snakery.arena.audit import discrepancies
from snakery.arena.leaderboard import POINTS, HeadToHead
from snakery.arena.schedule import schedule
from snakery.parallel import local

QUICK = {"turn_limit": 150, "world": {"rows": 20, "columns": 30, "food_count": 10}}

FORGETFUL = """import random, numpy
games = []
FAVOURITE = random.random() + numpy.random.rand() + random.Random().random()
FAVOURITE += numpy.random.default_rng().random()"""


def test_results_depend_on_the_seed_alone(tmp_path, monkeypatch):
    lines = [
        "games.append(1)",
        "if (len(games) + FAVOURITE * 1e9) % 5 < 1: return [*{*Direction}][0]",
    ]
    write(tmp_path, {"ada/submission.py": bot(*lines, ROOMIEST, top=FORGETFUL)})
    players = [tmp_path / "ada", CLASS / "drunk", "random", CLASS / "hungry"]

    def results(players, seed=1, **options):
        return plain(snakery.run("sneks", players, games=4, seed=seed, **QUICK, **options))

    alone = results(players, jobs=1)
    assert not any(player["faults"] for player in alone)
    assert results(players[::-1], jobs=3) == alone != results(players, seed=2)
    monkeypatch.setattr(local, "FORKS_SAFELY", False)
    assert results(players, jobs=2) == alone


@given(st.integers(2, 40), st.integers(2, 12), st.integers(0, 99))
def test_everyone_plays_once_a_round_at_even_tables(players, seats, seed):
    matches = list(schedule(players, seats, 3, seed))
    assert len({match.seed for match in matches}) == len(matches)
    for _, group in itertools.groupby(matches, lambda match: match.round):
        round_ = list(group)
        tables = [match.players for match in round_]
        assert sorted(itertools.chain(*tables)) == list(range(players))
        sizes = [len({*match.seated}) for match in round_]
        assert 2 <= min(sizes) >= max(sizes) - 1 and max(sizes) <= seats


@pytest.mark.parametrize("game", ["battlesnake", "sneks"])
def test_an_odd_field_plays_only_duels_and_all_have_equal_games(tmp_path, game):
    short = {"max_ticks" if game == "battlesnake" else "turn_limit": 60}
    players, options = ["floodfill", "greedy", "random"], {"seed": 1, "seats": 2, "out": tmp_path}
    snakery.run(game, players, games=5, **options, **short)
    results = snakery.run(game, players, games=12, **options, **short)
    pairs = Counter(frozenset(snakery.Replay.load(f).players) for f in tmp_path.glob("replays/*"))
    assert list(pairs.values()) == [8] * 3 and {len(pair) for pair in pairs} == {2}
    assert [one.games for one in results.players] == [12] * 3 and "odd player" in results.notes[0]
    assert discrepancies(tmp_path) == [] and len(snakery.Results.load(tmp_path).rows()) == 36


def test_a_contest_with_no_rival_left_is_refused(tmp_path):
    broken = write(tmp_path / "broken", {"main.py": "def info(): pass\ndef move(state): if"})
    with pytest.raises(snakery.InputError, match=r"greedy has no rival left\. broken cannot play"):
        snakery.run("battlesnake", ["greedy", broken])
    broken = write(tmp_path / "typo", {"submission.py": "if"})
    with pytest.raises(snakery.InputError, match="no rival left"):
        snakery.run("classic", ["greedy", broken], until_clear=True)


def test_opponents_and_seats_are_spread_evenly():
    matches = list(schedule(20, 5, 38, seed=0))
    met = Counter(p for m in matches for p in itertools.combinations(sorted(m.players), 2))
    assert len(met) == 190 and min(met.values()) >= 5 and max(met.values()) <= 11  # 8 on average
    seats = Counter(pair for match in schedule(4, 4, 12, 0) for pair in enumerate(match.players))
    assert list(seats.values()) == [3] * 16


@pytest.mark.parametrize("seats", [None, 5])
def test_ten_copies_of_one_player_are_tied(seats):
    def tied(seed):
        results = snakery.run(
            "sneks", ["greedy"] * 10, games=40, seed=seed, seats=seats, jobs=1, **QUICK
        )
        return all(player.places == (1, 10) for player in results.players)

    assert sum(map(tied, range(20))) >= 18


@pytest.mark.parametrize("seed", range(3))
def test_bots_of_known_strength_come_out_in_order(tmp_path, seed):
    for life in (5, 10, 15, 20, 25, 30):
        lines = ["self.turn += 1", f"assert self.turn < {life} + self.luck", ROOMIEST]
        luck = "    luck = __import__('random').randrange(8)\n"
        write(tmp_path, {f"lives{life:02}.py": bot(*lines) + luck})
    results = snakery.run("toroidal", tmp_path, games=30, seed=seed, seats=3)
    assert [player.name[5:] for player in results.players] == ["30", "25", "20", "15", "10", "05"]
    ratings = [player.rating for player in results.players]
    assert ratings == sorted(ratings, reverse=True)
    assert results.players[0].places[1] <= 3 and results.players[-1].places[0] >= 4


def test_until_clear_stops_when_settled_or_at_the_cap():
    clear = snakery.run("classic", ["greedy", "floodfill"], until_clear=True, seed=0)
    assert clear.clear and 5 < clear.games < 40
    assert [(player.name, player.place) for player in clear.players] == [
        ("floodfill", "1"),
        ("greedy", "2"),
    ]
    assert plain(clear) == plain(
        snakery.run("classic", ["greedy", "floodfill"], until_clear=True, seed=0, jobs=1)
    )
    tied = snakery.run("sneks", ["greedy", "greedy"], until_clear=True, games=60, seed=0, **QUICK)
    assert (tied.clear, tied.games, tied.players[0].place) == (False, 60, "1-2")


def test_rating_intervals_cover_the_truth():
    rng, strengths, covered = np.random.default_rng(0), np.linspace(-1, 1, 5), []
    for _ in range(40):
        meetings = HeadToHead(5)
        for number in range(40):
            meetings.add(number, list(range(5)), list(strengths + rng.gumbel(size=5)))
        for truth, (_, (low, high)) in zip(
            1000 + POINTS * strengths, meetings.ratings(), strict=True
        ):
            covered.append(low <= truth <= high)
            assert high - low < 350
    assert np.mean(covered) >= 0.9
