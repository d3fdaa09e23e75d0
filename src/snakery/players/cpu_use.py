"""How much CPU time a confined bot used, and how that compares with its limits."""

from msgspec import Struct


class CpuUse(Struct, frozen=True):
    """Times are in seconds, and differ from run to run."""

    moves: int
    total: float
    """For all its moves."""
    slowest: float
    bank: float | None
    """The most of its bank that one game took. It is None in a game that has no bank."""
    load: float
    """The longest that importing it took."""

    @property
    def mean(self) -> float:
        return self.total / max(1, self.moves)

    def plus(self, other: "CpuUse | None") -> "CpuUse":
        if other is None:
            return self
        bank = None if self.bank is None else max(self.bank, other.bank or 0)
        slowest, load = max(self.slowest, other.slowest), max(self.load, other.load)
        return CpuUse(self.moves + other.moves, self.total + other.total, slowest, bank, load)

    def against(self, limits: dict[str, float]) -> dict[str, str]:
        """Each figure as text, by its title."""
        move = f"of {1000 * limits['move']:,g} ms"
        bank = {} if self.bank is None else {"bank": f"{self.bank:.2f} of {limits['bank']:g} s"}
        return {
            "mean move": f"{1000 * self.mean:,.2f} {move}",
            "slowest": f"{1000 * self.slowest:,.1f} {move}",
            **bank,
            "loading": f"{self.load:.2f} of {limits['load']:g} s",
        }
