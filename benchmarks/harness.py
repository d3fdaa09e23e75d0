"""What the benchmarks share: the peers' environment, one core, and timing commands."""

import os
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

HERE = Path(__file__).parent
SNAKERY = [sys.executable, "-m", "snakery"]


def peer_python():
    """The Python of the peers' own environment, which is built on first use."""
    if given := os.environ.get("SNAKERY_PEER_PYTHON"):
        return given
    home = HERE.parent / ".peers"
    if not home.exists():
        subprocess.run(["uv", "venv", "--python", "3.12", home], check=True)
        subprocess.run(["uv", "pip", "install", "-p", home, "-r", HERE / "peers.txt"], check=True)
    return home / "bin" / "python"


def ask_peer(script, *arguments):
    """The number that a script in peers/ prints last."""
    command = [peer_python(), HERE / "peers" / script, *map(str, arguments)]
    return float(subprocess.check_output(command, text=True).split()[-1])


@contextmanager
def one_core():
    """For this process and all that it starts. Linux only."""
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)


def seconds_of(command, repeats=1, **environment):
    """The best wall time of a command."""
    times = []
    for _ in range(repeats):
        began = time.perf_counter()
        subprocess.run(command, check=True, capture_output=True, env=os.environ | environment)
        times.append(time.perf_counter() - began)
    return min(times)


def table(*titles):
    print()
    row(*titles)
    row(*["---"] * len(titles))


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def main(sections):
    """Run the sections named on the command line, or all of them."""
    for name in sys.argv[1:] or sections:
        sections[name]()
