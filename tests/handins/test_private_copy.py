"""What each bot gets in its private copy."""

import pickle

import pytest
from finding import BOT, PAIR, S, bots, faults, find, finder_for, limit_students
from layouts import notebook, zipped
from support import bot, write

NOSY = bot(top='["marks.csv", "bob_brain.py", "dee/dee.ipynb", "results/results.sqlite", "bob.py"]')
CLASS = {
    "ada.py": NOSY,
    "bob.py": bot(top="import bob_brain; open('bob.txt')"),
    "bob_brain.py": "",
    "bob.txt": "",
    "dee/dee.ipynb": notebook(BOT),
    "marks.csv": "",
    "marks.py": bot(top="'marks.csv'"),
    "results/results.sqlite": "",
    "results/replays/1.replay": "",
}
OWN = {"ada": ["ada.py"], "bob": ["bob.py", "bob.txt", "bob_brain.py"], "marks": ["marks.py"]}


def names(found):
    return {name: sorted(files) for name, files in found.files.items()}


def test_in_a_class_a_bots_text_does_not_widen_what_it_reads(tmp_path):
    found = find(write(tmp_path, CLASS))
    assert names(found) == OWN | {"dee": ["dee.ipynb", "dee.ipynb, cell 1"]}


def test_nor_does_it_when_the_files_of_a_class_are_named_one_by_one(tmp_path):
    write(tmp_path, CLASS)
    found = find(*(tmp_path / f"{name}.py" for name in OWN))
    assert names(found) == OWN
    assert "ada.py names bob.py, bob_brain.py, dee, marks.csv" in found.notes
    assert "in a folder of their own" in found.notes


def test_a_bot_that_misses_a_withheld_neighbour_is_told_the_fix(tmp_path):
    tops = {"ada": "import helper", "bob": "open('marks.csv')", "cy": "'marks.csv'; import halper"}
    files = {f"{name}.py": bot(top=top) for name, top in tops.items()}
    found = faults(write(tmp_path, files | {"helper.py": "", "marks.csv": ""}))
    assert ["folder of their own" in found[name].fix for name in tops] == [True, True, False]


def test_a_lone_bot_gets_its_modules_weights_and_own_data_and_nothing_private(tmp_path):
    private = ["notes.txt", "keys.json", "marks.csv", ".env", "tax.pdf", "data/marks.pkl"]
    files = {
        "kim.py": bot("return helper.MOVE", top=f"import helper; {private}, 'data/w.npy'"),
        "helper.py": "MOVE = open('kim.txt').read() + open('kim_more.json').read()",
        "kim.txt": "u",
        "kim_more.json": "p",
        "data/w.npy": "",
    }
    write(tmp_path, files | dict.fromkeys([*private, "kimono.txt"], "") | bots("old/kim.py"))
    found = find(tmp_path / "kim.py")
    assert names(found) == {"kim": sorted(files)}
    assert "keys.json, marks.csv, marks.pkl, notes.txt" in found.notes
    assert faults(tmp_path / "kim.py") == {"kim": None}


def test_a_lone_bot_that_misses_a_private_file_is_told_the_fix(tmp_path):
    write(tmp_path, {"kim.py": bot(top="open('notes.txt')"), "notes.txt": "private"})
    assert "folder of their own" in faults(tmp_path / "kim.py")["kim"].fix


@pytest.mark.posix
def test_a_copy_has_hidden_data_but_no_links_and_no_clutter(tmp_path):
    clutter = [".git/HEAD", "__pycache__/a.pyc", "env/pyvenv.cfg", "env/bin/python", ".DS_Store"]
    write(tmp_path, PAIR | {f"ada/{name}": "" for name in [".weights", *clutter]})
    (tmp_path / "ada/link.py").symlink_to(tmp_path / "bob" / S)
    (tmp_path / "ada/folder").symlink_to(tmp_path / "bob")
    assert names(find(tmp_path))["ada"] == [".weights", S]


def test_over_the_limits_the_largest_files_stay_behind(tmp_path, monkeypatch):
    limit_students(monkeypatch, 1 << 20, 20)
    files = {"ada/a.mp4": bytes(900_000), "ada/b.npy": bytes(500_000)}
    found = find(write(tmp_path, PAIR | files | {f"bob/logs/{n}.txt": "" for n in range(50)}))
    assert names(found)["ada"] == ["b.npy", S] and "a.mp4 does not fit" in found.notes
    assert len(found.files["bob"]) == 20 and found.bots["bob"] == S


@pytest.mark.posix
def test_very_deep_folders_are_not_searched(tmp_path):
    folder = write(tmp_path, PAIR) / "bob"
    for _ in range(200):
        (folder := folder / "a").mkdir()
    write(folder, {"deep.txt": ""})
    assert names(find(tmp_path)) == {"ada": [S], "bob": [S]}


def test_the_original_is_known_only_where_a_debugger_could_open_it(tmp_path):
    files = bots(f"ada/p/{S}", "bob.py") | {"cy.zip": zipped(bots(S)), "di.ipynb": notebook(BOT)}
    originals = {name: e.original for name, e in find(write(tmp_path, files)).entries.items()}
    assert originals == {"ada": tmp_path / "ada", "bob": tmp_path, "cy": None, "di": None}
    write(tmp_path, bots(f"site/ashkim_101_9001_{S}"))
    assert find(tmp_path / "site").entries["ashkim"].original is None


def test_closing_removes_the_copies_and_nothing_else(tmp_path):
    with finder_for() as finder:
        ada, _ = finder.find(write(tmp_path, PAIR))
        assert ada.file.read_text() == BOT
    assert not ada.root.exists() and (tmp_path / "ada" / S).exists()


def test_an_entry_takes_its_files_along_when_pickled(tmp_path, monkeypatch):
    monkeypatch.setattr(
        "snakery.storage.file_transfer._unpacking_folder", lambda: tmp_path / "there"
    )
    with finder_for() as finder:
        ada, _ = finder.find(write(tmp_path / "class", PAIR | {"ada/data/a.txt": "1"}))
        packed, fingerprint = pickle.dumps(ada), ada.fingerprint()
    arrived = pickle.loads(packed)
    assert (arrived.name, arrived.original, arrived.fingerprint()) == ("ada", None, fingerprint)


PROJECT = {S: "import a\nclass CustomSnek: 'z.txt'", "a.py": "", "a/b.txt": "1", "z.txt": "2"}


@pytest.mark.parametrize(
    ("path", "stored"),
    [
        ("ada", "c034f19e0416cec9"),
        ("ada.zip", "c034f19e0416cec9"),
        ("bob.py", "38bb0c6d3332ccca"),
    ],
)
@pytest.mark.posix
def test_fingerprints_are_those_that_stored_results_hold(tmp_path, path, stored):
    files = {f"ada/{name}": text for name, text in (PROJECT | {".hidden": ""}).items()}
    write(tmp_path, files | {"ada.zip": zipped(files), "bob.py": "class CustomSnek: pass"})
    with finder_for() as finder:
        (entry,) = finder.find(tmp_path / path)
        assert entry.fingerprint()[:16] == stored
