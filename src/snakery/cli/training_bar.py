"""Showing training's progress: as a bar in a terminal, and as an occasional line elsewhere."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn

from snakery.cli.display import REDRAW_SECONDS
from snakery.evolve.evolution import Generation
from snakery.evolve.history import validated
from snakery.evolve.training import GenerationCallback, Training
from snakery.safe_text import printable, say

LINE_SECONDS = 5


@contextmanager
def training_bar(training: Training) -> Iterator[GenerationCallback]:
    live, due = sys.stderr.isatty(), 0.0
    columns = BarColumn(12), TextColumn("{task.description}", markup=False)
    screen = Console(stderr=True)
    with Progress(
        *columns, console=screen, auto_refresh=False, transient=True, disable=not live
    ) as bar:
        screen.show_cursor()  # Ctrl-Z would otherwise leave the shell without one.
        task = bar.add_task("", total=1)

        def show(played: Generation) -> None:
            nonlocal due
            if training.elapsed < due:
                return
            due = training.elapsed + (REDRAW_SECONDS if live else LINE_SECONDS)
            news = f"Generation {played.number:,}: {_progress(training, played)}"
            bar.update(task, completed=training.share_done, description=news, refresh=True)
            if not live:
                say(news)

        yield show


def _progress(training: Training, played: Generation) -> str:
    """In self-play the rivals improve too, so only a fixed opponent shows any progress."""
    if training.hand_set_score is None:
        scores = played.games.score.mean(axis=1)
        return (
            f"score {scores.mean():.1f}, best {scores.max():.1f}, "
            f"won {played.games.won.mean():.0%}, {played.games.ticks.mean():,.0f} moves"
        )
    evolution = training.evolution
    champions = validated(evolution.progress.history)["validation_score"]
    champion = f"champion {champions[-1]:.3g}, " if len(champions) else ""
    rivals = printable(evolution.recipe.opponents.fixed_names)
    return f"{champion}hand-set brain {training.hand_set_score:.3g}, against {rivals}"
