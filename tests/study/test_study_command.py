"""`snakery study`, and the folder that it leaves."""

import csv
import os
import re
import threading
from pathlib import Path
from statistics import fmean

import pytest
from pages import PHONE, accessibility_faults, scrolls_sideways
from playwright.sync_api import expect
from support import command, hold_open, write
from typer.testing import CliRunner

from snakery.cli import app
from snakery.errors import InputError
from snakery.replay import Replay
from snakery.study import report
from snakery.study.claims import evaluate_claims
from snakery.study.plan import LADDER, StudyPlan, StudySize
from snakery.study.play import play_study
from snakery.study.study_folder import StudyFolder
from snakery.views.web.replay_list import ReplayList

TINY = ["--games", "2", "--seed", "3", "--set", "max_ticks=40"]


def everything_in(folder):
    paths = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def rows(path):
    return list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))


def study_here(*arguments):
    return CliRunner().invoke(app, ["study", *map(str, arguments)], catch_exceptions=False)


@pytest.fixture(scope="module")
def folder(study, tmp_path_factory):
    path = tmp_path_factory.mktemp("study")
    StudyFolder(path, report.FILE_NAMES).replace_study(
        report.contents(study, evaluate_claims(study))
    )
    return path


def test_the_report_stands_alone_and_each_claim_links_a_replay(folder, study):
    page, library = (folder / "report.html").read_text("utf-8"), ReplayList(folder)
    claims = re.findall(r'<div class="claim">.*?</div>', page, re.S)
    assert len(claims) == len(evaluate_claims(study)) and all('href="replays/' in c for c in claims)
    assert "<svg" in page and not re.search(r"<script|<link|src=|\bnan\b", page)
    for link in set(re.findall(r'href="([^#"]+)', page)):
        Replay.load(library.file(link)).verify()


def test_the_report_explains_itself_and_fits_a_phone(folder, page):
    page.goto((folder / "report.html").as_uri())
    expect(page.locator("#agents tr")).to_have_count(len(LADDER))
    expect(page.get_by_text("This is a quick study")).to_be_visible()
    page.set_viewport_size(PHONE)
    heights = "[...document.querySelectorAll('svg text')].map((t) => t.getBoundingClientRect())"
    assert min(page.evaluate(f"{heights}.map((box) => box.height)")) >= 10
    assert not scrolls_sideways(page) and not accessibility_faults(page)


def test_the_tables_agree_with_the_games_and_their_replays(folder):
    games = rows(folder / "games.csv")
    assert len(games) == 12 * len(LADDER) and {game["censored"] for game in games} == {"0", "1"}
    for game in games:
        replay = Replay.load(folder / game["replay"])
        assert (replay.players, replay.seed) == ([game["agent"]], int(game["seed"]))
        assert replay.standings[0].measures["score"] == int(game["score"])
    for score, fate in zip(rows(folder / "scores.csv"), rows(folder / "survival.csv"), strict=True):
        own = [game for game in games if game["agent"] == score["agent"]]
        assert float(score["score"]) == pytest.approx(fmean(int(game["score"]) for game in own))
        censored = 100 * fmean(game["end"] == "limit" for game in own)
        assert float(fate["censored_percent"]) == pytest.approx(censored)


def test_the_files_do_not_depend_on_jobs(tmp_path):
    run = command("study", *TINY, "--jobs", 1, cwd=tmp_path)
    assert run.returncode == 0 and "equations hold" in run.stdout, run.stderr
    assert "Warning" not in run.stderr
    study_here(*TINY, "--jobs", 3, "--out", tmp_path / "other")
    assert everything_in(tmp_path / "serpent-study") == everything_in(tmp_path / "other")


@pytest.mark.filterwarnings("error")
def test_a_study_with_nothing_to_measure(tmp_path):
    bare = ["walls=0", "hazards=0", "starve_after=0", "max_thickness=1", "max_ticks=1"]
    study_here("--games", 2, "--out", tmp_path, *(f"--set={change}" for change in bare))
    assert {row["measured"] for row in rows(tmp_path / "accounts.csv")} == {""}


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--games", "1"], "games = 1 is out of range"),
        (["--jobs", "0"], "jobs = 0 is out of range"),
        (["--set", "max_ticks=none"], "needs max_ticks"),
        (["--set", "iron.odds=0.5"], "add up to"),
    ],
)
def test_bad_input_writes_nothing(tmp_path, arguments, words):
    with pytest.raises(InputError, match=words):
        study_here("--out", tmp_path / "new", *arguments)
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["report.html", "games.csv", "study.json", "replays/a.replay"])
def test_other_files_are_never_overwritten(tmp_path, name):
    write(tmp_path, {name: "mine"})
    with pytest.raises(InputError, match="give --out a new folder"):
        study_here(*TINY, "--out", tmp_path)
    assert everything_in(tmp_path) == {name: b"mine"}


def test_a_study_replaces_a_broken_one_and_keeps_the_rest(tmp_path, monkeypatch):
    def fail_on_the_report(partial, path):
        if path.name == "report.html":
            raise KeyboardInterrupt
        os.replace(partial, path)  # noqa: PTH105

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Path, "replace", fail_on_the_report)
        StudyFolder(tmp_path, []).replace_study(
            {"replays/old.replay": b"old", "report.html": b"old"}
        )
    assert "replays/old.replay" in everything_in(tmp_path)
    write(tmp_path, {"replays/mine.replay": "mine"})
    StudyFolder(tmp_path, ["report.html"]).replace_study({"report.html": b"new"})
    assert everything_in(tmp_path).keys() == {"report.html", "study.json", "replays/mine.replay"}
    with pytest.raises(InputError, match=r"mine\.replay"):
        StudyFolder(tmp_path, []).replace_study({"replays/mine.replay": b"new"})


def test_files_that_are_open_elsewhere_cost_no_study(tmp_path, monkeypatch, caplog):
    old = {"games.csv": b"old", "gone.csv": b"old", "report.html": b"old"}
    new = {"games.csv": b"new", "report.html": b"new"}
    StudyFolder(tmp_path, old).replace_study(old)
    held = hold_open(monkeypatch, tmp_path / "games.csv", tmp_path / "gone.csv")
    StudyFolder(tmp_path, new).replace_study(new)
    expected = old | {"games (2).csv": b"new", "report.html": b"new"}
    assert expected.items() <= everything_in(tmp_path).items() and "games (2).csv" in caplog.text
    held.clear()
    StudyFolder(tmp_path, new).replace_study(new)
    assert everything_in(tmp_path).keys() == {*new, "games (2).csv", "study.json"}


def test_a_manifest_nested_without_end_is_refused(tmp_path):
    write(tmp_path, {"study.json": '{"other": ' + "[" * 10**6})
    with pytest.raises(InputError, match="no study wrote"):
        StudyFolder(tmp_path, [])


def test_an_interrupt_stops_the_games_under_way():
    def interrupt(done):
        raise KeyboardInterrupt

    before = threading.active_count()
    with pytest.raises(KeyboardInterrupt):
        play_study(StudyPlan(StudySize(games=2, jobs=13), 0, {"max_ticks": 50_000}), interrupt)
    assert threading.active_count() == before
