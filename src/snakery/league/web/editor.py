"""A student's own page: the editor, practice games, and submitting."""

import json
from collections.abc import Callable

import msgspec
from starlette.datastructures import UploadFile
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse, PlainTextResponse, Response

from snakery.core.seeds import given_or_drawn
from snakery.errors import InputError
from snakery.league import practice, quotas
from snakery.league.bot_files import BotFiles, from_upload
from snakery.league.playing import Contestant
from snakery.league.practice import Practice, Report
from snakery.league.rules import Rules
from snakery.league.web.ladder_pages import history_of, viewer
from snakery.league.web.site import Visit, found

STAMP = "X-Draft"


def page(visit: Visit) -> Response:
    site = visit.site
    stored = site.database.value("SELECT report FROM practice WHERE player = ?", visit.student.id)
    return visit.page(
        "editor",
        draft=_draft(visit),
        report=stored and msgspec.json.decode(stored, type=Report),
        history=history_of(site, visit.student.id),
        link=site.address.link("enter", visit.request.session["secret"]),
        words=[name for name in dir(site.rules.spec.bot_api.base) if name[0] != "_"],
        most_bytes=quotas.UPLOAD.size,
    )


def status(visit: Visit) -> Response:
    return visit.part("status", history=history_of(visit.site, visit.student.id))


def save(visit: Visit) -> Response:
    _save_typed(visit)
    return Response(status_code=204)


def upload(visit: Visit) -> Response:
    visit.check_rate("upload")
    if not isinstance(file := visit.form.get("file"), UploadFile):
        raise InputError("Choose a .py file or a zip.")
    usual_name = visit.site.rules.spec.starter_name
    return _open(visit, from_upload(file.filename or "", file.file.read(), usual_name))


def restore(visit: Visit) -> Response:
    visit.check_rate("upload")
    is_starter = visit.text("version") == "starter"
    return _open(visit, visit.site.rules.starter if is_starter else _version(visit, "version"))


def submit(visit: Visit) -> Response:
    visit.check_rate("submit")
    (files := _save_typed(visit)).check_syntax()
    number, is_new = visit.site.submissions.submit(visit.student.id, files)
    if is_new:
        return PlainTextResponse(f"Version {number} is entered.", 201)
    return PlainTextResponse(f"Nothing has changed since version {number}, which is entered.")


def try_out(visit: Visit) -> Response:
    return _practise(visit, practice.try_out, [Contestant(visit.student.name, _save_typed(visit))])


def compare(visit: Visit) -> Response:
    draft = _save_typed(visit)

    def chosen(field: str) -> Contestant:
        if visit.text(field) == "draft":
            return Contestant("draft", draft)
        return Contestant(f"version {visit.number(field)}", _version(visit, field))

    first, second = chosen("first"), chosen("second")
    if first.name == second.name:
        raise InputError("Choose two different versions.")
    return _practise(visit, practice.compare, [first, second])


def practice_game(visit: Visit) -> Response:
    query = "SELECT page FROM practice WHERE player = ?"
    return viewer(found(visit.site.database.value(query, visit.student.id), "Press Try first."))


def _practise(
    visit: Visit, task: Callable[[Rules, Practice], tuple[Report, bytes]], bots: list[Contestant]
) -> Response:
    visit.check_rate("practise")
    seed = visit.number("seed") or given_or_drawn(None)
    report, game = visit.site.compute((visit.holder, "practice"), 1, task, Practice(bots, seed))
    row = visit.student.id, msgspec.json.encode(report), game
    visit.site.database.change("REPLACE INTO practice VALUES (?, ?, ?)", *row, durable=False)
    return visit.part("practice", report=report)


def _draft(visit: Visit) -> BotFiles:
    return visit.site.submissions.draft(visit.student.id) or visit.site.rules.starter


def _save_typed(visit: Visit) -> BotFiles:
    if not isinstance(visit.form.get("code"), str):
        raise InputError("The code did not arrive: reload the page.")
    _replace_draft(visit, files := _draft(visit).with_code(visit.text("code")))
    return files


def _open(visit: Visit, files: BotFiles) -> Response:
    _replace_draft(visit, files)
    return JSONResponse(_for_editor(files))


def _replace_draft(visit: Visit, files: BotFiles) -> None:
    """A page says which draft it knows, so that it cannot save over the work of another tab."""
    if files != (before := _draft(visit)):
        if visit.text("stamp") not in ("", before.stamp):
            visit.headers[STAMP] = before.stamp
            raise HTTPException(412, json.dumps(_for_editor(before)))
        visit.site.submissions.save_draft(visit.student.id, files)
    visit.headers[STAMP] = files.stamp


def _for_editor(files: BotFiles) -> dict[str, object]:
    return {"main": files.main, "code": files.code, "others": files.others}


def _version(visit: Visit, field: str) -> BotFiles:
    version = visit.site.submissions.version(visit.student.id, visit.number(field))
    return visit.site.submissions.files(found(version, "You have no such version.").id)
