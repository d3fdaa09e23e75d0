"""The projector, in real Chromium. A league serves its page, and a stand-in its ladder."""

from types import SimpleNamespace

import pytest
from leagues import League
from pages import LAPTOP, PROJECTOR
from playwright.sync_api import expect

import snakery
from snakery.league.ladder.standings import Row
from snakery.league.sharing import Showing, game_page
from snakery.league.web.ladder_pages import LadderLine
from snakery.league.web.projector.pages import table_rows

NAMES = [f"Christopher {n}{ending}" for n in range(30) for ending in ("Anderson", "Henderson")]
GAMES = {
    "sneks": (6, {"turn_limit": 12}),
    "classic": (1, {"max_ticks": 8}),
    "battlesnake": (4, {"max_ticks": 6}),
}
CANVAS_TEXT = """window.painted = [];
    const { fillText } = CanvasRenderingContext2D.prototype;
    CanvasRenderingContext2D.prototype.fillText = function (text, ...place) {
        painted.push(parseFloat(this.font));
        fillText.call(this, text, ...place);
    };
"""
TEXT = """() => {
    const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT), found = [];
    while (texts.nextNode()) {
        const holder = texts.currentNode.parentElement;
        if (!texts.currentNode.data.trim() || !holder.checkVisibility()) continue;
        const { bottom, right } = holder.getBoundingClientRect();
        found.push([parseFloat(getComputedStyle(holder).fontSize), bottom, right]);
    }
    const board = document.getElementById("board");
    return [found, painted.map((size) => (size * board.clientHeight) / board.height)];
}"""


def rows_of(count, best=90):
    """Every range of places is the same, as in a large class that has played few games."""
    scores = [best - number for number in range(count)]
    rows = [
        Row(9, rank=rank, places=(1, count), score=score, interval=(score - 30, score + 9))
        for rank, score in enumerate(scores, 1)
    ]
    members = [SimpleNamespace(public_name=name, agent=None) for name in NAMES]
    return table_rows(
        [LadderLine(member, None, row) for member, row in zip(members, rows, strict=False)]
    )


@pytest.fixture(scope="module")
def league(tmp_path_factory):
    with League(tmp_path_factory.mktemp("projector") / "league") as league:
        yield league


@pytest.fixture(scope="module")
def games(tmp_path_factory):
    pages = {}
    for game, (seats, settings) in GAMES.items():
        out, players = tmp_path_factory.mktemp(game), dict.fromkeys(NAMES[:seats], "greedy")
        snakery.run(game, players, games=1, seed=1, jobs=1, out=out, **settings)
        pages[game] = game_page(Showing(next(out.glob("replays/*")).read_bytes()))
    return pages


@pytest.fixture
def room(browser, league, games):
    """The page gets its `rows` and `games` from here, or the `failure` in their place."""
    room = SimpleNamespace(rows=rows_of(8), games=["sneks"], failure=None, errors=[])

    def answer(route):
        if room.failure:
            return room.failure(route)
        if route.request.url.endswith("/ladder"):
            return route.fulfill(json={"rows": room.rows, "games": room.games})
        return route.fulfill(body=games[route.request.url.split("/")[-1].removesuffix("?public")])

    with browser.new_context(base_url=league.url) as context:
        cookies = league.organiser().cookies.items()
        context.add_cookies([{"name": n, "value": v, "url": league.url} for n, v in cookies])
        room.page = page = context.new_page()
        page.on("pageerror", lambda error: room.errors.append(error))
        page.add_init_script(CANVAS_TEXT)
        page.route("**/projector/ladder", answer)
        page.route("**/games/*", answer)
        page.clock.install()
        yield room
    assert not room.errors


def run_until(page, selector):
    """Hurry the page's clock on until this part of it shows."""
    for _ in range(400):
        if page.locator(selector).first.is_visible():
            return
        page.clock.run_for(250)
    pytest.fail(f"{selector} never showed")


@pytest.mark.parametrize(
    ("game", "players", "size"),
    [
        ("sneks", 60, LAPTOP),
        ("classic", 8, LAPTOP),
        ("battlesnake", 60, PROJECTOR),
        ("sneks", 8, PROJECTOR),
    ],
)
def test_all_of_it_can_be_read_from_the_back_of_a_room(room, game, players, size):
    page, room.rows, room.games = room.page, rows_of(players), [game]
    page.set_viewport_size(size)
    page.goto("/projector")
    run_until(page, "#closing")
    texts, tags = page.evaluate(TEXT)
    assert bool(tags) == (game != "classic")
    assert min([*tags, *(letters for letters, _, _ in texts)]) >= 0.02 * size["height"]
    assert all(bottom <= size["height"] and right <= size["width"] for _, bottom, right in texts)
    board = page.locator("#board").bounding_box()
    assert board["height"] > 0.8 * size["height"] or board["width"] > 0.6 * size["width"]
    assert page.locator("a, button, input, select").count() == 0


def test_sixty_players_each_get_a_line_of_their_own_under_the_headings(room):
    page, room.rows, room.games, seen = room.page, rows_of(60), [], {}
    page.goto("/projector")
    for part in ("1 to 20", "21 to 40", "41 to 60"):
        run_until(page, f"#shown:text-is('{part} of 60.')")
        expect(page.locator("thead")).to_be_in_viewport()
        seen |= dict(line.split("\t")[:2] for line in page.locator("tbody tr").all_inner_texts())
    assert list(seen) == [str(place) for place in range(1, 61)] and len(set(seen.values())) == 60


def test_scores_that_read_alike_share_a_place_and_the_unplaced_say_why():
    rows = [Row(rank=1, score=50.01), Row(rank=2, score=50), Row(rank=3, score=20)]
    lines = [
        LadderLine(SimpleNamespace(public_name=name, agent=None), None, row)
        for name, row in zip(NAMES, [*rows, Row(), Row(can_play=False)], strict=False)
    ]
    shown = [row.get("place") or row["status"] for row in table_rows(lines)]
    assert shown == [1, 1, 3, "waiting", "cannot play"]


def test_a_game_plays_beside_the_table_from_before_it(room):
    page, room.games = room.page, []
    page.goto("/projector")
    best = page.locator("td.score").first
    expect(best).to_have_text("90.0")
    page.clock.pause_at(page.evaluate("Date.now() / 1000 + 1"))
    room.rows, room.games = rows_of(8, best=99), ["battlesnake"]
    run_until(page, "#board")
    for moment in ("#tick:text('tick 0')", "#tick:text('tick 6')"):
        run_until(page, moment)
        assert best.inner_text() == "90.0" and page.locator("#closing").is_hidden()
    run_until(page, "#closing")
    expect(best).to_have_text("99.0")


@pytest.mark.parametrize(
    "failure",
    [
        lambda route: route.abort(),
        lambda route: route.fulfill(status=502, content_type="text/html", body="<h1>Bad Gateway"),
        lambda route: route.fulfill(content_type="text/html", body="<h1>Bad Gateway"),
    ],
    ids=["down", "proxy", "portal"],
)
def test_it_keeps_the_last_game_through_an_outage_and_then_goes_on(room, failure):
    page, room.games = room.page, ["classic"]
    page.goto("/projector")
    run_until(page, "#board")
    room.failure = failure
    run_until(page, "#closing")
    for _ in range(10):
        page.clock.run_for(2000)
    expect(page.locator("#trouble")).to_contain_text("Waiting for the league")
    expect(page.locator("#closing")).to_be_visible()
    assert page.locator("tbody tr").count() == 8 and "Gateway" not in page.inner_text("body")

    room.failure, room.games = None, ["battlesnake", "classic"]
    run_until(page, "#snakes .row:nth-child(4)")
    expect(page.locator("#trouble")).to_be_empty()
