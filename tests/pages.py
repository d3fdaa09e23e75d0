"""What the tests of pages share: screen sizes, a board's pixels, and the accessibility checker."""

import os

import numpy as np
import pytest
from support import ROOT

PROJECTOR, LAPTOP, PHONE = SIZES = [
    {"width": width, "height": height} for width, height in [(1920, 1080), (1280, 720), (390, 844)]
]
LONG_NAME = "Wolfeschlegelsteinhausenbergerdorff_" * 4 + "v2"
AXE = ROOT / "node_modules" / "axe-core" / "axe.min.js"

PIXELS = """(spots) => {
    const board = document.getElementById("board"), { width, height } = board;
    const { data } = board.getContext("2d").getImageData(0, 0, width, height);
    return spots.map(([x, y]) => 4 * (Math.floor(y * height) * width + Math.floor(x * width)))
        .map((at) => [...data.slice(at, at + 3)]);
}"""


def missing(what):
    """Skip the test, except where every tool is meant to be installed."""
    (pytest.fail if os.environ.get("SNAKERY_NEEDS_BROWSER") else pytest.skip)(what)


def color_at(page, frame, x, y):
    return page.evaluate(PIXELS, [[(x + 0.5) / frame.width, (y + 0.5) / frame.height]])[0]


def cell_colors(page, frame):
    """The colour in the middle of each cell."""
    cells = (divmod(cell, frame.width) for cell in range(frame.width * frame.height))
    spots = [[(x + 0.5) / frame.width, (y + 0.5) / frame.height] for y, x in cells]
    return np.array(page.evaluate(PIXELS, spots))


def scrolls_sideways(page):
    return page.evaluate("document.documentElement.scrollWidth > innerWidth")


def accessibility_faults(page):
    """What axe-core finds wrong with the page, in the light theme and in the dark one."""
    if not AXE.exists():
        missing("there is no axe-core: run `npm install`")
    page.evaluate(AXE.read_text("utf-8") + "; 0")
    faults = []
    for theme, rules in (("light", {}), ("dark", {"runOnly": ["color-contrast"]})):
        page.emulate_media(color_scheme=theme)
        options = rules | {"resultTypes": ["violations"]}
        found = page.evaluate("async (options) => (await axe.run(options)).violations", options)
        faults += [(theme, fault["id"], fault["nodes"][0]["html"]) for fault in found]
    return faults
