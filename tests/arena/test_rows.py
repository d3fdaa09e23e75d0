"""Results as text, and as a row for each player and game."""

import csv
import pickle
import zipfile
from collections import Counter

import pandas as pd
import pytest
from support import ROOT, SETUPS, command

import snakery
from snakery import InputError, Replay, Results

NAME = "=1+1 [red]<b>:smile:"


class Quitter(snakery.Bot):
    def move(self, view):
        assert view.ticks < 30
        return view.toward(view.nearest_food)


def contest(name, **options):
    settings = {key: value for key, value in SETUPS[name].items() if key != "players"}
    players = {NAME: "random", "b": "greedy", "c": "floodfill", "d": "greedy", "e": "random"}
    if name == "serpent":
        players["e"] = Quitter
    return snakery.run(name, players, seed=3, jobs=1, settings=settings, **options)


def assert_rows_add_up(results):
    table = pd.DataFrame(results.rows())
    assert len(table) == sum(player.games for player in results.players)
    for player in (one for one in results.players if one.games):
        own = table[table.player == player.name]
        assert own.game.tolist() == list(range(1, results.games + 1))
        assert own[list(player.mean)].mean().to_dict() == pytest.approx(player.mean)
        assert (own.won.sum(), Counter(own.end)) == (player.wins, player.ends)
        assert {cause: own[f"deaths_{cause}"].sum() for cause in player.deaths} == player.deaths
    return table


def test_a_failed_game_is_counted_as_on_the_leaderboard():
    results = contest("serpent", games=4)
    table = assert_rows_add_up(results)
    failed = table[table.fault.notna()]
    assert results.failures_last and set(failed.player) == {"e"} and set(failed.place) == {5}
    assert pickle.loads(pickle.dumps(results)).rows() == results.rows()


@pytest.mark.parametrize(("name", "seats"), [("classic", None), ("space", 3)])
def test_rows_tell_of_their_replays_however_they_are_got(name, seats, tmp_path):
    contest(name, games=2, seats=seats, out=tmp_path / "out")
    resumed = contest(name, games=4, seats=seats, out=tmp_path / "out")
    assert_rows_add_up(resumed)
    for row in resumed.rows():
        replay, seat = Replay.load(row["replay"]), row.get("seat", 0)
        assert (replay.seed, replay.players[seat]) == (row["seed"], row["player"])
        assert replay.standings[seat].measures["score"] == row["score"]
        if seats:
            *_, last = replay.frames()
            assert row["place"] == next(one.place for one in last.result if one.seat == seat)
    stored = Results.load(tmp_path / "out")
    assert (stored.rows(), str(stored)) == (resumed.rows(), str(resumed))
    unstored = contest(name, games=4, seats=seats).rows()
    assert unstored == [{k: v for k, v in row.items() if k != "replay"} for row in stored.rows()]


def test_the_commands_print_and_export_what_python_does(tmp_path):
    options = ["--games=3", "--seed=1", "--out=out", "--csv=out/run.csv"]
    ran = command("run", "classic", "greedy", "random", *options, cwd=tmp_path)
    shown = command("results", "out", "--csv", "again.csv", cwd=tmp_path)
    assert ran.stdout == shown.stdout, ran.stderr + shown.stderr
    assert str(Results.load(tmp_path / "out")).split() == ran.stdout.split()
    assert (tmp_path / "out" / "run.csv").read_bytes() == (tmp_path / "again.csv").read_bytes()
    assert len(pd.read_csv(tmp_path / "again.csv").query("player == 'greedy'")) == 3
    refused = command("run", "classic", "greedy", "--csv", tmp_path / "no" / "games.csv")
    assert refused.returncode == 2 and "Cannot write" in refused.stderr and not refused.stdout


def test_names_stay_text(tmp_path):
    results = contest("classic", games=1)
    results.to_csv(tmp_path / "games.csv")
    rows = csv.DictReader((tmp_path / "games.csv").read_text("utf-8-sig").splitlines())
    assert next(rows)["player"] == "'" + NAME and NAME in str(results)
    assert "match_log" not in results.to_dict()


@pytest.mark.parametrize("version", [1, 2])
def test_stored_folders_give_rows(version, tmp_path):
    zipfile.ZipFile(ROOT / "tests" / "stored" / f"class-v{version}.zip").extractall(tmp_path)
    results = Results.load(tmp_path / "results")
    for row in assert_rows_add_up(results).itertuples():
        assert Replay.load(row.replay).seed == row.seed
    assert results.players[0].name in str(results)


def test_a_folder_that_cannot_be_read(tmp_path):
    with pytest.raises(InputError, match="not a results folder"):
        Results.load(tmp_path)
    contest("classic", games=1, out=tmp_path)
    published = tmp_path / "results.json"
    published.write_text(published.read_text().replace('"games": 1', '"games": 2'))
    with pytest.raises(InputError, match="lost some of its games"):
        Results.load(tmp_path)
    published.write_bytes(b'{"game": "\xff"}')
    with pytest.raises(InputError, match="is damaged"):
        Results.load(tmp_path)
    published.unlink()
    with pytest.raises(InputError, match="did not finish"):
        Results.load(tmp_path)
