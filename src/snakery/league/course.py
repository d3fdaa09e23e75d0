"""Choosing a league's course, which it remembers from one start to the next."""

from pathlib import Path

from snakery.errors import InputError
from snakery.goals import new_secret, read_course
from snakery.goals.checking import warm_up
from snakery.goals.goals_file import benchmark_named, course_file
from snakery.league.database import Database
from snakery.league.marks import Marks
from snakery.league.rules import Rules
from snakery.rules.registry import fingerprint_of, game_named

NO_GOALS, GAMES_OWN = "none", ""
SECRET_SEED = "marking seed"


def choose_course(database: Database, rules: Rules, asked: str | None, trust: bool) -> str:
    """Give `rules` the course that is asked for, or else the last one. Return where it is from."""
    source = (database.get("goals") or GAMES_OWN) if asked is None else _source(asked, rules)
    if source == NO_GOALS or (source == GAMES_OWN and not course_file(rules.spec)):
        return source
    try:
        course = read_course(source or rules.spec, trust)
        if fingerprint_of(course.spec) != fingerprint_of(rules.spec):
            raise InputError(f"The goals are for {course.spec.name}, not for {rules.spec.name}.")
    except InputError as error:
        if asked is not None:
            raise
        raise InputError(f"{error} To change the league's goals, add --goals.") from None
    for goal in course.goals:
        warm_up(goal, [])
    rules.course = course
    return source


def keep_course(database: Database, rules: Rules, source: str) -> list[str]:
    """Store the choice, and return what to tell the organiser."""
    keys, earlier = Marks(database, rules).keys, database.get("goal keys")
    with database.transaction():
        database.set("goals", source)
        database.set("goal keys", keys)
        if database.get(SECRET_SEED) is None:
            database.set(SECRET_SEED, new_secret())
    if not (course := rules.course):
        own = f"{rules.game} for the game's own, or " if course_file(rules.spec) else ""
        return [f"It has no goals. To give it some, add --goals with {own}a goals file."]
    origin = source or f"the course of {rules.spec.name}"
    told = [f"It has {len(course.goals)} goals, for {course.points:g} points, from {origin}."]
    if rules.changes:
        told.append("Goals are played with their own settings, and not with those of the ladder.")
    changed = [
        one.name
        for one, key in zip(course.goals, keys, strict=True)
        if key not in (earlier or keys)
    ]
    if changed:
        told.append(f"These are new or have changed, and will be marked: {', '.join(changed)}.")
    return told


def _source(asked: str, rules: Rules) -> str:
    """Text that finds the same goals from any folder."""
    if asked.strip().lower() == NO_GOALS:
        return NO_GOALS
    if asked in (rules.game, rules.spec.name) and course_file(rules.spec):
        return GAMES_OWN
    path, is_name = Path(asked).expanduser(), game_named(asked) or benchmark_named(asked)
    return str(path.absolute()) if path.exists() and not is_name else asked
