"""Results and progress in the terminal. Users' text is never read as markup."""

import json
import re
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import msgspec
from rich.console import Console, Group
from rich.padding import Padding
from rich.text import Text

from snakery.arena.columns import PIPE_WIDTH, print_leaderboard
from snakery.arena.deaths import LONGEST_LINE, Death, Deaths
from snakery.arena.results import PlayerResult, Results
from snakery.cli.reproduce_failure import RepeatCommands
from snakery.parallel.forecast import Forecast
from snakery.players.seats import MAX_FAULTS
from snakery.replay import Replay
from snakery.safe_text import printable, say

REDRAW_SECONDS = 0.1
LOG_SECONDS = 60
SHOWN_OUTPUT_LINES = 10
SHOWN_SLOW_BOTS = 4


def console() -> Console:
    width = None if sys.stdout.isatty() else PIPE_WIDTH
    return Console(markup=False, emoji=False, highlight=False, width=width)


def print_json(value: object) -> None:
    """Print it in ASCII, which stays JSON in any encoding. A pipe on Windows is not in UTF-8."""
    print(json.dumps(msgspec.json.decode(msgspec.json.encode(value))))


@contextmanager
def progress_bar(
    total: int, shown: bool = True, caption: Text | None = None
) -> Iterator[Callable[[int], None]]:
    """It draws only when told of progress: a thread of its own would be unsafe to fork beside.

    A `caption` stands under the bar, in place of the bar's own estimate of the time left.
    """
    if not (shown and sys.stderr.isatty()):
        yield lambda done: None
        return
    from rich.live import Live
    from rich.progress import MofNCompleteColumn, Progress

    *parts, time_left = Progress.get_default_columns()
    bar = Progress(*parts, *[time_left] * (caption is None), MofNCompleteColumn())
    whole = bar if caption is None else Group(bar, caption)
    task, drawn = bar.add_task("Playing", total=total), 0.0
    quiet = {"auto_refresh": False, "redirect_stdout": False, "redirect_stderr": False}
    with Live(whole, console=Console(stderr=True), transient=True, **quiet) as live:  # type: ignore[arg-type]
        live.console.show_cursor()  # Ctrl-Z would otherwise leave the shell without one.

        def update(done: int) -> None:
            nonlocal drawn
            if time.monotonic() - drawn > REDRAW_SECONDS:
                bar.update(task, completed=done)
                live.refresh()
                drawn = time.monotonic()

        yield update


@contextmanager
def forecast_bar(total: int, shown: bool) -> Iterator[Callable[[Forecast], None]]:
    """A contest's progress, end and slow bots. A log gets them as a line each minute."""
    caption, logged = Text(), time.monotonic()

    def show(forecast: Forecast) -> None:
        nonlocal logged
        caption.plain = forecast.outlook
        update(forecast.done)
        if shown and not sys.stderr.isatty() and time.monotonic() > logged + LOG_SECONDS:
            logged = time.monotonic()
            say(str(forecast))

    with progress_bar(total, shown, caption) as update:
        yield show


def show_leaderboard(results: Results, again: RepeatCommands) -> None:
    print_leaderboard(out := console(), results)
    slow = [name for name, move in results.slowest_moves.items() if move.is_slow]
    for player in results.players:
        is_slow = player.name in slow[:SHOWN_SLOW_BOTS]
        if player.faults or is_slow:
            out.print(f"\n{player.name}", style="bold red" if player.faults else "bold")
            show_faults(out, results, player, again)
        if is_slow:
            show_slowest_move(out, results, player.name, again)
    if more := len(slow[SHOWN_SLOW_BOTS:]):
        out.print(f"\nThe report and --json have the slow moves of {more:,} more.")


def show_deaths(
    out: Console,
    results: Results,
    player: PlayerResult,
    deaths: Deaths,
    again: RepeatCommands,
    boards: int,
) -> None:
    """The first few in full, and then a line for each."""
    shown = deaths.of.get(player.name, [])
    for death in shown[:boards]:
        show_death(out, death)
        out.print(
            f"    {printable(again.watch_line(results, player.name, death.game))}", soft_wrap=True
        )
    for death in shown[boards:]:
        _show_headline(out, death)
    if (more := player.deaths_in_play - len(shown)) > 0:
        out.print(f"  And {more:,} more.")


def _show_headline(out: Console, death: Death) -> None:
    game = f"Game {death.game}. " * bool(death.game)
    out.print(Padding(printable(game + death.post_mortem.headline), (0, 0, 0, 2), expand=False))


def show_death(out: Console, death: Death) -> None:
    found = death.post_mortem
    _show_headline(out, death)
    for row in found.drawing_with_legend():
        out.print(f"    {printable(row)}", no_wrap=True)
    for line in found.remarks():
        out.print(f"    {printable(line)}")
    for tick, line in death.last_prints:
        out.print(f"    Printed at tick {tick:,}: {printable(line)}", style="dim")


def missed_moves(replay: Replay, seat: int) -> Iterator[str]:
    """The rest of a sentence for each reason why a bot missed moves. Its figures may vary."""
    alike: dict[str, list[tuple[int, str]]] = {}
    for tick, reason in sorted(replay.misses.get(seat, {}).items()):
        alike.setdefault(re.sub(r"(?<![:\d])\d[\d,.]*", "", reason), []).append((tick, reason))
    for (tick, reason), *later in list(alike.values())[:MAX_FAULTS]:
        more = f", and {len(later):,} more up to tick {later[-1][0]:,}" if later else ""
        yield f"missed its move at tick {tick:,}{more}. {printable(reason)}"


def show_output(out: Console, output: str) -> None:
    lines, each = output.splitlines(), SHOWN_OUTPUT_LINES // 2
    if len(lines) > SHOWN_OUTPUT_LINES:
        lines[each:-each] = ["..."]
    out.print("  It printed:")
    for line in lines:
        out.print(f"    {printable(line[:LONGEST_LINE])}", style="dim")


def show_cpu_use(out: Console, results: Results, name: str) -> None:
    if name in results.cpu:
        figures = results.cpu[name].against(results.limits).items()
        out.print("  CPU: " + "; ".join(f"{title} {text}" for title, text in figures), style="dim")


def show_slowest_move(out: Console, results: Results, name: str, again: RepeatCommands) -> None:
    if not (move := results.slowest_moves.get(name)):
        return
    out.print(f"  Its slowest move took {move}.", style=None if move.is_slow else "dim")
    if move.is_slow and move.command:
        offer = "Profile it, with no guards" if move.command.endswith("--profile") else "Repeat it"
        out.print(f"  {offer}: {printable(move.command)}", soft_wrap=True)
    elif move.is_slow and results.repeatable:
        out.print(f"  {printable(again.again_line(results, name, move.game))}", soft_wrap=True)


def show_faults(
    out: Console, results: Results, player: PlayerResult, again: RepeatCommands
) -> None:
    for fault in player.faults:
        times = f" (in {fault.count} of {player.games} games)" if player.games > 1 else ""
        lines = [(f"{fault.where}{times}: {fault.message}", 2, "")]
        lines += [(line, 4, "dim") for line in fault.trace.splitlines()]
        for text, indent, style in [*lines, (f"Fix: {fault.fix}", 2, "")]:
            out.print(Padding(printable(text), (0, 0, 0, indent), style=style, expand=False))
        for command in again.lines(results, player.name, fault):
            out.print(f"  {printable(command)}", soft_wrap=True)  # It stays one line, for pasting.
