"""`snakery compare`, on real players."""

import json
import pickle

import pytest
from battlesnakes import main_py, request
from support import git, write
from typer.testing import CliRunner

import snakery
from snakery import InputError, Replay
from snakery.arena.audit import discrepancies
from snakery.arena.positions import PositionsRunner
from snakery.cli import app
from snakery.league.publish import Publication

QUICK = {"seed": 1, "jobs": 1}
SMALL = {"turn_limit": 60, "world.rows": 15, "world.columns": 15, "world.food_count": 5}


def replays(folder):
    return [Replay.load(file) for file in sorted(folder.glob("replays/*"))]


def cli(*words):
    return CliRunner().invoke(app, [*map(str, words)], catch_exceptions=False)


def figures(verdict):
    return verdict.verdict, verdict.games, verdict.difference, verdict.interval


@pytest.mark.parametrize(
    ("game", "settings", "unit"),
    [("battlesnake", {}, "Elo"), ("classic", {"width": 8}, "score"), ("sneks", SMALL, "score")],
)
def test_the_better_player_is_found_and_the_worse_one_is_not(game, settings, unit):
    better = snakery.compare(game, "floodfill", "random", settings=settings, **QUICK)
    assert better and (better.verdict, better.unit) == ("better", unit)
    assert 0 < better.interval[0] <= better.difference <= better.interval[1]
    worse = snakery.compare(game, "random", "floodfill", settings=settings, **QUICK)
    assert not worse and worse.verdict == "not better" and worse.difference < 0


def test_an_unchanged_player_is_not_better_and_is_no_worse():
    same = snakery.compare("battlesnake", "new=greedy", "greedy", **QUICK)
    assert (same.verdict, same.difference) == ("not better", 0) and same.games < 333
    assert any("are the same" in note for note in same.notes)
    assert snakery.compare("battlesnake", "greedy", "greedy", no_worse=True, **QUICK).passed
    worse = snakery.compare("battlesnake", "random", "greedy", no_worse=True, **QUICK)
    assert worse.verdict == "worse"


def test_a_duel_is_played_twice_from_each_start_and_resumes(tmp_path):
    def play(**more):
        return snakery.compare("battlesnake", "floodfill", "greedy", **more)

    begun = play(games=7, out=tmp_path, **QUICK)
    assert (begun.verdict, begun.games) == ("undecided", 6)
    games = replays(tmp_path)
    assert len({game.seed for game in games}) == 3
    for first, second in zip(games[::2], games[1::2], strict=True):
        assert (first.seed, first.players) == (second.seed, second.players[::-1])
    resumed = play(out=tmp_path, jobs=2)
    assert figures(resumed) == figures(play(**QUICK)) and resumed.verdict == "better"
    assert not discrepancies(tmp_path)
    assert [one.place for one in snakery.Results.load(tmp_path).players] == ["1", "2"]
    with pytest.raises(InputError, match="changed: margin"):
        play(out=tmp_path, margin=20)


def test_both_get_the_same_start_seat_and_opponents(tmp_path):
    against = {"m": "greedy", "b": "random", "y": "floodfill"}
    how = {"against": against, "seats": 3, "games": 6, "out": tmp_path, **QUICK}
    verdict = snakery.compare("battlesnake", "z=floodfill", "a=greedy", **how)
    games = replays(tmp_path)
    for new, old in zip(games[::2], games[1::2], strict=True):
        assert new.seed == old.seed and len(new.players) == 3
        assert [{"z": "a"}.get(name, name) for name in new.players] == old.players
    assert {name for game in games for name in game.players} == {*"zamby"}
    assert len({game.players.index("z") for game in games[::2]}) > 1
    new, old = (
        [game.standings[game.players.index(name)].measures["score"] for game in games[n::2]]
        for n, name in enumerate("za")
    )
    assert verdict.difference == pytest.approx((sum(new) - sum(old)) / 6)
    assert not discrepancies(tmp_path) and len(snakery.Results.load(tmp_path).rows()) == 12
    assert "Tick" in cli("deaths", next(tmp_path.glob("replays/*"))).output.title()
    with pytest.raises(InputError, match="changed: m"):
        snakery.compare(
            "battlesnake", "z=floodfill", "a=greedy", **how | {"against": against | {"m": "random"}}
        )


def test_games_start_from_a_folder_of_positions(tmp_path):
    starts = {f"{n}.json": json.dumps(request([(1, 1)], [(4, 4)], size=(n, n))) for n in (6, 8)}
    folder, out = write(tmp_path / "starts", starts), tmp_path / "out"
    snakery.compare("battlesnake", "greedy", "greedy", positions=folder, games=12, out=out, **QUICK)
    widths = [game.settings["width"] for game in replays(out)]
    assert {*widths} == {6, 8} and widths[::2] == widths[1::2] and not discrepancies(out)
    sent = pickle.loads(pickle.dumps(PositionsRunner("battlesnake", {}, folder)))
    assert [runner.settings.width for runner in sent.runners] == [6, 8]
    for text, message in (
        (json.dumps(request([(1, 1)])), "numbers of snakes"),
        ("{", "9.json is no"),
    ):
        write(folder, {"9.json": text})
        with pytest.raises(InputError, match=message):
            snakery.compare("battlesnake", "greedy", "greedy", positions=folder)


def test_a_bot_that_misses_moves_gets_no_verdict_unless_that_is_allowed(tmp_path):
    bot = write(tmp_path / "shaky", {"main.py": main_py("1 / (turn - 1)")})
    how = "--seed=1", "--jobs=1", "--set=timeout=9000"
    stopped = cli("compare", "battlesnake", bot, "floodfill", *how)
    assert stopped.exit_code == 1 and "main.py:7" in stopped.stdout
    assert "no verdict" in stopped.stdout and "after 2 games" in stopped.stdout
    capped = cli("compare", "battlesnake", bot, "floodfill", *how, "--allow-faults", "--games=2")
    assert "needs more games" in capped.stdout and "add --allow-faults" not in capped.stdout
    words = "compare", "battlesnake", "floodfill", bot, *how
    broken = cli(*words)
    assert broken.exit_code == 1 and "no verdict" in broken.stdout
    assert "10 of 10 games" in broken.stdout and "mostly fails" in broken.stdout
    allowed = cli(*words, "--allow-faults", "--json")
    found = json.loads(allowed.stdout)
    assert (allowed.exit_code, found["verdict"], found["faulty"]) == (0, "better", ["shaky"])
    assert found["interval"][0] <= found["difference"] <= found["interval"][1]
    how = {"against": bot, "games": 2, "timeout": 9000, **QUICK}
    beside = snakery.compare("battlesnake", "floodfill", "greedy", **how)
    assert not beside.faulty and any("The opponent shaky" in note for note in beside.notes)
    write(bot, {"main.py": main_py(top="import nothing")})
    with pytest.raises(InputError, match="shaky cannot play"):
        snakery.compare("battlesnake", bot, "greedy")


def test_a_repair_passes_and_is_marked_as_not_clean(tmp_path):
    rare = "1 / (turn != 1 or game_state['you']['head']['x'] > 2)"
    bot, out = write(tmp_path / "shaky", {"main.py": main_py(rare)}), tmp_path / "out"
    how = {"no_worse": True, "timeout": 9000, "out": out, **QUICK}
    found = snakery.compare("battlesnake", "floodfill", bot, **how)
    failed = sum(bool(game.misses) for game in replays(out))
    assert found.passed and 0 < found.faults["shaky"].games == failed <= found.games / 2
    assert found.to_dict()["clean"] is False
    for text in str(found), (out / "report.html").read_text("utf-8"):
        assert "(not clean)" in text and f"in {failed} of {found.games} games (main.py:7" in text
    assert str(snakery.compare("battlesnake", "floodfill", bot, **how)) == str(found)


def test_the_losses_and_the_site_of_a_comparison_have_its_opponents(tmp_path):
    out, against = tmp_path / "out", {"floodfill": "floodfill", "s123": "floodfill"}
    snakery.compare("battlesnake", "greedy", "random", against=against, games=4, out=out, **QUICK)

    def losses(folder, player, *more):
        done = cli("deaths", folder, "--player", player, "--json", *more)
        assert "left out:" not in done.output
        return json.loads(done.stdout)["players"][0]

    own = losses(out, "random", "--goals", tmp_path / "goals")
    assert {one["name"] for one in own["by_opponent"]} == {*against} and own["turning_points"]
    assert losses(out / "replays", "random")["typical"][0]["game"] == own["typical"][0]["game"]
    assert losses(out, "s123")["games"] == 8
    public = [[{"s123": "Opponent 2"}.get(n, n) for n in game.players] for game in replays(out)]
    assert list(Publication(out, every_game=True).games.values()) == public
    (out / "results.sqlite").unlink()
    assert losses(out, "random")["typical"][0]["game"] == own["typical"][0]["game"]


def test_a_verdict_claims_no_more_than_its_interval():
    how = {"width": 7, "height": 7, "seed": 0, "jobs": 1}
    found = snakery.compare("classic", "greedy", "floodfill", measure="won", **how)
    assert found.interval[1] > found.margin and f"under {found.interval[1]:.3f}" in str(found)
    early = snakery.compare("classic", "greedy", "floodfill", games=1, **how)
    assert early.to_dict()["interval"] is None and "too few games" in str(early)


def test_an_interrupted_comparison_says_if_it_resumes(tmp_path, monkeypatch):
    def interrupt(*given):
        raise KeyboardInterrupt

    monkeypatch.setattr("snakery.arena.compare.PairedContest.decide", interrupt)
    words = "compare", "classic", "greedy", "random", "--jobs=1"
    assert "resumes" in cli(*words, "--out", tmp_path).output
    assert "resumes" not in cli(*words).output


@pytest.mark.parametrize(
    ("new", "old", "message"),
    [
        ("ada:NOISE", "greedy", "as ada:NOISE=VALUE"),
        ("ada@HEAD:NOISE", "greedy", "as ada@HEAD:NOISE=VALUE"),
        ("ada@HEAD:NOISE=2", "greedy", "No file of ada@HEAD mentions"),
        ("ada", "adda@HEAD", "Did you mean 'ada@HEAD'"),
        ("new=ada", "new=ada@HEAD", "Two different players are named 'new'"),
    ],
)
def test_a_mistyped_player_is_explained(new, old, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    bot = write(tmp_path / "ada", {"main.py": main_py()})
    for words in ["init"], ["add", "."], ["commit", "-m", "First"]:
        git("-C", bot, *words)
    with pytest.raises(InputError, match=message):
        snakery.compare("battlesnake", new, old)


def test_another_measure_tells_apart_players_that_both_fill_the_board():
    how = {"width": 6, "height": 6, **QUICK}
    tied = snakery.compare("classic", "shortcut", "hamilton", **how)
    assert tied.verdict == "not better" and any("-ticks" in note for note in tied.notes)
    assert snakery.compare("classic", "shortcut", "hamilton", measure="-ticks", **how).passed


@pytest.mark.parametrize(
    ("game", "how", "message"),
    [
        ("classic", {"against": "random"}, "everyone plays alone"),
        ("classic", {"measure": "lenght"}, "Did you mean 'length'"),
        ("classic", {"risk": 5}, "risk = 5.* is out of range"),
        ("classic", {"margin": float("nan")}, "margin"),
        ("classic", {"margin": 0}, "give a larger one, above 0"),
        ("classic", {"positions": "nowhere"}, "holds 0 positions"),
        ("battlesnake", {"margin": 5000}, "in Elo"),
        ("battlesnake", {"duel": True, "against": "random"}, "leave out --duel or --against"),
        ("battlesnake", {"duel": True, "seats": 4}, "board of two"),
    ],
)
def test_a_mistake_is_explained(game, how, message):
    with pytest.raises(InputError, match=message):
        snakery.compare(game, "floodfill", "greedy", jobs=1, **how)
