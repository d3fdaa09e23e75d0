"""The parts of a PLAYER as it is typed: NAME=PATH@REVISION:KEY=VALUE,...

A path may itself hold any of those signs, so the longest one that exists is taken.
"""

import os
import re
from typing import NamedTuple

NAME = re.compile(r"(?P<name>[^=:/\\]*)=(?P<player>.*)", re.S)
AFTER_PATH = re.compile(r"(?:@(?P<revision>[^:]*))?(?P<rest>:.*)?", re.S)
OPTIONS = re.compile(r":(?!sensors=.+\.py:\w+$)[^:=/\\]*=.*", re.I | re.S)
MAX_PATH = 4096


class PathText(NamedTuple):
    path: str
    revision: str | None = None
    rest: str = ""
    """What follows, from its colon on: options, a class or sensors."""

    @property
    def options(self) -> str | None:
        return self.rest[1:] if OPTIONS.fullmatch(self.rest) else None


def split_name(text: str) -> tuple[str | None, str]:
    """The name that the user gave a player, if any, and the player."""
    found, path = NAME.fullmatch(text), split_path(text)
    if not found or (path and "=" in path.path):
        return None, text
    return found["name"].strip(), found["player"]


def split_path(text: str) -> PathText | None:
    """The file or folder that the text begins with, and what follows it."""
    signs = [sign.start() for sign in re.finditer("[@:]", text[:MAX_PATH])]
    for end in (len(text), *reversed(signs)):
        if os.path.exists(os.path.expanduser(text[:end])):  # noqa: PTH110, PTH111 (They never raise.)
            after = AFTER_PATH.fullmatch(text, end)
            assert after
            return PathText(text[:end], after["revision"], after["rest"] or "")
    return None
