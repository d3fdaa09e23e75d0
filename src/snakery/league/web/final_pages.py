"""Starting a final, and its results. Their paths mirror its folder, so its pages' links work."""

import functools
import re
from pathlib import Path

from markupsafe import escape
from starlette.exceptions import HTTPException
from starlette.responses import HTMLResponse, Response

from snakery.arena.columns import caption, columns
from snakery.arena.report import feedback_file
from snakery.arena.results import Results
from snakery.arena.results_folder import RESULTS_CSV, RESULTS_JSON, RESULTS_XLSX
from snakery.errors import InputError
from snakery.league.finals import ERASING, Final, Status
from snakery.league.members import REMOVED_NAME
from snakery.league.publish import REPLAY_LINK, public_results
from snakery.league.sharing import Renaming, Showing
from snakery.league.web.ladder_pages import show_game
from snakery.league.web.site import Visit, download, found
from snakery.league.wording import in_browser
from snakery.prints import read_prints
from snakery.replay import Summary
from snakery.storage.output_folder import REPLAYS, REPORT
from snakery.views.web.embedded_games import without_games
from snakery.views.web.served_report import MARK

HOME, BACK = "/organiser", "/organiser#final"
CHANGES: dict[str, tuple[Status, Status]] = {
    "stop": ("running", "stopped"),
    "resume": ("stopped", "running"),
    "release": ("finished", "released"),
    "withdraw": ("released", "finished"),
}
OWN_WORDS = re.compile(r"(?<=<p>)[^<]+(?=</p>)")
"""A plain paragraph of a feedback page is Snakery's advice, and never a bot's message or prints."""
WHOLE_TEXT = re.compile(rb"(?<=<title>)[^<>]+(?=: )|(?<=>)[^<>]+(?=</)")
"""A stored page has each name in an element of its own, and in its title."""
ANY_TEXT = re.compile(r"(?<=>)[^<]+")
WATCH_ADVICE = re.compile(r'<span class="soft">Away from a league.*?</span>')
"""The feedback pages that version 0.2.0 stored have this."""

XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"


@functools.lru_cache(maxsize=2)
def _public_results(folder: Path, written: int) -> Results:
    """A final's public results. `written` only keys the cache, so that new names are read."""
    return public_results(folder)


def start(visit: Visit) -> Response:
    visit.site.trials.hold_all()  # Whatever has arrived by now counts.
    visit.site.finals.request(_optional(visit, "games"), _optional(visit, "minutes"))
    return visit.go_to(BACK)


def set_end(visit: Visit) -> Response:
    finals = visit.site.finals
    if not (final := finals.running()):
        raise InputError("No final is being played.")
    finals.end_within(final.id, _optional(visit, "minutes"))
    return visit.go_to(BACK)


def change(visit: Visit) -> Response:
    finals = visit.site.finals
    final = found(finals.get(visit.number("final")))
    if not finals.move(final, *found(CHANGES.get(visit.text("change")))):
        raise InputError(f"That final is {final.status} now: reload the page.")
    if visit.text("change") == "release" and (counted := finals.released()) != final.id:
        return visit.go_to(HOME, f"Final {counted} is later, so it counts until you withdraw it.")
    return visit.go_to(BACK)


def listing(visit: Visit) -> Response:
    return visit.part("finals", finals=visit.site.finals.all())


def ranking(visit: Visit, final: Final) -> Results:
    """A final's results, as the class may see them."""
    path = visit.site.finals.results(final) / RESULTS_JSON
    return _public_results(path.parent, path.stat().st_mtime_ns if path.exists() else 0)


def leaderboard(visit: Visit) -> Response:
    final = finished(visit)
    results, readable = ranking(visit, final), _readable(visit, final)
    shown = {
        "results": results,
        "players": [one for one in results.players if one.games or one.played_as in readable],
        "columns": columns(results),
        "caption": caption(results),
    }
    return visit.page(
        "final",
        final=final,
        counted=visit.site.finals.released(),
        readable=readable,
        **shown,
    )


def feedback(visit: Visit) -> Response:
    final, player = finished(visit), visit.number("player")
    if not (visit.may_see_work_of(player) or player in _readable(visit, final).values()):
        raise HTTPException(403, "Only that student and the organiser can see this page.")
    name = found(next((one.name for one in final.entries if one.player == player), None))
    now = _names_now(visit, final)
    page = _linking_back(visit, _read(visit, final, feedback_file(name)), final, now)
    text = WATCH_ADVICE.sub("", page.decode(), 1)
    if visit.site.members.uses_nicknames:  # It also names rivals where it says why a snake died.
        renaming = Renaming({escape(old): escape(new) for old, new in now.items()})
        head, tag, body = text.partition("<body>")
        text = head + tag + ANY_TEXT.sub(lambda words: renaming.in_text(words[0]), body)
    return HTMLResponse(OWN_WORDS.sub(lambda words: in_browser(words[0]), text))


def game(visit: Visit) -> Response:
    final, link = finished(visit), f"{REPLAYS}/{visit.request.path_params['name']}"
    stem, folder = found(REPLAY_LINK.fullmatch(link))[1], visit.site.finals.results(final)
    if not (folder / link).exists():
        solo = (f"{REPLAYS}/{path.name}" for path in folder.glob(f"{REPLAYS}/{stem}-*.replay"))
        link = found(next((one for one in solo if without_name(one) == link), None))
    replay = _read(visit, final, link)
    players, readable = Summary.from_bytes(replay).players, _readable(visit, final)
    own = [seat for seat, name in enumerate(players) if name in readable]
    prints = read_prints(folder / link)
    now = _names_now(visit, final)
    names = {seat: now[name] for seat, name in enumerate(players) if name in now}
    return show_game(visit, Showing(replay, names, own, prints))


def without_name(link: str) -> str:
    """A game's link without the player's name that ends a solo game's file. Both links work."""
    return re.sub(r"(\d+-\d+)-\w+", r"\1", link)


def report(visit: Visit) -> Response:
    final = finished(visit)
    real = {one.id: one.name for one in visit.site.members.all() if not one.is_hidden}
    now = {one.name: real.get(one.player, REMOVED_NAME) for one in final.entries}
    return HTMLResponse(_linking_back(visit, _read(visit, final, REPORT), final, now))


def marks(visit: Visit) -> Response:
    return download(_read(visit, finished(visit), RESULTS_CSV), RESULTS_CSV, "text/csv")


def marks_workbook(visit: Visit) -> Response:
    return download(_read(visit, finished(visit), RESULTS_XLSX), RESULTS_XLSX, XLSX)


def _optional(visit: Visit, field: str) -> int | None:
    return visit.number(field) if visit.text(field).strip() else None


def _names_now(visit: Visit, final: Final) -> dict[str, str]:
    names = visit.site.members.names()
    return {one.name: names[one.player] for one in final.entries if one.name != names[one.player]}


def finished(visit: Visit) -> Final:
    final = visit.site.finals.get(visit.number("final"))
    shown = ("released", "finished") if visit.is_organiser else ("released",)
    if visit.site.database.get(ERASING) is not None:
        raise HTTPException(503, "The results are being written again: try again in a moment.")
    return found(final if final and final.status in shown else None, "These results are not out.")


def _readable(visit: Visit, final: Final) -> dict[str, int]:
    """The players whose work this visitor may see, by the names that they had in the final."""
    student = visit.holder and visit.holder.player
    return {
        one.name: one.player
        for one in final.entries
        if visit.may_see_work_of(one.player) or student in one.students
    }


def _linking_back(visit: Visit, page: bytes, final: Final, names: dict[str, str]) -> bytes:
    counts = final.id == visit.site.finals.released()
    title = "Final results" if counts else f"Final {final.id}, which does not count"
    bar = f'<nav class="tools"><a href="/finals/{final.id}">{title}</a></nav>'
    now = {escape(old).encode(): escape(new).encode() for old, new in names.items()}
    page = WHOLE_TEXT.sub(lambda text: now.get(text[0], text[0]), without_games(page))
    return page.replace(MARK, bar.encode(), 1)


def _read(visit: Visit, final: Final, name: str) -> bytes:
    path = visit.site.finals.results(final) / name
    return found(path if path.is_file() else None).read_bytes()
