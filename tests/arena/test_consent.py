"""Where bots cannot be confined, a class's code does not run until the user agrees."""

import hashlib
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from support import CLASS, bot, write

import snakery
from snakery import InputError
from snakery.players import consent
from snakery.players.servers import installing
from snakery.sneks import Config, registrar
from snakery.worker.confine import FILES

WITHOUT_LANDLOCK = """
import sys
if sys.platform == "linux":
    import errno, pyseccomp
    rules = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
    rules.add_rule(pyseccomp.ERRNO(errno.ENOSYS), "landlock_create_ruleset")
    rules.load()
from snakery.cli import main
main()
"""
SHORT = ["--games=1", "--jobs=1", "--set=turn_limit=2"]
QUICK = {"games": 1, "jobs": 1, "turn_limit": 2}


@pytest.fixture
def hand_ins(tmp_path, monkeypatch):
    """Two bots that leave a file outside their folders as they load, if nothing stops them."""
    monkeypatch.delenv(consent.VARIABLE, raising=False)
    source = bot(top=f"open({str(tmp_path / 'ran')!r}, 'w').close()")
    return write(tmp_path / "class", {f"{name}/submission.py": source for name in ("ada", "bo")})


@pytest.fixture
def unguarded(monkeypatch):
    monkeypatch.delenv(consent.VARIABLE, raising=False)
    monkeypatch.setattr(consent, "missing_guards", lambda: [FILES])


def has_run(hand_ins):
    return (hand_ins.parent / "ran").exists()


def command(*arguments):
    line = [sys.executable, "-c", WITHOUT_LANDLOCK, *map(str, arguments)]
    return subprocess.run(line, input="yes\n", capture_output=True, text=True)


@pytest.mark.parametrize(("answer", "status"), [("Yes\n", 0), ("no\n", 2), ("\n", 2), ("\x04", 2)])
def test_a_terminal_asks_first(hand_ins, answer, status):
    from terminal import Terminal

    line = ["run", "sneks", hand_ins, *SHORT]
    with closing(Terminal(line, {}, (sys.executable, "-c", WITHOUT_LANDLOCK))) as terminal:
        terminal.see("Type yes or no")
        assert not has_run(hand_ins) and FILES in terminal.raw.decode()
        terminal.type(answer)
        terminal.see("Nothing was run" if status else "Place")
        assert (terminal.process.wait(), has_run(hand_ins)) == (status, not status)


def test_grade_refuses_too(hand_ins):
    refused = command("grade", "sneks", hand_ins, "--seed=1")
    assert "cannot confine" in refused.stderr and not has_run(hand_ins)


def test_a_goals_files_bots_are_asked_about_too(hand_ins):
    goal = "name = 'Last'\nmeasure = 'ticks'\nat_least = 1\nopponents = ['ada/submission.py']"
    write(hand_ins, {"goals.toml": f"game = 'sneks'\n[[goal]]\n{goal}"})
    refused = command("grade", hand_ins / "goals.toml", "greedy", "--seed=1")
    assert "cannot confine" in refused.stderr and not has_run(hand_ins)


def test_a_script_needs_the_flag_and_a_piped_yes_is_not_enough(hand_ins, tmp_path):
    refused = command("run", "sneks", hand_ins, *SHORT, "--out", tmp_path / "out")
    assert refused.returncode == 2 and "--limit unconfined=true" in refused.stderr
    assert not has_run(hand_ins) and not (tmp_path / "out").exists()
    assert command("run", "sneks", hand_ins, *SHORT, "--limit=unconfined=true").returncode == 0
    assert has_run(hand_ins)


def in_an_env(folder):
    import snakery.envs

    snakery.envs.SnakeVectorEnv("sneks", 1, opponents=[folder])


def in_a_sneks_engine_script(folder):
    Config(registrar_prefix=str(folder))
    registrar.get_submissions()


def on_a_cluster(folder):
    with ThreadPoolExecutor(1) as pool:
        snakery.run("sneks", folder, executor=pool, **QUICK)


def with_a_roster(folder):
    roster = write(folder.parent, {"class.csv": "name,id\nada,1\nbo,2\n"}) / "class.csv"
    snakery.run("sneks", [folder / "ada", folder / "bo"], roster=roster, **QUICK)


def by_a_shell_pattern(folder):
    copies = [shutil.copytree(folder / "ada", folder / f"copy{n}") for n in range(9)]
    snakery.run("sneks", copies, **QUICK)


WAYS = {
    "run": lambda folder: snakery.run("sneks", folder, **QUICK),
    "named": lambda folder: snakery.run("sneks", f"mine={folder}", **QUICK),
    "zip": lambda folder: snakery.run("sneks", shutil.make_archive(folder, "zip", folder), **QUICK),
    "compare": lambda folder: snakery.compare("sneks", "greedy", "floodfill", against=folder),
}
WAYS |= {
    way.__name__: way
    for way in (
        in_an_env,
        in_a_sneks_engine_script,
        on_a_cluster,
        with_a_roster,
        by_a_shell_pattern,
    )
}


@pytest.mark.parametrize("way", WAYS)
def test_every_way_of_running_a_class_refuses(hand_ins, unguarded, way):
    with pytest.raises(InputError, match="cannot confine a class's code"):
        WAYS[way](hand_ins)


def test_python_agrees_by_a_keyword_or_a_variable(hand_ins, unguarded, monkeypatch):
    assert len(snakery.run("sneks", hand_ins, limits={"unconfined": True}, **QUICK).players) == 2
    monkeypatch.setenv(consent.VARIABLE, "1")
    in_a_sneks_engine_script(hand_ins)


def test_bots_that_are_named_one_by_one_are_not_asked_about(hand_ins, unguarded):
    assert len(snakery.run("sneks", [hand_ins / "ada", hand_ins / "bo"], **QUICK).players) == 2


def test_the_examples_are_known_by_their_text(tmp_path, unguarded):
    texts = {file: file.read_text() for file in CLASS.glob("*/submission.py")}
    assert {
        hashlib.sha256(text.encode()).hexdigest() for text in texts.values()
    } == consent.EXAMPLES
    copy = shutil.copytree(CLASS, tmp_path / "examples/class")
    for file, text in texts.items():
        (copy / file.relative_to(CLASS)).write_text(text, newline="\r\n")
    assert len(snakery.run("sneks", copy, **QUICK).players) == len(texts)
    write(copy, {"drunk/random.py": "print('in place of the library')"})
    with pytest.raises(InputError, match="cannot confine"):
        snakery.run("sneks", copy, **QUICK)


def test_a_classs_install_commands_need_consent_too(tmp_path, monkeypatch):
    monkeypatch.delenv(consent.VARIABLE, raising=False)
    monkeypatch.setattr(installing, "why_no_confinement", lambda: "There is no bubblewrap")
    settings = f'run = "true"\ninstall = "echo {os.urandom(8).hex()}"'
    write(tmp_path, {f"{name}/bot.toml": settings for name in ("ada", "bo")})
    with pytest.raises(InputError, match="cannot confine"):
        installing.install(tmp_path)
