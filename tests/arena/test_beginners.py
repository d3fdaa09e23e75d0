"""Errors that beginners really make either work, or get a message that names the fix."""

import textwrap

import pytest
from support import by_name, write

import snakery

TOPS = {
    "sneks": "from snakery.sneks import Action, Cell, Direction, Snek\n"
    "class CustomSnek(Snek):\n    def get_next_action(self):\n",
    "classic": "from snakery import Bot, Move\nclass MyBot(Bot):\n    def move(self, view):\n",
    "battlesnake": "if True:\n    def move(game_state):\n",
}
TOPS["serpent"] = TOPS["classic"]
HEAD = 'head = game_state["you"]["head"]\n'

# For each game, the body of a bot's method and words of its fix. None means that it works.
CASES = {
    "sneks": {
        "return Action.up": "`.UP`",
        "return self.safe_moves()[0].get_action().get_opposite().get_opposite()": None,
        "return get_closest_food()": "`self.get_closest_food`",
        "return 'up' if (0, 0) in self.occupied else 'down'": "`Cell(0, 0)`",
        "assert not self.get_tick() or self.bearing == Direction.UP\nreturn 'up'": None,
        "assert not self.get_tick() or self.bearing != Direction.LEFT\nreturn 'up'": None,
        "return\N{NO-BREAK SPACE}Action.UP": "ordinary space",
        "return \N{LEFT DOUBLE QUOTATION MARK}up\N{RIGHT DOUBLE QUOTATION MARK}": 'type " instead',
        "return UP": "`Action.UP`",
        "return random.choice(list(Action))": "`import random`",
        "x, y = self.get_closest_food()": "`.x` and `.y`",
        "food = self.food[0]": "get_closest_food()",
        "self.occupied.add(Cell(1, 0))": "copy",
        "gap = self.get_closest_food() - self.head": "get_distance",
        "self.head.x += 1": "Only the game changes",
        "return self.get_direction_to_destination((3, 4))": "`Cell(x, y)`",
        "return self.get_closest_food()": "the way to go",
        "return Direction.UP.get_action": "brackets",
        "x = self.get_closest_food.x": "brackets",
        "x = self.head()": "Take away the brackets",
        "self.getClosestFood()": "`.get_closest_food`",
        "self.count += 1": "`def __init__(self):`",
        "self.look(self.bearing)": "velocity",
        "self.look('UP')": "Direction.UP",
        "self.look()": "'direction'",
        "Action.UP": "`return`",
    },
    "classic": {
        "assert 'up' in view.safe_moves() or not view.room('up')\nreturn 'up'": None,
        "if view.ticks > 1\n    return 'up'": "colon",
        "if view.ticks = 1:\n    return 'up'": "`==`",
        "if view.ticks:\nreturn 'up'": "four spaces more",
        "x = 1\n  return 'up'": "Line this up",
        "if view.ticks:\n\treturn 'up'\n        return 'down'": "Tabs and spaces",
        "print 'hello'": "`print(x)`",
        "if view.ticks:\n    pass\nelse if view.score:\n    pass": "`elif`",
        "if view.ticks && view.score:\n    pass": "`and`",
        "return view.toward(view.food[0]": "Close the `(`",
        "for n in xrange(3): pass": "`range`",
        "hungry = true": "`True`",
        "return up": '`"up"`',
        "return 'UP'": '`"up"`',
        "return Move.Up": "`.UP`",
        "return view.safe_moves()": "just one move",
        "return safe_moves()[0]": "`view.safe_moves`",
        "return self.safe_moves()[0]": "`view.safe_moves`",
        "for move in view.safe_moves: pass": "brackets",
        "x = view.head.x": "`x, y = point`",
        "view.is_free(Move.UP)": "view.next_point(move)",
        "view.room(view.head)": "takes a move",
        "return min([])": "nothing to choose from",
        "return view.path_to(view.head)[0]": "`is None`",
        "count += 1": "`global count`",
        "return {'up': 1, 'right': 2}[Move.UP]": "`str(move)`",
        "rooms = {move: 1 for move in Move}\nrooms['up']": "`Move('up')`",
        "best = 'up'\nreturn bset": "`best`",
        "self.pick()\n@def pick():\n    pass": "`def pick(self, ...):`",
    },
    "serpent": {
        "assert view.hits('up') == view.hits(Move.UP)\nreturn 'up'": None,
        "view.hazards": "hits",
        "view.head = (0, 0)": "Only the game changes",
        "return view.toward(view.bonus)": "None",
        "print('score ' + view.score)": "`str(number)`",
        "view.body[50]": "`len()`",
    },
    "battlesnake": {
        "game_state.you": '`["you"]`',
        HEAD + "head.x": '`["x"]`',
        HEAD + "head[0]": "'x', 'y'",
        'game_state["food"]': "'board'",
        'game_state["board"]["food"]["x"]': "`[0]`",
        HEAD + "seen = {head}": "tuple",
        'min(game_state["you"]["body"])': "`key=`",
        'return "up"': '{"move": "up"}',
        'return {"move": "UP"}': "lower case",
        "game_state.iteritems()": "`items`",
    },
}


def source(game, body):
    """A line that starts with @ begins another method."""
    return TOPS[game] + textwrap.indent(body, " " * 8).replace("    @", "") + "\n"


@pytest.mark.parametrize("game", CASES)
def test_each_is_told_the_fix(game, tmp_path):
    name = "main.py" if game == "battlesnake" else "submission.py"
    files = {f"bot{n}/{name}": source(game, body) for n, body in enumerate(CASES[game])}
    short = {"turn_limit": 3} if game == "sneks" else {"max_ticks": 3}
    players = by_name(snakery.run(game, write(tmp_path, files), games=1, seed=1, **short))
    wrong = {}
    for number, (body, words) in enumerate(CASES[game].items()):
        faults = players[f"bot{number}"].faults
        if not (faults and words in faults[0].fix if words else not faults):
            wrong[body] = [(fault.message, fault.fix) for fault in faults]
    assert not wrong
