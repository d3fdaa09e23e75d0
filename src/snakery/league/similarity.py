"""Finding bots that are much the same apart from their names, comments and layout.

A bot is taken as the set of its runs of tokens, so the order of its functions does not matter.
"""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from pygments.lexers import get_lexer_by_name
from pygments.token import Comment, Name, String
from scipy import sparse

from snakery.league.bot_files import BotFiles
from snakery.players.handins.languages import PYTHON, language_of

RUN = 10
"""The tokens in a run. Shorter runs turn up in any two programs."""
NO_RUN = 0
"""It stands for a run that would reach into the next function, which may be anywhere."""
FUNCTION_WORDS = frozenset(["def", "function", "static"])
ALIKE: dict[tuple[str, ...], str] = {Name: "name", String: "string", Comment: ""}
LAYOUT = ("", "(", ")", ",", ";", "\\")
"""A formatter adds and drops these."""
FEWEST_RUNS = 120
"""About 20 lines. Bots that share less than this may well be alike by chance."""
LEAST_SHARE = 0.7
COMMON_SHARE, COMMON_FEWEST = 0.25, 10
"""A run is taken to come from a lesson if more than this share and this number of bots have it."""

Line = tuple[str, int]
"""A file's name, and a line's number in it."""


class Fingerprint(NamedTuple):
    runs: NDArray[np.int64]
    """The hash of the run that begins at each token. It holds only within this process."""
    lines: list[Line]
    """Where each token is."""


class Pair(NamedTuple):
    first: int
    second: int
    """These are positions in the list of bots."""
    share: float
    """How much of the shorter bot's own code the other has too."""
    runs: NDArray[np.int64]
    """The runs that both bots have."""


def fingerprint(*bots: BotFiles) -> Fingerprint:
    """Several are taken together, as the starters of a league's languages are."""
    files = [(name, bot.files[name]) for bot in bots for name in sorted(bot.sources)]
    tokens = [token for file in files for token in _tokens(*file)]
    words = [word for word, _ in tokens]
    runs = zip(*(words[start:] for start in range(RUN)), strict=False)
    hashes = (hash(run) if FUNCTION_WORDS.isdisjoint(run[1:]) else NO_RUN for run in runs)
    return Fingerprint(np.fromiter(hashes, np.int64), [line for _, line in tokens])


def similar_pairs(bots: Sequence[Fingerprint], starter: Fingerprint) -> Iterator[Pair]:
    """The most alike come first. The starter's code, and code that many have, do not count."""
    if len(bots) < 2:
        return
    each = [np.setdiff1d(bot.runs, np.append(starter.runs, NO_RUN)) for bot in bots]
    _, column, holders = np.unique(np.concatenate(each), return_inverse=True, return_counts=True)
    row = np.repeat(np.arange(len(bots)), list(map(len, each)))
    counts = holders[column] <= max(COMMON_FEWEST, COMMON_SHARE * len(bots))
    has = sparse.csr_array((counts.astype(np.int32), (row, column)), (len(bots), len(holders)))
    shared = (has @ has.T).toarray()
    share = shared / np.minimum.outer(shared.diagonal(), shared.diagonal()).clip(1)
    found = np.argwhere(np.triu((shared >= FEWEST_RUNS) & (share >= LEAST_SHARE), 1)).tolist()
    for first, second in sorted(found, key=lambda pair: -share[*pair]):
        both = np.intersect1d(each[first][counts[row == first]], each[second], assume_unique=True)
        yield Pair(first, second, float(share[first, second]), both)


def lines_with(bot: Fingerprint, runs: NDArray[np.int64]) -> set[Line]:
    starts = np.flatnonzero(np.isin(bot.runs, runs))
    return set(itertools.chain.from_iterable(bot.lines[at : at + RUN] for at in starts))


def _tokens(name: str, content: bytes) -> Iterator[tuple[str, Line]]:
    """All names read alike, and so do all strings. Pygments also reads code that has errors."""
    line, last = 1, ""
    text = content.decode("utf-8-sig", "replace")
    lexer = get_lexer_by_name((language_of(name) or PYTHON).name, stripnl=False)
    for kind, written in lexer.get_tokens(text):
        word = ALIKE.get(kind[:1], ALIKE.get(kind[:2], written.strip()))
        is_more_of_a_string = word == last == "string"
        if not (word in LAYOUT or kind is String.Doc or is_more_of_a_string):
            yield (last := word), (name, line)
        line += written.count("\n")
