"""Commands for a user to paste."""

import os
import shlex
import subprocess
import sys
from pathlib import Path

from snakery.agents.built_in import AGENTS


def command(*words: object) -> str:
    join = subprocess.list2cmdline if sys.platform == "win32" else shlex.join
    return join(["snakery", *map(str, words)])


def as_argument(path: Path | str) -> str:
    """A path in a form that cannot be taken for an agent's name or for an option."""
    text = str(path)
    is_ambiguous = text.partition(":")[0].strip().lower() in AGENTS or text.startswith("-")
    return f".{os.sep}{text}" if is_ambiguous else text


def player_option(name: str) -> list[str]:
    return [f"--player={name}"] if name.startswith("-") else ["--player", name]
