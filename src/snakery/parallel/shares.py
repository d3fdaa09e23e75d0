"""Which tasks may run now, so that the cores are full and those who have used least go first."""

import math
from collections import defaultdict
from collections.abc import Collection, Hashable, Mapping
from dataclasses import dataclass, field
from typing import Any

from snakery.parallel.task_threads import Usage

MEMORY_SECONDS = 10.0
"""Past use fades: CPU time from this long ago counts for 1/e of CPU time now."""
HEAD_START = 0.1
"""A running task gives way only to one whose owners have used this many seconds less."""
DEMAND_SECONDS = 0.1
"""A task's demand is averaged over about this much of its latest time."""
MOSTLY_ASLEEP = 0.15
"""A task that needs less of a core than this is never paused."""
SLACK = 0.2
"""Demands are rough, so the cores count as full once less than this share of one is free."""
BACKGROUND_SHARE = 0.5


@dataclass(eq=False)
class Claim:
    """One task's claim on the cores."""

    owners: Collection[Hashable] = ()
    is_background: bool = False
    has_started: bool = False
    is_running: bool = False
    demand: float = 1
    """The share of a core that it would use if it never had to queue for one."""
    usage: Usage = field(default_factory=Usage)
    _cpu: float = 0
    _asleep: float = 0

    def bills(self) -> dict[Hashable, float]:
        """The CPU time charged to each owner: their own bot's, and an equal share of the rest."""
        bots: Mapping[Any, tuple[float, float]] = self.usage.bots
        own = {owner: bots.get(owner, (0, 0))[0] for owner in self.owners}
        rest = self.usage.cpu - sum(own.values())
        return {owner: seconds + rest / len(own) for owner, seconds in own.items()}

    def update(self, usage: Usage) -> None:
        cpu, asleep = max(0, usage.cpu - self.usage.cpu), usage.asleep - self.usage.asleep
        kept = math.exp(-(cpu + asleep) / DEMAND_SECONDS)
        self._cpu, self._asleep = kept * self._cpu + cpu, kept * self._asleep + asleep
        if self._cpu + self._asleep > DEMAND_SECONDS / 2:
            self.demand = self._cpu / (self._cpu + self._asleep)
        self.usage = usage


class Shares:
    """The CPU time that each owner has used of late."""

    def __init__(self, cores: int, capacity: int) -> None:
        """At most `capacity` tasks are under way at once, whether they run, sleep or are paused."""
        self._cores, self._capacity = cores, capacity
        self._used, self._aged_at = defaultdict[Hashable, float](float), 0.0

    def charge(self, claim: Claim, usage: Usage, now: float) -> None:
        if now > self._aged_at + MEMORY_SECONDS / 50:
            kept, self._aged_at = math.exp((self._aged_at - now) / MEMORY_SECONDS), now
            for owner in self._used:
                self._used[owner] *= kept
        before = claim.bills()
        claim.update(usage)
        for owner, seconds in claim.bills().items():
            self._used[owner] += seconds - before[owner]

    def choose(self, claims: Collection[Claim]) -> set[Claim]:
        """The claims that should run now. Of equal claims, the one that is given first wins."""
        room = self._capacity - sum(claim.has_started for claim in claims)
        background_room = BACKGROUND_SHARE * self._capacity - sum(
            claim.has_started and claim.is_background for claim in claims
        )
        chosen, load, background_load = set(), 0.0, 0.0
        for claim in sorted(claims, key=self._rank):
            is_full = load >= self._cores - SLACK or (
                claim.is_background and background_load >= BACKGROUND_SHARE * self._cores - SLACK
            )
            if is_full and claim.demand >= MOSTLY_ASLEEP:
                continue
            if not claim.has_started:
                if room < 1 or (claim.is_background and background_room <= 0):
                    continue
                room, background_room = room - 1, background_room - claim.is_background
            chosen.add(claim)
            load += claim.demand
            background_load += claim.demand * claim.is_background
        return chosen

    def _rank(self, claim: Claim) -> tuple[bool, float]:
        """A sort key: the owners' recent use, weighted by their bills for this task.

        So a slow game is judged by the owner of its slow bot.
        """
        weights = {owner: seconds + 1e-6 for owner, seconds in claim.bills().items()}
        used = sum(self._used[one] * weights[one] for one in weights) / (sum(weights.values()) or 1)
        return claim.is_background, max(0, used - HEAD_START * claim.is_running)
