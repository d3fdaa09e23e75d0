"""The docs' examples, followed from the top as a reader would."""

import doctest
import re
import shlex
import shutil
from contextlib import closing
from pathlib import Path

import pytest
from battlesnakes import main_py
from support import ROOT, command, git, wait_until, write
from terminal import Terminal

from snakery.goals import read_course

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("benchmarks/**/*.md")])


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
SHORTENED = {"perfect": 2, "fsm": 1, "study": 2, "battlesnake": 2, "tune": 20}
SHORTER = {"run": ["--games={}"], "study": ["--quick", "--games={}"], "tune": ["--games={}"]}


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
    lines = re.findall("^(?:snakery|cp -r|git (?:init|-C)) .*", script, re.M)
    assert lines
    for line in (line for line in lines if "://" not in line):
        program, *arguments = shlex.split(line, comments=True)
        if program == "cp":
            shutil.copytree(*arguments[1:])
            if name == "student":
                write(tmp_path, {"ada/submission.py": blocks(page, "python")[0]})
            continue
        if program == "git":
            git(*arguments)
            continue
        if arguments[0] == "compare":
            follow_comparison(arguments, page)
            continue
        if arguments[0] in ("play", "watch", "serve"):
            start_and_leave(arguments)
            continue
        shorter = SHORTER.get(arguments[0], []) if name in SHORTENED else []
        run = command(*arguments, *(option.format(SHORTENED[name]) for option in shorter))
        assert run.returncode == 0 and "Fix:" not in run.stdout, f"{line}\n{run.stderr}"


def follow_comparison(arguments, page):
    """The Battlesnake page's change is played to its verdict, and the rest only begun."""
    if arguments[1:] == ["battlesnake", "mybot", "mybot@HEAD"]:
        main, last = Path("mybot/main.py"), '    return {"move": min('
        main.write_text(main.read_text().replace(last, blocks(page, "python")[0] + last))
        run = command(*arguments, "--seed=1", "--set=timeout=20000")
        assert run.returncode == 0 and run.stdout.endswith(blocks(page, "text")[0])
    else:
        run = command(*arguments, "--games=2")
        assert run.returncode == 1 and "It needs more games" in run.stdout, run.stderr


def test_the_job_for_pull_requests_passes_a_change_that_does_no_harm(tmp_path, monkeypatch):
    monkeypatch.chdir(write(tmp_path / "bot", {"main.py": main_py()}))
    git("init", "-b", "main"), git("add", "."), git("commit", "-m", "Circle")
    git("clone", ".", clone := tmp_path / "clone")
    write(clone, {"README.md": "It circles."})
    job = blocks(ROOT / "docs/battlesnake.md", "yaml")[0].replace("$GITHUB_BASE_REF", "main")
    arguments = shlex.split(re.findall("run: snakery (.*)", job)[0])
    run = command(*arguments, "--set=max_ticks=2", "--set=timeout=20000", "--seed=1", cwd=clone)
    assert run.returncode == 0 and "clone is no worse than clone@origin/main" in run.stdout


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
