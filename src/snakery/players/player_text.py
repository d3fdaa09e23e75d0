"""The parts of a PLAYER as it is typed: NAME=PATH@REVISION:KEY=VALUE,...

A path may itself hold any of those signs, so the longest one that exists is taken.
"""

import os
import re
from collections.abc import Mapping
from typing import NamedTuple

from snakery.agents.registry import read_options
from snakery.settings import flatten

NAME = re.compile(r"(?P<name>[^=:/\\]*)=(?P<player>.*)", re.S)
NAMED_URL = re.compile(r"(?:(?P<name>[^=/]+)=)?(?P<url>https?://.*)", re.I | re.S)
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


def as_listed(options: Mapping[str, object]) -> str:
    return ",".join(f"{key}={value}" for key, value in options.items())


def text_with_options(text: str, options: Mapping[str, object]) -> str:
    """A PLAYER with these options over those that it lists, and without the user's name for it."""
    _, text = split_name(text)
    path = split_path(text)
    found = OPTIONS.search(text, len(text) - len(path.rest) if path else 0)
    base = text[: found.start()] if found else text.removesuffix(":")
    listed = read_options(found[0][1:] if found else "", base)
    if not (path and found and path.options):  # An agent's keys may be spelt in several ways.
        new = flatten(options)
        listed = {key: value for key, value in listed.items() if flatten({key: 0}).keys() - new}
    return f"{base}:{as_listed({**listed, **options})}"
