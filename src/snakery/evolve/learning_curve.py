"""Drawing a run's fitness and score against its generations."""

import textwrap

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from snakery.evolve.evolution import Evolution
from snakery.evolve.history import downsampled, validated
from snakery.safe_text import printable

POINTS = 1000
PALE, GREEN, DARK, BLUE = "#a9dcb9", "#1f9a55", "#1c2420", "#1f5fa8"


def learning_curve(evolution: Evolution) -> Figure:
    history, game = evolution.progress.history, evolution.evaluator.template_game
    shown = downsampled(history, POINTS, "best_fitness", "best_score")
    champions = downsampled(validated(history), POINTS, "validation_fitness", "validation_score")
    opponents = evolution.recipe.opponents
    against = f"against {opponents.fixed_names}" if game.seats > 1 else "on validation games"
    against = textwrap.shorten(printable(against), 50).replace("$", r"\$")
    winning = champions[champions["validation_win_rate"] >= 0.9]

    figure = Figure((11, 3.6), layout="constrained")
    figure.suptitle(
        f"{evolution.recipe.name}: {game.name} on {game.width} x {game.height}", x=0.01, ha="left"
    )
    panels = figure.subplots(1, 3 if len(winning) else 2, sharex=True)
    for axes, measure in zip(panels, ("fitness", "score"), strict=False):
        # In self-play the population's rivals improve with it, so its figures show no progress.
        if not opponents.has_self:
            axes.plot(shown["generation"], shown[f"best_{measure}"], PALE, label="luckiest snake")
            axes.plot(shown["generation"], shown[f"mean_{measure}"], GREEN, label="population")
        champion = champions["generation"], champions[f"validation_{measure}"]
        axes.plot(*champion, ".-", color=DARK, label=f"champion, {against}")
        axes.set_ylabel(measure)
    if (hand_set := evolution.hand_set_score) is not None:
        panels[1].axhline(hand_set, color=BLUE, linestyle="--", label="hand-set brain")
    if len(winning):
        panels[2].plot(winning["generation"], winning["validation_ticks"], ".-", color=DARK)
        panels[2].set_ylabel("moves a game, where it wins 90% or more")
    for axes in panels:
        axes.set_xlabel("generation")
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(color="#e6ebe8")
    figure.legend(*panels[1].get_legend_handles_labels(), loc="outside lower center", ncols=4)
    return figure
