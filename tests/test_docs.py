"""The docs' examples, followed from the top as a reader would."""

import doctest
import re
import shlex
import shutil

import pytest
from support import ROOT, command, write

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text("utf-8"), re.S)


@pytest.mark.parametrize(
    "page", [p for p in PAGES if ">>>" in p.read_text("utf-8")], ids=lambda page: page.name
)
def test_python_examples(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    failed, tried = doctest.testfile(str(page), module_relative=False, encoding="utf-8")
    assert tried and not failed


@pytest.mark.parametrize("name", ["student", "teacher", "contests", "sneks-api", "serpent"])
def test_commands(name, tmp_path):
    page = ROOT / "docs" / f"{name}.md"
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    write(tmp_path, {"contest.toml": "".join(blocks(page, "toml"))})
    lines = "".join(blocks(page, "sh")).splitlines()
    assert lines
    for line in lines:
        run = command(*shlex.split(line)[1:], cwd=tmp_path)
        assert run.returncode == 0 and "Fix:" not in run.stdout, f"{line}\n{run.stderr}"
        if line == "snakery validate ada":
            write(tmp_path, {"ada/submission.py": blocks(page, "python")[0]})


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, heading in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        if heading:
            titles = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            assert heading in [re.sub(r"[^\w -]", "", t).lower().replace(" ", "-") for t in titles]
