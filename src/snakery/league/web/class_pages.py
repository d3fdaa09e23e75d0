"""The organiser's pages about the class: its teams, its privacy, and bots that are alike."""

import functools
import itertools
import threading
from typing import Any, NamedTuple

from starlette.responses import Response

from snakery.errors import InputError
from snakery.league import similarity
from snakery.league.erasure import Erasure
from snakery.league.members import Member, comparable
from snakery.league.quotas import PLAYERS
from snakery.league.submissions import Version
from snakery.league.teams import Teams
from snakery.league.web.site import Site, Visit, found

TEAMS, PRIVACY = "/organiser/teams", "/organiser/privacy"
CONFIRMATION = "erase everyone"
MOST_PAIRS = 300
_comparing = threading.Lock()


class Alike(NamedTuple):
    members: tuple[Member, Member]
    pair: similarity.Pair


def teams(visit: Visit) -> Response:
    students = visit.site.members.students()
    return visit.page("teams", teams=Teams(visit.site.database).all(), students=students)


def make_team(visit: Visit) -> Response:
    Teams(visit.site.database).make(visit.text("name"), _chosen(visit))
    visit.site.finals.bring_up_to_date()
    return visit.go_to(TEAMS, "The team is made. Its students' links are the same as before.")


def move_student(visit: Visit) -> Response:
    teams, students = Teams(visit.site.database), _chosen(visit)
    team = _team(visit) if visit.text("team") else None
    student = found(next(iter(students), None), "There is no such student.")
    teams.put([student], team)
    told = f"is in {team.name}" if team else "now works alone"
    return visit.go_to(TEAMS, f"{student.name} {told}.")


def dissolve_team(visit: Visit) -> Response:
    team, everyone = _team(visit), visit.site.members.all()
    Teams(visit.site.database).put([one for one in everyone if one.team == team.id], None)
    return visit.go_to(TEAMS, f"{team.name} is dissolved, and each student has a copy of its work.")


def privacy(visit: Visit) -> Response:
    members = [one for one in visit.site.members.all() if not (one.agent or one.is_erased)]
    return visit.page("privacy", members=members, confirmation=CONFIRMATION, **_progress(visit))


def erasure_progress(visit: Visit) -> Response:
    return visit.part("erasure", **_progress(visit))


def use_nicknames(visit: Visit) -> Response:
    visit.site.members.use_nicknames(on := bool(visit.text("on")))
    visit.site.finals.bring_up_to_date()
    return visit.go_to(PRIVACY, f"The class now sees {'nicknames' if on else 'real names'}.")


def set_nickname(visit: Visit) -> Response:
    member = visit.site.members.get(visit.number("player"))
    member = found(None if member and (member.agent or member.is_erased) else member)
    visit.site.members.set_nickname(member.id, visit.text("nickname"))
    visit.site.finals.bring_up_to_date()
    return visit.go_to(PRIVACY, "The nickname is changed.")


def erase_student(visit: Visit) -> Response:
    member = visit.site.members.get(visit.number("student"))
    is_student = member and member.student and not member.is_erased
    student = found(member if is_student else None, "There is no such student.")
    _check_typed(visit, student.name)
    Erasure(visit.site.database).request_student(student)
    return visit.go_to(PRIVACY)


def erase_class(visit: Visit) -> Response:
    _check_typed(visit, CONFIRMATION)
    Erasure(visit.site.database).request_class()
    return visit.go_to(PRIVACY)


def similar(visit: Visit) -> Response:
    return visit.page("similar", pairs=_alike(visit.site), most=MOST_PAIRS)


def similar_count(visit: Visit) -> Response:
    return visit.part("similar_count", count=len(_alike(visit.site)), most=MOST_PAIRS)


def side_by_side(visit: Visit) -> Response:
    """The lines that both have are marked only if the two are listed as alike."""
    site, asked = visit.site, [visit.number("player"), visit.number("other")]
    listed = (one.pair for one in _alike(site) if {m.id for m in one.members} == set(asked))
    pair, sides = next(listed, None), []
    for player in asked:
        member = site.members.get(player)
        version = found(None if member and member.agent else site.submissions.entered(player))
        marked = similarity.lines_with(_fingerprint(site, version), pair.runs) if pair else set()
        sides.append((member, version, site.submissions.files(version.id), marked))
    return visit.page("side_by_side", sides=sides, share=pair and pair.share)


def _chosen(visit: Visit) -> list[Member]:
    numbers = visit.form.getlist("student")
    return [one for one in visit.site.members.students() if str(one.id) in numbers]


def _team(visit: Visit) -> Member:
    team = visit.site.members.get(visit.number("team"))
    return found(
        team if team and team.is_team and not team.is_removed else None, "There is no such team."
    )


def _check_typed(visit: Visit, words: str) -> None:
    if comparable(visit.text("typed")).split() != comparable(words).split():
        raise InputError(f"Nothing is erased. It cannot be undone, so to confirm it type: {words}")


def _progress(visit: Visit) -> dict[str, Any]:
    database = visit.site.database
    erased = sum(one.is_erased for one in visit.site.members.all() if one.student)
    is_pending = Erasure(database).is_pending()
    return {"erased": erased, "is_pending": is_pending, "trouble": database.get("trouble")}


def _alike(site: Site) -> list[Alike]:
    with _comparing:  # A second request waits for the first one's work, and does not repeat it.
        return _alike_at(site, site.database.revision)


@functools.lru_cache(maxsize=1)
def _alike_at(site: Site, revision: int) -> list[Alike]:
    """The entered versions that are alike, apart from those whose authors have been teammates."""
    latest, authors = site.submissions.latest(), Teams(site.database).authors()
    players = [one for one in site.members.players() if one.id in latest and not one.agent]
    bots = [_fingerprint(site, latest[one.id]) for one in players]
    starters = similarity.fingerprint(*map(site.rules.starter_in, site.rules.languages))
    pairs = (
        (players[pair.first], players[pair.second], pair)
        for pair in similarity.similar_pairs(bots, starters)
    )
    apart = (
        Alike((first, second), pair)
        for first, second, pair in pairs
        if authors[first.id].isdisjoint(authors[second.id])
    )
    return list(itertools.islice(apart, MOST_PAIRS))


@functools.lru_cache(maxsize=PLAYERS)
def _fingerprint(site: Site, version: Version) -> similarity.Fingerprint:
    return similarity.fingerprint(site.submissions.files(version.id))
