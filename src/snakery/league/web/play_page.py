"""The page on which a member steers a snake by hand. A new student starts here."""

from starlette.responses import Response

from snakery.league.web.site import Visit


def page(visit: Visit) -> Response:
    return visit.page("play")


def game(visit: Visit) -> Response:
    visit.check_rate("play")
    return visit.site.hand_games.open(visit.holder)


def keys(visit: Visit) -> Response:
    return visit.site.hand_games.press(visit.holder, visit.request.query_params.get("keys", ""))
