"""The organiser's page, and what it can change."""

import textwrap
import time
from datetime import datetime

from starlette.responses import Response

from snakery.agents.built_in import AGENTS
from snakery.errors import InputError, unknown
from snakery.league.access import ORGANISER, Holder
from snakery.league.enrolment import Enrolment
from snakery.league.members import Member
from snakery.league.web.ladder_pages import lines
from snakery.league.web.site import Visit, download, found
from snakery.views.spreadsheet import spreadsheet

HOME = "/organiser"
ONCE = "It is shown only now:"


def page(visit: Visit) -> Response:
    site = visit.site
    return visit.page(
        "organiser",
        lines=lines(site),
        removed=[member for member in site.members.all() if member.is_hidden],
        students=site.members.students(),
        clashes=Enrolment(site.database).clashes(),
        finals=site.finals.all(),
        trouble=site.database.get("trouble"),
    )


def replace_own_link(visit: Visit) -> Response:
    secret = visit.request.session["secret"] = visit.site.access.replace(ORGANISER)
    link = visit.site.address.link("enter", secret)
    return visit.go_to(HOME, f"This is now the organiser's only link. {ONCE}", link)


def set_joining(visit: Visit) -> Response:
    access, address = visit.site.access, visit.site.address
    if not visit.text("open"):
        access.close_joining()
        return visit.go_to(HOME, "Joining is closed, and no earlier code works any more.")
    token, code = access.invite()
    typed = f"{address.url}/ with the code {code}"
    return visit.go_to(HOME, f"Give the class either. {ONCE}", address.link("join", token), typed)


def set_deadline(visit: Visit) -> Response:
    typed = visit.text("deadline")
    try:
        moment = datetime.fromisoformat(typed).timestamp() if typed else None
    except (ValueError, OverflowError):
        raise InputError("Write the deadline as a date and a time: 2030-05-17 16:00.") from None
    if moment is not None and moment < time.time():
        raise InputError(
            "That time has passed, so the deadline is unchanged: check its year. To stop "
            "submissions at once, press Close now."
        )
    visit.site.submissions.deadline = moment
    return visit.go_to(HOME, "The deadline is set." if typed else "There is no deadline.")


def close_submissions(visit: Visit) -> Response:
    visit.site.submissions.deadline = time.time()
    return visit.go_to(HOME, "Submissions are closed.")


def links(visit: Visit) -> Response:
    """A link for each student who has not been here yet. Those handed out before still work."""
    site = visit.site

    def row(member: Member) -> dict[str, str | None]:
        link = site.address.link("enter", site.access.issue(Holder("student", member.id)))
        student = member.as_student
        team = {"team": student.team} if student.team else {}
        own = {"name": student.name, "id": student.id, "link": link}
        return own | team | {title: key for title, key in student.keys.items() if title not in own}

    with site.database.transaction():
        rows = [row(student) for student in site.members.students() if not student.has_visited]
    if not rows:
        raise InputError("Every student has signed in. To replace a link, open their page.")
    return download(spreadsheet(rows), "links.csv", "text/csv")


def add_student(visit: Visit) -> Response:
    members = visit.site.members
    return _new_link(visit, found(members.get(members.add_student(visit.text("name")))))


def add_agent(visit: Visit) -> Response:
    if (agent := visit.text("agent")) not in visit.site.rules.agents:
        raise unknown("agent", agent[:100], visit.site.rules.agents)
    AGENTS[agent].check_ready(visit.site.rules.spec, visit.site.rules.runner.settings)
    visit.site.members.add_agent(agent)
    return visit.go_to(HOME, f"{agent} is on the ladder. It does not play in the final.")


def rename(visit: Visit) -> Response:
    member = visit.site.members.get(visit.number("player"))
    member = found(None if member and member.agent else member, "There is no such student or team.")
    visit.site.members.rename(member.id, visit.text("name"))
    visit.site.finals.bring_up_to_date()
    return visit.go_to(f"/players/{member.id}", "The name is changed.")


def set_id(visit: Visit) -> Response:
    student = _student(visit)
    visit.site.members.set_id(student, visit.text("id"))
    told = ["The id is changed.", *Enrolment(visit.site.database).retry()]
    visit.site.finals.bring_up_to_date()
    return visit.go_to(f"/players/{student.id}", _briefly(told))


def settle_clash(visit: Visit) -> Response:
    told = Enrolment(visit.site.database).settle(visit.number("row"), visit.number("same") or None)
    visit.site.finals.bring_up_to_date()
    return visit.go_to(HOME, _briefly(told) or "The roster is taken in.")


def reset_link(visit: Visit) -> Response:
    if (student := _student(visit)).is_removed:
        raise InputError(f"{student.name} has been removed: put them back first.")
    return _new_link(visit, student)


def set_removed(visit: Visit) -> Response:
    member = found(visit.site.members.get(visit.number("player")))
    visit.site.members.set_removed(member.id, removed := bool(visit.text("removed")))
    visit.site.finals.bring_up_to_date()
    if removed or not member.student:
        return visit.go_to(HOME, f"{member.name} is {'removed' if removed else 'back'}.")
    return _new_link(visit, member)


def _briefly(sentences: list[str]) -> str:
    """A notice travels in a cookie, which has no room for a whole class's names."""
    return " ".join(textwrap.shorten(one, 200, placeholder=" ...") for one in sentences)


def _student(visit: Visit) -> Member:
    member = visit.site.members.get(visit.number("player"))
    return found(member if member and member.student else None, "There is no such student.")


def _new_link(visit: Visit, student: Member) -> Response:
    secret = visit.site.access.replace(Holder("student", student.id))
    notice = f"This is the only link for {student.name}. {ONCE}"
    return visit.go_to(f"/players/{student.id}", notice, visit.site.address.link("enter", secret))
