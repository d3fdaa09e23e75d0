"""Commands for a user to paste."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

from snakery.agents.built_in import AGENTS


def command(*words: object) -> str:
    quote = quote_for_windows if sys.platform == "win32" else shlex.quote
    return " ".join(["snakery", *(quote(str(word)) for word in words)])


def quote_for_windows(word: str) -> str:
    """Quote a word, also if it has a sign such as & or ' that cmd or PowerShell would act on."""
    if re.fullmatch(r"[\w+=:./\\-][\w+=:./\\@-]*", word):
        return word
    return '"' + subprocess.list2cmdline([f" {word}"])[2:]  # The space makes it add quotes.


def as_argument(path: Path | str) -> str:
    """A path in a form that cannot be taken for an agent's name or for an option."""
    text = str(path)
    is_ambiguous = text.partition(":")[0].strip().lower() in AGENTS or text.startswith("-")
    return f".{os.sep}{text}" if is_ambiguous else text


def player_option(name: str) -> list[str]:
    return [f"--player={name}"] if name.startswith("-") else ["--player", name]
