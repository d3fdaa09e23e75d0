"""Who may call each route, and what each of them gets to see."""

import re
from types import SimpleNamespace

import pytest
from leagues import League, everything_in, link_in, secret_in, wait_for, words
from support import ROOMIEST, bot

from snakery.league.web.routes import ROUTES

CANARY = "canary-of-ada"
SECRETIVE = bot(
    f"print('{CANARY} printed')",
    "self.turn += 1",
    f"assert self.turn < 3, '{CANARY} raised'",
    ROOMIEST,
)
ALL, CLASS, STUDENTS = "stranger ada bob organiser", "ada bob organiser", "ada bob"
OWNER, ORGANISER, EDITORS = "ada organiser", "organiser", "organiser bob ada"
GOAL = 'game = "sneks"\n[[goal]]\nname = "Last"\nmeasure = "ticks"\nat_least = 5\ngames = 2\n'
GOAL += "settings = { turn_limit = 5 }"
ALLOWED = {
    ALL: "GET /, GET /join, POST /join, GET /enter, POST /enter, POST /leave",
    STUDENTS: "POST /bot/submit, GET /ladder/own, GET /bot/marks",
    EDITORS: """GET /bot, GET /bot/status, GET /bot/game, POST /bot/draft, POST /bot/upload,
        POST /bot/restore, POST /bot/try, POST /bot/compare, GET /bot/compare,
        GET /bot/compare/game, POST /bot/compare/stop, GET /bot/draft, GET /bot/drafts,
        GET /bot/goals, POST /bot/check, GET /bot/check/game, GET /bot/limit""",
    "ada": "GET /bot/drafts/{draft}, GET /bot/drafts/{draft}/zip",
    CLASS: """GET /rules, GET /ladder, GET /ladder/live, GET /projector, GET /games/{game},
        GET /players/{player}, GET /finals/{final}, GET /finals/{final}/replays/{name},
        GET /announcements, GET /play, POST /play/game, POST /play/keys,
        GET /projector/ladder""",
    OWNER: """GET /players/{player}/versions/{number}, GET /players/{player}/versions/{number}/zip,
        GET /finals/{final}/feedback/{player}, GET /games/{game}/players/{player}""",
    ORGANISER: """GET /organiser/teams, POST /organiser/teams, POST /organiser/teams/move,
        POST /organiser/teams/dissolve, GET /organiser/similar, GET /organiser/similar/count,
        GET /organiser/similar/{player}/{other}, GET /organiser/privacy, GET /organiser/erasure,
        POST /organiser/nicknames, POST /players/{player}/nickname, POST /organiser/erase-student,
        POST /organiser/erase-class, GET /finals/{final}/projector,
        GET /finals/{final}/report.html, GET /finals/{final}/results.csv, POST /finals,
        POST /finals/{final}, GET /organiser, GET /organiser/finals, POST /organiser/own-link,
        POST /organiser/joining, POST /organiser/deadline, POST /organiser/links,
        POST /organiser/students, POST /organiser/agents, POST /players/{player}/name,
        POST /players/{player}/link, POST /players/{player}/removed, POST /organiser/close,
        POST /players/{player}/id, POST /organiser/clashes, GET /finals/{final}/results.xlsx,
        GET /organiser/progress, GET /organiser/progress/grid, GET /players/{player}/draft,
        POST /players/{player}/extension, POST /players/{player}/entered,
        GET /organiser/marks, GET /organiser/marks/file, POST /organiser/marks/roster,
        POST /organiser/final-end""",
}
"""This is written out apart from the site's own table, so that a mistake in that one shows."""
WHO = {route.strip(): who.split() for who, routes in ALLOWED.items() for route in routes.split(",")}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """A league in which Ada has tried and submitted a bot that prints and fails, after a final."""
    (goals := tmp_path_factory.mktemp("access") / "goals.toml").write_text(GOAL)
    with League(goals.with_name("league"), goals=goals) as league:
        organiser = league.organiser()
        organiser.post("/organiser/marks/roster", files={"file": ("class.csv", b"Name\nAda\nBob")})
        ada, bob = league.student("Ada", SECRETIVE), league.student("Bob", bot())
        editors = (ada, SECRETIVE), (bob, bot()), (organiser, bot())
        for student, code in editors:
            assert student.post("/bot/try", data={"code": code}).status_code == 200
            assert student.post("/bot/check", data={"code": code, "goal": 1}).status_code == 200
        for code in ("# the next draft", SECRETIVE):
            ada.post("/bot/draft", data={"code": code})
        for student, code in editors[:2]:
            pair = {"code": code, "first": "draft", "second": "1"}
            student.post("/bot/compare", data=pair)
            wait_for(student, "/bot/compare", "Watch the first game")
            student.post("/bot/compare/stop")
        game = wait_for(ada, "/players/2", r"/games/(\d+)")[1]  # Ada's first may lack Bob.
        organiser.post("/finals", data={"games": "2"})
        wait_for(organiser, "/organiser/finals", "is finished")
        assert [ada.get(f"/finals/1{page}").status_code for page in ("", "/feedback/1")] == [
            404
        ] * 2
        organiser.post("/finals/1", data={"change": "release"})
        places = {"game": game, "player": 1, "number": 1, "final": 1, "name": "00001-001.replay"}
        places |= {"draft": 1, "other": 2}
        people = {"stranger": league.visitor(), "ada": ada, "bob": bob, "organiser": organiser}
        yield SimpleNamespace(league=league, places=places, people=people, **people)


def call(site, person, route, **options):
    method, path = route.split()
    return site.people[person].request(method, path.format(**site.places), **options)


def test_every_route_is_listed_here():
    assert {f"{page.method} {page.path}" for page in ROUTES} == WHO.keys()


@pytest.mark.parametrize("route", WHO)
def test_who_may_call(site, route):
    for person in site.people:
        lacks_draft = person in ("bob", "organiser") and "{draft}" in route
        if lacks_draft or (person, route) == ("organiser", "GET /bot/compare/game"):
            assert call(site, person, route).status_code == 404
        elif person not in WHO[route]:
            assert call(site, person, route).status_code == (401 if person == "stranger" else 403)
        elif route.startswith("GET"):
            assert call(site, person, route).status_code in (200, 303), person


@pytest.mark.parametrize("origin", ["http://other.example", "http://127.0.0.1:1", "null", ""])
def test_another_site_can_change_nothing(site, origin):
    for route in (route for route in WHO if route.startswith("POST")):
        refused = call(site, WHO[route][-1], route, headers={"Origin": origin})
        assert refused.status_code == 403 and "another site" in refused.text, route


def test_a_rebound_name_is_refused(site):
    assert site.ada.get("/bot", headers={"Host": "other.example"}).status_code == 403


def test_only_she_and_the_organiser_see_her_code_prints_and_faults(site):
    reading = [route for route in WHO if route.startswith("GET")]
    showing = {
        person: {
            route for route in reading if CANARY in everything_in(call(site, person, route).text)
        }
        for person in site.people
    }
    assert showing["bob"] == showing["stranger"] == set()
    for person in ("ada", "organiser"):
        assert {"GET /games/{game}", "GET /finals/{final}/feedback/{player}"} <= showing[person]
    assert "GET /bot/check/game" in showing["ada"] - showing["organiser"]
    assert {"GET /players/{player}/draft", "GET /organiser/progress"} <= showing["organiser"]
    assert "GET /bot/drafts/{draft}" in showing["ada"] - showing["organiser"]
    assert site.bob.post("/bot/restore", data={"draft": 1}).status_code == 404
    projected = site.organiser.get(f"/games/{site.places['game']}?public")
    assert CANARY not in everything_in(projected.text)
    assert CANARY not in everything_in(site.bob.get("/finals/1/feedback/2").text)


@pytest.mark.parametrize(
    "path",
    [
        "/league.sqlite",
        "/finals/1/replays/..%2Fresults.csv",
        "/finals/1/replays/..%2F..%2Fbots%2Ffinal.entries",
        "/static/league/..%2F..%2Faccess.py",
        "/players/99999999999999999999999",
        "/players/%C2%B2",
        "/games/x",
    ],
)
def test_no_path_leads_elsewhere(site, path):
    assert site.bob.get(path).status_code == 404


def test_secrets_are_not_stored_logged_or_sent_on(site):
    league = site.league
    secrets = [*map(secret_in, [*league.links.values(), site.ada.link])]
    secrets.append(code := re.search(r"the code (\S+)", league.log)[1])
    stored = b"".join(file.read_bytes() for file in league.folder.glob("league.sqlite*")).upper()
    assert not any(
        secret.upper().encode() in stored for secret in [*secrets, code.replace("-", "")]
    )
    assert league.log.strip().endswith("Ctrl-C stops.")
    assert league.folder.stat().st_mode & 0o077 == 0
    assert site.ada.get("/bot").headers["Referrer-Policy"] == "same-origin"
    entered = league.visitor().post("/enter", data={"secret": secret_in(site.ada.link)})
    assert "httponly; samesite=lax" in entered.headers["Set-Cookie"]


def test_each_kind_of_secret_opens_only_its_own_door(site):
    visitor, links = site.league.visitor(), site.league.links
    assert visitor.post("/enter", data={"secret": secret_in(links["Class"])}).status_code == 403
    borrowed = {"secret": secret_in(site.ada.link), "name": "Another"}
    assert visitor.post("/join", data=borrowed).status_code == 403
    assert visitor.get("/ladder").status_code == 401


def test_a_classmates_link_or_tab_does_not_take_over_unasked(site):
    browser, bobs = site.league.enter(site.ada.link), {"secret": secret_in(site.bob.link)}
    assert browser.post("/enter", data=bobs).status_code == 409
    assert browser.post("/enter", data=bobs | {"switch": "yes"}).status_code == 303
    from_her_tab = browser.post("/bot/draft", data={"code": CANARY}, headers={"X-Player": "1"})
    assert from_her_tab.status_code == 409 and CANARY not in browser.get("/bot").text
    browser.post("/leave")
    assert browser.get("/bot").status_code == 401


def test_a_new_name_shows_in_games_that_were_played_before(site):
    site.organiser.post("/players/2/name", data={"name": "Robert"})
    page = everything_in(site.ada.get(f"/games/{site.places['game']}").text)
    assert "Robert" in page and '"Bob"' not in page


def test_a_removed_student_can_be_put_back(site):
    student = site.league.student("Dee", bot())
    site.organiser.post(f"/players/{student.id}/removed", data={"removed": "yes"})
    assert student.get("/bot").status_code == 401 and "Dee" not in words(site.ada.get("/ladder"))
    back = site.organiser.post(f"/players/{student.id}/removed", follow_redirects=True)
    assert student.get("/bot").status_code == 401
    assert "Version 1" in site.league.enter(link_in(back.text)).get("/bot/status").text


def test_the_organiser_can_replace_their_link(site):
    spare = site.league.organiser()
    link = link_in(site.organiser.post("/organiser/own-link", follow_redirects=True).text)
    assert spare.get("/organiser").status_code == 401
    assert site.organiser.get("/organiser").status_code == 200
    site.league.links["Organiser"] = link


def test_guessing_is_slowed_without_locking_out_links(site):
    def join(secret, name):
        fields, lab = {"secret": secret, "name": name}, {"X-Forwarded-For": "127.0.0.2"}
        return site.league.visitor().post("/join", data=fields, headers=lab).status_code

    assert [join("AAAAA-AAAAA", "Eve") for _ in range(11)] == [403] * 10 + [429]
    assert join(re.search(r"the code (\S+)", site.league.log)[1], "Eve") == 429
    assert join(secret_in(site.league.links["Class"]), "Eve") == 303
