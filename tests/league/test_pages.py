"""Signing in, the deadline and the finals, as they look over a term."""

import base64
import json
import shlex
import shutil
import signal
import time
from urllib.parse import quote

import itsdangerous
import pytest
from leagues import League, wait_for, words
from playwright.sync_api import expect
from support import bot, command

DAY = 24 * 3600


@pytest.fixture(scope="module")
def league(tmp_path_factory):
    with League(tmp_path_factory.mktemp("pages") / "league") as running:
        yield running


@pytest.fixture
def open_tab(browser):
    contexts = []

    def open_tab(link):
        contexts.append(browser.new_context(timezone_id="Asia/Tokyo", locale="en-US"))
        tab = contexts[-1].new_page()
        tab.on("dialog", lambda box: box.accept())
        tab.goto(link)
        return tab

    yield open_tab
    for context in contexts:
        context.close()


def test_use_keeps_a_student_signed_in(league):
    name, key = json.loads(league.query("SELECT value FROM state WHERE key = 'cookie'")[0][0])
    signer, student = itsdangerous.TimestampSigner(key), league.student("Regular")
    session = json.loads(base64.b64decode(signer.unsign(student.cookies[name])))
    assert "Set-Cookie" not in student.get("/ladder/live").headers

    def visit_after(days):
        then = int(time.time()) - days * DAY
        signer.get_timestamp = lambda: then
        cookie = signer.sign(base64.b64encode(json.dumps(session | {"day": then // DAY}).encode()))
        return league.visitor().get("/ladder", headers={"Cookie": f"{name}={cookie.decode()}"})

    assert visit_after(91).status_code == 401
    renewed = visit_after(89).cookies[name]
    assert itsdangerous.TimestampSigner(key).unsign(renewed, max_age=DAY)


def test_a_link_can_be_pasted_as_it_came(league):
    link = league.student("Paster").link
    for typed in (f" <{link}> ", f"https://mail.example/?url={quote(link, '')}&data=05"):
        visitor = league.visitor()
        assert visitor.post("/enter", data={"secret": typed}).status_code == 303
        assert "Paster" in visitor.get("/rules").text


def test_a_dead_link_asks_for_another(league, open_tab):
    tab = open_tab(f"{league.url}/enter#{'0' * 32}")
    expect(tab.locator("#problem")).to_contain_text("does not work")
    tab.get_by_label("Your personal link").fill(league.student("Lost").link)
    tab.get_by_role("button", name="Sign in").click()
    expect(tab.locator("header")).to_contain_text("Lost")


def test_a_trailing_slash_never_leads_to_another_site(league):
    for path in ("//other.example/", "/%5Cother.example/", "/%2F/other.example/"):
        location = league.visitor().get(league.url + path).headers["Location"]
        assert location in ("/other.example", "/%5Cother.example")


@pytest.mark.parametrize(
    ("link", "field", "button"),
    [("Organiser", "A student's name", "Add"), ("Class", "Your name", "Join")],
)
def test_a_double_click_keeps_the_new_link(league, open_tab, link, field, button):
    tab, sent = open_tab(league.links[link]), []
    tab.get_by_label(field).fill(f"Twice on {button}")
    tab.on("request", lambda asked: asked.method == "POST" and sent.append(asked))
    slow = {"offline": False, "latency": 300, "downloadThroughput": -1, "uploadThroughput": -1}
    network = tab.context.new_cdp_session(tab)
    network.send("Network.enable")
    network.send("Network.emulateNetworkConditions", slow)
    tab.get_by_role("button", name=button, exact=True).dblclick(delay=50)
    expect(tab.locator("#notice .secret")).to_contain_text("/enter#")
    assert len([asked for asked in sent if asked.url.endswith(("/students", "/join"))]) == 1


def test_the_deadline_is_shown_whole_and_kept_current(league, open_tab):
    student, organiser = open_tab(league.student("Early").link), open_tab(league.links["Organiser"])
    organiser.get_by_label("Deadline").fill("2099-05-17T16:00")
    organiser.get_by_role("button", name="Set", exact=True).click()
    shown = "Deadline Sun, May 17, 2099, 4:00 PM GMT+9"
    expect(student.locator("#deadline")).to_have_text(shown)
    organiser.get_by_label("Deadline").fill("2020-05-17T16:00")
    organiser.get_by_role("button", name="Set", exact=True).click()
    expect(organiser.locator("main")).to_contain_text("check its year")
    expect(organiser.locator("#deadline")).to_have_text(shown)


def test_finals_across_new_rules_and_a_restored_folder(tmp_path):
    slow = bot("time.sleep(0.02)", "return 'up'", top="import time")
    with League(tmp_path / "league") as league:
        failing = bot("self.turn += 1", "assert self.turn < 3", "return 'up'")
        link, organiser = league.student("Ada", failing).link, league.organiser()
        bob = league.student("Bob", bot())
        organiser.post("/finals", data={"games": "1"})
        wait_for(organiser, "/organiser/finals", "Final 1 is finished")
        bob.post("/bot/submit", data={"code": slow})
        organiser.post("/finals", data={"games": "30"})
        wait_for(organiser, "/organiser/finals", r"[1-9]\d* of 30 games")
        league.stop(signal.SIGINT)
    shutil.move(tmp_path / "league", tmp_path / "restored")

    with League(tmp_path / "restored", "--new-rules", "--set=turn_limit=2") as league:
        ada, organiser = league.enter(link), league.organiser()
        listing = words(organiser.get("/organiser/finals"))
        assert (
            "Resume plays it from the start" in listing and str(tmp_path / "league") not in listing
        )
        again = shlex.split(listing[listing.index("snakery run") :].splitlines()[0])
        stored = json.loads((league.folder / "finals/1/results/results.json").read_text())
        assert json.loads(command(*again[1:], "--json").stdout)["players"] == stored["players"]
        organiser.post("/finals/2", data={"change": "resume"})
        wait_for(organiser, "/organiser/finals", "Final 2 is finished")
        assert list(league.folder.glob("finals/2/set-aside-*/replays/*"))

        organiser.post("/finals/2", data={"change": "release"})
        late = organiser.post("/finals/1", data={"change": "release"}, follow_redirects=True)
        assert (
            "Final 2 is released, and counts" in words(late) and "until you withdraw" in late.text
        )
        assert "the one that counts" in ada.get("/finals/2").text
        assert "<h1>Final 1</h1>" in ada.get("/finals/1").text
        feedback = words(ada.get("/finals/1/feedback/1"))
        assert "does not count" in feedback and "press Try" in feedback
        assert "--debug" not in feedback and "snakery watch" not in feedback
        organiser.post("/finals/2", data={"change": "withdraw"})
        assert "the one that counts" in ada.get("/finals/1").text
