"""A whole unit in real Chromium, from a Canvas roster to a file for Canvas."""

import csv
import io
import os
import textwrap
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from editing import CODE, press, write
from leagues import League, everything_in
from pages import LAPTOP, PHONE, accessibility_faults, scrolls_sideways
from playwright.sync_api import expect

from snakery.goals import read_course
from snakery.goals.goals_file import copy_course

CANVAS = (
    "Student,ID,SIS User ID,SIS Login ID,Section,Team,Snake (9),Current Score\r\n"
    "    Points Possible,,,,,,70.00,(read only)\r\n"
    '"Ash, Kim",101,0071,akim,A,,{},\r\n'
    '"Díaz, José",102,0072,djose,A,Vipers,{},\r\n'
    '"Oak, Zoë",103,0073,zoak,A,Vipers,{},\r\n'
    '"Park, Lee",104,0074,plee,A,,{},\r\n'
    '"Roe, Sam",105,0075,rsam,A,,{},\r\n'
    '"Student, Test",999,,f3a9,A,,,\r\n'
)
PASTE_ABOVE_RETURN = """text => {
    const editor = ace.edit("editor");
    editor.gotoLine(editor.getValue().split("\\n").findIndex(line => /return move/.test(line)) + 1);
    editor.onPaste(text);
}"""
NEAREST = """\
from snakery import Bot


class MyBot(Bot):
    def move(self, view):
        best = view.food[0]
        shortest = view.width * view.height + 1
        for index in range(len(view.food)):
            steps = view.distance(view.food[index])
            if steps < shortest:
                best = view.food[index]
                shortest = steps
        roomy = []
        for move in view.safe_moves():
            if view.room(move) >= view.length:
                roomy.append(move)
        if len(roomy) == 0:
            largest = -1
            for move in view.safe_moves():
                if view.room(move) > largest:
                    largest = view.room(move)
                    roomy = [move]
        if len(roomy) == 0:
            return view.heading
        return view.toward(best, roomy)
"""


@pytest.fixture
def league(tmp_path):
    """It has the first three goals of the built-in course. The third was due yesterday."""
    file = copy_course(read_course("classic"), tmp_path / "course")
    due = (datetime.now(UTC) - timedelta(days=1)).isoformat()
    file.write_text("[[goal]]".join(file.read_text().split("[[goal]]")[:4]) + f"due = {due}\n")
    (roster := tmp_path / "canvas.csv").write_bytes(CANVAS.format(*[""] * 5).encode())
    options = "--roster", roster, "--set=max_ticks=40"
    with League(tmp_path / "league", *options, game="classic", goals=file) as league:
        yield league


@pytest.fixture
def open_link(browser):
    tabs, errors = [], []

    def open_link(link):
        tabs.append(tab := browser.new_page(viewport=LAPTOP))
        tab.set_default_timeout(120_000)
        tab.on("pageerror", lambda error: errors.append(error))
        tab.on("dialog", lambda box: box.accept())
        tab.goto(link)
        tab.get_by_role("button", name="Sign out").wait_for()
        return tab

    yield open_link
    for tab in tabs:
        tab.close()
    assert not errors


def follow(tab, label):
    tab.get_by_role("link", name=label).first.click()


def downloaded(tab, control):
    with tab.expect_download() as download:
        control.click()
    return download.value.path().read_bytes()


def submit(tab, code, points):
    write(tab, code)
    press(tab, "Submit")
    expect(tab.locator("#points")).to_contain_text(f"You have {points} of 30 points")


def hint_of(tab):
    return textwrap.indent(tab.locator("#goal pre").inner_text(), " " * 8)


def look(tab, name):
    if folder := os.environ.get("SCREENSHOTS"):
        tab.screenshot(path=Path(folder, f"{name}.png"))


def test_a_whole_unit(league, open_link):
    teacher = open_link(league.links["Organiser"])
    listing = downloaded(teacher, teacher.get_by_role("button", name="Download links"))
    rows = csv.DictReader(io.StringIO(listing.decode("utf-8-sig")))
    links = {row["SIS Login ID"]: row["link"] for row in rows}

    # Kim sees why the starter misses the first goal, and meets two from their hints alone.
    follow(kim := open_link(links["akim"]), "My bot")
    expect(kim.locator("#goal h2")).to_contain_text("Goal 1: Do not hit the wall")
    look(kim, "first")
    press(kim, "Check")
    expect(kim.locator("#verdict")).to_contain_text("Goal 1 is not met yet")
    expect(kim.locator("#check .death")).to_contain_text("wall")
    kim.frame_locator("#check iframe").locator("canvas").first.wait_for()
    kim.locator("#check .death a").click()
    look(kim, "missed")
    assert not accessibility_faults(kim)
    code = kim.evaluate(CODE).replace("        return move", f"{hint_of(kim)}        return move")
    kim.evaluate(PASTE_ABOVE_RETURN, kim.locator("#goal pre").inner_text())
    assert kim.evaluate(CODE) == code
    press(kim, "Check")
    expect(kim.locator("#verdict")).to_contain_text("Press Submit")
    expect(kim.locator("#points")).to_contain_text("You have 0 of 30")
    submit(kim, code, 10)
    expect(kim.locator("#goal h2")).to_contain_text("Goal 2")
    look(kim, "second")
    submit(kim, code.replace("        move = view.heading\n", hint_of(kim)), 20)
    submit(kim, code, 10)  # Her last version is worse.
    kim.set_viewport_size(PHONE)
    assert not scrolls_sideways(kim)
    kim.close()

    # The team meets all three, but the last too late. Lee gets stuck, and then copies their bot.
    follow(jose := open_link(links["djose"]), "My bot")
    submit(jose, NEAREST, 20)
    expect(jose.locator("#course")).to_contain_text("met late")
    assert "You have 20 of 30" in league.enter(links["zoak"]).get("/bot/goals").text
    follow(lee := open_link(links["plee"]), "My bot")
    write(lee, NEAREST.replace("view.food[0]", "view.fod[0]"))
    press(lee, "Check")
    expect(lee.locator("#message")).to_contain_text("Line 6")
    again, fields = league.enter(links["plee"]), {"code": lee.evaluate(CODE), "goal": 1}
    assert [again.post("/bot/check", data=fields).status_code for _ in range(3)] == [200] * 3
    follow(teacher, "Progress")
    expect(teacher.locator("#stuck")).to_have_text("May be stuck: Park, Lee")
    expect(teacher.locator("#grid")).to_contain_text("fod")
    assert not accessibility_faults(teacher)
    look(teacher, "grid")
    teacher.locator("#stuck a").click()
    expect(teacher.locator(".listing")).to_contain_text("view.fod[0]")

    # Submissions close, and an extension opens them, and the last goal, for Lee alone.
    follow(teacher, "Organiser")
    press(teacher, "Close now")
    follow(teacher, "Park, Lee")
    teacher.get_by_label("Extension in days").fill("2")
    press(teacher, "Extend")
    expect(teacher.locator("#notice")).to_contain_text("2 days later for Park, Lee")
    submit(lee, NEAREST.replace("best", "target").replace("roomy", "good") + "# Mine!\n", 30)
    press(jose, "Submit")
    expect(jose.locator("#message")).to_contain_text("The deadline has passed")
    follow(teacher, "Organiser")
    follow(teacher, "Similar bots")
    expect(teacher.locator("#similar tbody .name")).to_have_count(2)
    assert sorted(teacher.locator("#similar .name").all_inner_texts()) == ["Park, Lee", "Vipers"]
    follow(teacher, "Progress")
    follow(teacher, "Ash, Kim")
    teacher.locator("tr", has=teacher.locator("th", has_text="2")).get_by_role("button").click()
    expect(teacher.locator("#notice")).to_contain_text("Version 2 counts now")
    jose.close()
    lee.close()

    # The teacher's own bot is checked like any other, and is in no list.
    follow(teacher, "My bot")
    write(teacher, NEAREST)
    press(teacher, "Check")
    expect(teacher.locator("#verdict")).to_contain_text("Goal 1 passes")
    expect(teacher.locator("#submit")).to_be_hidden()

    follow(teacher, "Organiser")
    teacher.get_by_label("Games each").fill("1")
    press(teacher, "Run the final")
    press(teacher, "Release to the class")
    follow(teacher, "Marks")
    teacher.get_by_label("column").fill("Snake")
    teacher.get_by_label("first place").fill("5")
    press(teacher, "Work it out")
    expect(teacher.locator("#notes")).to_contain_text("Given 0, as they handed in no bot: Roe, Sam")
    look(teacher, "marks")
    marks = downloaded(teacher, teacher.get_by_role("button", name="Download the marks"))
    # One game leaves all three tied, so each gets half of the 5. Canvas wants it out of 70.
    assert marks.decode() == CANVAS.format(45, 45, 45, 65, 0)

    ((seed,),) = league.query("SELECT value FROM state WHERE key = 'marking seed'")
    paths = "/bot", "/bot/goals", "/bot/marks", "/bot/check/game", "/players/4"
    seen = "".join(everything_in(again.get(path).raise_for_status().text) for path in paths)
    assert seed.decode() not in seen and "It got" not in seen  # That begins a marking's figures.
    assert "It got" in league.organiser().get("/organiser/progress").text
