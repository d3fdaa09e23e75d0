"""Who plays in a world: the bots under `Config().registrar_prefix`, or a contest's players."""

import functools
import logging
import random
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import ClassVar, NamedTuple

from snakery.errors import InputError
from snakery.players.consent import require_consent
from snakery.players.handins import Entry, Finder
from snakery.players.limits import Limits
from snakery.players.player import Player
from snakery.players.resolve import file_players, name_apart
from snakery.players.seats import Place, Seat
from snakery.rules.registry import find_game
from snakery.rules.sneks.bot_api.cell import Action
from snakery.rules.sneks.bot_api.snek import Snek
from snakery.rules.sneks.settings import Config
from snakery.storage.folder_listing import is_clutter

log = logging.getLogger("snakery")


class BotProxy(Snek):
    """This takes the place of the class of a player that does not run in this process."""

    take_seat: ClassVar[Callable[[Place], Seat]]

    def get_next_action(self) -> Action:
        raise TypeError("This bot has a process of its own: give its class to a SnekEntity.")


@dataclass(frozen=True)
class Submission:
    name: str
    snek: type[Snek]


class MatchSetup(NamedTuple):
    seed: int
    submissions: list[Submission] | None


match_setups: list[MatchSetup] = []


@contextmanager
def match_setup(seed: int, submissions: list[Submission] | None = None) -> Iterator[None]:
    """Give the worlds built in this block their seed, and perhaps their players."""
    match_setups.append(MatchSetup(seed, submissions))
    try:
        yield
    finally:
        match_setups.pop()


def proxy_for(name: str, take_seat: Callable[[Place], Seat]) -> Submission:
    return Submission(name, type("CustomSnek", (BotProxy,), {"take_seat": staticmethod(take_seat)}))


def get_submissions() -> list[Submission]:
    """Every entrant, `registrar_submission_sneks` times over."""
    if match_setups and match_setups[-1].submissions is not None:
        return list(match_setups[-1].submissions)
    copies, found = Config().registrar_submission_sneks, get_submission_classes()
    return [
        Submission(name if copies == 1 else f"{name}{copy}", snek)
        for name, snek in found.items()
        for copy in range(copies)
    ]


def get_submission_classes() -> dict[str, type[Snek]]:
    if match_setups and match_setups[-1].submissions is not None:
        return {submission.name: submission.snek for submission in match_setups[-1].submissions}
    finder = Finder(find_game("sneks"))
    return _proxies(_entries(finder, Path(Config().registrar_prefix)), finder)


def get_submission_files(prefix: Path) -> list[Path]:
    """Every submission.py under `prefix`, but for those in hidden folders and the like."""
    found = sorted(prefix.glob("**/submission.py"))
    return [file for file in found if not any(map(is_clutter, file.relative_to(prefix).parts))]


def get_submission(prefix: Path) -> Path | None:
    """The submission.py that is nearest to `prefix`."""
    return min(get_submission_files(prefix), key=lambda file: len(file.parts), default=None)


def get_submission_name(prefix: Path) -> str:
    """The path from `Config().registrar_prefix` to the folder of a submission.py."""
    return prefix.resolve().parent.relative_to(Path(Config().registrar_prefix).resolve()).as_posix()


def get_custom_snek(prefix: Path) -> tuple[str, type[Snek]] | tuple[None, None]:
    """The name and the proxy of the bot that `get_submission` finds."""
    if not (file := get_submission(prefix)):
        return None, None
    finder = Finder(find_game("sneks"))
    entry = replace(finder.find(file.parent)[0], name=get_submission_name(file))
    return next(iter(_proxies([entry], finder).items()))


def _entries(finder: Finder, prefix: Path) -> list[Entry]:
    """The hand-ins under `prefix`.

    Those in groups, such as `team/alice`, are named by their paths.
    """
    folders = {file.parent.relative_to(prefix) for file in get_submission_files(prefix)}
    outermost = sorted(folder for folder in folders if folders.isdisjoint(folder.parents))
    groups = {folder.parts[:1] for folder in outermost}
    # A project that was built holds its bot twice, but in folders of the same name.
    if len({(folder.parts[:1], folder.name) for folder in outermost}) == len(groups):
        return finder.find(prefix)
    entries = [
        replace(entry, name=folder.as_posix())
        for folder in outermost
        for entry in finder.find(prefix / folder)[:1]
    ]
    for child in sorted(prefix.iterdir()):
        if (child.name,) not in groups and not is_clutter(child.name):
            try:
                entries += finder.find(child)
            except InputError as error:
                finder.notes.append(str(error))
    return entries


def _proxies(entries: list[Entry], finder: Finder) -> dict[str, type[Snek]]:
    for note in finder.notes:
        log.warning("%s", note)
    seed = match_setups[-1].seed if match_setups else random.getrandbits(64)
    players = name_apart(file_players(entries, finder))
    require_consent(players, Limits())
    return {
        player.name: proxy_for(player.name, functools.partial(_seat, player, seed)).snek
        for player in players
    }


def _seat(player: Player, seed: int, place: Place) -> Seat:
    return player.entrant(seed, place.index, Limits()).take_seat(place)
