"""The command `snakery league`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from snakery.cli import options
from snakery.cli.grade import Trust

USUAL_PORT = 8000


def league(
    folder: Annotated[
        Path, Argument(metavar="DIR", help="Holds all its state. Repeat the command to carry on.")
    ],
    game: Annotated[str, Option("--game", metavar="GAME", help=options.GAME_HELP)],
    goals: Annotated[
        str | None,
        Option(
            "--goals",
            metavar="GOALS",
            help="A goals file, a game for its course, or none. Default: the same as last time, "
            "and at first the game's course.",
        ),
    ] = None,
    starter: Annotated[
        Path | None, Option(metavar="FILE.py", help="The bot that students begin with.")
    ] = None,
    language: Annotated[
        list[str] | None,
        Option(
            metavar="L",
            help="Also take Battlesnake servers in javascript, java or python. Repeat it for each.",
        ),
    ] = None,
    trust: Trust = False,
    port: Annotated[
        int, Option(metavar="P", min=0, max=65535, help="0 takes a free one.")
    ] = USUAL_PORT,
    listen: Annotated[
        str | None,
        Option(metavar="ADDRESS", help="Let other machines in, such as with 0.0.0.0."),
    ] = None,
    url: Annotated[
        str | None,
        Option("--url", metavar="URL", help="The address that people use, such as a proxy's."),
    ] = None,
    roster: Annotated[
        Path | None, Option(metavar="FILE", help="The class list. Each gets a personal link.")
    ] = None,
    notes: Annotated[
        Path | None, Option(metavar="FILE.md", help="Your own text, shown above the rules.")
    ] = None,
    assignments: options.Set = None,
    config: options.Config = None,
    limit: options.Limit = None,
    upload: Annotated[
        int | None,
        Option(
            metavar="MB", help="Let a bot hold more than 2 MB, as a model may. It is remembered."
        ),
    ] = None,
    seats: options.Seats = None,
    new_rules: Annotated[
        bool, Option("--new-rules", help="Accept other settings, and start the ladder again.")
    ] = False,
    jobs: options.Jobs = None,
    cluster: options.Cluster = None,
) -> None:
    """Run a class site, with an editor in the browser and a live ladder."""
    from snakery.extras import require
    from snakery.league.confined import require_every_guard

    require_every_guard()
    require("league", "A league")
    if cluster:
        require("cluster", "A cluster")

    from snakery.arena.field import ContestOptions
    from snakery.league.gradebook import RosterFile
    from snakery.league.quotas import upload_of
    from snakery.league.rules import Rules
    from snakery.league.start import Options, run_league
    from snakery.league.web.address import Address
    from snakery.settings import configure
    from snakery.storage.files import decode, read_bytes, read_text

    settings = options.read_settings(config, assignments)
    rules = Rules(game, settings, options.read_pairs(limit, "--limit"), seats, language or ())
    rules.own_starter = read_text(starter, options.MAX_CONFIG_BYTES) if starter else ""
    text = read_bytes(notes, options.MAX_CONFIG_BYTES) if notes else b""
    chosen = Options(
        roster=RosterFile.read(roster) if roster else None,
        notes=decode(text),
        goals=goals,
        upload=None if upload is None else upload_of(upload),
        trust=trust,
        new_rules=new_rules,
        jobs=configure(ContestOptions(), {"jobs": jobs}).jobs,
        cluster=cluster,
    )
    run_league(folder, rules, Address(listen, port, url), chosen)
