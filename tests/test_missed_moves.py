"""A move that a bot missed is never shown as one that it chose."""

import json
import shutil

import pytest
from msgspec.structs import replace
from support import command, write

import snakery
from snakery import Replay, post_mortems
from snakery.arena.misses import load_with_misses
from snakery.views.web.viewer import FAULT_IN_PUBLIC, as_seen_by

BOT = """\
def move(game_state):
    turn = game_state["turn"]
    if turn == 1:
        return "sideways"
    if turn >= 3:
        raise KeyError("<b>lost")
    return {"move": "right"}
"""
WHY = "main.py:6: KeyError: '<b>lost'"


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = write(tmp_path_factory.mktemp("work"), {"ada/main.py": BOT})
    snake = {"id": "me", "body": [{"x": x, "y": 3} for x in (2, 1, 0)]}
    start = json.dumps({"board": {"width": 7, "height": 7, "snakes": [snake]}})
    settings = {"position": start, "timeout": 60_000}
    snakery.run("battlesnake", [folder / "ada"], games=1, settings=settings, out=folder / "out")
    return folder / "out"


def replay_in(results):
    return next(results.glob("replays/*"))


def test_a_post_mortem_says_which_moves_were_missed_and_why(results):
    (death,) = post_mortems(Replay.load(replay_in(results)), 0)
    assert death.last_moves == ["right", "missed", "right", "missed", "missed"]
    assert death.headline.endswith("(wall-collision), after it missed its move.")
    assert f"It missed its move at tick 4, and kept going. {WHY}" in death.remarks()
    report = (results / "report.html").read_text("utf-8")
    assert "It missed its move at tick 4" in report and "<b>lost" not in report


def test_an_analysis_does_too(results):
    printed = command("analyse", replay_in(results), "--nodes", 500).stdout
    assert "Tick 4: ada missed its move and kept going right (0%)" in printed
    assert "ada missed its move at tick 1. main.py:1: It returned 'sideways'" in printed
    assert f"ada missed its move at tick 3, and 1 more up to tick 4. {WHY}" in printed


def test_an_older_replay_gets_its_reasons_from_its_folder(results, tmp_path):
    path = replay_in(shutil.copytree(results, tmp_path / "old"))
    replay = Replay.load(path)
    replace(replay, misses={}).save(path)
    assert load_with_misses(path).misses == replay.misses and list(replay.misses[0]) == [1, 3, 4]


def test_only_its_author_sees_why(results):
    replay = Replay.load(replay_in(results))
    assert as_seen_by(replay, [0], {}).misses[0][4] == WHY
    assert set(as_seen_by(replay, [], {}).misses[0].values()) == {FAULT_IN_PUBLIC}


def test_the_link_to_the_first_fault_shows_it(results, page):
    page.goto(next(results.glob("feedback/*.html")).as_uri())
    page.get_by_role("link", name="First fault").click()
    fault = page.frame_locator("iframe").locator("#fault:visible")
    assert fault.inner_text().startswith("ada missed its move. main.py:1: It returned 'sideways'")


def test_a_summary_of_losses_names_the_fault_and_its_goal_repeats_it(results, tmp_path):
    printed = command("deaths", results, "--goals", tmp_path).stdout
    assert "It missed moves in 1 of its losses" in printed and f"losses: {WHY}" in printed
    assert "At tick 4 it gave no move (0%)" in printed
    assert (
        WHY.partition(": ")[2]
        in snakery.ask(results / "../ada", tmp_path / "game1-tick4.json").fault
    )
