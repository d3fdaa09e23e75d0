"""`snakery evolve` trains a brain and reports how it does on fresh games."""

import itertools
import signal
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from snakery.cli import options
from snakery.cli.listing import rows_of, show_rows
from snakery.errors import InputError

if TYPE_CHECKING:
    from snakery.evolve.recipes import Recipe
    from snakery.evolve.training import Trained


def evolve(
    game: Annotated[str, Argument(metavar="[GAME]", help=options.GAME_HELP)] = "classic",
    recipe: Annotated[
        str | None,
        Option(metavar="NAME", help="general, for any game. In classic: strong (default) or ga."),
    ] = None,
    opponents: Annotated[
        list[str] | None,
        Option(
            "--opponent",
            metavar="PLAYER",
            help="An agent or brain on a shared board, or self (default). Repeatable.",
        ),
    ] = None,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="Keep the run here, or resume the one that is.")
    ] = None,
    seed: options.Seed = None,
    generations: Annotated[
        int | None, Option(metavar="N", help="Stop after generation N. Default: the recipe's.")
    ] = None,
    minutes: Annotated[float | None, Option(metavar="M", help="Stop M minutes from now.")] = None,
    watch: Annotated[
        bool, Option("--watch", help="Show it live in the browser; with no limit, until Ctrl-C.")
    ] = False,
    speed: Annotated[
        float | None,
        Option(metavar="N", min=1, max=1000, help="Start --watch held to N ticks a second."),
    ] = None,
    paused: Annotated[
        bool, Option("--paused", help="Start --watch paused, at its first tick.")
    ] = False,
    port: Annotated[
        int, Option(metavar="N", min=0, max=65535, help="For --watch. Default: a free one.")
    ] = 0,
    assignments: options.Set = None,
    config: options.Config = None,
    jobs: options.Jobs = None,
    cluster: options.Cluster = None,
    as_json: Annotated[bool, Option("--json", help="Print the result as one object.")] = False,
    listed: Annotated[bool, Option("--list", help="Only show the recipe's settings.")] = False,
) -> None:
    """Evolve a brain for a game, against opponents or by self-play."""
    from snakery.cli.training_bar import training_bar
    from snakery.evolve.recipes import recipe_named
    from snakery.evolve.run_folder import BEST
    from snakery.evolve.training import MAX_GENERATIONS, Budget, Training
    from snakery.extras import require
    from snakery.safe_text import say
    from snakery.settings import configure

    if watch:
        require("browser", "The live page")
        generations = MAX_GENERATIONS if generations is None and minutes is None else generations
    elif speed or paused or port:
        raise InputError("--speed, --paused and --port are for the live page: add --watch.")
    changes = options.read_settings(config, assignments)
    changes |= {"opponents": opponents} if opponents else {}
    changed = recipe_named(recipe, game).changed(changes)
    if listed:
        print(f"{changed.name}: {changed.summary}")
        return show_rows(rows_of(changed, changed.setting_names()))
    budget = configure(Budget(), {"generations": generations, "minutes": minutes, "jobs": jobs})
    training = Training(changed, budget, seed, out)
    evolution = training.evolution
    if evolution.generations:
        say(f"Resuming after generation {evolution.generations:,}.")
    elif seed is None:
        say(f"To evolve the same brain again, add --seed {evolution.seed}")
    if out is None:
        say("Nothing will be kept: add --out DIR to save the brain.")

    signal.signal(signal.SIGINT, signal.default_int_handler)  # Saving may take a while.
    try:
        with ExitStack() as stack:
            callbacks = []
            if watch:
                from snakery.evolve.live.app import live_page

                callbacks.append(stack.enter_context(live_page(training, speed, paused, port, say)))
            callbacks.append(stack.enter_context(training_bar(training)))
            trained = training.run(cluster, lambda played: [show(played) for show in callbacks])
    except KeyboardInterrupt:
        if training.folder and (saved := training.folder.saved):
            say(f"Saved up to generation {saved:,}. The same command resumes.")
        raise
    _report(trained, changed, as_json)
    if out:
        say(f"To see it play: {_watch_command(game, changed, out / BEST, opponents or [])}")


def _report(trained: "Trained", recipe: "Recipe", as_json: bool) -> None:
    import json

    from snakery.rules.observing.sensors import DEFAULT_GAME
    from snakery.safe_text import printable

    test, generations = trained.test, len(trained.history)
    chosen = trained.brain.about["generation"]
    if as_json:
        run = {
            "game": recipe.spec.name,
            "recipe": recipe.name,
            "seed": trained.seed,
            "generations": generations,
        }
        effort = {"seconds": trained.seconds, "steps": trained.steps}
        print(json.dumps(run | effort | {"best_generation": chosen, "test": test._asdict()}))
        return
    effort_text = f"{trained.steps / 1e6:,.1f} M steps in {trained.seconds:,.1f} s"
    print(f"{recipe.name}: {generations:,} generations, seed {trained.seed}, {effort_text}")
    print(f"The best brain is from generation {chosen:,}. On {test.games:,} fresh games:")
    low, high = test.score_interval
    print(f"  score {test.score:.2f}, with a 95% interval of {low:.2f} to {high:.2f}")
    won = f"  won {test.wins:,} ({test.wins / test.games:.1%})"
    if test.rival_score is not None:
        rivals = printable(recipe.opponents.fixed_names)
        print(f"  its rivals ({rivals}) scored {test.rival_score:.2f}")
        print(f"{won}, on boards of {recipe.seats}")
    elif test.moves_a_win:
        print(f"{won}, in {test.moves_a_win:,.0f} moves a win")
    elif recipe.spec.name == DEFAULT_GAME:
        print(won)


def _watch_command(game: str, recipe: "Recipe", brain: Path, opponents: list[str]) -> str:
    """The command that shows the brain playing under the settings that it was trained on."""
    from snakery.arena.commands import command
    from snakery.evolve.opponents import SELF, YARDSTICK
    from snakery.settings import values

    origin, usual = recipe.build_network().sensors.origin, values(recipe.spec.defaults)
    rivals = itertools.cycle([one for one in opponents if one.lower() != SELF] or [YARDSTICK])
    words = ["watch", game, f"{brain}:sensors={origin}" if origin else str(brain)]
    words += itertools.islice(rivals, min(recipe.seats - 1, 9))
    changed = sorted(item for item in values(recipe.game).items() if item[1] != usual[item[0]])
    words += (word for name, value in changed for word in ("--set", f"{name}={str(value).lower()}"))
    return command(*words)
