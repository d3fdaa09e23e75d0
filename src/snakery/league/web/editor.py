"""A student's own page: the editor and its drafts, practice games, and submitting."""

import msgspec
from starlette.datastructures import UploadFile
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse, Response

from snakery.core.seeds import given_or_drawn
from snakery.errors import InputError
from snakery.league import practice, quotas
from snakery.league.bot_files import BotFiles, from_upload, kinds_of_file
from snakery.league.drafts import Reason
from snakery.league.playing import Contestant
from snakery.league.practice import Practice, PracticeReport
from snakery.league.web.editor_files import for_editor, read_bot, read_save
from snakery.league.web.ladder_pages import history_of, show_game, viewer
from snakery.league.web.site import Visit, download, found
from snakery.players.handins.file_names import MODEL, MODEL_FILE
from snakery.players.handins.languages import PYTHON, language_of

NO_DRAFT = "That draft is no longer kept."


def page(visit: Visit) -> Response:
    site = visit.site
    if (student := visit.holder and visit.holder.player) and student != visit.author.id:
        site.drafts.copy_to_team(student, visit.author.id)
    stored = site.database.value("SELECT report FROM practice WHERE player = ?", visit.author.id)
    return visit.page(
        "editor",
        draft=for_editor(site.drafts.current(visit.author.id)),
        report=stored and msgspec.json.decode(stored, type=PracticeReport),
        history=history_of(site, visit.author.id),
        patience=quotas.PRACTICE_SECONDS,
        comparison=site.comparisons.get(visit.author.id),
        link=site.address.link("enter", visit.request.session["secret"]),
        kinds=kinds_of_file(site.rules.languages),
        most_bytes=site.rules.upload.size,
    )


def status(visit: Visit) -> Response:
    return visit.part("status", history=history_of(visit.site, visit.author.id))


def upload_limit(visit: Visit) -> Response:
    return JSONResponse(visit.site.rules.upload)


def draft(visit: Visit) -> Response:
    """The draft, unless the page says that it has this one."""
    drafts, player = visit.site.drafts, visit.author.id
    if visit.request.query_params.get("known") == "{},{}".format(*drafts.stamp(player)):
        return Response(status_code=204)
    return JSONResponse(for_editor(drafts.current(player)))


def save(visit: Visit) -> Response:
    """Save a draft. If another text is now the draft, the answer holds that one."""
    if "save" not in visit.form:
        sent_files(visit)
        return Response(status_code=204)
    drafts, player = visit.site.drafts, visit.author.id
    typed, seen = read_save(visit.text("save"), drafts, player)
    is_taken = drafts.save(player, typed, seen)
    visit.site.activities.note(player)
    if drafts.stamp(player) == typed.stamp:
        return Response(status_code=204)
    return JSONResponse(for_editor(drafts.current(player)) | {"isSetAside": not is_taken})


def earlier_drafts(visit: Visit) -> Response:
    drafts = visit.site.drafts
    return visit.part(
        "drafts", drafts=drafts.earlier(visit.author.id), room=drafts.room, quotas=quotas
    )


def earlier_draft(visit: Visit) -> Response:
    visit.check_rate("watch")
    kept = {one.id: one for one in visit.site.drafts.earlier(visit.author.id)}
    draft = found(kept.get(visit.number("draft")), NO_DRAFT)
    return visit.page("draft", draft=draft, files=_earlier(visit))


def earlier_draft_as_zip(visit: Visit) -> Response:
    visit.check_rate("watch")
    name = f"draft-{visit.number('draft')}.zip"
    return download(_earlier(visit).as_zip(), name, "application/zip")


def upload(visit: Visit) -> Response:
    visit.check_rate("upload")
    if not isinstance(file := visit.form.get("file"), UploadFile):
        raise InputError(f"Choose a {kinds_of_file(visit.site.rules.languages)} or a zip.")
    name, files = file.filename or "", _uploaded(visit, file)
    draft = visit.site.drafts.current(visit.author.id).files
    if MODEL.search(name) and MODEL_FILE in draft.files and MODEL_FILE in draft.code:
        # The draft's own code plays the new model.
        replaced = {MODEL_FILE: files.files[MODEL_FILE]}
        (files := BotFiles(draft.main, draft.files | replaced)).check(visit.site.rules.upload)
    elif language_of(name) == language_of(draft.main) and not files.others:
        # One file replaces the draft's file of that name, or else the one that plays.
        namesakes = (one for one in [draft.main, *draft.others] if one.split("/")[-1] == name)
        replaced = {next(namesakes, draft.main): files.files[files.main]}
        (files := BotFiles(draft.main, draft.files | replaced)).check(visit.site.rules.upload)
    return _open(visit, files, "upload")


def restore(visit: Visit) -> Response:
    visit.check_rate("upload")
    if "draft" in visit.form:
        return _open(visit, _earlier(visit), "restore")
    is_starter = visit.text("version") == "starter"
    files = _starter(visit) if is_starter else _version(visit, "version")
    return _open(visit, files, "restore")


def submit(visit: Visit) -> Response:
    visit.check_rate("submit")
    submissions, player = visit.site.submissions, visit.student.id
    if isinstance(file := visit.form.get("file"), UploadFile):  # This leaves the draft alone.
        files = _uploaded(visit, file)
    else:
        files = sent_files(visit)
    version, is_new = submissions.submit(player, files, visit.site.rules.upload)
    try:
        visit.site.trials.hold(version)
    except HTTPException:  # The queue is full, and the site will hold the trial by itself.
        message = f"Version {version.number} has arrived in time, and will be tried soon."
        return JSONResponse({"message": message, "fault": None, "main": files.main}, 202)
    failures, entered = submissions.failures(player), submissions.entered(player)
    fault = failures.get(version.id)
    visit.site.activities.note_run(player, [fault] if fault else [])
    if fault and entered and entered.id not in failures:
        message = (
            f"Version {version.number} cannot play, so version {entered.number} stays entered."
        )
    elif fault:
        message = f"Version {version.number} cannot play."
    elif is_new:
        message = f"Version {version.number} is entered."
    else:
        message = f"Nothing has changed since version {version.number}, which is entered."
    answer = {"message": message, "fault": msgspec.to_builtins(fault), "main": files.main}
    return JSONResponse(answer, 201 if is_new else 200)


def try_out(visit: Visit) -> Response:
    site, player = visit.site, visit.author.id
    bot = Contestant(visit.author.name, sent_files(visit))
    visit.check_rate("practise")
    report, game = site.play(player, "practice", practice.try_out, Practice([bot], _seed(visit)))
    row = player, msgspec.json.encode(report), game
    site.database.change("REPLACE INTO practice VALUES (?, ?, ?)", *row, durable=False)
    site.activities.note_run(player, report.faults)
    return visit.part("practice", report=report, patience=quotas.PRACTICE_SECONDS)


def compare(visit: Visit) -> Response:
    draft = sent_files(visit)

    def chosen(field: str) -> Contestant:
        if visit.text(field) == "draft":
            return Contestant("draft", draft)
        return Contestant(f"version {visit.number(field)}", _version(visit, field))

    first, second = chosen("first"), chosen("second")
    if first.name == second.name:
        raise InputError("Choose two different versions.")
    visit.check_rate("practise")
    visit.site.comparisons.start(visit.author.id, [first, second], _seed(visit))
    return comparison(visit)


def comparison(visit: Visit) -> Response:
    return visit.part("comparison", comparison=visit.site.comparisons.get(visit.author.id))


def stop_comparing(visit: Visit) -> Response:
    visit.site.comparisons.stop(visit.author.id)
    return comparison(visit)


def compared_game(visit: Visit) -> Response:
    showing = visit.site.comparisons.game(visit.author.id)
    return show_game(visit, found(showing, "Play two versions first, under Versions."))


def practice_game(visit: Visit) -> Response:
    query = "SELECT page FROM practice WHERE player = ?"
    return viewer(found(visit.site.database.value(query, visit.author.id), "Press Try first."))


def _seed(visit: Visit) -> int:
    return visit.number("seed") or given_or_drawn(None)


def sent_files(visit: Visit) -> BotFiles:
    """The files that a page shows, and not the draft, which a teammate may have changed since.

    A script may send only `code`, which then becomes the draft's file that plays.
    """
    drafts, player = visit.site.drafts, visit.author.id
    if not isinstance(visit.form.get("code"), str):
        return read_bot(visit.text("bot"), drafts, player)
    files = drafts.current(player).files.with_code(visit.text("code"))
    drafts.replace(player, files, "another tab")
    return files


def _uploaded(visit: Visit, file: UploadFile) -> BotFiles:
    rules = visit.site.rules
    name, content = file.filename or "", file.file.read()
    return from_upload(name, content, rules.spec, rules.languages, rules.upload)


def _starter(visit: Visit) -> BotFiles:
    """The starter in the language that is asked for, or else in the draft's."""
    rules, draft = visit.site.rules, visit.site.drafts.current(visit.author.id).files
    taken = {one.name: one for one in rules.languages}
    if asked := visit.text("language"):
        return rules.starter_in(found(taken.get(asked), "This league does not take that language."))
    return rules.starter_in(taken.get((language_of(draft.main) or PYTHON).name, PYTHON))


def _open(visit: Visit, files: BotFiles, reason: Reason) -> Response:
    visit.site.drafts.replace(visit.author.id, files, reason)
    return JSONResponse(for_editor(visit.site.drafts.current(visit.author.id)))


def _earlier(visit: Visit) -> BotFiles:
    return found(visit.site.drafts.earlier_files(visit.author.id, visit.number("draft")), NO_DRAFT)


def _version(visit: Visit, field: str) -> BotFiles:
    version = visit.site.submissions.version(visit.author.id, visit.number(field))
    return visit.site.submissions.files(found(version, "You have no such version.").id)
