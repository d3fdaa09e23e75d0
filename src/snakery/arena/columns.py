"""The leaderboard's columns, which pages show too, and its table for a terminal or a notebook."""

import io
from collections.abc import Callable
from typing import NamedTuple

from rich import box
from rich.console import Console
from rich.table import Table

from snakery.arena.results import PlayerResult, Results
from snakery.lazy import load
from snakery.safe_text import printable
from snakery.stats import Interval

FEW_MISSED = 0.01
"""A bot that misses more than this share of its moves may owe its place to that."""
PIPE_WIDTH = 200


class Column(NamedTuple):
    title: str
    text: Callable[[PlayerResult], str]
    numeric: bool = True


def columns(results: Results) -> list[Column]:
    first = results.players[0]
    digits = 2 if first.normalised else 1

    def figures(title: str, text: Callable[[PlayerResult], str]) -> Column:
        return Column(title, lambda player: text(player) if player.games else "")

    def score(player: PlayerResult) -> str:
        return _within(player.mean["score"], player.interval.get("score"), digits)

    def measure(name: str) -> Column:
        def text(player: PlayerResult) -> str:
            share = f" ({player.normalised[name]:.2f})" if name in player.normalised else ""
            return f"{player.mean[name]:,.{1 if player.mean[name] < 100 else 0}f}{share}"

        return figures(name.title(), text)

    shown = [
        Column("Place", lambda player: player.place),
        Column("Player", lambda player: player.name, numeric=False),
    ]
    if any(map(_ids, results.players)):
        shown.append(Column("Id", _ids, numeric=False))
    shown.append(figures("Score", score))
    if first.rating is not None:
        shown.append(figures("Rating", _rating))
    shown.append(figures("Wins", lambda player: str(player.wins)))
    shown += map(measure, first.normalised or ["length", "ticks"][: 2 if results.seats == 1 else 1])
    if any(player.latency for player in results.players):
        shown.append(Column("Latency", _latency))
    if any(player.moves is not None for player in results.players):
        shown.append(Column("Missed", _missed))
    return [*shown, Column("Ends", _ends, numeric=False)]


def caption(results: Results) -> str:
    if not results.games:
        return "No game was played."
    parts = ["Means, with 95% intervals." if results.games > 1 else "One game: no intervals."]
    if results.players[0].normalised:
        parts.append("The score adds up the normalised values, shown in round brackets.")
    if any(player.games and player.tied_with for player in results.players):
        parts.append("A range of places is a tie: more games would narrow it.")
    if any(player.latency for player in results.players):
        parts.append("Latency is in ms: the median, the 95th percentile and the worst.")
    if any(player.missed_moves for player in results.players):
        parts.append("A snake whose move is missed keeps going as it was.")
    if not results.repeatable:
        parts.append("These games do not repeat from the seed.")
    if results.failures_last:
        parts.append("A game in which a bot failed counts below those of all who played on.")
    if results.clear is not None:
        verdict = "settled" if results.clear else "still open at the cap"
        missed = ((one.missed_moves or 0, one.moves or 0) for one in results.players)
        if results.clear and any(count > FEW_MISSED * moves for count, moves in missed):
            verdict += ", but missed moves may be the cause"
        parts.append(f"The top places are {verdict}.")
    return " ".join(parts)


def _ids(player: PlayerResult) -> str:
    return printable(player.id or ", ".join(one.id for one in player.students if one.id))


def _within(value: float, interval: Interval | None, digits: int) -> str:
    """A value with both ends of its interval, which may be lopsided near a measure's bounds."""
    if not interval:
        return f"{value:z.{digits}f}"
    return f"{value:z.{digits}f} [{interval[0]:z.{digits}f}, {interval[1]:z.{digits}f}]"


def _rating(player: PlayerResult) -> str:
    rating, (_, high) = player.rating or 0, player.rating_interval or (0, 0)
    return f"{rating:.0f} ±{high - rating:.0f}"


def _latency(player: PlayerResult) -> str:
    times = player.latency
    return f"{times.median:,} / {times.p95:,} / {times.worst:,}" if times else ""


def _missed(player: PlayerResult) -> str:
    return "" if player.moves is None else f"{player.missed_moves:,} of {player.moves:,}"


def _ends(player: PlayerResult) -> str:
    """Count each cause of death, and each other ending. A snake that respawns dies many times."""
    if not player.games:
        return f"cannot play: {player.faults[0].kind}"
    counts = sorted((player.ends | player.deaths).items(), key=lambda item: -item[1])
    return ", ".join(f"{cause} {count}" for cause, count in counts)


def print_leaderboard(out: Console, results: Results) -> None:
    shown = columns(results)
    out.print(heading(results) + "\n")
    table = _table(results, shown)
    if out.measure(table, options=out.options.update_width(PIPE_WIDTH)).maximum <= out.width:
        out.print(table)
    else:
        *figures, ends = shown
        out.print(_table(results, figures), "", _table(results, [shown[1], ends]))
    out.print("\n" + caption(results), style="dim")


def as_text(results: Results) -> str:
    text = io.StringIO()
    out = Console(
        file=text,
        width=PIPE_WIDTH,
        color_system=None,
        force_jupyter=False,
        markup=False,
        emoji=False,
    )
    print_leaderboard(out, results)
    for player in results.players:
        for fault in player.faults[:1]:
            out.print(printable(f"{player.name}, {fault.where}: {fault.message} Fix: {fault.fix}"))
    return "\n".join(line.rstrip() for line in text.getvalue().splitlines())


def as_html(results: Results) -> str:
    page = load("snakery.views.web.templates:template")("leaderboard.html.jinja", "snakery.arena")
    parts = {"heading": heading(results), "columns": columns(results), "caption": caption(results)}
    return str(page.render(players=results.players, **parts))


def heading(results: Results) -> str:
    games = f"{results.games:,} game{'s' * (results.games != 1)}"
    return f"{results.game}: {games} each, seed {results.seed}, {results.seconds:.1f} s"


def _table(results: Results, shown: list[Column]) -> Table:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False, padding=(0, 1, 0, 0))
    for column in shown:
        if column.numeric:
            table.add_column(column.title, justify="right", no_wrap=True)
        else:
            table.add_column(column.title, overflow="fold")
    for player in results.players:
        cells = (column.text(player) for column in shown)
        table.add_row(*cells, style="red" if player.faults else None)
    return table
