"""A first install and first runs, beside an earlier commit: python benchmarks/start_up.py REVISION

It measures REVISION and HEAD, each in a clone of its own.
"""

import os
import re
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

from harness import HERE, row, table

SNEKS_ENV = """
import snakery.envs
envs = snakery.envs.make_parallel_vec("snakery/Sneks-v0", 4, players=8, observation="window")
envs.step(envs.reset(seed=0)[1]["action_mask"].argmax(axis=2))
"""


def contest(*arguments):
    return ["-m", "snakery", "run", *arguments, "--games=1", "--seed=1", "--jobs=1"]


FIRST_RUNS = {
    "`run sneks examples/class`": contest("sneks", "examples/class", "--set=turn_limit=3"),
    "`run battlesnake tactician`": contest("battlesnake", "tactician", "--set=max_ticks=3"),
    "The Sneks env": ["-c", SNEKS_ENV],
    **{
        f"`run {game} greedy`": contest(game, "greedy")
        for game in ("classic", "serpent", "battlesnake", "space")
    },
}


def clone(revision, folder):
    subprocess.run(["git", "clone", "-q", "--no-checkout", HERE.parent, folder], check=True)
    commit = subprocess.check_output(["git", "rev-parse", revision], cwd=HERE, text=True).strip()
    subprocess.run(["git", "checkout", "-q", commit], cwd=folder, check=True)
    return folder


def install_as_the_readme_says(folder):
    """The megabytes and the packages that its first command installs."""
    options = re.search(r"uv run (.*?)snakery", (folder / "README.md").read_text())[1].split()
    subprocess.run(["uv", "sync", "-q", *options], cwd=folder, check=True)
    (packages,) = folder.glob(".venv/lib/*/site-packages")
    files = (file for file in (folder / ".venv").rglob("*") if not file.is_symlink())
    size = sum(file.stat().st_size for file in files if file.is_file())
    return round(size / 1e6), len([*packages.glob("*.dist-info")])


def cpu_seconds(folder, arguments, cache):
    environment = os.environ | {"SNAKERY_CACHE": cache, "OPENBLAS_NUM_THREADS": "1"}
    environment.pop("PYTHONDONTWRITEBYTECODE", None)
    command = [folder / ".venv/bin/python", *arguments]
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    subprocess.run(command, cwd=folder, env=environment, check=True, capture_output=True)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def compile_seconds(folder, arguments):
    """A run with an empty cache, less the same run again."""
    with tempfile.TemporaryDirectory() as cache:
        return cpu_seconds(folder, arguments, cache) - cpu_seconds(folder, arguments, cache)


def compare(label, old, new, digits=0):
    row(label, f"{old:,.{digits}f}", f"{new:,.{digits}f}", f"{new / old:.0%}")


def main(revision):
    with tempfile.TemporaryDirectory() as scratch:
        clones = clone(revision, Path(scratch, "old")), clone("HEAD", Path(scratch, "new"))
        sizes, counts = zip(*map(install_as_the_readme_says, clones), strict=True)
        table("", revision, "Now", "Share")
        compare("Installed, in MB", *sizes)
        compare("Packages", *counts)
        for folder in clones:
            subprocess.run(
                ["uv", "sync", "-q", "--inexact", "--no-dev", "--extra=envs"],
                cwd=folder,
                check=True,
            )
            # Python's own first import of the compiler must not count as compiling.
            compile_seconds(folder, ["-c", "import snakery.envs; snakery.make('classic')"])
            compile_seconds(folder, contest("classic", "greedy"))
        for label, arguments in FIRST_RUNS.items():
            seconds = [compile_seconds(folder, arguments) for folder in clones]
            compare(f"{label}, in s", *seconds, digits=1)


if __name__ == "__main__":
    main(*sys.argv[1:] or sys.exit(__doc__))
