"""Each student gets exactly one mark, under their own id, from their own latest bot."""

import re

import pytest
from finding import S, bots, find, ids
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from layouts import (
    BOTLESS,
    LAYOUTS,
    SIGNING,
    WORKING,
    Student,
    check_marks,
    classes_with_teams,
    everyone_in,
    marks_in,
    write_class,
    write_roster,
)
from support import write

import snakery
from snakery.arena.audit import discrepancies

ABSENT = Student("No", "Show", 99)


@pytest.mark.parametrize("layout", LAYOUTS)
@settings(max_examples=2, phases=[Phase.generate])
@given(
    classes_with_teams(styles=tuple(WORKING), sources=st.just(SIGNING), max_size=3), st.booleans()
)
def test_through_run(tmp_path_factory, layout, students, as_zip):
    folder = tmp_path_factory.mktemp("class")
    path, out = write_class(folder, layout, students, as_zip), folder / "out"

    def run(**saving):
        roster = write_roster(folder, [*students, ABSENT], **saving)
        snakery.run("sneks", path, roster=roster, out=out, games=1, jobs=1, turn_limit=3)
        return [row | {"id": int(row["id"])} for row in marks_in(out)]

    first = run()
    check_marks(marks_in(out), students, [ABSENT])
    assert run(zeros=False, encoding="utf-16", delimiter="\t") == first and not discrepancies(out)


@pytest.mark.parametrize("layout", LAYOUTS)
@settings(max_examples=10)
@given(classes_with_teams(), st.booleans())
def test_each_student_is_in_one_entry(tmp_path_factory, layout, students, zeros):
    folder = tmp_path_factory.mktemp("class")
    roster = write_roster(folder, [*students, ABSENT], zeros, "utf-8-sig", ";")
    found = find(write_class(folder, layout, students), roster=roster)
    teams = {name: sorted(map(int, ids(entry))) for name, entry in found.entries.items()}
    expected = [sorted(int(mate.id) for mate in everyone_in([one])) for one in [*students, ABSENT]]
    assert sorted(teams.values()) == sorted(expected)
    for one in students:
        (name,) = (name for name in teams if int(one.id) in teams[name])
        owners = re.findall(rb"OWNER = \d+", b"".join(found.files[name].values()))
        assert owners == [one.mark.encode()] * (one.style not in BOTLESS)


def test_the_marks_keep_every_key_and_never_replace_a_teachers_workbook(tmp_path):
    roster = "Name,ID,Email,score\nKim Ash,,k@x.edu,-x1\nBo Ng,,b@x.edu,y2\n"
    write(tmp_path, bots(f"class/k@x.edu/{S}") | {"r.csv": roster, "out/results.xlsx": "mine"})
    out, roster = tmp_path / "out", f"{tmp_path / 'r.csv'}:login=score"
    snakery.run(
        "sneks", tmp_path / "class", roster=tmp_path / "r.csv", out=out, games=1, turn_limit=1
    )
    assert [row["Email"] for row in marks_in(out)] == ["k@x.edu", "b@x.edu"]
    snakery.run("sneks", tmp_path / "class", roster=roster, out=out, games=1, turn_limit=1)
    assert [row["roster score"] for row in marks_in(out)] == ["'-x1", "y2"]
    assert sorted(file.name for file in out.glob("*.xlsx")) == ["results (2).xlsx", "results.xlsx"]
    assert (out / "results.xlsx").read_text() == "mine"
