"""Reading a goals file, which a teacher types, and copying a game's own course to edit it."""

import math
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import date, datetime, time
from pathlib import Path
from typing import Any

from snakery.agents.registry import BRAIN_SUFFIX, named_agents
from snakery.arena.match import open_runner
from snakery.errors import InputError, unknown
from snakery.goals.course import RIGHT_MOVES, WON, Course, Goal, Start, Target
from snakery.goals.positions import position_starts
from snakery.players.handins import Finder
from snakery.players.player import FilePlayer, Player
from snakery.players.player_text import split_name
from snakery.players.resolve import name_apart, resolve_each
from snakery.players.seats import Entrant, Seat
from snakery.players.starters import GAME_LINE
from snakery.plugins import CLASS_IN_FILE, one_line_errors
from snakery.rules.registry import find_game, game_named, named_games
from snakery.rules.spec import GameSpec
from snakery.settings import MAX_POSITION_BYTES, POSITION, configure, flatten, setting
from snakery.storage import files
from snakery.storage.format_errors import FileFormat
from snakery.storage.output_folder import OutputFolder
from snakery.storage.toml_file import read_toml

FORMAT = FileFormat("goals", 1, "correct it")
MAX_GOALS, MAX_POSITIONS, MAX_STARTER_BYTES = 100, 100, 1 << 20
USUAL_GAMES, USUAL_OPPONENT = 100, "greedy"
BENCHMARK = "benchmark"
FILE_KEYS = ("format", "game", "starter", "settings", "goal")
TRUST = "If you wrote this goals file, or have read what it names, add --trust."


@dataclass(frozen=True)
class PlainKeys:
    """The keys of a goal that hold one value each."""

    name: str = ""
    points: float = setting(1, "for meeting it", 0, 10**6)
    hint: str = ""
    measure: str = ""
    at_least: float | None = setting(None, "for the mean", -(10**15), 10**15)
    at_most: float | None = setting(None, "for the mean", -(10**15), 10**15)
    games: int | None = setting(None, "the most that are played", 1, 100_000)
    turned: bool = True


GOAL_KEYS = (*vars(PlainKeys()), "opponents", "settings", POSITION, "moves", "due")


def read_course(goals: str | os.PathLike[str] | GameSpec, trust: bool = False) -> Course:
    """The course in a file, a game's own, or with a name like "classic-benchmark" its fixed test.

    Unless the file has `trust`, it cannot name anything that runs outside a confined process.
    """
    if isinstance(goals, GameSpec):
        spec: GameSpec | None = goals
    elif isinstance(goals, str) and CLASS_IN_FILE.fullmatch(goals):
        spec = find_game(goals)
    elif isinstance(goals, str) and (found := benchmark_named(goals)):
        return _Reader(found[1], trust=True).course(found[0])
    else:
        path = files.as_path(goals, "GOALS").expanduser()
        if not (spec := game_named(goals) if isinstance(goals, str) else None):
            return _Reader(_goals_file_at(path), trust).course()
    assert spec
    if not (file := course_file(spec)):
        having = ", ".join(name for name, one in named_games().items() if course_file(one))
        raise InputError(f"{spec.name} has no course: write a goals file, or name one of {having}.")
    return _Reader(file, trust=True).course(spec)  # It comes with the code of the game itself.


def benchmark_named(name: str) -> tuple[GameSpec, Path] | None:
    game, _, kind = name.lower().rpartition("-")
    spec = game_named(game) if kind == BENCHMARK else None
    return (spec, file) if spec and (file := course_file(spec, BENCHMARK)) else None


def course_file(spec: GameSpec, kind: str = "course") -> Path | None:
    """A variant does not inherit a course, whose thresholds were set for other rules."""
    for names in (vars(spec), *map(vars, type(spec).__mro__)):
        if kind in names:
            return Path(names[kind]) if names[kind] else None
        if "name" in names:
            break
    return None


def copy_course(course: Course, folder: Path) -> Path:
    """Write a course's files to a folder, and return the new goals file."""
    home = course.files[0].parent
    if outside := [file for file in course.files if not file.is_relative_to(home)]:
        raise InputError(f"{outside[0]} lies outside {home}: copy this course by hand.")
    names = [file.relative_to(home).as_posix() for file in course.files]
    OutputFolder(folder, "--copy").refuse_to_overwrite(*names)
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        files.write_bytes(folder / name, (home / name).read_bytes())
    return folder / names[0]


def _goals_file_at(path: Path) -> Path:
    if path.is_dir():
        path /= "goals.toml"
    if not path.exists() and not path.suffix:
        games = named_games().items()
        known = [name for name, one in games if course_file(one)]
        known += [f"{name}-{BENCHMARK}" for name, one in games if course_file(one, BENCHMARK)]
        raise unknown("game or goals file", str(path), known)
    return path


@contextmanager
def _blaming(place: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


class _Reader:
    def __init__(self, path: Path, trust: bool) -> None:
        self._path, self._trust, self._files = path, trust, [path.resolve()]

    def course(self, spec: GameSpec | None = None) -> Course:
        content = read_toml(self._path)
        with _blaming(f"In {self._path}"):
            if strays := [key for key in content if key in GOAL_KEYS and key not in FILE_KEYS]:
                raise InputError(f"`{strays[0]}` belongs to a goal: put [[goal]] above it.")
            table = _with_keys(content, FILE_KEYS)
            if type(version := table.get("format", 1)) is not int or version < 1:
                raise InputError(f"Write format = {FORMAT.version}, or leave it out.")
            FORMAT.check_version("The file", version)
            self._spec = spec or self._game(table.get("game"))
            self._finder = Finder(self._spec)
            self._settings = _settings_in(table)
            starter = self._starter(table.get("starter"))
            tables = _listed(table.get("goal", []))
            if not (tables and all(isinstance(one, dict) for one in tables)):
                raise InputError("There are no goals: begin each with a line that reads [[goal]].")
            if len(tables) > MAX_GOALS:
                raise InputError(f"A course has at most {MAX_GOALS} goals: split this one.")
        goals: list[Goal] = []
        for number, one in enumerate(tables, 1):
            called = f" ({one['name']!r:.80})" if one.get("name") else ""
            with _blaming(f"In {self._path}, goal {number}{called}"):
                goals.append(self._goal(_with_keys(one, GOAL_KEYS), goals))
        return Course(tuple(goals), starter, tuple(dict.fromkeys(self._files)))

    def _game(self, name: Any) -> GameSpec:
        if not isinstance(name, str):
            raise InputError('No game is named: begin the file with a line like game = "classic".')
        if ".py" not in name.lower():
            return find_game(name.strip())
        if not self._trust:
            raise InputError(f"The game {name} is code that would run unconfined. {TRUST}")
        return find_game(str(self._beside(name)))

    def _starter(self, name: Any) -> str:
        if name is None:
            source = _first_lesson(self._spec).read_text("utf-8")
            return GAME_LINE.sub(lambda _: self._spec.name, source)
        if not (isinstance(name, str) and name.lower().endswith(".py")):
            raise InputError('The starter is one Python file: write starter = "starter.py".')
        return self._read(name, MAX_STARTER_BYTES)

    def _goal(self, table: dict[str, Any], earlier: list[Goal]) -> Goal:
        plain = {key: table[key] for key in vars(PlainKeys()) if key in table}
        if nested := [key for key, value in plain.items() if isinstance(value, dict)]:
            raise InputError(f"`{nested[0]}` takes one value, and not a table.")
        keys = configure(PlainKeys(), plain)
        if not (name := " ".join(keys.name.split())):
            raise InputError('It has no name: add a line like name = "Stay alive".')
        if any(goal.name.casefold() == name.casefold() for goal in earlier):
            raise InputError("An earlier goal has this name: give each its own.")
        starts = self._starts(table, keys.turned)
        opponents = self._opponents(table.get("opponents"), starts)
        target = _target(keys, starts, 1 + len(opponents))
        return Goal(
            name=name,
            points=int(keys.points) if keys.points % 1 == 0 else keys.points,
            hint=keys.hint.strip(),
            due=_due(table.get("due")),
            target=target,
            games=_games(keys.games, target, len(starts)),
            starts=starts,
            opponents=opponents,
        )

    def _starts(self, table: dict[str, Any], turned: bool) -> tuple[Start, ...]:
        settings, moves = self._settings | _settings_in(table), table.get("moves")
        names = _texts(table.get(POSITION, []), 'position = "corner.txt"')
        if len(names) > MAX_POSITIONS:
            raise InputError(f"A goal has at most {MAX_POSITIONS} positions: split this one.")
        if not names:
            if moves is not None:
                raise InputError('`moves` are those of a position: add position = "corner.txt".')
            return (Start(open_runner(self._spec, settings)),)
        if isinstance(moves, dict) and moves.keys() != set(names):
            raise InputError(f"A table of `moves` needs just these keys: {str(names)[1:-1]}.")
        starts: dict[object, Start] = {}
        for name in names:
            text = self._read(name, MAX_POSITION_BYTES)
            with _blaming(name):
                right = self._moves(moves[name] if isinstance(moves, dict) else moves)
                for start in position_starts(self._spec, text, settings, right, turned):
                    starts[getattr(start.runner.settings, POSITION), start.right_moves] = start
        return tuple(starts.values())

    def _moves(self, given: Any) -> tuple[str, ...]:
        if given is None:
            return ()
        known = [word for word in self._spec.move_codes if isinstance(word, str)]
        words = tuple(word.strip().lower() for word in _texts(given, 'moves = ["left", "up"]'))
        if strange := [word for word in words if word not in known]:
            raise unknown("move", strange[0], known)
        if not words:
            raise InputError("`moves` is empty: list those that are right.")
        return words

    def _opponents(self, given: Any, starts: tuple[Start, ...]) -> tuple[Player, ...]:
        if given is None:
            names = [USUAL_OPPONENT] * (starts[0].runner.seats[0] - 1)
        else:
            names = _texts(given, 'opponents = ["greedy"]')
        for start in starts:
            if len(names) + 1 not in (takes := start.runner.seats):
                count = f"{takes[0] - 1}" + f" to {takes[-1] - 1:,}" * (len(takes) > 1)
                board = "game" if start.seat is None else "position"
                raise InputError(f"This {board} takes {count} opponents, not {len(names)}.")
        groups = resolve_each(
            [self._opponent(name.strip()) for name in names], self._spec, self._finder
        )
        for name, (first, *others) in zip(names, groups, strict=True):
            if others:
                raise InputError(f"The opponent {name} holds several bots: name one of them.")
            if fault := getattr(getattr(first, "entry", None), "fault", None):
                raise InputError(f"The opponent {name} cannot play: {fault.with_fix}")
        return tuple(name_apart([self._needing_consent(group[0]) for group in groups]))

    def _needing_consent(self, player: Player) -> Player:
        """The user did not name this bot, so where it cannot be confined it needs consent."""
        if isinstance(player, FilePlayer) and not self._trust:
            return replace(player, is_in_class=True)
        return player

    def _opponent(self, name: str) -> Any:
        """An agent by its name, or a bot or a brain in one file. Anything else needs trust."""
        own_name, player = split_name(name)
        if own_name and not os.path.lexists(self._beside(name)):
            return {own_name: self._opponent(player)}
        if name.partition(":")[0].strip().lower() in named_agents() and not _names_code(name):
            return name
        path = self._beside(name)
        if path.is_file() and path.suffix.lower() in (".py", BRAIN_SUFFIX):
            return path
        if not (":" in name or "@" in name or "=" in name or os.path.lexists(path)):
            if path.suffix:
                raise InputError(f"There is no file {path}: paths start from the goals file.")
            raise unknown("opponent", name, named_agents())
        if not self._trust:
            raise InputError(
                f"The opponent {name} may run code unconfined, or use the network. {TRUST}"
            )
        return name if "://" in name else str(path)

    def _beside(self, name: str) -> Path:
        if "\0" in name:
            raise InputError(f"{name!r} is not the name of a file.")
        return self._path.absolute().parent / name.strip().replace("\\", "/")

    def _read(self, name: str, limit: int) -> str:
        if not os.path.isfile(path := self._beside(name)):  # noqa: PTH113 (A name may be too long.)
            raise InputError(f"There is no file {name!r:.80} beside the goals file: name one.")
        self._files.append(path.resolve())
        return files.read_text(path, limit)


def _first_lesson(spec: GameSpec) -> Path:
    """A variant that has a starter of its own does not inherit a first lesson."""
    for names in (vars(spec), *map(vars, type(spec).__mro__)):
        if names.keys() & {"first_lesson", "starter"}:
            return names.get("first_lesson") or spec.starter
    return spec.starter


def _names_code(agent: str) -> bool:
    """Whether text that begins with an agent's name could also be read as a file or a URL."""
    return bool(re.search(rf"\.py|/|{re.escape(BRAIN_SUFFIX)}", agent, re.IGNORECASE))


def _with_keys(table: Mapping[str, Any], known: tuple[str, ...]) -> dict[str, Any]:
    tidied: dict[str, Any] = {}
    for key, value in table.items():
        if (name := re.sub(r"[- ]", "_", key.strip().lower())) not in known:
            if name in FILE_KEYS:
                raise InputError(f"`{name}` is for the whole file: move it above the first goal.")
            raise unknown("key", key, known)
        if name in tidied:
            raise InputError(f"`{name}` is given twice: keep one.")
        tidied[name] = value
    return tidied


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _texts(value: Any, example: str) -> list[str]:
    if not all(isinstance(one, str) and one.strip() for one in _listed(value)):
        raise InputError(f"{value!r:.80} will not do here: write a line like {example}.")
    return _listed(value)


def _settings_in(table: Mapping[str, Any]) -> dict[str, Any]:
    if not isinstance(settings := table.get("settings", {}), dict):
        raise InputError("`settings` is a table: write a line like settings = { width = 10 }.")
    if POSITION in (flat := flatten(settings)):
        raise InputError('A position goes outside `settings`, as position = "corner.txt".')
    return flat


def _target(keys: PlainKeys, starts: tuple[Start, ...], seats: int) -> Target:
    measure, at_most = keys.measure.strip(), keys.at_most is not None
    threshold = keys.at_most if at_most else keys.at_least
    if at_most and keys.at_least is not None:
        raise InputError("It has both at_least and at_most: keep one, or make two goals.")
    if starts[0].right_moves:
        if measure or at_most:
            raise InputError("`moves` says what counts: leave out `measure` and `at_most`.")
        measure, threshold = RIGHT_MOVES, 1 if threshold is None else threshold
    else:
        known = {name.lower(): name for name in (*_measures(starts[0], seats), WON)}
        if not measure:
            raise InputError(f"It has no `measure`: give one of {', '.join(known.values())}.")
        if measure.lower() not in known:
            raise unknown("measure", measure, known.values())
        measure = known[measure.lower()]
    if threshold is None:
        raise InputError(
            f"It has no threshold: add at_least or at_most, for the mean of {measure}."
        )
    if measure in (WON, RIGHT_MOVES):
        if not 0 <= threshold <= 1:
            raise InputError(f"The threshold is a share, such as 0.6 for 60%, not {threshold:g}.")
        bounds = 0.0, 1.0
    else:
        each = [start.runner.bounds(seats).get(measure, (0, math.inf)) for start in starts]
        bounds = min(low for low, _ in each), max(high for _, high in each)
    target = Target(measure=measure, threshold=threshold, at_most=at_most, bounds=bounds)
    if target.lead(target.best) < 0:
        raise InputError(
            f"No bot can meet it, since {measure} is {target.shown(target.best)} at best with "
            "these settings: change them, or the threshold."
        )
    return target


def _measures(start: Start, seats: int) -> list[str]:
    """Only a game's standings name its measures, so one is begun and left at once."""
    entrants = [Entrant(f"seat {seat}", Seat) for seat in range(seats)]
    with one_line_errors(start.runner.name):
        result = start.runner.play(entrants, 0, False, lambda frame: False)
    return list(result.outcomes[0].standing.measures)


def _games(asked: int | None, target: Target, starts: int) -> int:
    """Every position is played equally often, unless the teacher gives the number."""
    usual = starts if target.measure == RIGHT_MOVES else starts * max(1, USUAL_GAMES // starts)
    return asked or usual


def _due(given: Any) -> datetime | None:
    """A day lasts until its end. A time with no zone is this machine's."""
    if given is None:
        return None
    if isinstance(given, str):
        for kind in (date, datetime):
            with suppress(ValueError):
                return _due(kind.fromisoformat(given.strip()))
    if isinstance(given, date):
        moment = given if isinstance(given, datetime) else datetime.combine(given, time(23, 59, 59))
        with suppress(ValueError, OverflowError, OSError):
            return moment.astimezone()
    raise InputError("Write the date as due = 2030-03-31, or with a time as 2030-03-31 17:00:00.")
