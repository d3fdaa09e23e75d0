"""The fixes for errors that beginners make with the Sneks API. The first that fits is given."""

from snakery.bots.advice import Advice

# fmt: off
TABLE = [
    Advice("^NameError: name '(?P<name>Action|Cell|Config|Direction|Snek)'",
           "Add `from snakery.sneks import {name}` at the top of the file."),
    Advice("^NameError: name '(?P<name>UP|DOWN|LEFT|RIGHT|MAINTAIN)'", "Write `Action.{name}`."),
    Advice("'(Known)?Cell' object is not (subscriptable|iterable)|non-iterable (Known)?Cell"
           "|'Bearing' object is not (subscriptable|iterable)|non-iterable Bearing",
           "This is not a pair. Its two numbers are `.x` and `.y`."),
    Advice("operand type.*Cell'",
           "Cells cannot be added or subtracted. Use `cell.get_neighbor(direction)`, "
           "`cell.get_distance(other)`, or its `.x` and `.y`."),
    Advice("'tuple' object has no attribute '(x|y|get_)", "Write `Cell(x, y)`, not `(x, y)`."),
    Advice("'(Direction|Action)' object has no attribute '[xy]'",
           "This needs a Cell. `self.head.get_neighbor(direction)` is the cell that way."),
    Advice("'frozenset' object (is not subscriptable|has no attribute '(x|y|get_))",
           "This is a set of cells, in no order. Loop over it with `for`, or make a list with "
           "`list(...)`. `self.get_closest_food()` is the nearest food."),
    Advice("'frozenset' object has no attribute '(add|append|remove|discard|pop|sort|update)'",
           "This set cannot be changed. Work on a copy: `set(...)` or `list(...)`."),
    Advice("'str' object has no attribute 'get_(action|opposite)'",
           "This is a plain word. Write `Direction(word)` to make it a Direction."),
    Advice("^KeyError: Bearing",
           "A bearing is a velocity, with `.x` and `.y`. The way that it points is "
           "`[way for way in Direction if self.bearing == way]`, which is empty at rest."),
    Advice("^KeyError", "`{call}` takes one of Direction.UP, DOWN, LEFT and RIGHT.",
           r"^[^\[]*\b(?P<call>look|get_neighbor|room)\b[^\[]*$"),
    Advice("there is no food on the board|no directions to choose from",
           "The list was empty. Check for that first with `if`, and return some action there."),
]
# fmt: on
