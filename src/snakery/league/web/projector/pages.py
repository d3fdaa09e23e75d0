"""The projector's page, and the ladder as it asks for it."""

import functools
from collections.abc import Sequence
from typing import Any

import msgspec
from starlette.responses import HTMLResponse, Response

from snakery.league.web.guard import GAME_POLICY, POLICY
from snakery.league.web.ladder_pages import Line, lines
from snakery.league.web.site import Site, Visit
from snakery.views.short_names import short_names
from snakery.views.web.templates import template

NAME_LENGTH = 16
GAMES_IN_TURN = 20
"""While the ladder rests, the projector goes round this many of its latest games."""


def page(visit: Visit) -> Response:
    """It is one file, so that it needs nothing from a server that has gone down."""
    html = template("projector.html.jinja", __package__).render(game=visit.site.rules.spec.name)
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


def table_rows(entered: Sequence[Line]) -> list[dict[str, Any]]:
    """Number the players in order of mean score. Those whose scores read alike share a number.

    The ladder's own places are ranges, which in a large class are much the same for everyone.
    Here each score's interval shows how sure the order is.
    """
    names = short_names((line.member.name for line in entered), NAME_LENGTH)
    numbers: dict[str, int] = {}
    rows = []
    for number, (member, _, row) in enumerate(entered, 1):
        shown: dict[str, Any] = {"name": names[member.name], "builtIn": bool(member.agent)}
        if row.rank:
            score = row.figures[0]
            shown |= {"place": numbers.setdefault(score, number), "score": score}
            shown |= {"mean": row.score, "interval": row.interval}
        else:
            shown["status"] = "waiting" if row.can_play else "cannot play"
        rows.append(shown)
    return rows
