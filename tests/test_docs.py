"""The docs' examples, followed from the top as a reader would."""

import doctest
import re
import shlex
import shutil
from contextlib import closing
from pathlib import Path

import pytest
from battlesnakes import main_py
from support import ROOT, SYSTEMS, command, git, wait_until, write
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
    words += ["--port=0"] * (words[0] == "league")
    with closing(Terminal(["snakery", *words], {})) as terminal:
        serves = terminal.see("Tick|Ctrl-C")[0] != "Tick"
        terminal.type("\x03" if serves else "q")
        wait_until(lambda: terminal.text() and terminal.process.poll() is not None)
        assert terminal.process.returncode in ((0, 130) if serves else (0,)), terminal.text()


GUIDES = ["student", "teacher", "bot-author", "researcher"]
FOLLOWED = [*GUIDES, "contests", "sneks-api", "serpent", "playing", "watching", "data", "evolve"]
SHORTENED = {"perfect": 2, "fsm": 1, "study": 2, "bot-author": 2, "tune": 20}
SHORTER = {"run": ["--games={}"], "study": ["--quick", "--games={}"], "tune": ["--games={}"]}


@pytest.mark.parametrize("name", sorted({*FOLLOWED, *SHORTENED}))
def test_commands(name, tmp_path, monkeypatch):
    page = ROOT / "docs" / f"{name}.md"
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    shutil.copytree(ROOT / "examples", "examples")
    if name == "watching":
        shutil.copytree(ROOT / "tests" / "stored", "results")
    write(tmp_path, files_to_save(page))
    script = "".join(blocks(page, "sh")).replace("\\\n", "")
    lines = re.findall("^(?:snakery|cp -r|git (?:init|-C)) .*", script, re.M)
    assert lines
    printed = "".join(follow(line, page) for line in lines if "://" not in line)
    if name in GUIDES:
        assert_really_printed(page, printed)


def test_the_readme_shows_what_its_run_prints():
    readme = ROOT / "README.md"
    (line,) = re.findall(" snakery (run .*)", blocks(readme, "sh")[0])
    assert_really_printed(readme, command(*shlex.split(line, comments=True), cwd=ROOT).stdout)


def assert_really_printed(page, printed):
    lines = [line.split() for line in printed.splitlines()]
    for shown in "".join(blocks(page, "text")).splitlines():
        assert shown.split() in lines, printed


def files_to_save(page):
    named = {code.split()[1]: code for code in blocks(page, "python") if code.startswith("# ")}
    tables = {"contest.toml": blocks(page, "toml"), "export.csv": blocks(page, "csv")}
    return named | {name: "".join(parts) for name, parts in tables.items()}


def follow(line, page):
    """Type one line, and make the edit that the page then asks for. Return what was printed."""
    program, *arguments = shlex.split(line, comments=True)
    if program == "cp":
        shutil.copytree(*arguments[1:])
        Path("ada/submission.py").write_text(blocks(page, "python")[0])
    elif program == "git":
        git(*arguments)
        if "commit" in arguments:
            main, last = Path("mybot/main.py"), '    return {"move": min('
            main.write_text(main.read_text().replace(last, blocks(page, "python")[0] + last))
    elif arguments[0] in ("play", "watch", "serve", "league"):
        if SYSTEMS["linux" if arguments[0] == "league" else "posix"]:
            start_and_leave(arguments)
    else:
        return run_to_its_end(arguments, SHORTENED.get(page.stem))
    return ""


def run_to_its_end(arguments, games):
    """A comparison with no seed is only begun, and no guide's player meets all of its goals."""
    if arguments[0] == "compare" and "--seed" not in arguments:
        run = command(*arguments, "--games=2")
        assert run.returncode == 1 and "It needs more games" in run.stdout, run.stderr
    elif arguments[0] == "grade":
        run = command(*arguments)
        assert run.returncode == 1 and re.search(r" [1-9]0 of 100 points", run.stdout), run.stderr
    else:
        more = [option.format(games) for option in SHORTER.get(arguments[0], []) if games]
        is_timed = arguments[:2] == ["compare", "battlesnake"]
        run = command(*arguments, *more, *["--set=timeout=20000"] * is_timed)
        assert run.returncode == 0 and "Fix:" not in run.stdout, f"{arguments}\n{run.stderr}"
    return run.stdout


@pytest.mark.parametrize("name", GUIDES)
def test_a_guide_is_short(name):
    assert len((ROOT / "docs" / f"{name}.md").read_text("utf-8").split()) < 1200


def test_the_job_for_pull_requests_passes_a_change_that_does_no_harm(tmp_path, monkeypatch):
    monkeypatch.chdir(write(tmp_path / "bot", {"main.py": main_py()}))
    git("init", "-b", "main"), git("add", "."), git("commit", "-m", "Circle")
    git("clone", ".", clone := tmp_path / "clone")
    write(clone, {"README.md": "It circles."})
    job = blocks(ROOT / "docs/bot-author.md", "yaml")[0].replace("$GITHUB_BASE_REF", "main")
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
