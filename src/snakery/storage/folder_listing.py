"""Listing a user's own files in a folder, without what tools have left there."""

import os
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

RESULTS_DATABASE = "results.sqlite"
TRIALS, EFFECTS, CHECK = "trials.json", "effects.png", "check-"
"""What `snakery tune` writes. The last begins the name of a results folder."""
MAX_DEPTH = 32

CLUTTER = {
    *("__macosx", ".ds_store", "thumbs.db", "desktop.ini"),
    *(".git", ".hg", ".svn", ".idea", ".vscode", ".ipynb_checkpoints"),
    *("__pycache__", ".mypy_cache", ".pytest_cache", ".ruff_cache"),
    *(".venv", "venv", "site-packages", "node_modules"),
}
ENVIRONMENT_PARTS = {
    *("pyvenv.cfg", "bin", "scripts", "lib", "lib64", "include", "share", "etc", "man"),
    *(".gitignore", ".lock", "cachedir.tag"),
}


def is_clutter(name: str) -> bool:
    """Whether a file or folder of this name is left by a tool, and is no part of anyone's work."""
    return name.lower() in CLUTTER or name.startswith(("._", "~$"))


def children(folder: Path) -> list[Path]:
    """List a folder in order, leaving out clutter, virtual environments and results folders."""
    paths = (folder / name for name in sorted(_names(folder)) if not is_clutter(name))
    return [
        path
        for path in paths
        if not (_is_made_by_tool(path) or _is_results(path) or _is_tuning(path))
    ]


def visible_children(folder: Path) -> list[Path]:
    return [child for child in children(folder) if not child.name.startswith(".")]


def files_under(folder: Path) -> Iterator[Path]:
    """The files under a folder, the shallowest first.

    Links are not followed, since they could lead to another student's work.
    """
    waiting = deque([(folder, 1)])
    while waiting:
        parent, depth = waiting.popleft()
        for child in children(parent):
            if not os.access(child, os.R_OK) or child.is_symlink():
                continue
            if child.is_file():
                yield child
            elif depth < MAX_DEPTH:
                waiting.append((child, depth + 1))


def real(path: Path) -> Path:
    """Where a link leads. Unlike `Path.resolve`, this does not raise for a loop of links."""
    return Path(os.path.realpath(path))


def _names(folder: Path) -> list[str]:
    with suppress(OSError):
        return [child.name for child in folder.iterdir()]
    return []


def _is_made_by_tool(path: Path) -> bool:
    """Whether this is Cargo's output, or only a virtual environment. More is someone's work."""
    if path.name == "target" and os.access(path / "CACHEDIR.TAG", os.F_OK):
        return True
    if not os.access(path / "pyvenv.cfg", os.F_OK):
        return False
    names = {name.lower() for name in _names(path) if not is_clutter(name)}
    return names <= ENVIRONMENT_PARTS and not names.isdisjoint({"bin", "scripts"})


def _is_tuning(path: Path) -> bool:
    """Whether `tune --out` wrote this folder, and nobody keeps anything else in it."""
    if not os.access(path / TRIALS, os.R_OK):
        return False
    ours = (TRIALS, EFFECTS.removesuffix(".png"), CHECK, ".snakery-")
    if all(name.startswith(ours) or is_clutter(name) for name in _names(path)):
        with suppress(OSError), (path / TRIALS).open("rb") as trials:
            return b'"snakery_trials"' in trials.read(64)
    return False


def _is_results(path: Path) -> bool:
    """Whether `--out` wrote this folder, and nobody keeps code in it."""
    if not os.access(path / RESULTS_DATABASE, os.R_OK):
        return False
    ours = ("replays", "prints", "feedback")
    others = [path / name for name in _names(path) if name not in ours and not is_clutter(name)]
    if any(other.is_dir() or other.suffix in (".py", ".ipynb", ".zip") for other in others):
        return False
    if (path / "replays").is_dir():
        return True
    with suppress(OSError), (path / RESULTS_DATABASE).open("rb") as database:
        return b"CREATE TABLE contest" in database.read(4096)
    return False
