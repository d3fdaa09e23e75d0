"""The leaderboard's columns, which the terminal and the report share."""

from collections.abc import Callable
from typing import NamedTuple

from snakery.arena.results import Interval, PlayerResult, Results


class Column(NamedTuple):
    title: str
    text: Callable[[PlayerResult], str]
    numeric: bool = True


def columns(results: Results) -> list[Column]:
    first = results.players[0]
    digits = 2 if first.normalised else 1

    def score(player: PlayerResult) -> str:
        return _within(player.mean["score"], player.interval.get("score"), digits)

    def measure(name: str) -> Column:
        def text(player: PlayerResult) -> str:
            share = f" ({player.normalised[name]:.2f})" if name in player.normalised else ""
            return f"{player.mean[name]:,.{1 if player.mean[name] < 100 else 0}f}{share}"

        return Column(name.title(), text)

    shown = [
        Column("Place", lambda player: player.place),
        Column("Player", lambda player: player.name, numeric=False),
        Column("Score", score),
    ]
    if first.rating is not None:
        shown.append(Column("Rating", lambda p: _within(p.rating or 0, p.rating_interval, 0)))
    shown.append(Column("Wins", lambda player: str(player.wins)))
    shown += map(measure, first.normalised or ["length", "ticks"])
    return [*shown, Column("Ends", _ends, numeric=False)]


def caption(results: Results) -> str:
    parts = ["Means, with 95% intervals." if results.games > 1 else "One game: no intervals."]
    if results.players[0].normalised:
        parts.append("The score adds up the normalised values, shown in brackets.")
    if any(player.tied_with for player in results.players):
        parts.append("A range of places is a tie: more games would narrow it.")
    if results.clear is not None:
        verdict = "settled" if results.clear else "still open at the cap"
        parts.append(f"The top places are {verdict}.")
    return " ".join(parts)


def _within(value: float, interval: Interval | None, digits: int) -> str:
    return f"{value:.{digits}f}" + (f" ±{interval[1] - value:.{digits}f}" if interval else "")


def _ends(player: PlayerResult) -> str:
    """Every death, which with respawning can be many a game, and how the other games ended."""
    counts = sorted((player.ends | player.deaths).items(), key=lambda item: -item[1])
    return ", ".join(f"{cause} {count}" for cause, count in counts)
