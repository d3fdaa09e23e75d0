"""Territory, units, prints and an analysis, in frames that are built by hand."""

import pytest
from msgspec.structs import replace
from pages import accessibility_faults, color_at
from playwright.sync_api import expect
from scenery import rich_replay

from snakery.frame import Analysis, Figure, Frame, Mistake, Reasoning, Verdict
from snakery.style import Style
from snakery.views.colors import tints
from snakery.views.panel import Caption, panel
from snakery.views.show import Show
from snakery.views.web import viewer

SNAKES = (
    Figure("snake", "ada", (0, 255, 0), (12, 17)),
    Figure("snake", "<b>bob", (0, 0, 255), (24,)),
)
ADAS = Reasoning(values={0: 62}, unit="%", territory={0: (0,), 1: (4,), 9: (1,)})
BOBS = Reasoning(territory={1: (0,)})
FRAMES = [
    Frame(0, 5, 5, False, SNAKES, thoughts={0: ADAS}),
    Frame(1, 5, 5, False, SNAKES, thoughts={0: ADAS, 1: BOBS}, prints={0: "one\n<i>two\x1b[2J\n"}),
    Frame(2, 5, 5, False, SNAKES, prints={1: "hello"}),
    Frame(3, 5, 5, False, SNAKES, prints={0: "three"}),
]
ANALYSIS = Analysis(
    [[own, 1 - own] for own in (0.5, 0.58, 0.12, 0)],
    [Mistake(2, 0, 3, 0, 0.12, 0.58)],
    [Verdict(1, "slow", 1, 3, 0.42, 0.004)],
)
GREEN_ROWS = """() => [0.33, 0.66, 0.95].map((share) => {
    const chart = document.querySelector(".chart canvas");
    const { data } = chart.getContext("2d").getImageData(share * chart.width, 0, 1, chart.height);
    return data.findIndex((part, at) => at % 4 == 1 && part > 200 && data[at + 1] < 50);
})"""


@pytest.fixture
def opened(page, tmp_path):
    replay = replace(rich_replay(), players=["ada", "<b>bob"], faults=[None, None])
    pieces = viewer.page(replay, FRAMES, Style(draw_names=False), analysis=ANALYSIS)
    (path := tmp_path / "game.html").write_bytes(b"".join(pieces))
    return lambda fragment: page.goto(f"{path.as_uri()}#{fragment}")


@pytest.mark.parametrize(
    ("tick", "follow", "owner"), [(0, None, 0), (0, 1, 0), (1, None, None), (1, 0, 0), (1, 1, 1)]
)
def test_territory_is_the_followed_agents_or_the_only_one(page, opened, tick, follow, owner):
    def owner_of(color):
        _, green, blue = color
        return 0 if green > blue + 20 else 1 if blue > green + 20 else None

    assert owner_of(tints(FRAMES[tick], (0, 0, 0), follow).get(0, (0, 0, 0))) == owner
    opened(f"tick={tick}&follow={'' if follow is None else SNAKES[follow].name}")
    expect(page.locator("#news")).to_be_hidden()
    assert owner_of(color_at(page, FRAMES[0], 0, 0)) == owner


def test_an_analysis_leads_with_how_the_game_was_lost(page, opened):
    opened("tick=0")
    verdict = page.locator("aside section").first.get_by_role("button")
    expect(verdict).to_have_text("<b>bob lost slowly, from 42% to <1% in ticks 1 to 3.")
    verdict.click()
    expect(page.locator("#scrub")).to_have_value("1")


def test_values_have_their_unit(page, opened):
    assert ("  up", "62%") in [row[:2] for row in panel(FRAMES[0], Caption("", follow=0), 30)]
    opened("tick=0&follow=ada")
    expect(page.locator("#readings")).to_contain_text("Value of up62%")


def test_the_page_shows_the_latest_prints(page, opened):
    prints = page.locator("#prints")
    for fragment, words in {
        "tick=0": "Nothing so far.",
        "tick=2": r"<b>bobtick 2helloadatick 1one <i>two\x1b[2J",
        "tick=2&follow=ada": r"adatick 1one <i>two\x1b[2J",
        "tick=3&follow=ada": "adatick 3three",
    }.items():
        opened(fragment)
        expect(prints).to_have_text(words)


def test_the_panel_keeps_the_latest_prints():
    class Screen:
        def draw(self, frame, caption):
            self.frame = frame

        def key(self, timeout):
            return None

    def lines(follow):
        return "|".join(row.label for row in panel(screen.frame, Caption("", follow=follow), 30))

    show = Show(screen := Screen(), "", speed=10_000)
    show.present(lambda spectator: all(map(spectator, FRAMES[:3])), end_delay=0)
    assert r"|ada|[1] one|<i>two\x1b[2J|" in lines(0) and "hello" not in lines(0)
    assert "|<b>bob|[2] hello|ada|[1] one|" in lines(None)


def test_a_mistake_leads_to_its_tick_and_marks_both_moves(page, opened):
    opened("tick=0")
    expect(page.get_by_role("img", name="Chance of winning")).to_be_visible()
    rows = page.evaluate(GREEN_ROWS)
    assert rows[0] < rows[1] < rows[2]  # Ada's line falls, and Bob's is blue.
    page.get_by_role("button", name="Tick 2: ada went left, 12%; up gave 58%").click()
    expect(page).to_have_url(page.url.partition("#")[0] + "#tick=2&follow=ada")
    better, played = (color_at(page, FRAMES[0], *spot) for spot in [(2.33, 1), (1, 2.33)])
    assert better[1] > better[0] + 80 and played[0] > played[1] + 80
    assert not accessibility_faults(page)
