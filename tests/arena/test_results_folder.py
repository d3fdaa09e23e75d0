import csv
import json
import shutil
import subprocess
from html.parser import HTMLParser

import pytest
from support import CLASS, ROOT, SNAKERY, bot, command, plain, wait_until, write

import snakery
from snakery import InputError

PLAYERS = [CLASS / "hungry", CLASS / "drunk", "greedy"]


def arguments(out, games=60):
    return [
        "run",
        "sneks",
        *PLAYERS,
        "--games",
        games,
        "--set",
        "turn_limit=60",
        "--out",
        out,
        "--json",
    ]


def start(out, **options):
    return subprocess.Popen(
        [*SNAKERY, *map(str, arguments(out, **options))], stdout=subprocess.PIPE
    )


def assert_resumes(out):
    """Without a seed, the same command has to pick up the stored one."""
    resumed = json.loads(command(*arguments(out)).stdout)
    unbroken = snakery.run("sneks", PLAYERS, games=60, seed=resumed["seed"], turn_limit=60)
    assert resumed["players"] == unbroken.to_dict()["players"]
    assert command("verify", out).stdout.count("ok ") == len(list(out.glob("replays/*"))) == 60


def test_a_killed_run_resumes(tmp_path):
    with start(tmp_path) as process:
        wait_until(lambda: len(list(tmp_path.glob("replays/*.replay"))) > 5)
        process.kill()
    assert not (tmp_path / "report.html").exists()
    first = min(tmp_path.glob("replays/0*.replay"))
    written = first.stat().st_mtime_ns
    assert_resumes(tmp_path)
    assert first.stat().st_mtime_ns == written


@pytest.mark.posix
def test_a_run_that_cannot_write_stops_clearly_and_resumes(tmp_path):
    import resource

    command(*arguments(tmp_path / "warm", games=1))

    def fill_the_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, resource.RLIM_INFINITY))

    run = command(*arguments(tmp_path / "out"), preexec_fn=fill_the_disk)
    assert run.returncode == 2 and "Traceback" not in run.stderr and "resume" in run.stderr
    assert list(tmp_path.glob("out/replays/*.replay"))
    assert_resumes(tmp_path / "out")


def test_two_runs_cannot_share_a_folder(tmp_path):
    with start(tmp_path, games=100_000) as process:
        try:
            wait_until(lambda: list(tmp_path.glob("replays/*.replay")))
            second = command(*arguments(tmp_path, games=100_000))
        finally:
            process.kill()
    assert second.returncode == 2 and "Another run is using" in second.stderr


def test_nothing_is_mixed_or_overwritten(tmp_path):
    write(tmp_path, {"ada/submission.py": bot(), "ada/data.txt": "1", "theirs/report.html": "mine"})

    def run(players=(tmp_path / "ada", "greedy"), **changes):
        options = {"games": 2, "seed": 1, "turn_limit": 9, "out": tmp_path / "out"}
        return snakery.run("sneks", players, **options | changes)

    run()
    assert plain(run(games=4)) == plain(run(games=4, out=None))
    report = (tmp_path / "out/report.html").read_bytes()
    for changes, message in [
        ({"seed": 2}, "changed: seed"),
        ({"turn_limit": 8}, "changed: turn_limit"),
        ({"limits": {"move": 1}}, "changed: limit move"),
        ({"players": [tmp_path / "ada", "random"]}, "changed: greedy, random"),
        ({"games": 3}, "holds 4 games already"),
        ({"out": tmp_path / "theirs"}, "already holds report.html"),
        ({"out": tmp_path / "ada/data.txt"}, "is a file"),
    ]:
        with pytest.raises(InputError, match=message):
            run(**changes)
    write(tmp_path, {"ada/data.txt": "2"})
    with pytest.raises(InputError, match="changed: ada"):
        run(games=4)
    assert (tmp_path / "out/report.html").read_bytes() == report
    assert (tmp_path / "theirs/report.html").read_text() == "mine"


def test_a_folder_of_a_released_version_resumes(tmp_path):
    shutil.copy(ROOT / "tests/stored/results-v1.sqlite", tmp_path / "results.sqlite")
    players = ["greedy", "random"]
    resumed = snakery.run("sneks", players, games=3, turn_limit=50, out=tmp_path)
    assert [file.name[:5] for file in tmp_path.glob("replays/*")] == ["00003"]
    assert plain(resumed) == plain(snakery.run("sneks", players, games=3, seed=7, turn_limit=50))


def test_a_damaged_folder_is_refused(tmp_path):
    write(tmp_path, {"results.sqlite": "not a database" * 99})
    with pytest.raises(InputError, match="is damaged"):
        snakery.run("classic", "greedy", out=tmp_path)


class Page(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.tags, self.text = set(), ""
        self.feed(source)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)

    def handle_data(self, data):
        self.text += data


def test_names_and_output_stay_text(tmp_path):
    nasty = r"'<script>\x1b[31m[bold]'"
    files = {
        "=SUM(A1)/submission.py": bot(
            f"print({nasty})",
            f"if self.turn: raise ValueError({nasty})",
            "self.turn = 1",
            "return 'up'",
        ),
        "<blink>x/submission.py": bot(),
        "[red]\x1b[2J/submission.py": bot(),
    }
    out, folder = tmp_path / "out", write(tmp_path / "class", files)
    run = command("run", "sneks", folder, "--games", 2, "--seed", 0, "--out", out)
    assert "\x1b" not in run.stdout + run.stderr
    assert r"[red]\x1b[2J" in run.stdout and r"<script>\x1b[31m[bold]" in run.stdout

    page = Page((out / "report.html").read_text("utf-8"))
    assert not page.tags & {"blink", "script", "link", "img"}
    for words in (
        "<blink>x",
        "Head to head",
        "Causes of death",
        "submission.py:8",
        "What it printed",
    ):
        assert words in page.text

    rows = list(csv.DictReader((out / "results.csv").read_text("utf-8-sig").splitlines()))
    assert (rows[-1]["name"], rows[-1]["ended_fault"], rows[-1]["score"]) == (
        "'=SUM(A1)",
        "2",
        "0.0",
    )
