"""`snakery.install`, the only way in which a bot's libraries are fetched."""

from collections.abc import Callable, Mapping
from contextlib import closing
from typing import Any

from snakery.bots.faults import Fault
from snakery.players import consent
from snakery.players.handins import Finder
from snakery.players.limits import Limits
from snakery.players.player import FilePlayer, Player
from snakery.players.resolve import resolve_players
from snakery.players.servers import building
from snakery.players.servers.bubblewrap import why_no_confinement
from snakery.rules.built_in import built_in_games
from snakery.rules.registry import find_game
from snakery.settings import configure
from snakery.worker.confine import CALLS, FILES


def install(
    players: Any,
    game: Any = None,
    report: Callable[[str], object] = lambda line: None,
    limits: Mapping[str, Any] | None = None,
) -> dict[str, Fault]:
    """Install the libraries of those `players` that are servers, and return the failures by name.

    This uses the network, and runs the libraries' own code. `report` is told what happens.
    """
    usual = next(one for one in built_in_games().values() if one.bot_api.url_paths)
    spec, failures = find_game(game) if game else usual, {}
    with closing(Finder(spec)) as finder:
        found = resolve_players(players, spec, finder)
        _require_consent(found, configure(Limits(), limits or {}, "limit"))
        for player in (one for one in found if isinstance(one, FilePlayer)):
            name, entry = player.name, player.entry
            if not (entry.server and entry.server.install):
                report(f"{name}: {entry.fault.with_fix if entry.fault else 'nothing to install.'}")
            elif building.is_installed(entry):
                report(f"{name}: its libraries are installed already.")
            else:
                report(f"{name}: installing with `{entry.server.install}`.")
                if fault := building.install(entry):
                    failures[name] = fault
                    for line in (*fault.trace.splitlines(), f"{name}: {fault.message} {fault.fix}"):
                        report(line)
    return failures


def _require_consent(players: list[Player], limits: Limits) -> None:
    """A hand-in chooses its own `install` command."""
    entries = [one for one in consent.needing_consent(players) if one.server and one.server.install]
    if not all(map(building.is_installed, entries)) and why_no_confinement():
        consent.ask(entries, [FILES, CALLS], limits)
