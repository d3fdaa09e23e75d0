"""The organiser's view of the class's progress, and what they can change about one's marks."""

from typing import NamedTuple

from starlette.responses import Response

from snakery.errors import InputError
from snakery.league.activity import Activity
from snakery.league.marks import Progress
from snakery.league.members import Member
from snakery.league.submissions import DAY
from snakery.league.web.site import Visit, found

MOST_DAYS = 365


class ProgressLine(NamedTuple):
    member: Member
    students: list[Member]
    """A team's students."""
    progress: Progress
    activity: Activity
    days: float
    """Their extension."""


def page(visit: Visit) -> Response:
    return visit.page("progress", lines=_lines(visit))


def grid(visit: Visit) -> Response:
    return visit.part("grid", lines=_lines(visit))


def draft(visit: Visit) -> Response:
    player = _player(visit)
    return visit.page(
        "students_draft",
        member=player,
        files=visit.site.drafts.current(player.id).files,
        activity=visit.site.activities.all().get(player.id, Activity()),
    )


def extend(visit: Visit) -> Response:
    player, typed = _player(visit), visit.text("days").strip() or "0"
    try:
        days = float(typed)
    except ValueError:
        days = -1
    if not 0 <= days <= MOST_DAYS:
        raise InputError(f"Give a number of days from 0 to {MOST_DAYS}, such as 3 or 0.5.")
    visit.site.submissions.extend(player.id, days * DAY)
    told = f"The deadline and every due date are {days:g} day{'s' * (days != 1)} later"
    told = told if days else "There is no extension"
    return visit.go_to(f"/players/{visit.number('player')}", f"{told} for {player.name}.")


def choose_version(visit: Visit) -> Response:
    player, submissions = _player(visit), visit.site.submissions
    version = found(submissions.version(player.id, visit.number("number")), "No such version.")
    submissions.choose(version)
    told = f"Version {version.number} counts now, until they submit another."
    return visit.go_to(f"/players/{player.id}", told)


def _lines(visit: Visit) -> list[ProgressLine]:
    site = visit.site
    students, activities = site.members.students(), site.activities.all()
    return [
        ProgressLine(
            player,
            [one for one in students if one.team == player.id],
            site.marks.progress(player.id),
            activities.get(player.id, Activity()),
            site.submissions.extension(player.id) / DAY,
        )
        for player in site.members.players()
        if not player.agent
    ]


def _player(visit: Visit) -> Member:
    """A team's students share a bot, so what is done for one is done for the team."""
    player = visit.site.members.player_of(visit.number("player"))
    return found(None if player and player.agent else player, "There is no such student or team.")
