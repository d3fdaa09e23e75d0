"""A comparison in the terminal: its evidence as it grows, and its verdict."""

import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from rich.console import Console
from rich.live import Live
from rich.text import Text

from snakery.arena.commands import command
from snakery.arena.results import FaultReport, Results
from snakery.arena.verdict import BETTER, NO_WORSE, NOT_BETTER, WORSE, Verdict
from snakery.cli import display
from snakery.cli.reproduce_failure import RepeatCommands
from snakery.safe_text import printable, say

HALF_BAR = 15


@contextmanager
def evidence_bar(no_worse: bool, shown: bool) -> Iterator[Callable[[Verdict], None]]:
    """A mark that moves between the two verdicts. A log gets it as a line each minute."""
    against, towards = (WORSE, NO_WORSE) if no_worse else (NOT_BETTER, BETTER)
    logged = time.monotonic()

    def lines(verdict: Verdict) -> tuple[str, str]:
        left = round(HALF_BAR * (1 + verdict.leaning))
        bar = f"{against} |{'-' * left}o{'-' * (2 * HALF_BAR - left)}| {towards}"
        return bar, printable(f"{verdict.games:,} games: {verdict.figures}")

    def log(verdict: Verdict) -> None:
        nonlocal logged
        if shown and time.monotonic() > logged + display.LOG_SECONDS:
            logged = time.monotonic()
            say("  ".join(lines(verdict)))

    if not (shown and sys.stderr.isatty()):
        yield log
        return
    with Live(
        console=Console(stderr=True),
        transient=True,
        auto_refresh=False,  # A thread of its own would be unsafe to fork beside.
        redirect_stdout=False,
        redirect_stderr=False,
    ) as live:
        live.console.show_cursor()  # Ctrl-Z would otherwise leave the shell without one.
        yield lambda verdict: live.update(Text("\n".join(lines(verdict))), refresh=True)


class _RepeatComparison(RepeatCommands):
    """A comparison has no --round, so the way back to a fault is to repeat it with its seed."""

    def lines(self, results: Results, player: str, fault: FaultReport) -> Iterator[str]:
        if results.repeatable:
            yield self.again_line(results, player, fault.game)

    def again_line(self, results: Results, player: str, game: int) -> str:
        return f"Again: {command(*self.replay, '--seed', results.seed)}"


def show_verdict(verdict: Verdict, arguments: Sequence[str]) -> None:
    """`arguments` are those of a command that plays the same games."""
    out, results, again = (
        display.console(),
        verdict.results,
        _RepeatComparison(arguments, [], [], False),
    )
    assert results
    for player in results.players:
        slowest = results.slowest_moves.get(player.name)
        if player.faults or (slowest and slowest.is_slow):
            out.print(printable(player.name), style="bold red" if player.faults else "bold")
            display.show_faults(out, results, player, again)
            display.show_slowest_move(out, results, player.name, again)
            out.print()
    out.print(str(verdict), style=style_for(verdict), soft_wrap=True)


def style_for(verdict: Verdict) -> str:
    return "bold" if not verdict.passed else "bold green" if verdict.clean else "bold yellow"
