"""The pages that the whole class shares: the ladder, its players and its games."""

import dataclasses
import functools
from typing import NamedTuple

from markupsafe import Markup
from msgspec.structs import replace
from starlette.exceptions import HTTPException
from starlette.responses import HTMLResponse, Response

from snakery.arena.deaths import Death
from snakery.arena.results import FaultReport
from snakery.league.ladder.game_log import GAMES_EACH
from snakery.league.ladder.records import load_record
from snakery.league.ladder.standings import Row, load_rows
from snakery.league.members import Member, comparable
from snakery.league.rules import Rules
from snakery.league.sharing import Showing, game_page, own_deaths
from snakery.league.submissions import Version
from snakery.league.web.guard import GAME_POLICY, POLICY
from snakery.league.web.site import Site, Visit, download, found, render

RECENT_GAMES = 10
GONE = "The ladder keeps only its latest games, and no longer has this one."


class LadderLine(NamedTuple):
    member: Member
    version: Version | None
    row: Row

    def order(self) -> tuple[int, ...]:
        """The placed come first, then the waiting, and then those with no bot that plays."""
        return not self.row.rank, self.row.rank, not self.version, not self.row.can_play


class History(NamedTuple):
    versions: list[tuple[Version, Row]]
    """The latest comes first."""
    faults: list[FaultReport]
    """These are the entered version's, and are private."""
    entered: Version | None
    failures: dict[int, FaultReport]
    """Why versions failed their trials, by their ids. These are private too."""


def lines(site: Site) -> list[LadderLine]:
    """Everyone who has not been removed."""
    latest = site.submissions.latest()
    stored = load_rows(site.database, [version.id for version in latest.values()])
    rows = dict(zip(latest, stored, strict=True))
    members = sorted(site.members.players(), key=lambda one: comparable(one.public_name))
    listed = [LadderLine(one, latest.get(one.id), rows.get(one.id, Row())) for one in members]
    return sorted(listed, key=LadderLine.order)


def history_of(site: Site, player: int) -> History:
    versions = site.submissions.versions(player)
    rows = load_rows(site.database, [version.id for version in versions])
    entered, failures = site.submissions.entered(player), site.submissions.failures(player)
    for version, row in zip(versions, rows, strict=True):
        row.can_play &= version.id not in failures
    faults = _faults_of(site, entered) if entered else []
    return History(list(zip(versions, rows, strict=True)), faults, entered, failures)


def announcements(visit: Visit) -> Response:
    return visit.part("announcements")


def rules(visit: Visit) -> Response:
    return visit.page("rules")


def ladder(visit: Visit) -> Response:
    history = visit.member and history_of(visit.site, visit.member.id)
    return visit.page("ladder", live=_live(visit.site), history=history)


def own_line(visit: Visit) -> Response:
    """The part of the ladder's page that differs from student to student."""
    return visit.part("own_line", history=history_of(visit.site, visit.student.id))


def live(visit: Visit) -> Response:
    return HTMLResponse(_live(visit.site))


def player(visit: Visit) -> Response:
    site = visit.site
    member = site.members.get(visit.number("player"))
    is_gone = member and (member.is_erased or (member.is_removed and not visit.is_organiser))
    member = found(None if is_gone else member)
    return visit.page(
        "player",
        member=member,
        history=history_of(site, member.id),
        games=site.games.recent(GAMES_EACH, member.id),
        failures=site.games.failures(member.id),
        names=site.members.names(),
        is_private=visit.may_see_work_of(member.id),
    )


def code(visit: Visit) -> Response:
    member, version = _own_version(visit)
    files, faults = visit.site.submissions.files(version.id), _faults_of(visit.site, version)
    return visit.page("code", member=member, version=version, files=files, faults=faults)


def code_as_zip(visit: Visit) -> Response:
    _, version = _own_version(visit)
    content = visit.site.submissions.files(version.id).as_zip()
    return download(content, f"bot-{version.player}-{version.number}.zip", "application/zip")


def game(visit: Visit) -> Response:
    return show_game(visit, _ladder_game(visit))


def review(visit: Visit) -> Response:
    """One player's part in a game: its faults at their lines, and why it died."""
    site, number, player = visit.site, visit.number("game"), visit.number("player")
    if not visit.may_see_work_of(player):
        raise HTTPException(403, "Only its author and the organiser can see what a bot did.")
    visit.check_rate("watch")
    showing, played = _ladder_game(visit), found(site.games.get(number), GONE)
    part = found(site.games.part(number, player), "That player was not in this game.")
    seating = next(one for one in played.seats if one.player == player)
    member, version = site.members.get(player), site.submissions.version(player, seating.number)
    asked = showing._replace(own_seats=[part.seat]), f"/games/{number}"
    return visit.page(
        "review",
        member=member,
        snake=showing.names[part.seat],
        game=played,
        seating=seating,
        files={} if found(member).agent else site.submissions.files(found(version).id).files,
        faults=[FaultReport(**dataclasses.asdict(fault), game=0) for fault in part.faults],
        deaths=site.draw(visit.holder, _find_deaths, asked),
    )


def show_game(visit: Visit, showing: Showing) -> Response:
    visit.check_rate("watch")
    if "public" in visit.request.query_params:  # The organiser's browser may be on a projector.
        showing = showing._replace(own_seats=())
    return viewer(visit.site.draw(visit.holder, _draw, showing))


def viewer(page: bytes) -> Response:
    return HTMLResponse(page, headers={POLICY: GAME_POLICY})


def _draw(rules: Rules, showing: Showing) -> bytes:
    return game_page(showing)


def _find_deaths(rules: Rules, asked: tuple[Showing, str]) -> list[Death]:
    return own_deaths(*asked)


def _ladder_game(visit: Visit) -> Showing:
    games, number = visit.site.games, visit.number("game")
    (seats, prints), replay = games.seats(number), found(games.replay(number), GONE)
    own = {seat for seat, player in seats.items() if visit.may_see_work_of(player)}
    names = visit.site.members.names()
    renamed = {seat: names[player] for seat, player in seats.items()}
    return Showing(replay, renamed, own, prints, label=f"Game {number}")


def _faults_of(site: Site, version: Version) -> list[FaultReport]:
    """A fault names its game only while that game is sure to be kept."""
    if failure := site.submissions.failures(version.player).get(version.id):
        return [failure]
    record, kept = load_record(site.database, version.id), site.games.first_faults(version)
    faults = record.faults if record else []
    return [fault if fault.game in kept else replace(fault, game=0) for fault in faults]


def _own_version(visit: Visit) -> tuple[Member, Version]:
    site, player = visit.site, visit.number("player")
    if not visit.may_see_work_of(player):
        raise HTTPException(403, "Only its author and the organiser can see a bot's code.")
    visit.check_rate("watch")
    member, version = (
        site.members.get(player),
        site.submissions.version(player, visit.number("number")),
    )
    return found(None if member and member.agent else member), found(version)


def _live(site: Site) -> Markup:
    return _live_at(site, site.database.revision, site.database.get("rankings"))


@functools.lru_cache(maxsize=1)
def _live_at(site: Site, *moment: object) -> Markup:
    """The whole class keeps asking for this, so it is made once for each change."""
    return render(
        "live",
        lines=[line for line in lines(site) if line.version],
        games=site.games.recent(RECENT_GAMES),
        names=site.members.names(),
        played=site.database.get("games"),
    )
