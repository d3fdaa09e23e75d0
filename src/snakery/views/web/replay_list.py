"""The page that lists and filters the replays in a folder."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from snakery.errors import InputError
from snakery.replay import Summary
from snakery.rules.standing import result_of
from snakery.storage.output_folder import FEEDBACK, REPORT
from snakery.views.panel import number, outcome
from snakery.views.web.links import fragment
from snakery.views.web.templates import template

PAGE = re.compile(rf"{re.escape(REPORT)}|{FEEDBACK}/[^/]+\.html")
PAGE_LENGTH = 100
ORDERS = {"game": "In order", "best": "Best score", "worst": "Worst score", "ticks": "Longest"}


class PlayerResult(NamedTuple):
    name: str
    place: int
    score: str
    rank_key: float
    end: str
    fault: str | None
    deaths: dict[str, int]
    """How often it died of each cause. A snake that respawns has more deaths than its end."""

    @property
    def causes(self) -> set[str]:
        return {self.end, *self.deaths}


class Listing(NamedTuple):
    link: str
    game: str
    ticks: int
    finished: bool
    outcome: str
    results: list[PlayerResult]
    """The players' results, the winner first."""


class Damaged(NamedTuple):
    link: str
    reason: str


class ReplayList:
    """Reads the replay files themselves, so that it can follow a run that is still going."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder.resolve()
        self._known: dict[tuple[Path, int], Listing | Damaged] = {}

    def version(self) -> str:
        """Text that changes when a replay or the report comes or goes."""
        return f"{sum(1 for _ in self._replays())} {bool(self.file(REPORT))}"

    def file(self, link: str) -> Path | None:
        """Find the page or replay at this relative path. Nothing outside the folder is found."""
        with suppress(OSError, ValueError):
            path = (self.folder / link).resolve()
            served = PAGE.fullmatch(link) or (path.suffix == ".replay" and path.name[0] != ".")
            if served and path.is_relative_to(self.folder) and path.is_file():
                return path
        return None

    def page(self, query: Mapping[str, str]) -> str:
        player, end, order = (query.get(name, "") for name in ("player", "end", "order"))
        version, entries = self.version(), list(self._entries())
        everything = [entry for entry in entries if isinstance(entry, Listing)]
        found = []
        for listing in everything:
            own = (result for result in listing.results if player in ("", result.name))
            if fitting := next((r for r in own if not end or end in r.causes), None):
                found.append((listing, fitting))
        if order in ("best", "worst", "ticks"):
            found.sort(
                key=lambda pair: pair[0].ticks if order == "ticks" else pair[1].rank_key,
                reverse=order != "worst",
            )
        skip = query.get("skip", "")[:12]
        first = int(skip) if skip.isdecimal() else 0
        results = [result for listing in everything for result in listing.results]
        chosen = {"player": player, "end": end, "order": order}
        # What is chosen stays in its menu even if no game has it, so that both agree.
        names = sorted({player, *(result.name for result in results)} - {""})
        causes = sorted({end}.union(*(result.causes for result in results)) - {""})
        return template("replay_list.html.jinja").render(
            title=self.folder.name,
            version=version,
            report=self.file(REPORT) and REPORT,
            choices={
                "player": {"": "Any"} | {name: name for name in names},
                "end": {"": "Any"} | {cause: cause for cause in causes},
                "order": ORDERS,
            },
            chosen={name: value for name, value in chosen.items() if value},
            total=len(entries),
            found=len(found),
            damaged=[entry for entry in entries if isinstance(entry, Damaged)],
            rows=found[first : first + PAGE_LENGTH],
            first=first,
            page_length=PAGE_LENGTH,
            number=number,
            fragment=fragment,
        )

    def _replays(self) -> Iterator[Path]:
        return self.folder.rglob("[!.]*.replay")

    def _link(self, path: Path) -> str:
        return path.relative_to(self.folder).as_posix()

    def _entries(self) -> Iterator[Listing | Damaged]:
        for path in sorted(self._replays()):
            with suppress(OSError, KeyError):  # It has just gone, or it leads out of the folder.
                version, link = (path, path.stat().st_mtime_ns), self._link(path)
                if version not in self._known and self.file(link):
                    self._known[version] = _entry(link, path)
                yield self._known[version]


def _entry(link: str, path: Path) -> Listing | Damaged:
    try:
        summary = Summary.load(path)
    except InputError as error:
        return Damaged(link, str(error).replace(str(path), link))
    standings, faults = summary.standings, summary.faults
    placings = result_of(summary.players, standings)
    results = [
        PlayerResult(
            name,
            place,
            score,
            standings[seat].rank_key,
            end or "unfinished",
            faults[seat],
            standings[seat].deaths,
        )
        for place, seat, name, score, end in placings
    ]
    ending = outcome(placings) if summary.finished else "Unfinished"
    return Listing(link, summary.game, summary.ticks, summary.finished, ending, results)
