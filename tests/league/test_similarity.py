"""Bots that are the same apart from names and comments."""

import ast
import itertools
import re

from reference_bots import REFERENCE

from snakery.league.bot_files import BotFiles
from snakery.league.similarity import fingerprint, lines_with, similar_pairs

SOURCES = [(REFERENCE / f"{game}.py").read_text() for game in ("classic", "sneks", "battlesnake")]


def of(code):
    return fingerprint(BotFiles("bot.py", {"bot.py": code.encode()}))


def pairs(codes, starter=""):
    return [pair[:2] for pair in similar_pairs(list(map(of, codes)), of(starter))]


def disguised(code):
    """It has other names, comments, quotes and line ends, and its functions in another order."""
    tree = ast.parse(code)
    tree.body.reverse()
    for node, field in itertools.product(ast.walk(tree), ("id", "arg", "name")):
        if isinstance(getattr(node, field, None), str):
            setattr(node, field, f"my_{getattr(node, field)}")
    return "\ufeff" + re.sub(r":\n", ":  # my own idea\r\n", ast.unparse(tree))


def test_a_disguised_copy_is_found_among_other_bots():
    assert pairs([*SOURCES, disguised(SOURCES[1]) + "\nbroken ("]) == [(1, 3)]


def test_the_lines_that_both_have_are_marked():
    bots = [of(SOURCES[0]), of("while not 1 in [] is None: pass\n\n" + SOURCES[0])]
    (pair,) = similar_pairs(bots, of(""))
    first, second = (lines_with(one, pair.runs) for one in bots)
    assert len(first) > 30 and second == {(name, line + 2) for name, line in first}


def test_the_starter_short_bots_and_what_the_whole_class_has_do_not_count():
    assert pairs([SOURCES[0] + "\nx = 1"] * 2, starter=SOURCES[0]) == []
    assert pairs(["def move(view):\n    return max(view.moves, key=view.room)\n"] * 2) == []
    assert pairs([SOURCES[0]] * 11) == pairs([]) == pairs(["", ""]) == []
