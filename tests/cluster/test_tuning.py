"""Tuning on a cluster, whose workers cannot read the author's files."""

from support import bot, write

import snakery


def test_a_cluster_plays_the_same_trials(cluster, home):
    top = "import os; SIGHT = int(os.environ.get('SIGHT', 0))"
    source = bot("return max(Direction, key=lambda way: min(self.look(way), SIGHT))", top=top)
    write(home, {"mine/submission.py": source})
    terms = {"world": {"rows": 6, "columns": 6, "food_count": 2}, "turn_limit": 30}
    terms |= {"games": 20, "seed": 1, "against": "greedy", "measure": "ticks"}
    terms |= {"limits": {"move": 60, "load": 60}}
    here, there = (
        snakery.tune("sneks", "mine", {"SIGHT": (0, 2)}, **terms, **where)
        for where in ({"jobs": 1}, {"executor": cluster.address})
    )
    assert here.trials == there.trials and len({one.score for one in here.trials}) > 1
