"""A league's roster, its teams, and its marks."""

import csv
import io
import json
import shlex
import shutil
from contextlib import closing

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from layouts import (
    SIGNING,
    STALE,
    Student,
    check_marks,
    classes_with_teams,
    everyone_in,
    marks_in,
    write_roster,
)
from leagues import League, everything_in, wait_for, words
from support import bot, command, write

from snakery import InputError
from snakery.arena.audit import discrepancies
from snakery.league.bot_files import BotFiles
from snakery.league.confined import PrivateCopies
from snakery.league.database import Database
from snakery.league.enrolment import Enrolment
from snakery.league.finals import Finals
from snakery.league.members import Members
from snakery.league.publish import Publication
from snakery.league.rules import Rules
from snakery.league.submissions import Submissions
from snakery.players.handins import read_roster

ABSENT = Student("No", "Show", 99)


def enrol(database, text):
    roster = read_roster(write(database.folder, {"r.csv": text}) / "r.csv")
    return " ".join(Enrolment(database).offer(roster))


def listed(database):
    return [(one.name, one.student.id) for one in Members(database).students()]


def submit(database, player, files, main="submission.py"):
    bot_files = BotFiles(main, {name: text.encode() for name, text in files.items()})
    version, _ = Submissions(database).submit(player, bot_files)
    Submissions(database).record_trial(version, None)


@settings(max_examples=6, phases=[Phase.generate])
@given(classes_with_teams(styles=("one file",), sources=st.just(SIGNING), max_size=4))
def test_each_student_gets_one_mark_from_their_own_latest_bot(tmp_path_factory, students):
    folder = tmp_path_factory.mktemp("league")
    with closing(Database(folder)) as database:
        members, finals = Members(database), Finals(database)
        Enrolment(database).offer(read_roster(write_roster(folder, [*students, ABSENT])))
        before = members.all()
        again = write_roster(folder, [ABSENT, *students], False, "utf-16", "\t")
        assert not Enrolment(database).offer(read_roster(again)) and members.all() == before
        player_of = {one.student.id: members.player_of(one.id).id for one in members.students()}
        for one in students:
            submit(database, player_of[one.id], {"submission.py": STALE})
            files = {"mine.py": one.files["submission.py"], "submission.py": STALE}
            submit(database, player_of[everyone_in([one])[-1].id], files, "mine.py")
        finals.request(1)
        final = finals.running()
        finals.play(final, Rules("sneks", {"turn_limit": 3}, {}, None), 1, None)
        finals.move(final, "finished", "released")
        check_marks(marks_in(finals.results(final)), students, [ABSENT])


def test_the_file_in_the_editor_plays_even_if_another_holds_a_better_bot():
    files = {"submission.py": bot(name="CustomSnak").encode(), "first_try.py": bot().encode()}
    with closing(PrivateCopies()) as copies:
        player = copies.player(
            Rules("sneks", {}, {}, None), "Kim", BotFiles("submission.py", files), 1
        )
        assert player.entry.file.name == "submission.py"


def test_a_roster_that_was_saved_again_adds_only_the_late_student(tmp_path):
    database = Database(tmp_path)
    enrol(database, "Name,ID\nJosé Díaz,0071\nKim,\nKim,\n,0074\n")
    told = enrol(database, "ID;Name\n71;Jose Diaz\n;Kim\n;Kim\n74;\n75;Bo Ng\n")
    assert "Added 1 " in told
    assert listed(database) == [
        *[("Bo Ng", "75"), ("José Díaz", "0071"), ("Kim", None), ("Kim (2)", None)],
        ("Student 1", "0074"),
    ]
    enrol(database, "Name,ID\nCy Oh,74")
    assert ("Cy Oh", "0074") in listed(database)


def test_a_corrected_id_is_taken_where_an_email_confirms_it(tmp_path):
    database = Database(tmp_path)
    enrol(database, "Name,ID,Email\nKim Ash,17,k@x.edu")
    assert "Kim Ash (71)" in enrol(database, "Name,ID,Email\nKim Ash,71,k@x.edu")
    assert listed(database) == [("Kim Ash", "71")]


@pytest.mark.parametrize("row", ["Kim Ash,71", "Cy Oh,17", "Kim,"])
@pytest.mark.parametrize("is_same", [True, False])
def test_a_clash_is_shown_before_anybody_is_added(tmp_path, row, is_same):
    database = Database(tmp_path)
    enrol(database, "Name,ID,Team,Email\nKim Ash,17,Red,k@x.edu")
    assert "adds nobody yet" in enrol(database, f"Name,ID\nBo Ng,72\n{row}")
    assert listed(database) == [("Kim Ash", "17")]
    (clash,) = Enrolment(database).clashes()
    Enrolment(database).settle(clash.row, clash.members[0].id if is_same else None)
    assert len(listed(database)) == (2 if is_same else 3)
    kim = Members(database).get(clash.members[0].id)
    assert kim.team and kim.student.keys == {"Email": "k@x.edu"}
    assert not enrol(database, f"Name,ID\nBo Ng,72\n{row}")


def test_swapped_ids_are_clashes(tmp_path):
    database = Database(tmp_path)
    enrol(database, "Name,ID\nKim Ash,71\nBo Ng,72")
    enrol(database, "Name,ID\nKim Ash,72\nBo Ng,71")
    while clashes := Enrolment(database).clashes():
        (same,) = (one for one in clashes[0].members if one.name == clashes[0].student.name)
        Enrolment(database).settle(clashes[0].row, same.id)
    assert listed(database) == [("Bo Ng", "71"), ("Kim Ash", "72")]


def test_those_who_joined_with_a_code_are_found_by_their_name_or_id(tmp_path):
    members = Members(database := Database(tmp_path))
    members.add_student("ada byron")
    members.set_id(members.get(members.add_student("xXSnekXx")), "2")
    with pytest.raises(InputError, match="xXSnekXx has the id"):
        members.set_id(members.get(1), "02")
    enrol(database, "Name,ID\nAda Byron,01\nKim Ash,02\n")
    assert listed(database) == [("ada byron", "01"), ("xXSnekXx", "02")]


def test_a_new_team_starts_from_its_students_work_and_can_be_undone(tmp_path):
    members, submissions = Members(database := Database(tmp_path)), Submissions(database)
    enrol(database, "Name\nKim Ash\nBo Ng")
    for player in (1, 2):
        submit(database, player, {"submission.py": f"# {player}"})
    assert "shares one bot: Red" in enrol(database, "Name,Group\nKim Ash,Red\nBo Ng,red")
    enrol(database, "Name\nKim Ash\nBo Ng")
    (red,) = members.players()
    assert [submissions.files(one.id).code for one in submissions.latest().values()] == ["# 2"]
    members.rename(red.id, "Reds")
    assert not enrol(database, "Name,Team\nKim Ash,Red\nBo Ng,Red")
    Enrolment(database).offer(read_roster(f"{tmp_path / 'r.csv'}:team="))
    assert sorted(submissions.latest()) == [1, 2] and len(members.players()) == 2


def test_a_team_from_links_to_marks_and_the_names_after_a_final(tmp_path):
    roster = "Name,ID,Team\nKim Ash,0071,Red\nBo Ng,0072,Red\nCy Oh,0073,\n,0074,\nNo Show,0075,\n"
    write(tmp_path, {"r.csv": roster, "notes.md": "Meet at the café at 3.".encode("cp1252")})
    options = ["--roster", tmp_path / "r.csv", "--notes", tmp_path / "notes.md"]
    with League(tmp_path / "league", *options) as league:
        organiser = league.organiser()
        assert "café" in words(organiser.get("/rules"))
        sheet = organiser.post("/organiser/links").content.decode("utf-8-sig")
        links = {row["id"]: row["link"] for row in csv.DictReader(io.StringIO(sheet))}
        kim, bo, cy, nameless = (league.enter(links[f"007{n}"]) for n in range(1, 5))
        for student in (kim, cy, nameless):
            assert student.post("/bot/submit", data={"code": bot() + "# ours"}).status_code == 201
        assert "# ours" in bo.get("/bot").text
        organiser.post("/finals", data={"games": "1"})
        wait_for(organiser, "/organiser/finals", "is finished")
        organiser.post("/finals/1", data={"change": "release"})
        ids = dict(league.query("SELECT name, id FROM players"))
        assert "Red" in words(bo.get(f"/finals/1/feedback/{ids['Red']}"))
        organiser.post(f"/players/{ids['Red']}/name", data={"name": "Crimson"})
        organiser.post(f"/players/{ids['Bo Ng']}/id", data={"id": "0027"})
        organiser.post(f"/players/{ids['Cy Oh']}/removed", data={"removed": "yes"})
        shown = words(kim.get("/finals/1")) + words(kim.get(f"/finals/1/feedback/{ids['Red']}"))
        assert "Crimson" in shown and not any(old in shown for old in ("Red", "Cy Oh", "No Show"))
        assert organiser.get("/finals/1/results.xlsx").content.startswith(b"PK")

    results = shutil.move(league.folder, tmp_path / "moved") / "finals" / "1" / "results"
    assert {(row["name"], row["id"], row["team"]) for row in marks_in(results)} == {
        *[("Kim Ash", "0071", "Crimson"), ("Bo Ng", "0027", "Crimson"), ("(removed)", "", "")],
        *[("Student 1", "0074", ""), ("No Show", "0075", "")],
    }
    assert not discrepancies(results)
    site = Publication(results, True).write(tmp_path / "site", 1, print).parent
    published = "".join(everything_in(page.read_text()) for page in site.rglob("*.html"))
    assert "Crimson" in published
    assert not any(private in published for private in ("Cy Oh", "No Show", "0074", "Kim Ash"))

    finals = Finals(Database(tmp_path / "moved"))
    again = json.loads(command(*shlex.split(finals.command(finals.get(1)))[1:], "--json").stdout)
    stored = json.loads((results / "results.json").read_bytes())
    assert [one["mean"] for one in again["players"]] == [one["mean"] for one in stored["players"]]
