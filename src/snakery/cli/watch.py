"""The command `snakery watch`."""

from typing import Annotated, Literal

from typer import Argument, Option

from snakery.cli import options


def watch(
    subject: Annotated[
        str,
        Argument(
            metavar="GAME|REPLAY|DIR",
            help="A game, a replay or its address, or a folder of replays.",
        ),
    ],
    players: Annotated[list[str] | None, Argument(metavar="PLAYER", help="Who plays GAME.")] = None,
    view: Annotated[
        Literal["terminal", "window", "browser"] | None,
        Option(help="Default: terminal, or browser for a folder."),
    ] = None,
    speed: options.Speed = None,
    save: options.Save = None,
    seed: options.Seed = None,
    assignments: options.Set = None,
    config: options.Config = None,
    limit: options.Limit = None,
    seats: options.Seats = None,
    roster: options.Roster = None,
    round_number: options.Round = None,
    player: options.Player = None,
    sparring: Annotated[
        bool, Option("--sparring", help="Play against the opponents that `validate` uses.")
    ] = False,
    debug: options.Debug = False,
    port: options.BrowserPort = 0,
) -> None:
    """Watch a game as it is played, a replay, or a run's library of replays."""
    from snakery.arena import watching

    watching.watch(
        subject,
        players,
        view=view,
        speed=speed,
        port=port,
        save=save,
        seed=seed,
        seats=seats,
        round=round_number,
        player=player,
        sparring=sparring,
        debug=debug,
        roster=roster,
        limits=options.read_pairs(limit, "--limit"),
        settings=options.read_settings(config, assignments),
    )
