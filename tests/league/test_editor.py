"""The student's editor in real Chromium: its files, its drafts, and two texts that differ."""

import itertools
import re

import pytest
from editing import CODE, Computer, append, press, save, write
from leagues import League, zipped
from pages import PHONE, accessibility_faults, scrolls_sideways
from playwright.sync_api import expect
from support import ROOMIEST, bot

CURSOR = "ace.edit('editor').getCursorPosition()"
numbers = itertools.count()


@pytest.fixture(scope="module")
def league(tmp_path_factory):
    with League(tmp_path_factory.mktemp("editor") / "league") as league:
        yield league


@pytest.fixture
def student(league):
    student = league.student(f"student {next(numbers)}")
    yield student
    league.organiser().post(f"/players/{student.id}/removed", data={"removed": "yes"})


@pytest.fixture
def computer(browser, student):
    """Each call gives another browser in which the student is signed in."""
    computers = []

    def computer(**options):
        computers.append(Computer(browser, student, **options))
        return computers[-1]

    yield computer
    for one in computers:
        one.close()


def draft_of(student):
    return {
        one["name"]: one.get("text") for one in student.get("/bot/draft").json()["bot"]["files"]
    }


def answer(tab, label, text=""):
    tab.once("dialog", lambda box: box.accept(text))
    press(tab, label)


def test_a_lost_answer_a_hang_and_a_closed_tab_lose_nothing(computer, student):
    tab = (laptop := computer()).open()
    for number, fate in enumerate(["answer lost", "bad gateway"]):
        laptop.fail(fate)
        write(tab, f"# text {number}")
        save(tab, "Not saved. The site does not answer")
    laptop.fail("delivered")
    append(tab, " and more")
    save(tab)
    assert draft_of(student) == {"submission.py": "# text 1 and more"}

    laptop.fail("hung")
    with tab.expect_request(lambda asked: "/bot/draft" in asked.url):
        append(tab, ", unsent")
    laptop.skip(10)
    expect(tab.locator("#saved")).to_contain_text("Not saved")
    tab.close()
    tab = laptop.open()
    assert tab.evaluate(CODE) == "# text 1 and more, unsent"

    laptop.fail("delivered")
    append(tab, "\nself")
    tab.keyboard.type(".sa")
    expect(tab.locator(".ace_completion-highlight").first).to_have_text("sa")
    tab.keyboard.press("Enter")
    laptop.skip(10)
    save(tab)
    assert draft_of(student) == {"submission.py": "# text 1 and more, unsent\nself.safe_moves"}


def test_an_idle_tab_catches_up_and_the_student_picks_when_two_differ(computer, student):
    student.post("/bot/draft", data={"code": "one\ntwo\nthree\n"})
    phone, desktop = computer(viewport=PHONE), computer().open()
    tab = phone.open()
    tab.evaluate("ace.edit('editor').gotoLine(2, 1)")
    write(desktop, "zero\none\ntwo\nthree!\n")
    save(desktop)
    phone.skip(5)
    expect(tab.locator(".ace_content")).to_contain_text("three!")
    assert tab.evaluate(CURSOR) == {"row": 2, "column": 1}

    phone.fail("dropped")
    append(tab, "<b>on the phone")
    append(desktop, "on the desktop")
    save(desktop)
    phone.fail("delivered")
    save(tab, "choose a text")
    expect(tab.locator(".differs")).to_have_text(["<b>on the phone", "on the desktop"])
    assert not accessibility_faults(tab) and not scrolls_sideways(tab)
    press(tab, "Keep the other")
    expect(tab.locator("#saved")).to_have_text("Draft saved")
    assert tab.evaluate(CODE).endswith("on the desktop")
    tab.locator("#drafts li", has_text="<b>on the phone").get_by_role("button").click()
    expect(desktop.locator(".ace_content")).to_contain_text("<b>on the phone")
    expect(tab.locator("#drafts li").first).to_contain_text("on the desktop")
    assert not accessibility_faults(tab)


def test_files_are_added_renamed_and_deleted_and_a_fault_opens_its_file(computer, student):
    files = {"my/submission.py": bot("return WAY", top="from ways import WAY"), "my/w": b"\xff"}
    student.post("/bot/upload", files={"file": ("bot.zip", zipped(files))})
    tab = computer().open()
    answer(tab, "New file", "my/helper.py")
    tab.keyboard.insert_text("WAY = 'up'\n\nWAY = oops")
    press(tab, "Submit")
    expect(tab.locator("#message")).to_contain_text("plays, and does not use my/helper.py")
    answer(tab, "Rename", "my/ways.py")
    expect(tab.locator("#files button")).to_have_text(
        ["my/submission.py plays", "my/w", "my/ways.py"]
    )
    tab.locator("#files [value='my/w']").click()
    expect(tab.locator("#data")).to_contain_text("my/w (1 B)")
    press(tab, "Try")
    expect(tab.locator("#message")).to_contain_text("Line 3 of my/ways.py: NameError")
    expect(tab.locator(".faulty-line")).to_be_visible()
    assert tab.evaluate(CODE).endswith("oops") and tab.evaluate(CURSOR)["row"] == 2

    write(tab, bot("print('from the other file\\n' * 40)", ROOMIEST))
    press(tab, "Make it play")
    for _ in range(2):
        press(tab, "Try")
        expect(tab.locator("#try")).to_have_attribute("aria-disabled", "false")
        expect(tab.locator("#prints")).to_contain_text("from the other file")
        assert tab.locator("#game").evaluate("(panel) => panel.scrollTop") == 0
        assert tab.locator("#game").evaluate("(panel) => (panel.scrollTop = 99, panel.scrollTop)")

    press(tab, "my/submission.py")
    answer(tab, "Delete")
    expect(tab.locator("#files button")).to_have_text(["my/ways.py plays", "my/w"])
    tab.locator("#submit").dblclick()
    expect(tab.locator("#message")).to_have_text("Version 1 is entered.")
    write(tab, "\n\noops(")
    press(tab, "Submit")
    expect(tab.locator("#message")).to_contain_text(
        "Version 2 cannot play, so version 1 stays entered. Line 3 of my/ways.py: SyntaxError"
    )
    expect(tab.locator("#standing")).to_contain_text("Version 1")
    kept = re.findall(r"/bot/drafts/\d+", student.get("/bot/drafts").text)
    assert any("from ways import WAY" in student.get(page).text for page in kept)


@pytest.mark.parametrize("way", ["signs out", "is replaced", "loses the session"])
def test_the_next_student_at_a_computer_finds_no_text(computer, student, league, way):
    tab = (lab := computer()).open()
    lab.fail("dropped")
    write(tab, "# private")
    save(tab, "Not saved")
    tab.goto("/ladder")
    assert "# private" in tab.evaluate("JSON.stringify(localStorage)")
    lab.fail("delivered")
    tab.on("dialog", lambda box: box.accept())
    if way == "signs out":
        press(tab, "Sign out")
        tab.get_by_label("Your name").wait_for()
        assert not tab.evaluate("localStorage.length")
    elif way == "loses the session":
        lab.context.clear_cookies()
    tab.goto(league.student(f"after one who {way}").link)
    if way == "is replaced":
        tab.locator("[name=switch]").click()
    tab.get_by_role("link", name="My bot").click()
    expect(tab.locator(".ace_content")).to_contain_text("class CustomSnek")
    assert not tab.evaluate("localStorage.length")
    if way != "loses the session":  # With no session, the browser cannot save the text.
        assert draft_of(student) == {"submission.py": "# private"}


def test_teammates_bring_their_drafts_along_and_type_at_once(browser, tmp_path):
    with League(tmp_path / "league") as league:
        links = []
        for name in ("Ada", "Bob"):
            links.append((student := league.student(name)).link)
            student.post("/bot/draft", data={"code": f"# {name} alone\n"})
    (tmp_path / "class.csv").write_text("Name,Team\nAda,Red\nBob,Red\n")
    with League(tmp_path / "league", "--roster", tmp_path / "class.csv") as league:
        computers = [Computer(browser, league.enter(link)) for link in links]
        ada, bob = (one.open() for one in computers)
        assert ada.evaluate(CODE) == bob.evaluate(CODE) == "# Ada alone\n"
        assert computers[1].student.get("/bot/drafts").text.count("# Bob alone") == 1
        for one in computers:
            one.fail("dropped")
        append(ada, "# by Ada")
        answer(bob, "New file", "helper.py")
        append(bob, "# by Bob")
        for one, tab in zip(computers, (ada, bob), strict=True):
            one.fail("delivered")
            save(tab)
        both = {"submission.py": "# Ada alone\n# by Ada", "helper.py": "# by Bob"}
        assert draft_of(computers[0].student) == both
        expect(ada.locator("#files")).to_contain_text("helper.py")
        for one in computers:
            one.close()
