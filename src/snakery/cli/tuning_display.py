"""A search in the terminal: its progress, how each option matters, and the player to use."""

import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

import numpy as np
from rich.table import Table
from rich.text import Text

from snakery.arena.commands import command
from snakery.arena.verdict import UNDECIDED
from snakery.cli import display
from snakery.cli.verdict_display import style_for
from snakery.safe_text import printable, say
from snakery.tuning.effects import Effect
from snakery.tuning.results import Progress, Tuned

BARS, PLAIN_BARS = "▁▂▃▄▅▆▇█", "_.:-=+*#"
CURVE_WIDTH = 16


@contextmanager
def tuning_bar(most_games: int) -> Iterator[Callable[[Progress], None]]:
    """A log gets the progress as a line each minute."""
    caption, logged, is_live = Text(), time.monotonic(), sys.stderr.isatty()

    def show(now: Progress) -> None:
        nonlocal logged
        caption.plain = printable(str(now))
        update(now.games)
        if not is_live and time.monotonic() > logged + display.LOG_SECONDS:
            logged = time.monotonic()
            say(f"{now.games:,} of {now.most_games:,} games. {now}")

    with display.progress_bar(most_games, caption=caption) as update:
        yield show


def show_tuned(tuned: Tuned, comparison: Sequence[object]) -> None:
    """`comparison` has the arguments of a command that tests the answer again."""
    out = display.console()
    table = Table("Option", "Start", "Tuned", "Low to high", f"Effect ({tuned.unit})", box=None)
    table.pad_edge, bars = False, PLAIN_BARS if out.options.ascii_only else BARS
    tallest = max(effect.size * effect.is_clear for effect in tuned.effects)
    for effect in tuned.effects:
        start, best = tuned.start[key := effect.range.key], tuned.best[key]
        size = f"{float(f'{effect.size:.2g}'):,g}" if effect.is_clear else "none that is clear"
        curve = _curve(effect, tallest, bars)
        table.add_row(key, "?" if start is None else str(start), str(best), curve, size)
    out.print(table)
    out.print(f"\n{tuned}", style=style_for(tuned.check), soft_wrap=True)
    if tuned.gained:
        out.print(f"Use: {printable(str(tuned.player))}", soft_wrap=True)
    elif tuned.check.verdict == UNDECIDED:
        out.print(f"To find out more: {printable(command(*comparison))}", soft_wrap=True)


def _curve(effect: Effect, tallest: float, bars: str) -> str:
    """The curves share one scale. Mere noise is flat, and what was not tried is a gap."""
    one = effect.range
    places = [one.place_of(one.value_at(place)) for place in np.linspace(0, 1, CURVE_WIDTH)]
    known = [*map(one.place_of, effect.values)]
    gains = np.interp(places, known, effect.gains, np.nan, np.nan)
    heights = effect.is_clear * (gains - min(effect.gains)) / (tallest or 1) * (len(bars) - 1)
    return "".join(" " if np.isnan(height) else bars[round(height)] for height in heights)
