"""A fault's advice names its real cause, and a line only where there is one."""

import pytest
from support import FIRST_LINE, ROOMIEST, bot, by_name, skip_unless, write

import snakery
from snakery.bots.faults import explain
from snakery.sneks import Snek

METHOD = "    def get_next_action(self):"
OLD_BOT = "from {} import Snek\nclass CustomSnek(Snek):\n    def get_next_{}(self): return 'up'"
OLD_MODULES = [
    "sneks.core.snek",
    "sneks.interface.snek",
    "sneks.template.submission",
    "sneks.application.engine.interface.snek",
    "sneks.engine.interface.snek",
]
PICKLED_BY_A_SCRIPT = b"c__main__\nPolicy\n)\x81."
FIELD = bot(top="from dataclasses import dataclass").replace("class C", "@dataclass\nclass C")


def with_method(line):
    return bot().replace(METHOD, line)


# name: source, kind, line, words in the message or the fix
CASES = {
    "utf-16": (bot().encode("utf-16"), "syntax", None, "encoding UTF-8"),
    "utf-16 helper": (bot(top="import helper"), "syntax", 1, "imported file. Save"),
    "latin-1": (bot("return 'é'").encode("latin-1"), "syntax", FIRST_LINE, "encoding UTF-8"),
    "init": (
        with_method(f"    def __init__(self, depth): pass\n{METHOD}"),
        "no method",
        6,
        "def __init__(self):",
    ),
    "field": (FIELD.replace("turn = 0", "turn: int"), "no method", 5, "field a default"),
    "no self": (with_method("    def get_next_action():"), "no method", 6, "get_next_action(self)"),
    "parameter": (with_method("    def get_next_action(self, board):"), "no method", 6, "no other"),
    "property": (with_method(f"    @property\n{METHOD}"), "no method", 4, "no decorator"),
    "abstract": (
        bot(top="import abc") + "    @abc.abstractmethod\n    def options(self): pass",
        "no method",
        4,
        "Define `options`",
    ),
    "pickle": (
        bot(top="import pickle; pickle.load(open('policy.pkl', 'rb'))"),
        "exception",
        1,
        "Move Policy to a file of its own",
    ),
    "breakpoint": (bot("breakpoint()", ROOMIEST), "input", FIRST_LINE, "--debug"),
    "set_trace": (
        bot(f"pdb.set_trace(); {ROOMIEST}", top="import pdb"),
        "input",
        FIRST_LINE,
        "--debug",
    ),
    "open files": (
        bot("[open(__file__) for _ in range(9999)]"),
        "forbidden",
        FIRST_LINE,
        "close each",
    ),
    "note": (
        bot("error = KeyError('lost'); error.add_note('aside'); raise error"),
        "exception",
        FIRST_LINE,
        "KeyError: 'lost'",
    ),
    "misspelt": (bot(top="import sneks.engine.core.snake"), "import", 1, "spelling"),
    **{
        f"{module} {method}": (OLD_BOT.format(module, method), "old API", 1, "engine.core.snek")
        for module in OLD_MODULES
        for method in ("action", "direction")
    },
}
SOUND = {
    "defaults": with_method(f"    def __init__(self, depth=2, *more): pass\n{METHOD}"),
    "static": with_method("    @staticmethod\n    def get_next_action():").replace(
        "self.look", "len"
    ),
    "template": bot("return UP", top="from submission.moves import UP"),
}


@pytest.fixture(scope="module")
def players(tmp_path_factory):
    sources = SOUND | {name: case[0] for name, case in CASES.items()}
    files = {f"{name}/submission.py": source for name, source in sources.items()}
    files["utf-16 helper/helper.py"] = "x = 1".encode("utf-16")
    files["pickle/policy.pkl"] = PICKLED_BY_A_SCRIPT
    files["template/moves.py"] = "UP = 'up'"
    folder = write(tmp_path_factory.mktemp("class"), files)
    return by_name(snakery.run("sneks", folder, games=1, seed=1, turn_limit=2))


@pytest.mark.parametrize("name", CASES)
def test_the_advice_fits_the_fault(players, name):
    if name == "open files":
        skip_unless("posix")
    _, kind, line, words = CASES[name]
    (fault,) = players[name].faults
    assert (fault.kind, fault.file, fault.line) == (kind, "submission.py", line)
    assert words in fault.message + fault.fix
    if kind == "old API":
        assert ("rename" in fault.fix) == name.endswith("direction")


@pytest.mark.parametrize("name", SOUND)
def test_unusual_but_sound_bots_play(players, name):
    assert players[name].faults == []


def test_the_old_api_advice_gives_a_bot_that_plays(players, tmp_path):
    line = players["sneks.core.snek action"].faults[0].fix.split("`")[3]
    source = line + "\n" + OLD_BOT.partition("\n")[2].format("action")
    write(tmp_path, {"submission.py": source})
    assert snakery.run("sneks", tmp_path, games=1, turn_limit=2).players[0].faults == []


def test_a_solo_bot_without_its_view_is_shown_its_line(tmp_path):
    source = "import snakery\nclass Mine(snakery.Bot):\n    def move(self): return 'up'"
    (fault,) = snakery.run("classic", write(tmp_path, {"a.py": source}), games=1).players[0].faults
    assert fault.line == 3 and "def move(self, view):" in fault.fix


def test_a_class_from_python_that_needs_arguments():
    class Deep(Snek):
        def __init__(self, depth):
            self.depth = depth

        def get_next_action(self):
            return "up"

    (fault,) = snakery.run("sneks", [Deep], games=1).players[0].faults
    assert "no arguments" in fault.fix


@pytest.mark.linux
@pytest.mark.parametrize(
    ("library", "megabytes"), [("numpy", 32), ("scipy.stats", 64), ("numba", 64)]
)
def test_a_library_that_the_memory_limit_stops_names_the_limit(tmp_path, library, megabytes):
    write(tmp_path, {"submission.py": bot(top=f"import {library}")})
    limits = {"memory": megabytes, "load": 60}
    (fault,) = snakery.run("sneks", tmp_path, games=1, limits=limits).players[0].faults
    assert "--limit memory=" in fault.fix and "this line" not in fault.fix


@pytest.mark.parametrize(
    "error", [OSError("refused"), PermissionError(), NameError("x"), SyntaxError("x")]
)
def test_a_fault_outside_the_bot_blames_no_line(error, tmp_path):
    assert "No line of the bot" in explain(error, tmp_path).fix


def test_a_memory_error_that_python_loses_names_the_limit(tmp_path):
    lost = SystemError("<built-in function exec> returned NULL without setting an exception")
    assert "--limit memory=512" in explain(lost, tmp_path, 64).fix


def test_a_library_that_fails_as_it_loads_is_named(tmp_path, monkeypatch):
    write(tmp_path, {"lib/wobbly.py": "1 / 0", "ada/submission.py": bot(top="import wobbly")})
    monkeypatch.syspath_prepend(tmp_path / "lib")
    (fault,) = snakery.run("sneks", tmp_path / "ada", games=1, debug=True).players[0].faults
    assert fault.line == 1 and "inside wobbly" in fault.fix and "--limit" not in fault.fix
