"""Summing up a player's losses, and saving their turning points as goals."""

import json
import shutil
import zipfile
from collections import Counter

import pytest
from support import ROOT, by_name, command, words_of

import snakery
from snakery import InputError, Replay
from snakery.arena.losses import games_in, tally
from snakery.cli.losses import LossOptions, sum_up
from snakery.goals import Grading, read_course
from snakery.league.publish import Publication

ADA = '"ada" \\ [b]'


@pytest.fixture(scope="module")
def duels(tmp_path_factory):
    """Three players duel, so one has a bye in each round."""
    out = tmp_path_factory.mktemp("work") / "my duels"
    players = {ADA: "greedy", "bob": "floodfill", "cy": "random"}
    return snakery.run("battlesnake", players, games=30, seats=2, seed=0, jobs=1, out=out), out


def summed_up(capsys, folder, player=None, goals=None):
    capsys.readouterr()
    sum_up(folder, LossOptions(player, goals, 3, as_json=True))
    return json.loads(capsys.readouterr().out)["players"]


def points_of(goals, players):
    with Grading(read_course(goals), players, seed=1, jobs=1) as grading:
        return {player.name: player.points for player in grading.mark().players}


def test_the_counts_are_those_of_the_games(duels):
    results, out = duels
    (own,) = (one.summary() for one in tally(games_in(out), ADA))
    rows = [row for row in results.rows() if row["player"] == ADA]
    lost = [row for row in rows if not row["won"]]
    assert (own.games, own.losses) == (30, len(lost))
    assert own.by_cause == by_name(results)[ADA].deaths
    for stage in own.by_stage:
        ticks = range(stage.first_tick, stage.last_tick + 1)
        assert stage.losses == sum(row["ticks"] in ticks for row in lost)
        assert stage.reached == sum(row["ticks"] >= stage.first_tick for row in rows)
    assert sum(stage.losses for stage in own.by_stage) == own.losses
    met, behind, hit = Counter(), Counter(), Counter()
    for row in rows:
        replay, rival = Replay.load(row["replay"]), 1 - row["seat"]
        met[name := replay.players[rival]] += 1
        behind[name] += replay.standings[rival].won
        hit[name] += replay.standings[row["seat"]].by == rival
    counted = {one.name: (one.games, one.behind, one.hit) for one in own.by_opponent}
    assert counted == {name: (met[name], behind[name], hit[name]) for name in ("bob", "cy")}


def test_only_the_typical_games_are_opened_and_a_lost_one_is_passed_over(
    duels, tmp_path, capsys, monkeypatch
):
    out, load, opened = shutil.copytree(duels[1], tmp_path / "out"), Replay.load, []
    monkeypatch.setattr(Replay, "load", lambda path: opened.append(path) or load(path))
    (own,) = summed_up(capsys, out, ADA)
    assert [game["replay"] for game in own["typical"]] == opened and len(opened) == 3
    assert [game["cause"] for game in own["typical"]] == list(own["by_cause"])[:3]
    (out / opened[0]).unlink()
    (again,) = summed_up(capsys, out, ADA)
    assert again["typical"][:2] == own["typical"][1:] and again["losses"] == own["losses"]


def test_the_loser_misses_its_turning_points_and_a_strong_player_meets_them(duels, tmp_path):
    done = command("analyse", duels[1], "--player", ADA, "--goals", tmp_path, "--most", 3)
    assert f"{ADA} lost" in done.stdout and done.stdout.count("Better was") == 3
    watch = next(line for line in done.stdout.splitlines() if "Watch: " in line)
    assert ADA in Replay.load(words_of(watch)[-1]).players
    assert points_of(tmp_path, ["greedy", "tactician"]) == {"greedy": 0, "tactician": 3}
    with pytest.raises(InputError, match=r"already holds goals\.toml"):
        sum_up(duels[1], LossOptions(ADA, tmp_path, 3, as_json=False))


def test_a_published_bye_has_its_players_in_their_seats(duels):
    site = Publication(duels[1], every_game=True, nicknames=True)
    games = map(Replay.load, sorted(duels[1].glob("replays/*")))
    assert [*site.games.values()] == [[site.nicknames[n] for n in one.players] for one in games]


def test_in_other_games_the_rules_find_the_turning_points(tmp_path, capsys):
    snakery.run("classic", "greedy", games=6, seed=0, width=8, height=8, out=tmp_path / "out")
    (own,) = summed_up(capsys, tmp_path / "out", goals=tmp_path / "goals")
    assert (own["losses"], own["by_opponent"], len(own["turning_points"])) == (6, [], 3)

    class Careful(snakery.Agent):
        def move(self, game, seat=0):
            return max(game.safe_moves(), key=lambda move: ticks_left(game, move, 40))

    assert points_of(tmp_path / "goals", ["greedy", Careful]) == {"greedy": 0, "Careful": 3}


def ticks_left(game, move, most):
    (game := game.clone()).step(move)
    best = 0
    for then in () if game.done or not most else game.safe_moves():
        if (best := max(best, 1 + ticks_left(game, then, most - 1))) == most:
            break
    return best


@pytest.mark.parametrize("version", [1, 2])
def test_stored_folders_of_each_format(version, tmp_path, capsys):
    with zipfile.ZipFile(ROOT / f"tests/stored/class-v{version}.zip") as archive:
        archive.extractall(tmp_path)
    ranked = by_name(snakery.Results.load(tmp_path / "results"))
    everyone = summed_up(capsys, tmp_path / "results")
    assert {one["name"] for one in everyone} == {name for name in ranked if ranked[name].games}
    assert all(one["losses"] <= 2 - ranked[one["name"]].wins for one in everyone)
    sum_up(tmp_path / "results", LossOptions("s1", None, 3, as_json=False))
    assert "it was outscored" in capsys.readouterr().out


def test_a_folder_of_loose_replays_and_one_of_nothing(duels, tmp_path, capsys):
    with pytest.raises(InputError, match="holds no games"):
        summed_up(capsys, tmp_path)
    replays = [Replay.load(shutil.copy(one, tmp_path)) for one in duels[1].glob("replays/00001*")]
    (tmp_path / "cut.replay").write_bytes(b"SNAKERY")
    games = {one["name"]: one["games"] for one in summed_up(capsys, tmp_path)}
    assert games == Counter(name for replay in replays for name in replay.players)
    with pytest.raises(InputError, match="add --player"):
        summed_up(capsys, tmp_path, goals=tmp_path / "goals")
