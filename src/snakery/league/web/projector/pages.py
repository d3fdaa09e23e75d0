"""The projector's pages, and the ladder as it asks for it."""

import functools
from collections.abc import Sequence
from typing import Any

import msgspec
from starlette.responses import HTMLResponse, Response

from snakery.arena.results_folder import read_only
from snakery.league.web import final_pages
from snakery.league.web.guard import GAME_POLICY, POLICY
from snakery.league.web.ladder_pages import LadderLine, lines
from snakery.league.web.projector.reveal import NAME_LENGTH, steps, top_games
from snakery.league.web.site import Site, Visit
from snakery.views.short_names import short_names
from snakery.views.web.templates import template
from snakery.views.web.viewer import as_json

GAMES_IN_TURN = 20
"""While the ladder rests, the projector goes round this many of its latest games."""


def page(visit: Visit) -> Response:
    return _page(visit, "projector")


def final_page(visit: Visit) -> Response:
    final = final_pages.finished(visit)
    players = [one for one in final_pages.ranking(visit, final).players if one.games]
    with read_only(visit.site.finals.results(final)) as stored:
        replays = top_games(players, stored.matches())
    games = [f"/finals/{final.id}/{final_pages.without_name(one)}?public" for one in replays]
    return _page(visit, "final", final=as_json({"steps": steps(players), "games": games}))


def _page(visit: Visit, name: str, **values: str) -> Response:
    """It is one file, so that it needs nothing from a server that has gone down."""
    game = visit.site.rules.spec.name
    html = template(f"{name}.html.jinja", __package__).render(values, game=game)
    return HTMLResponse(html, headers={POLICY: f"{GAME_POLICY}; connect-src 'self'"})


def ladder(visit: Visit) -> Response:
    site = visit.site
    rows = _rows_at(site, site.database.revision, site.database.get("rankings"))
    games = [game.id for game in site.games.recent(GAMES_IN_TURN)]
    content = msgspec.json.encode({"rows": rows, "games": games})
    return Response(content, media_type="application/json")


@functools.lru_cache(maxsize=1)
def _rows_at(site: Site, *moment: object) -> list[dict[str, Any]]:
    return table_rows([line for line in lines(site) if line.version])


def table_rows(entered: Sequence[LadderLine]) -> list[dict[str, Any]]:
    """Number the players in order of mean score. Those whose scores read alike share a number.

    The ladder's own places are ranges, which in a large class are much the same for everyone.
    Here each score's interval shows how sure the order is.
    """
    names = short_names((line.member.public_name for line in entered), NAME_LENGTH)
    numbers: dict[str, int] = {}
    rows = []
    for number, (member, _, row) in enumerate(entered, 1):
        shown: dict[str, Any] = {"name": names[member.public_name], "builtIn": bool(member.agent)}
        if row.rank:
            score = row.figures[0]
            shown |= {"place": numbers.setdefault(score, number), "score": score}
            shown |= {"mean": row.score, "interval": row.interval}
        else:
            shown["status"] = "waiting" if row.can_play else "cannot play"
        rows.append(shown)
    return rows
