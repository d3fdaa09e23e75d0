"""Joining, and signing in and out."""

from starlette.exceptions import HTTPException
from starlette.responses import Response

from snakery.league.access import GUEST, Holder, could_be_guessed, secret_in
from snakery.league.web.site import Visit


def home(visit: Visit) -> Response:
    if not visit.holder:
        return join_page(visit)
    if visit.is_organiser:
        return visit.go_to("/organiser")
    site, player = visit.site, visit.student.id
    has_begun = site.drafts.has_one(player) or site.submissions.entered(player)
    return visit.go_to("/bot" if has_begun else "/play")


def join_page(visit: Visit) -> Response:
    return visit.page("join", is_open=visit.site.access.is_open)


def join(visit: Visit) -> Response:
    site = visit.site
    if _holder_of_secret(visit) != GUEST:
        raise HTTPException(403, "That is someone's personal link, not the class's code.")
    with site.database.transaction():
        player = site.members.add_student(visit.text("name"))
        site.members.note_visit(player)
        secret = site.access.issue(Holder("student", player))
    _sign_in(visit, secret)
    keep = "Keep your personal link, and show it to nobody. It signs you in on any computer:"
    return visit.go_to("/", keep, site.address.link("enter", secret))


def enter_page(visit: Visit) -> Response:
    return visit.page("enter")


def enter(visit: Visit) -> Response:
    holder = _holder_of_secret(visit)
    if holder == GUEST:
        raise HTTPException(403, "That is the class's code: join with it on the first page.")
    if visit.holder and visit.holder != holder and not visit.text("switch"):
        # Otherwise a classmate's link could quietly collect what is typed next.
        raise HTTPException(409, "This browser is signed in already, and that link is another's.")
    if holder.player:
        visit.site.members.note_visit(holder.player)
    _sign_in(visit, secret_in(visit.text("secret")))
    return visit.go_to("/")


def leave(visit: Visit) -> Response:
    visit.request.session.clear()
    return visit.go_to("/")


def _sign_in(visit: Visit, secret: str) -> None:
    visit.request.session.clear()
    visit.request.session["secret"] = secret


def _holder_of_secret(visit: Visit) -> Holder:
    """Wrong guesses block only short codes, since a whole class may share one address."""
    secret, site, client = secret_in(visit.text("secret")), visit.site, visit.request.client
    address = client.host if client else ""
    if could_be_guessed(secret):
        site.check_rate("guess", address, count=False)
    if not (holder := site.access.holder_of(secret)):
        site.check_rate("guess", address)
        raise HTTPException(403, "That code or link does not work: ask the organiser for one.")
    return holder
