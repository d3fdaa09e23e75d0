"""Share work among this machine's cores, or among the workers of a cluster.

with open_pool(evaluator, jobs=jobs, executor=executor) as pool:
    for result in pool.map(score, items):  # score(evaluator, item), in the order of `items`
        ...
"""

from snakery.parallel.local import check_cancelled, open_pool, sharing_the_process, usable_cores
from snakery.parallel.pool import Pool

__all__ = ["Pool", "check_cancelled", "open_pool", "sharing_the_process", "usable_cores"]
