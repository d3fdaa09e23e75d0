"""How well a web bot answered: its missed moves, their causes and its latency."""

from collections import Counter

from msgspec import Struct

from snakery.bots.faults import Fault

MAX_FAULTS = 5


class Replies(Struct, omit_defaults=True):
    moves: int = 0
    missed: int = 0
    faults: list[Fault] = []
    """The first of each kind and line."""
    latencies: dict[int, int] = {}
    """For a bot at a URL: how many moves took each whole number of milliseconds."""

    def add_fault(self, fault: Fault) -> None:
        if len(self.faults) < MAX_FAULTS and fault.key not in (old.key for old in self.faults):
            self.faults.append(fault)

    def add(self, other: "Replies") -> None:
        """Add another game's counts."""
        self.moves += other.moves
        self.missed += other.missed
        if other.latencies:
            self.latencies = dict(Counter(self.latencies) + Counter(other.latencies))
