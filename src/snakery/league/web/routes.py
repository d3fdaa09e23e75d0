"""Every route, and who may call it. A route that shows someone's work also checks whose it is."""

from collections.abc import Callable
from typing import NamedTuple

from starlette.responses import Response

from snakery.league.access import Role
from snakery.league.bot_files import too_large
from snakery.league.web import (
    class_pages,
    editor,
    entrance,
    final_pages,
    goal_pages,
    gradebook_pages,
    ladder_pages,
    organiser,
    play_page,
    progress_pages,
)
from snakery.league.web.projector import pages as projector
from snakery.league.web.site import Visit
from snakery.players.handins import roster
from snakery.players.handins.entry import Quota

Roles = tuple[Role, ...]
ANYONE: Roles = ()
STUDENT: Roles = ("student",)
ORGANISER: Roles = ("organiser",)
MEMBERS = STUDENT + ORGANISER

FORM_BYTES = 10_000
ROSTER = roster.MAX_BYTES, f"A roster may have {roster.MAX_BYTES >> 20} MB: export less."
JSON_FACTOR = 2
"""Typed code may double in size as JSON, which spells quotes and line ends with two bytes."""


class Page(NamedTuple):
    """One route: its method and path, who may call it, and how large its request may be."""

    method: str
    path: str
    roles: Roles
    handler: Callable[[Visit], Response]
    most_bytes: int = FORM_BYTES
    too_large: str = "That is more text than this form takes: shorten it."
    uploads: int = 0
    """If it takes a bot, its limit grows by this many times the league's limit on an upload."""

    def limit(self, upload: Quota) -> int:
        return self.most_bytes + self.uploads * upload.size

    def refusal(self, size: int, upload: Quota) -> str:
        subject = "A bot may have" if self.uploads == JSON_FACTOR else "An upload may hold"
        return too_large(size, upload, subject) if self.uploads else self.too_large


ROUTES = [
    Page("GET", "/", ANYONE, entrance.home),
    Page("GET", "/join", ANYONE, entrance.join_page),
    Page("POST", "/join", ANYONE, entrance.join),
    Page("GET", "/enter", ANYONE, entrance.enter_page),
    Page("POST", "/enter", ANYONE, entrance.enter),
    Page("POST", "/leave", ANYONE, entrance.leave),
    Page("GET", "/bot", MEMBERS, editor.page),
    Page("GET", "/bot/status", MEMBERS, editor.status),
    Page("GET", "/bot/limit", MEMBERS, editor.upload_limit),
    Page("GET", "/bot/game", MEMBERS, editor.practice_game),
    Page("GET", "/bot/compare", MEMBERS, editor.comparison),
    Page("GET", "/bot/compare/game", MEMBERS, editor.compared_game),
    Page("GET", "/bot/draft", MEMBERS, editor.draft),
    Page("GET", "/bot/drafts", MEMBERS, editor.earlier_drafts),
    Page("GET", "/bot/drafts/{draft}", MEMBERS, editor.earlier_draft),
    Page("GET", "/bot/drafts/{draft}/zip", MEMBERS, editor.earlier_draft_as_zip),
    Page("POST", "/bot/draft", MEMBERS, editor.save, uploads=JSON_FACTOR),
    Page("POST", "/bot/upload", MEMBERS, editor.upload, uploads=1),
    Page("POST", "/bot/restore", MEMBERS, editor.restore),
    Page("POST", "/bot/try", MEMBERS, editor.try_out, uploads=JSON_FACTOR),
    Page("POST", "/bot/compare", MEMBERS, editor.compare, uploads=JSON_FACTOR),
    Page("POST", "/bot/compare/stop", MEMBERS, editor.stop_comparing),
    Page("POST", "/bot/submit", STUDENT, editor.submit, uploads=JSON_FACTOR),
    Page("GET", "/bot/goals", MEMBERS, goal_pages.panel),
    Page("GET", "/bot/marks", STUDENT, goal_pages.marks),
    Page("POST", "/bot/check", MEMBERS, goal_pages.check, uploads=JSON_FACTOR),
    Page("GET", "/bot/check/game", MEMBERS, goal_pages.checked_game),
    Page("GET", "/play", MEMBERS, play_page.page),
    Page("POST", "/play/game", MEMBERS, play_page.game),
    Page("POST", "/play/keys", MEMBERS, play_page.keys),
    Page("GET", "/announcements", MEMBERS, ladder_pages.announcements),
    Page("GET", "/rules", MEMBERS, ladder_pages.rules),
    Page("GET", "/ladder", MEMBERS, ladder_pages.ladder),
    Page("GET", "/ladder/live", MEMBERS, ladder_pages.live),
    Page("GET", "/ladder/own", STUDENT, ladder_pages.own_line),
    Page("GET", "/projector", MEMBERS, projector.page),
    Page("GET", "/projector/ladder", MEMBERS, projector.ladder),
    Page("GET", "/games/{game}", MEMBERS, ladder_pages.game),
    Page("GET", "/games/{game}/players/{player}", MEMBERS, ladder_pages.review),
    Page("GET", "/players/{player}", MEMBERS, ladder_pages.player),
    Page("GET", "/players/{player}/versions/{number}", MEMBERS, ladder_pages.code),
    Page("GET", "/players/{player}/versions/{number}/zip", MEMBERS, ladder_pages.code_as_zip),
    Page("GET", "/finals/{final}", MEMBERS, final_pages.leaderboard),
    Page("GET", "/finals/{final}/feedback/{player}", MEMBERS, final_pages.feedback),
    Page("GET", "/finals/{final}/replays/{name}", MEMBERS, final_pages.game),
    Page("GET", "/finals/{final}/report.html", ORGANISER, final_pages.report),
    Page("GET", "/finals/{final}/results.csv", ORGANISER, final_pages.marks),
    Page("GET", "/finals/{final}/results.xlsx", ORGANISER, final_pages.marks_workbook),
    Page("GET", "/finals/{final}/projector", ORGANISER, projector.final_page),
    Page("POST", "/finals", ORGANISER, final_pages.start),
    Page("POST", "/organiser/final-end", ORGANISER, final_pages.set_end),
    Page("POST", "/finals/{final}", ORGANISER, final_pages.change),
    Page("GET", "/organiser", ORGANISER, organiser.page),
    Page("GET", "/organiser/finals", ORGANISER, final_pages.listing),
    Page("GET", "/organiser/progress", ORGANISER, progress_pages.page),
    Page("GET", "/organiser/progress/grid", ORGANISER, progress_pages.grid),
    Page("GET", "/organiser/marks", ORGANISER, gradebook_pages.page),
    Page("GET", "/organiser/marks/file", ORGANISER, gradebook_pages.file),
    Page("POST", "/organiser/marks/roster", ORGANISER, gradebook_pages.replace_roster, *ROSTER),
    Page("GET", "/players/{player}/draft", ORGANISER, progress_pages.draft),
    Page("POST", "/players/{player}/extension", ORGANISER, progress_pages.extend),
    Page("POST", "/players/{player}/entered", ORGANISER, progress_pages.choose_version),
    Page("POST", "/organiser/own-link", ORGANISER, organiser.replace_own_link),
    Page("POST", "/organiser/joining", ORGANISER, organiser.set_joining),
    Page("POST", "/organiser/deadline", ORGANISER, organiser.set_deadline),
    Page("POST", "/organiser/close", ORGANISER, organiser.close_submissions),
    Page("POST", "/organiser/links", ORGANISER, organiser.links),
    Page("POST", "/organiser/students", ORGANISER, organiser.add_student),
    Page("POST", "/organiser/clashes", ORGANISER, organiser.settle_clash),
    Page("POST", "/organiser/agents", ORGANISER, organiser.add_agent),
    Page("GET", "/organiser/teams", ORGANISER, class_pages.teams),
    Page("POST", "/organiser/teams", ORGANISER, class_pages.make_team),
    Page("POST", "/organiser/teams/move", ORGANISER, class_pages.move_student),
    Page("POST", "/organiser/teams/dissolve", ORGANISER, class_pages.dissolve_team),
    Page("GET", "/organiser/similar", ORGANISER, class_pages.similar),
    Page("GET", "/organiser/similar/count", ORGANISER, class_pages.similar_count),
    Page("GET", "/organiser/similar/{player}/{other}", ORGANISER, class_pages.side_by_side),
    Page("GET", "/organiser/privacy", ORGANISER, class_pages.privacy),
    Page("GET", "/organiser/erasure", ORGANISER, class_pages.erasure_progress),
    Page("POST", "/organiser/nicknames", ORGANISER, class_pages.use_nicknames),
    Page("POST", "/organiser/erase-student", ORGANISER, class_pages.erase_student),
    Page("POST", "/organiser/erase-class", ORGANISER, class_pages.erase_class),
    Page("POST", "/players/{player}/nickname", ORGANISER, class_pages.set_nickname),
    Page("POST", "/players/{player}/name", ORGANISER, organiser.rename),
    Page("POST", "/players/{player}/id", ORGANISER, organiser.set_id),
    Page("POST", "/players/{player}/link", ORGANISER, organiser.reset_link),
    Page("POST", "/players/{player}/removed", ORGANISER, organiser.set_removed),
]
