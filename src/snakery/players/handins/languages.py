"""The languages that Snakery has starters in, and that a league can take."""

import re
from typing import NamedTuple

from snakery.players.handins import file_names


class Language(NamedTuple):
    title: str
    endings: re.Pattern[str]
    main: str
    """What a server's main file is usually called."""
    needs: str
    check: str
    """A command that succeeds where a machine has what it `needs`."""

    @property
    def name(self) -> str:
        return self.title.lower()

    @property
    def ending(self) -> str:
        return self.main[self.main.index(".") :]


PYTHON = Language("Python", file_names.PYTHON, "main.py", "Python", "python3 --version")
JAVASCRIPT = Language(
    "JavaScript", re.compile(r"\.[cm]?js$", re.I), "main.js", "Node.js", "node --version"
)
JAVA = Language(
    "Java",
    re.compile(r"\.java$"),
    "Main.java",
    "a JDK of version 17 or later",
    "javac --release 17 --version && java --version",
)
LANGUAGES = {one.name: one for one in (PYTHON, JAVASCRIPT, JAVA)}


def language_of(file: str) -> Language | None:
    return next((one for one in LANGUAGES.values() if one.endings.search(file)), None)
