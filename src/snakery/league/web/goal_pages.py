"""A student's goals: their panel, checking a draft against one, and their marks."""

import functools

from markdown_it import MarkdownIt
from markupsafe import Markup
from starlette.responses import JSONResponse, Response

from snakery.league import goal_games, quotas
from snakery.league.goal_games import Attempt
from snakery.league.web.editor import sent_files
from snakery.league.web.ladder_pages import viewer
from snakery.league.web.site import Visit, found


def panel(visit: Visit) -> Response:
    """The panel of goals, open at the one that is asked for, or else at the next one to meet."""
    progress = visit.site.marks.progress(visit.author.id)
    asked = visit.request.query_params.get("goal")
    chosen = next((one for one in progress.marks if str(one.number) == asked), None)
    shown = chosen or progress.next or next(reversed(progress.marks), None)
    return visit.part(
        "goals",
        progress=progress,
        shown=shown,
        hint=shown and _as_html(shown.goal.hint),
        entered=visit.site.submissions.entered(visit.author.id),
    )


def check(visit: Visit) -> Response:
    site, author, number = visit.site, visit.author, visit.number("goal")
    marks = {one.number: one for one in site.marks.progress(author.id).marks}
    mark = found(marks.get(number), "There is no such goal: reload the page.")
    files = sent_files(visit)
    visit.check_rate("practise")
    entered = mark.entered
    was_missed = bool(
        entered and mark.state == "missed" and site.submissions.files(entered.version.id) == files
    )
    attempt = Attempt(author.name, files, number - 1, was_missed)
    report, game = site.play(author.id, "practice", goal_games.check, attempt)
    site.database.change("REPLACE INTO checks VALUES (?, ?)", author.id, game, durable=False)
    met = report.verdict.met if report.verdict else None
    site.activities.note_run(author.id, report.faults, met)
    return visit.part(
        "check", report=report, mark=mark, was_missed=was_missed, patience=quotas.CHECK_SECONDS
    )


def checked_game(visit: Visit) -> Response:
    page = visit.site.database.value("SELECT page FROM checks WHERE player = ?", visit.author.id)
    return viewer(found(page, "Press Check first."))


def marks(visit: Visit) -> Response:
    """The marks for `snakery submit`. They have no scores, in which a bot could leak its games."""
    progress = visit.site.marks.progress(visit.student.id)
    goals = [
        {"name": one.goal.name, "task": one.goal.task, "hint": one.goal.hint}
        | {"state": one.state, "points": one.points, "out_of": one.goal.points}
        for one in progress.marks
    ]
    return JSONResponse({"goals": goals, "is_waiting": progress.is_waiting})


@functools.cache
def _as_html(hint: str) -> Markup:
    return Markup(MarkdownIt("js-default").render(hint))  # This preset escapes any HTML.
