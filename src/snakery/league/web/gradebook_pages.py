"""The organiser's page of marks, from which the roster's file is downloaded with points in it."""

import re
from pathlib import PurePosixPath

from starlette.datastructures import UploadFile
from starlette.responses import Response

from snakery.errors import InputError
from snakery.goals.gradebook import DEFAULT_COLUMN, Gradebook
from snakery.league.gradebook import Gradebooks, RosterFile
from snakery.league.web.site import Visit, download, found

HOME = "/organiser/marks"


def page(visit: Visit) -> Response:
    """It says what the file will hold, or why there can be none, before it is downloaded."""
    try:
        notes, refusal = _filled(visit).notes, ""
    except InputError as error:
        notes, refusal = [], str(error)
    return visit.page(
        "marks",
        roster=Gradebooks(visit.site.database).roster,
        asked=visit.request.query_params,
        usual_column=DEFAULT_COLUMN,
        notes=notes,
        refusal=refusal,
    )


def file(visit: Visit) -> Response:
    content = _filled(visit).content
    name = re.sub(r"[^\w.-]", "_", found(Gradebooks(visit.site.database).roster).name, flags=re.A)
    return download(content, f"marks-{name}", "application/octet-stream")


def replace_roster(visit: Visit) -> Response:
    if not isinstance(sent := visit.form.get("file"), UploadFile) or not sent.filename:
        raise InputError("Choose a CSV or .xlsx file.")
    name = PurePosixPath(sent.filename.replace("\\", "/")).name[-100:]
    Gradebooks(visit.site.database).keep(RosterFile(name, sent.file.read()))
    return visit.go_to(HOME, "The points go into that file now. It adds nobody to the league.")


def _filled(visit: Visit) -> Gradebook:
    asked = visit.request.query_params
    try:
        first_place = float(asked.get("first", "").strip() or 0)
    except ValueError:
        raise InputError("Give the points for first place as a number, such as 10.") from None
    column = asked.get("column", "").strip()
    return Gradebooks(visit.site.database).filled(visit.site.marks, column, first_place)
