"""What real classes add to a download: side files, late files, versions and placeholders."""

import pytest
from finding import BOT, bots, find, ids
from support import write

ROSTER = "Name,ID\nKim Ash,0071\nBo Ek,0072\nCy Oh,0073\n"
CANVAS = bots("ashkim_101_9001_submission.py", "ekbo_102_9005_submission.py")


def test_a_side_file_of_the_same_canvas_upload_does_not_play(tmp_path):
    write(tmp_path, CANVAS | bots("ekbo_102_9006_enemy.py"))
    assert find(tmp_path).bots == {"ashkim": "submission.py", "ekbo": "submission.py"}


@pytest.mark.parametrize(
    ("late", "roster"), [("Bo Ek.py", ""), ("Bo Ek.py", ROSTER), ("72.py", ROSTER)]
)
def test_a_late_file_beside_a_download_is_its_students_latest_attempt(tmp_path, late, roster):
    write(tmp_path, {f"class/{n}": BOT for n in (*CANVAS, late)} | {"roster.csv": roster})
    found = find(tmp_path / "class", roster=tmp_path / "roster.csv" if roster else None)
    assert sorted(filter(None, found.bots.values())) == [late, "submission.py"]


def test_versions_of_one_students_file_get_one_mark(tmp_path):
    names = [
        "Kim Ash.py",
        "Kim Ash (1).py",
        "Bo Ek_old.py",
        "Bo Ek.py",
        "Cy Oh_v2.py",
        "Cy Oh_v3.py",
    ]
    write(tmp_path, {f"class/{name}": BOT for name in names} | {"roster.csv": ROSTER})
    found = find(tmp_path / "class", roster=tmp_path / "roster.csv")
    assert found.bots == {"Kim Ash": "Kim Ash (1).py", "Bo Ek": "Bo Ek.py", "Cy Oh": "Cy Oh_v3.py"}


@pytest.mark.parametrize("none", ["N/A", "-", "None", "individual", "No group", "0"])
def test_a_placeholder_is_no_team(tmp_path, none):
    roster = f"Name,Team\nEd,{none}\nFay,{none}\nHal,{none}\nIda,Red\nJo,Red\n"
    write(tmp_path, bots("class/Ed.py", "class/Fay.py", "class/Jo.py") | {"roster.csv": roster})
    found = find(tmp_path / "class", roster=tmp_path / "roster.csv")
    assert found.bots == {"Ed": "Ed.py", "Fay": "Fay.py", "Red": "Jo.py", "Hal": None}


@pytest.mark.parametrize(
    "roster",
    [
        "ID,Vollständiger Name,ID-Nummer\nTeilnehmer/in501,Kim Ash,0071\n",
        "№;Name;ID\n1;Kim Ash;0071\n",
    ],
)
def test_the_schools_own_id_is_found(tmp_path, roster):
    write(tmp_path, bots("class/Kim Ash.py") | {"roster.csv": roster})
    assert ids(find(tmp_path / "class", roster=tmp_path / "roster.csv").entries["Kim Ash"]) == [
        "0071"
    ]
