"""Showing training's progress: as a bar in a terminal, and as an occasional line elsewhere."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn

from snakery.cli.display import REDRAW_SECONDS
from snakery.evolve.evolution import Generation
from snakery.evolve.training import GenerationCallback, Training
from snakery.safe_text import say

LINE_SECONDS = 5


@contextmanager
def training_bar(training: Training) -> Iterator[GenerationCallback]:
    live, due = sys.stderr.isatty(), 0.0
    columns = BarColumn(12), TextColumn("{task.description}")
    screen = Console(stderr=True)
    with Progress(
        *columns, console=screen, auto_refresh=False, transient=True, disable=not live
    ) as bar:
        screen.show_cursor()  # or Ctrl-Z would leave the shell without one
        task = bar.add_task("", total=1)

        def show(played: Generation) -> None:
            nonlocal due
            if training.elapsed < due:
                return
            due = training.elapsed + (REDRAW_SECONDS if live else LINE_SECONDS)
            scores = played.games.score.mean(axis=1)
            news = (
                f"Generation {played.number:,}: score {scores.mean():.1f}, "
                f"best {scores.max():.1f}, won {played.games.won.mean():.0%}, "
                f"{played.games.ticks.mean():,.0f} moves"
            )
            bar.update(task, completed=training.share_done, description=news, refresh=True)
            if not live:
                say(news)

        yield show
