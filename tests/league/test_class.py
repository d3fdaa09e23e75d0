"""Teams that are made on the page, nicknames, the final on the projector, and erasing."""

import io
import json
import re
import zipfile
import zlib
from contextlib import closing
from pathlib import Path
from textwrap import indent
from types import SimpleNamespace

import pytest
from leagues import League, everything_in, wait_for, words
from pages import LAPTOP, PROJECTOR
from playwright.sync_api import expect
from reference_bots import REFERENCE
from support import ROOMIEST, bot, write

import snakery
from snakery.arena.results import Results
from snakery.league.bot_files import BotFiles
from snakery.league.database import Database
from snakery.league.drafts import Drafts
from snakery.league.enrolment import Enrolment
from snakery.league.erasure import Erasure
from snakery.league.finals import Finals
from snakery.league.members import Members
from snakery.league.publish import Publication
from snakery.league.submissions import Submissions
from snakery.league.teams import Teams
from snakery.league.web.projector.reveal import steps
from snakery.players.handins import read_roster
from snakery.replay import MAGIC, Replay

ROSTER = """Name,ID,Email
Zoë Quillfeather,s-90001,zq1@example.org
Bartholomew Oxley,s-90002,bo2@example.org
Cordelia Vantongeren,s-90003,cv3@example.org
Dmitri Yarborough,s-90004,dy4@example.org
"""
TRACES = [
    [name.split()[1], id, email]
    for name, id, email in (line.split(",") for line in ROSTER.splitlines()[1:])
]
EVERYONES = [trace for own in TRACES for trace in own]
SHARED = (REFERENCE / "classic.py").read_text()
STORED = Path(__file__).parents[1] / "stored" / "league-v1.zip"


def signed(name):
    """A bot whose author's name is in its code, its prints and its fault."""
    lines = f"print('{name}')", "self.turn += 1", f"assert self.turn < 9, '{name}'", ROOMIEST
    return bot(*lines, top=f"# By {name}\ndef unused():\n{indent(SHARED, '    ')}")


def unpacked(content):
    """These bytes, and all that is packed anywhere in them, even in a database's free pages."""
    parts = [content]
    if content.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            parts += map(archive.read, archive.namelist())
    for found in re.finditer(re.escape(MAGIC), content):
        try:
            parts.append(zlib.decompressobj().decompress(content[found.end() + 1 :][:3000]))
        except zlib.error:  # A database's next page has cut it off.
            continue
    if content.startswith(MAGIC):
        parts.append(zlib.decompress(content[len(MAGIC) + 1 :]))
    if content.startswith(b"<!doctype"):
        parts.append(everything_in(content.decode()).encode())
    return b"".join(parts)


def holders(folder, traces):
    """The files whose names or bytes have any of these."""
    contents = {
        path: (path.name.encode() + unpacked(path.read_bytes() if path.is_file() else b"")).lower()
        for path in folder.rglob("*")
    }
    return {
        str(path.relative_to(folder))
        for path, content in contents.items()
        if any(trace.lower().encode() in content for trace in traces)
    }


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """Four students have each submitted. The last two then became a team, before a final."""
    folder = tmp_path_factory.mktemp("class")
    write(folder, {"roster.csv": ROSTER})
    with League(folder / "league", "--roster", folder / "roster.csv") as league:
        organiser = league.organiser()
        links = re.findall(r"http\S+#\w+", organiser.post("/organiser/links").text)
        bart, cordelia, dmitri, zoe = map(league.enter, links)
        for student, (surname, *_) in zip((zoe, bart, cordelia, dmitri), TRACES, strict=True):
            assert student.post("/bot/submit", data={"code": signed(surname)}).status_code == 201
            student.post("/bot/draft", data={"code": f"# A draft of {surname}"})
        zoe.post("/bot/try", data={"code": signed("Quillfeather")})
        made = organiser.post("/organiser/teams", data={"name": "Pythonistas", "student": [3, 4]})
        assert made.status_code == 303
        game = wait_for(bart, "/players/1", r"/games/(\d+)")[1]
        organiser.post("/finals", data={"games": "2"})
        wait_for(organiser, "/organiser/finals", "is finished")
        organiser.post("/finals/1", data={"change": "release"})
        people = {"zoe": zoe, "bart": bart, "cordelia": cordelia, "organiser": organiser}
        results = league.folder / "finals/1/results"
        yield SimpleNamespace(league=league, game=game, results=results, **people)


def test_a_team_that_is_made_on_the_page_shares_a_bot_and_a_mark(site):
    assert "A draft of Vantongeren" in site.cordelia.get("/bot").text
    assert "By Yarborough" in site.cordelia.get("/players/5/versions/1").text
    assert "By Vantongeren" in site.cordelia.get("/players/3/versions/1").text
    assert site.cordelia.get("/players/4/versions/1").status_code == 403
    rows = site.organiser.get("/finals/1/results.csv").text.splitlines()
    first, second = (row.split("example.org")[1] for row in rows if "Pythonistas" in row)
    assert first == second
    again = site.organiser.post("/organiser/teams", data={"name": "team pythonistas", "student": 1})
    assert again.status_code == 400 and "already" in again.text


def test_a_dissolved_team_keeps_its_result_and_its_students_their_feedback(site):
    site.organiser.post("/organiser/teams/dissolve", data={"team": 5})
    assert "Pythonistas" in words(site.bart.get("/finals/1"))
    places, heading, _ = words(site.bart.get("/ladder")).partition("Recent games")
    assert heading and "Pythonistas" not in places
    assert site.cordelia.get("/finals/1/feedback/5").status_code == 200
    assert site.bart.get("/finals/1/feedback/5").status_code == 403


def test_bots_that_are_alike_are_listed_unless_their_authors_were_teammates(site):
    listed = re.findall(r"/similar/(\d)/(\d)", site.organiser.get("/organiser/similar").text)
    assert sorted(map("".join, map(sorted, listed))) == ["12", "13", "14", "23", "24"]
    assert "5 pairs" in site.organiser.get("/organiser/similar/count").text
    assert 'class="differs"' in site.organiser.get("/organiser/similar/1/2").text


def test_with_nicknames_no_classmate_or_published_page_has_a_real_name(site, tmp_path):
    pages = ["/ladder", "/projector/ladder", f"/games/{site.game}", "/finals/1"]
    pages += ["/finals/1/replays/00001-001.replay", *(f"/players/{n}" for n in (1, 3, 4))]
    own = ["/bot", "/players/2", "/finals/1/feedback/2", f"/games/{site.game}/players/2"]
    others = [*TRACES[0], *TRACES[2], *TRACES[3], "Pythonistas"]

    def telling(client, paths):
        texts = {path: everything_in(client.get(path).text) for path in paths}
        return [path for path in paths if any(trace in texts[path] for trace in others)]

    assert telling(site.bart, pages) == pages
    site.organiser.post("/organiser/nicknames", data={"on": "yes"})
    site.organiser.post("/players/1/nickname", data={"nickname": "Noodle"})
    assert telling(site.bart, pages + own) == []
    assert telling(site.organiser, ["/finals/1/projector", f"/games/{site.game}?public"]) == []
    assert "Noodle" in site.bart.get("/ladder").text
    assert "Quillfeather" in site.organiser.get("/finals/1/results.csv").text
    assert "Quillfeather" in site.organiser.get("/finals/1/report.html").text
    index = Publication(site.results, True).write(tmp_path, 1, lambda done: None)
    assert "Noodle" in index.read_text() and not holders(tmp_path, [*EVERYONES, "Pythonistas"])
    site.organiser.post("/organiser/nicknames")


@pytest.mark.parametrize("game", ["classic", "battlesnake"])
def test_any_results_can_be_published_under_nicknames(game, tmp_path):
    players = dict.fromkeys(["Quillfeather", "Oxley"], "greedy")
    snakery.run(game, players, games=1, seed=1, jobs=1, out=tmp_path / "out", max_ticks=5)
    Publication(tmp_path / "out", True, True).write(tmp_path / "site", 1, lambda done: None)
    assert holders(tmp_path / "out", players) and not holders(tmp_path / "site", players)


def finalists(*places):
    return [
        SimpleNamespace(
            name=f"Wolfgang Amadeus Mozart-Wallace {n}",
            places=one,
            place="-".join(map(str, dict.fromkeys(one))),
            mean={"score": 90.0 - n},
            interval={"score": (80.0 - n, 99.0 - n)},
        )
        for n, one in enumerate(places)
    ]


def test_ties_and_all_who_may_be_first_are_revealed_together():
    revealed = steps(finalists((1, 2), (1, 3), (2, 3), (4, 5), (4, 5), (6, 6)))
    shown = [[row["place"] for row in step] for step in revealed]
    assert shown == [["6"], ["4-5", "4-5"], ["2-3"], ["1-2", "1-3"]]
    clear = steps(finalists(*((n, n) for n in range(1, 61))))
    assert list(map(len, clear)) == [5] * 10 + [1] * 10


FITS = """() => [...document.querySelectorAll("h1, h2, p, th, td, b, bdi, span")]
    .filter((one) => one.checkVisibility() && one.textContent.trim())
    .every((one) => parseFloat(getComputedStyle(one).fontSize) >= 0.02 * innerHeight
        && one.getBoundingClientRect().bottom <= innerHeight)"""


@pytest.fixture
def room(browser, site):
    with browser.new_context(base_url=site.league.url) as context:
        cookies = site.organiser.cookies.items()
        context.add_cookies([{"name": n, "value": v, "url": site.league.url} for n, v in cookies])
        yield context.new_page()


def test_the_projector_reveals_a_large_final_from_the_bottom_up(site, room):
    revealed = steps(finalists(*((max(1, n - 8), min(60, n + 8)) for n in range(1, 61))))
    page = site.organiser.get("/finals/1/projector").text
    final = json.dumps({"steps": revealed, "games": []})
    page = re.sub(r'(?<=id="final">).*?(?=</script>)', lambda _: final, page)
    room.route("**/projector", lambda route: route.fulfill(body=page, content_type="text/html"))
    room.goto("/finals/1/projector#8")
    for number, step in enumerate(revealed[8:], 8):
        hidden = [row["name"] for later in revealed[number:] for row in later]
        shown = room.locator("td.player").all_inner_texts()
        assert not set(hidden) & set(shown)
        room.keyboard.press("Space")
        expect(room.locator("td.player").first).to_have_text(step[0]["name"])
    for size in (PROJECTOR, LAPTOP):
        room.set_viewport_size(size)
        assert room.evaluate(FITS)
    room.keyboard.press("ArrowLeft")
    room.reload()
    expect(room.locator("td.player").first).to_have_text(revealed[-2][0]["name"])


def test_the_top_games_play_after_the_places(site, room):
    room.goto("/finals/1/projector")
    assert "Oxley" not in room.inner_text("body")
    while room.locator("td.player").count() < 3:
        room.keyboard.press("Space")
    room.keyboard.press("Space")
    expect(room.locator("#board")).to_be_visible()
    expect(room.locator("#closing")).to_be_hidden()
    room.keyboard.press("ArrowLeft")
    expect(room.locator("#board")).to_be_hidden()


def scores(site):
    return [(one.places, one.mean) for one in Results.load(site.results).players]


def check_that_the_final_opens(site):
    for page in ("", "/report.html", "/results.xlsx", "/feedback/1", "/feedback/2", "/projector"):
        assert site.organiser.get(f"/finals/1{page}").status_code == 200, page
    for path in site.results.glob("replays/*"):
        Replay.load(path).verify()
        assert site.organiser.get(f"/finals/1/replays/{path.name}").status_code == 200


def test_an_erased_student_is_in_no_byte_of_the_folder(site):
    folder, before = site.league.folder, scores(site)
    kinds = {Path(path).suffix for path in holders(folder, TRACES[0])}
    assert kinds >= {".sqlite", ".replay", ".json", ".html", ".xlsx", ".csv", ".entries", ".py"}
    refused = site.organiser.post("/organiser/erase-student", data={"student": 1, "typed": "Zoë"})
    assert refused.status_code == 400 and site.zoe.get("/bot").status_code == 200
    asked = {"student": 1, "typed": "zoë quillfeather"}
    assert site.organiser.post("/organiser/erase-student", data=asked).status_code == 303
    wait_for(site.organiser, "/organiser/erasure", "1 student has been erased")
    assert holders(folder, [*TRACES[0], "Noodle"]) == set()
    assert site.zoe.get("/bot").status_code == 401 and scores(site) == before
    assert "Oxley\n" in site.bart.get("/finals/1/feedback/2").text.partition("What it printed")[2]
    assert "By Oxley" in site.bart.get("/players/2/versions/1").text
    check_that_the_final_opens(site)


def test_an_erased_class_is_in_no_byte_of_the_folder(site):
    before = scores(site)
    site.organiser.post("/organiser/erase-class", data={"typed": "erase everyone"})
    wait_for(site.organiser, "/organiser/erasure", "4 students have been erased")
    assert holders(site.league.folder, [*EVERYONES, "Pythonistas"]) == set()
    assert scores(site) == before
    check_that_the_final_opens(site)


def test_a_stored_league_is_erased_even_if_the_first_try_is_cut_short(tmp_path, monkeypatch):
    with zipfile.ZipFile(STORED) as archive:
        archive.extractall(tmp_path)
    names = ["Byron", "Díaz", "D\\u00edaz", "Kim Ash", "Kim-Ash", "Lee Park"]
    folder = tmp_path / "league"
    assert holders(folder, names)
    with closing(Database(folder)) as database:
        Erasure(database).request_class()
        with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
            patch.setattr(Finals, "refresh", lambda *_: 1 / 0)
            Erasure(database).carry_out()
        Erasure(database).carry_out()
        assert holders(folder, names) == set()
    assert len(Results.load(folder / "finals/1/results").players) == 4


def test_no_draft_or_version_is_lost_as_teams_change(tmp_path):
    def code(text):
        return BotFiles("bot.py", {"bot.py": text.encode()})

    def works(player, text):
        submissions.record_trial(submissions.submit(player, code(f"{text} sent"))[0], None)
        drafts.replace(player, code(f"{text} typed"), "upload")

    def owned(player):
        sent = (submissions.files(one.id) for one in submissions.versions(player))
        kept = (drafts.earlier_files(player, one.id) for one in drafts.earlier(player))
        return {one.code for one in (*sent, *kept, drafts.current(player).files)}

    write(tmp_path, {"roster.csv": ROSTER})
    with closing(Database(tmp_path)) as database:
        members, teams, submissions = Members(database), Teams(database), Submissions(database)
        drafts = Drafts(database, code("starter"))
        Enrolment(database).offer(roster := read_roster(tmp_path / "roster.csv"))
        works(1, "alone")
        teams.make("Red", [members.get(1), members.get(2), members.get(3)])
        teams.make("Blue", [members.get(4)])
        Enrolment(database).offer(roster)  # It has no column of teams.
        works(5, "red")
        teams.put([members.get(2)], members.get(6))
        assert owned(2) == owned(6) == {"starter"}
        teams.put([members.get(1)], None)
        assert owned(1) == {"alone sent", "alone typed", "red sent", "red typed"}
        assert submissions.files(submissions.entered(1).id).code == "red sent"
        works(1, "alone again")
        teams.put([members.get(1)], members.get(5))
        drafts.copy_to_team(1, 5)
        assert {"alone typed", "alone again typed"} <= owned(5)
        teams.put([members.get(1), members.get(3)], None)
        assert {"red sent", "red typed"} <= owned(3)
        teams.make("Red", [members.get(3)])
        assert [team.name for team, _ in teams.all()] == ["Blue", "Red"]
        assert teams.authors()[6] & teams.authors()[1]
