"""Goals: small tasks with fixed thresholds, which mark a bot independently of its classmates.

course = read_course("classic")
verdict = check(course.goals[0], player, secret_seed)  # It gives no marking game away.
example = practise(course.goals[0], player)  # This is the game to show.
"""

from snakery.goals.checking import Example, check, practise
from snakery.goals.course import Course, Goal
from snakery.goals.goals_file import read_course
from snakery.goals.marking import Grading, Marks, PlayerMarks, new_secret
from snakery.goals.verdict import Verdict

__all__ = [
    "Course",
    "Example",
    "Goal",
    "Grading",
    "Marks",
    "PlayerMarks",
    "Verdict",
    "check",
    "new_secret",
    "practise",
    "read_course",
]
