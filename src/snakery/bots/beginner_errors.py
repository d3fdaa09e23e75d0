"""The fixes for errors that beginners make in any game. The first row that fits is given."""

import builtins
import re
import sys
import unicodedata

from snakery.bots.advice import Advice, Failure, likeliest
from snakery.core.moves import WORDS, Move

FROM_OTHER_LANGUAGES = {
    **{"true": "True", "false": "False", "null": "None", "none": "None", "this": "self"},
    **{"xrange": "range", "unicode": "str", "long": "int", "iteritems": "items"},
    **{"itervalues": "values", "iterkeys": "keys", "push": "append", "maxint": "maxsize"},
}
IMPORTS = {
    **dict.fromkeys(["Bot", "Move", "View", "SerpentView", "BoardView"], "snakery"),
    **dict.fromkeys(["choice", "randint", "shuffle"], "random"),
    **dict.fromkeys(["deque", "defaultdict", "Counter"], "collections"),
    **dict.fromkeys(["sqrt", "inf"], "math"),
}
MOST_NAMES = 30


def _odd_character(failure: Failure) -> str:
    character = chr(int(failure.message.rpartition("U+")[2].rstrip(")"), 16))
    name = unicodedata.name(character, "invisible character").lower()
    plain = {"double quot": '"', "single quot": "'", "dash": "-", "minus": "-", "space": " "}
    typed = next((plain[kind] for kind in plain if kind in name and "zero" not in name), None)
    then = {None: "", " ": ", and type an ordinary space"}.get(typed, f", and type {typed} instead")
    return f"This line has a {name}, as text pasted from a document does. Delete each one{then}."


def _unknown_name(failure: Failure) -> str | None:
    name, variables = failure.error.name, failure.variables
    if name == "self":
        return "Make `self` the method's first parameter, and use it only inside a method."
    if name in FROM_OTHER_LANGUAGES:
        return f"Python 3 calls this `{FROM_OTHER_LANGUAGES[name]}`."
    for owner in ("self", "view"):
        if owner in variables and name in dir(variables[owner]):
            return f"Write `{owner}.{name}`: it belongs to `{owner}`."
    if name in IMPORTS:
        return f"Add `from {IMPORTS[name]} import {name}` at the top of the file."
    if f"{name}." in failure.line and name in {*sys.stdlib_module_names, "snakery", "numpy", "np"}:
        return f"Add `import {'numpy as np' if name == 'np' else name}` at the top of the file."
    if name.lower() in WORDS:
        return f'Put the word in quotes: `"{name.lower()}"`.'
    meant = likeliest(name, variables) or likeliest(name, dir(builtins))
    return meant and f"Did you mean `{meant}`? If not, give `{name}` a value before this line."


def _unknown_attribute(failure: Failure) -> str | None:
    name, owner = failure.error.name, failure.error.obj
    if name is None:  # An enumeration does not say whose member is missing.
        name = str(failure.error)
        written = re.search(rf"(\w+)\.{re.escape(name)}\b", failure.line)
        owner = written and failure.variables.get(written[1])
    if owner is None:
        return None
    if type(owner) is dict and name in owner:
        return f'This is a dict, so write `["{name}"]` in place of `.{name}`.'
    if name in FROM_OTHER_LANGUAGES and FROM_OTHER_LANGUAGES[name] in dir(owner):
        return f"Python 3 calls this `{FROM_OTHER_LANGUAGES[name]}`."
    names = [one for one in dir(owner) if not one.startswith("_")]
    if isinstance(owner, type):
        names = [*getattr(owner, "__members__", names)]
    meant = likeliest(name, names)
    guess = f"Did you mean `.{meant}`? " if meant else ""
    if owner is failure.variables.get("self"):
        if name in dir(failure.variables.get("view")):
            return f"Write `view.{name}`: it belongs to `view`."
        if any(re.fullmatch("_*ini?t_*", one) and one != "__init__" for one in dir(owner)):
            return "Write `def __init__(self):`, with two underscores on each side of `init`."
        return f"{guess}If `{name}` is your own, first set `self.{name}` in `def __init__(self):`."
    return guess.strip() or f"It has only these: {', '.join(names[:MOST_NAMES])}."


def _unknown_key(failure: Failure) -> str | None:
    key = failure.error.args[0]
    if isinstance(key, Move):
        return (
            "To a dict, a Move and its word are different keys. Write `str(move)` between the "
            f"brackets, or give the dict the key `Move.{key.name}`."
        )
    for text, value in failure.values_in_line():
        if type(value) is dict and key not in value and f"{text}[" in failure.line:
            if key in list(value):
                return f"This dict's keys are Moves, so write `Move({key!r})` between the brackets."
            keys = ", ".join(map(repr, [*value][:MOST_NAMES])) or "none yet"
            return f"`{text}` has no key {key!r}. Its keys are: {keys}."
    return None


def _too_many_arguments(failure: Failure) -> str:
    name = failure.message.partition("()")[0].split()[-1].rpartition(".")[2]
    code = getattr(getattr(type(failure.variables.get("self")), name, None), "__code__", None)
    if code and code.co_varnames[: code.co_argcount][:1] != ("self",):
        return f"Make `self` the first parameter of the method: `def {name}(self, ...):`."
    return f"Pass `{name}` only the values that its `def` lists, and leave `self` out."


ONLY_READ = "Only the game changes this. Keep your own value in a variable with another name."
TAKES_A_MOVE = r"\b(?P<call>room|is_safe|next_point|hits)\b"
TAKES_A_POINT = r"\b(?P<call>is_free|toward|distance|path_to)\("

# fmt: off
TABLE = [
    Advice(r"^SyntaxError: invalid .*character.*U\+", _odd_character),
    Advice("^TabError", "Tabs and spaces are mixed. Indent every line with spaces, four a level."),
    Advice("expected an indented block",
           "Indent this line four spaces more than the line above it that ends with a colon."),
    Advice("^IndentationError",
           "Line this up with the rest of its block. Indent further only after a colon."),
    Advice("'return' outside function", "Indent this line, so that it is inside the `def`."),
    Advice("call to 'print'", "In Python 3, print needs brackets: `print(x)`."),
    Advice("^SyntaxError", "Write `elif` in place of `else if`.", r"^else\s*if\b"),
    Advice("^SyntaxError", "`else` takes no condition. Write `elif`.", r"^else\s+[^:\s]"),
    Advice("^SyntaxError", "Python writes these as `and`, `or` and `not`.", r"&&|\|\||!(?!=)"),
    Advice("^SyntaxError", "Write `+= 1` to add one, and `-= 1` to take one.", r"(\+\+|--);?$"),
    Advice("^SyntaxError", "Write `!=` for 'is not equal to'.", "<>"),
    Advice("^SyntaxError", "A comment starts with `#`.", "^//"),
    Advice("^SyntaxError.*'=='", "Compare with `==`. A single `=` gives a variable a value."),
    Advice("^SyntaxError", "End this line with a colon.",
           r"^(if|elif|else|for|while|def|class|try|except)\b[^:]*$"),
    Advice("'(?P<bracket>.)' was never closed", "Close the `{bracket}` that opens on this line."),
    Advice("unterminated string", "End the text with the same quote mark that it starts with."),

    Advice(r"^UnboundLocalError.*variable '(?P<name>\w+)'",
           "Give `{name}` a value on every path before this line. If it is set outside the "
           "function, put `global {name}` on the function's first line."),
    Advice("^NameError", _unknown_name),

    Advice(r"(min|max)\(\) .*is (an )?empty|choose from an empty|empty range for randrange",
           "There was nothing to choose from, as when no move is safe or there is no food. Check "
           "for that first: `if not choices:`, and return some move there."),
    Advice("^IndexError: (list index|pop from empty)",
           "The list is shorter than this line expects, and may be empty. Check its `len()` "
           "first. Its first item is `[0]`, and its last is `[-1]`."),
    Advice("changed size during iteration", "Loop over a copy: `for item in list(items):`."),
    Advice("^ZeroDivisionError", "It divided by zero. Check for 0 first, or add 1 to the divisor."),

    Advice(r"'NoneType' object|\bNoneType\b",
           "A value here is None. A function gives None if it ends with no `return`, and so do "
           "`sort()`, `append()` and `shuffle()`, and `path_to()` when there is no way. Add the "
           "`return`, or check `is None` first."),
    Advice("'(method|function|builtin_function_or_method)'|bound method",
           "A method on this line is named but not called. Put brackets after its name: `()`."),
    Advice("object is not callable",
           "Something here is a value, and not a function. Take away the brackets after it. If it "
           "is a variable of yours that hides a function, such as `max`, rename it."),
    Advice(r"(?P<name>\w+)\(\) takes .* positional arguments? but", _too_many_arguments),
    Advice(r"(?P<name>\w+)\(\) missing \d+ required .*: (?P<missing>.*)",
           "Give `{name}` a value for {missing} between its brackets."),
    Advice(r"can only concatenate str|for \+: 'int' and 'str'",
           "Turn the number into text with `str(number)`, or give `print` both with a comma."),
    Advice("indices must be integers.*float", "Divide with `//`, which gives a whole number."),
    Advice("list indices must be integers.*not str",
           "This is a list. First pick an item with `[0]`, or loop over it with `for`."),
    Advice("unhashable type: '(dict|list)'",
           'A set or a key needs a tuple, such as `(x, y)` or `(point["x"], point["y"])`.'),
    Advice("between instances of 'dict' and 'dict'",
           "Dicts have no order. Say what to compare, with `key=`, or compare their values."),
    Advice("for [-+]: 'dict' and", 'Do the sum on the numbers inside, such as `point["x"]`.'),
    Advice("'tuple' object has no attribute '[xy]'",
           "A point is a pair. Write `x, y = point`, or `point[0]` for x and `point[1]` for y."),
    Advice("for -: 'tuple' and 'tuple'|only concatenate tuple|'tuple' object does not support item",
           "A point is a fixed pair. Take it apart with `x, y = point`, and make a new one."),
    Advice("has no setter|cannot assign to field", ONLY_READ),
    Advice("'(list|tuple)' object has no attribute '(length|size|len)'", "Write `len(items)`."),
    Advice("'Move' object is not subscriptable|non-iterable Move|^(Value|Type)Error: (too many "
           "values|unsupported .* 'str' and 'int')",
           "`{call}` takes a point. `view.next_point(move)` is where a move leads.", TAKES_A_POINT),
    Advice("^AttributeError", _unknown_attribute),
    Advice("^KeyError", _unknown_key),
    Advice("^KeyError", '`{call}` takes a move, such as `"up"`, in lower case.', TAKES_A_MOVE),
]
# fmt: on
