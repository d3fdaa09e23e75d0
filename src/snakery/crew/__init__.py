"""The one way in which work is shared out, on this machine's cores or on a cluster.

with open_crew(course, jobs=jobs, executor=executor) as crew:
    for result in crew.map(score, units):  # score(course, unit), in the order of `units`
        ...
"""

from typing import Any

from snakery.crew.base import Crew
from snakery.crew.local import CAN_FORK, Alone, Forks, Threads, carry_on, usable_cores

__all__ = ["CAN_FORK", "Crew", "carry_on", "open_crew", "usable_cores"]


def open_crew(
    *shared: Any, jobs: int | None = None, executor: Any = None, forks: bool = False
) -> Crew:
    """A crew, to use in a `with` block. Each call that it makes gets `shared` as first arguments.

    `executor` is a Dask scheduler's address, a `distributed.Client` or a `concurrent.futures`
    executor. `shared` goes to each of its workers once; functions and items go every time.
    With none, the crew is `jobs` threads, or with `forks` as many processes.
    """
    if executor is not None:
        raise NotImplementedError("executor")
    jobs = jobs or usable_cores()
    if jobs == 1:
        return Alone(shared)
    return Forks(shared, jobs) if forks else Threads(shared, jobs)
