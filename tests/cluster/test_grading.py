"""Marking on a cluster, whose workers cannot read the teacher's files."""

from support import bot, write

from snakery.goals import Grading, read_course

GOALS = """game = "sneks"
[[goal]]
name = "Outlast the boss"
opponents = ["boss.py"]
settings = { turn_limit = 20, world = { rows = 6, columns = 6, food_count = 9 } }
measure = "length"
at_least = 30
games = 3
"""


def test_a_cluster_gives_the_same_marks(cluster, home):
    write(home, {"goals.toml": GOALS, "boss.py": bot(), "kim.py": bot()})
    found = []
    for where in ({"jobs": 1}, {"executor": cluster.address}):
        with Grading(read_course("goals.toml"), ["kim.py", "greedy"], seed=1, **where) as grading:
            found.append([(one.verdicts, one.examples) for one in grading.mark(1).players])
    assert found[0] == found[1] and all(verdicts[0].value > 1 for verdicts, _ in found[0])
