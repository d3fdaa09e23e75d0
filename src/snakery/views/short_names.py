"""Shorten players' names, so that those who are shown together can still be told apart."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import count, takewhile

from snakery.safe_text import printable

TAG_LENGTH = 14
"""A name beside a head has at most this many characters."""
PIECE = 4
"""This many characters stay at a name's end, since names often differ only there."""


def short_names(names: Iterable[str], length: int = TAG_LENGTH) -> dict[str, str]:
    """Give each name's short form. No two are the same."""
    alike: dict[str, list[str]] = defaultdict(list)
    for name in dict.fromkeys(names):
        alike[_cut(printable(name), length, PIECE)].append(name)
    taken, shortened = set(alike), dict[str, str]()
    for usual, group in alike.items():
        forms = [usual]
        if len(group) > 1:
            ways = _other_forms([printable(name) for name in group], length)
            forms = next(way for way in ways if len(set(way) - taken) == len(group))
            taken.update(forms)
        shortened.update(zip(group, forms, strict=True))
    return shortened


def _cut(name: str, length: int, ending: int) -> str:
    if len(name) <= length:
        return name
    return f"{name[: length - ending - 1].rstrip()}…{name[len(name) - ending :].lstrip()}"


def _other_forms(names: list[str], length: int) -> Iterator[list[str]]:
    """Keep more of their ends, or the part where they begin to differ, or else number them."""
    yield [_cut(name, length, length - PIECE - 1) for name in names]
    shared = takewhile(lambda letters: len(set(letters)) == 1, zip(*names, strict=False))
    stop = len(list(shared)) + PIECE
    yield [f"{_cut(name[:stop], length - 1, length - PIECE - 2)}…" for name in names]
    for first in count(1, len(names)):
        numbered = ((name, f" {number}") for number, name in enumerate(names, first))
        yield [_cut(name, length - len(mark), PIECE) + mark for name, mark in numbered]
