"""The command `snakery play`."""

from contextlib import suppress
from typing import Annotated, Literal

from typer import Argument, Option

from snakery.cli import options

RIVALS = ["floodfill", "greedy", "greedy", "random"]
SPEED = 8


def play(
    game: options.Game = "classic",
    rivals: Annotated[
        list[str] | None,
        Argument(
            metavar="PLAYER",
            help="Rivals on a shared board (default: some agents), or else the agent behind Tab.",
        ),
    ] = None,
    view: Annotated[
        Literal["terminal", "window", "browser"], Option(help="Where to play.")
    ] = "terminal",
    speed: options.Speed = None,
    agent: Annotated[
        str | None, Option(metavar="NAME", help="Tab hands the snake to it. Default: floodfill.")
    ] = None,
    save: options.Save = None,
    seed: options.Seed = None,
    assignments: options.Set = None,
    config: options.Config = None,
    port: options.BrowserPort = 0,
) -> None:
    """Play a game yourself, with the arrow keys or WASD."""
    from snakery.arena.live_game import LiveGame
    from snakery.players.person import Person
    from snakery.views.high_score import HighScore
    from snakery.views.human_play import PlayableShow
    from snakery.views.open_screen import open_screen

    live = LiveGame(game, options.read_settings(config, assignments), view, save)
    if live.runner.solo and not agent and rivals and len(rivals) == 1:
        agent, rivals = rivals[0], None
    person = Person.helped_by(agent, live.runner.spec)
    record = HighScore(live.variant)
    rivals = rivals or live.runner.spec.rivals_for(live.runner.settings, RIVALS)
    if view == "browser":
        from snakery.views.web.browser_play import BrowserScreen, BrowserShow
        from snakery.views.web.play_server import serving_games

        with (
            live.seating(rivals, seed, {}, person) as name,
            suppress(KeyboardInterrupt),
            serving_games(live.title, port) as connections,
        ):
            for connection in connections:
                page = BrowserScreen(connection, live.style)
                shown = BrowserShow(page, live.title, speed or SPEED, name, person.controls, record)
                shown.play_once(live.play)
                speed = shown.speed
        return
    with (
        live.seating(rivals, seed, {}, person) as name,
        open_screen(view, live.style) as screen,
    ):
        show = PlayableShow(screen, live.title, speed or SPEED, name, person.controls, record)
        show.present(live.play)
    print(*show.summary(), sep="\n")
