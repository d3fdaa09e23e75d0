"""The leaderboard as the command prints it, and as a notebook shows it."""

import io

from rich import box
from rich.console import Console
from rich.table import Table

from snakery.arena.columns import Column, caption, columns
from snakery.arena.results import Results
from snakery.lazy import load
from snakery.safe_text import printable

PIPE_WIDTH = 200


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
