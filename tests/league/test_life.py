"""The whole life of a contest, with an organiser and three students, in real Chromium."""

import csv
import json
import shlex

import pytest
from editing import CODE, press, write
from leagues import League, zipped
from playwright.sync_api import expect
from support import FIRST_LINE, ROOMIEST, bot, command

MARKUP = "<img src=x onerror=alert(1)>"
CRASHING = bot(f"print({MARKUP!r})", "return 1 / 0")


@pytest.fixture
def open_tab(browser):
    """Each tab is another person's browser. None may have an error, or ask another host."""
    problems, contexts = [], []

    def open_tab(link):
        contexts.append(browser.new_context(timezone_id="Asia/Tokyo"))
        tab, site = contexts[-1].new_page(), link.rpartition("/")[0]
        tab.on("pageerror", lambda error: problems.append(error))
        tab.on("console", lambda line: "Content Security" in line.text and problems.append(line))
        tab.on("request", lambda asked: asked.url.startswith(site) or problems.append(asked.url))
        tab.on(
            "dialog", lambda box: box.accept() if box.type == "confirm" else problems.append(box)
        )
        tab.goto(link)
        return tab

    yield open_tab
    for context in contexts:
        context.close()
    assert not problems


def join(tab, name):
    tab.get_by_label("Your name").fill(name)
    press(tab, "Join")
    tab.link = tab.locator("#notice .secret").inner_text()
    tab.get_by_role("link", name="Write your bot").click()
    expect(tab.locator(".ace_content")).to_contain_text("class CustomSnek")
    return tab


def submit(tab, number):
    press(tab, "Submit")
    expect(tab.locator("#message")).to_have_text(f"Version {number} is entered.")


def test_a_contest_from_joining_to_marks(open_tab, tmp_path):
    with League(tmp_path / "league") as league:
        organiser = open_tab(league.links["Organiser"])
        expect(organiser.locator("h1")).to_have_text("Organiser")
        assert "#" not in organiser.url

        ada = join(open_tab(league.links["Class"]), "Ada")
        adas_link = ada.link
        write_a_first_bot(ada)
        bob = open_tab(f"{league.url}/")
        bob.get_by_label("code").fill(league.log.split("with the code ")[1].split()[0].lower())
        upload_a_zip(join(bob, MARKUP), tmp_path)
        cy = add_a_student_and_a_mark(organiser, open_tab)

        follow_the_ladder(ada, organiser)
        go_back_to_a_version(ada)
        look_after_the_class(organiser, cy)
        organiser.goto(f"{league.url}/players/1")
        press(organiser, "Reset link")
        expect(ada.locator("#offline")).to_contain_text("Open your personal link")
        ada.goto(adas_link)
        expect(ada.locator("#problem")).to_contain_text("does not work")
        ada.goto(organiser.locator(".secret").inner_text())
        expect(ada.locator("#standing")).to_contain_text("Version 2")

        pass_the_deadline(organiser, ada)
        again = run_the_final(organiser, ada)
    stored = json.loads((league.folder / "finals/1/results/results.json").read_text())
    assert json.loads(command(*again[1:], "--json").stdout)["players"] == stored["players"]


def write_a_first_bot(tab):
    expect(tab.locator("#rules")).to_contain_text("get_closest_food")
    write(tab, CRASHING)
    tab.reload()  # The site has not been sent it yet.
    expect(tab.locator("#saved")).to_have_text("Draft saved")
    tab.evaluate("localStorage.clear()")
    tab.reload()
    assert tab.evaluate(CODE) == CRASHING

    press(tab, "Try")
    expect(tab.locator("#message")).to_contain_text(f"Line {FIRST_LINE + 1}: ZeroDivisionError")
    expect(tab.locator(".ace_gutter-cell.ace_error")).to_contain_text(str(FIRST_LINE + 1))
    expect(tab.locator(".faulty-line")).to_be_visible()
    expect(tab.locator("#game")).to_contain_text(MARKUP)
    expect(tab.frame_locator("iframe").locator("#snakes")).to_contain_text("floodfill")
    expect(tab.frame_locator("iframe").locator("#prints")).to_contain_text(MARKUP)
    press(tab, "Submit")
    expect(tab.locator("#standing")).to_have_text("Version 1 cannot play")
    write(tab, bot(ROOMIEST))
    expect(tab.locator(".faulty-line")).to_have_count(0)
    submit(tab, 2)


def upload_a_zip(tab, folder):
    files = {"mine/submission.py": bot("return WAY", top="from helper import WAY")}
    (folder / "mine.zip").write_bytes(zipped(files | {"mine/helper.py": "WAY = 'left'"}))
    tab.locator("#chooser").set_input_files(folder / "mine.zip")
    expect(tab.locator("#files button")).to_have_text(
        ["mine/submission.py plays", "mine/helper.py"]
    )
    expect(tab.locator(".ace_content")).to_contain_text("return WAY")
    submit(tab, 1)


def add_a_student_and_a_mark(organiser, open_tab):
    organiser.get_by_label("Agent").select_option("floodfill")
    press(organiser, "Enter it")
    organiser.get_by_label("A student's name").fill("Cy")
    press(organiser, "Add")
    tab = open_tab(organiser.locator(".secret").inner_text())
    tab.get_by_role("link", name="My bot").click()
    write(tab, bot("self.turn += 1", "assert self.turn < 3, 'private to cy'", ROOMIEST))
    submit(tab, 1)
    return tab


def follow_the_ladder(tab, organiser):
    expect(tab.locator("#standing")).to_contain_text(" of 4")
    tab.get_by_role("link", name="Ladder", exact=True).click()
    expect(tab.locator("#leaderboard tbody tr").first).to_contain_text("floodfill")
    expect(tab.locator("#leaderboard")).to_contain_text(MARKUP)
    expect(tab.locator(".own")).to_contain_text("Ada")
    tab.locator(".games a").first.click()
    expect(tab.locator("#snakes")).to_contain_text("Ada")

    organiser.goto(organiser.url.replace("/players/4", "/projector"))
    expect(organiser.locator("#leaderboard")).to_contain_text("Cy")
    expect(organiser.locator("#snakes")).to_contain_text("Ada")
    tab.goto(organiser.url.replace("/projector", "/"))


def go_back_to_a_version(tab):
    tab.get_by_role("tab", name="Versions").click()
    tab.locator('[data-restore="1"]').click()
    expect(tab.locator(".ace_content")).to_contain_text("1 / 0")
    tab.locator(".ace_content").click()
    tab.keyboard.press("Control+Z")
    assert tab.evaluate(CODE) == bot(ROOMIEST)
    tab.get_by_label("One version").select_option("version 2")
    press(tab, "▶ Play")
    expect(tab.locator("#comparison")).to_contain_text("Version 2 is clearly better")


def look_after_the_class(organiser, cy):
    organiser.goto(organiser.url.replace("/projector", "/organiser"))
    organiser.get_by_role("link", name=MARKUP).click()
    organiser.get_by_label("Name").fill("=Bob")
    press(organiser, "Rename")
    organiser.get_by_role("link", name="Code").click()
    expect(organiser.locator("main")).to_contain_text("WAY = 'left'")
    organiser.get_by_role("link", name="Organiser").click()
    organiser.get_by_role("link", name="Cy").click()
    expect(organiser.locator(".fault")).to_contain_text("private to cy")
    press(organiser, "Remove")
    expect(organiser.locator("#players")).not_to_contain_text("Cy")
    press(cy, "Submit")
    expect(cy.locator("#message")).to_contain_text("Open your personal link")


def pass_the_deadline(organiser, student):
    organiser.get_by_role("link", name="Organiser").click()
    press(organiser, "Close now")
    expect(organiser.locator("#deadline")).to_contain_text("Closed")
    write(student, bot("return 'up'"))
    press(student, "Submit")
    expect(student.locator("#message")).to_contain_text("The deadline has passed")


def run_the_final(organiser, student):
    organiser.get_by_label("Games each").fill("8")
    press(organiser, "Run the final")
    with organiser.expect_download() as download:
        organiser.get_by_role("link", name="Marks as CSV").click()
    with download.value.path().open(encoding="utf-8-sig") as file:
        marks = {row["name"]: row["games"] for row in csv.DictReader(file)}
    assert marks == {"Ada": "8", "'=Bob": "8"}
    press(organiser, "Release")
    expect(organiser.locator(".final")).to_contain_text("released")

    student.reload()
    student.get_by_role("link", name="Final results").click()
    student.get_by_role("link", name="Read your feedback").click()
    expect(student.locator("h1")).to_have_text("Ada")
    student.get_by_role("link", name="Final results").click()
    student.get_by_role("link", name="Read your feedback").click()
    student.get_by_role("link", name="Best game").click()
    expect(student.locator("#snakes")).to_contain_text("=Bob")
    return shlex.split(organiser.locator(".final pre").inner_text())
