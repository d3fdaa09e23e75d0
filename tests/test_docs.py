"""The docs' examples, followed from the top as a reader would."""

import doctest
import re
import shlex
import shutil
from contextlib import closing

import pytest
from support import ROOT, command, wait_until, write
from terminal import Terminal

from snakery.goals import read_course

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text("utf-8"), re.S)


@pytest.mark.parametrize(
    "page", [p for p in PAGES if ">>>" in p.read_text("utf-8")], ids=lambda page: page.name
)
def test_python_examples(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    failed, tried = doctest.testfile(str(page), module_relative=False, encoding="utf-8")
    assert tried and not failed


def start_and_leave(arguments):
    """Up to its first picture or its address. With no display here, the terminal stands in."""
    words = ["terminal" if word == "window" else word for word in arguments]
    with closing(Terminal(["snakery", *words], {})) as terminal:
        serves = terminal.see("Tick|Ctrl-C stops")[0] != "Tick"
        terminal.type("\x03" if serves else "q")
        wait_until(lambda: terminal.text() and terminal.process.poll() is not None)
        assert terminal.process.returncode in ((0, 130) if serves else (0,)), terminal.text()


FOLLOWED = ["student", "teacher", "contests", "sneks-api", "serpent", "playing", "watching"]
FOLLOWED += ["data"]
SHORTENED = {"perfect": 2, "fsm": 1, "study": 2, "battlesnake": 2}
SHORTER = {"run": ["--games={}"], "study": ["--quick", "--games={}"]}


@pytest.mark.parametrize("name", [*FOLLOWED, "evolve", *SHORTENED])
def test_commands(name, tmp_path, monkeypatch):
    page = ROOT / "docs" / f"{name}.md"
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    shutil.copytree(ROOT / "examples", "examples")
    if name == "watching":
        shutil.copytree(ROOT / "tests" / "stored", "results")
    write(tmp_path, {"contest.toml": "".join(blocks(page, "toml"))})
    script = "".join(blocks(page, "sh")).replace("\\\n", "")
    lines = re.findall("^(?:snakery|cp -r) .*", script, re.M)
    assert lines
    for line in (line for line in lines if "://" not in line):
        program, *arguments = shlex.split(line, comments=True)
        if program == "cp":
            shutil.copytree(*arguments[1:])
            continue
        if arguments[0] in ("play", "watch", "serve"):
            start_and_leave(arguments)
            continue
        shorter = SHORTER.get(arguments[0], []) if name in SHORTENED else []
        run = command(*arguments, *(option.format(SHORTENED[name]) for option in shorter))
        assert run.returncode == 0 and "Fix:" not in run.stdout, f"{line}\n{run.stderr}"
        if line == "snakery validate ada":
            write(tmp_path, {"ada/submission.py": blocks(page, "python")[0]})


def test_the_lesson_plan_follows_the_course():
    page = (ROOT / "docs/teacher.md").read_text("utf-8")
    goals = {f"{n}. {goal.name}": goal for n, goal in enumerate(read_course("sneks").goals, 1)}
    weeks = re.findall(r"^\| \d \| (.*?) \| (\d+) \|", page, re.M)
    assert [name for names, _ in weeks for name in names.split("; ")] == list(goals)
    for names, points in weeks:
        assert sum(goals[name].points for name in names.split("; ")) == int(points)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    for file, heading in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        if heading:
            titles = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            assert heading in [re.sub(r"[^\w -]", "", t).lower().replace(" ", "-") for t in titles]
