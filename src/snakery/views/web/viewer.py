"""Write a game as one self-contained HTML page."""

import base64
import zlib
from collections.abc import Iterable, Iterator
from typing import Any

import msgspec

from snakery.core.moves import Move
from snakery.frame import Analysis, Frame, Mistake
from snakery.replay import Replay
from snakery.safe_text import printable
from snakery.style import Style
from snakery.views.open_screen import speed_of
from snakery.views.panel import title_of
from snakery.views.web.frame_batches import Batch, batches, light_colors
from snakery.views.web.templates import template

FRAME_LOG = "<!-- frame log -->"
ANALYSIS_SPEED = 5


def page(
    replay: Replay,
    frames: Iterable[Frame],
    style: Style,
    speed: float | None = None,
    in_list: bool = False,
    analysis: Analysis | None = None,
    label: str = "",
    list_query: str = "",
    embedded: bool = False,
) -> Iterator[bytes]:
    """Yield the page in pieces. A browser plays the first while the rest are being made.

    `label` says which game this is. A page that is `in_list` links back to the list of replays,
    with the filters in `list_query`. One that is `embedded` in another has no address, and waits
    to be played.
    """
    colors = style.colors
    named = {"ground": colors.background, "border": colors.border, "crash": colors.invalid}
    about = {
        "speed": speed or (ANALYSIS_SPEED if analysis else speed_of(style)),
        "ticks": replay.ticks,
        "players": replay.players,
        "faults": replay.faults,
        "colors": named,
        "lightColors": light_colors(named.values()),
        "stars": style.draw_stars,
        "names": style.draw_names,
        "trails": style.tail_decoration > 1,
        "embedded": embedded,
        "moves": [str(move) for move in Move],
        "chances": _percentages(analysis) if analysis else [],
        "mistakes": [_mistake(one, replay) for one in analysis.mistakes] if analysis else [],
    }
    html = template("viewer.html.jinja").render(
        title=title_of(replay.game, replay.settings),
        label=label,
        about=about,
        analysed=analysis is not None,
        back=f"/?{list_query}".removesuffix("?") if in_list else None,
    )
    opening, closing = html.split(FRAME_LOG)
    yield opening.encode()
    yield from map(_element, batches(frames))
    yield closing.encode()


def problem(message: str) -> bytes:
    """Give the piece that ends a page whose other frames cannot be made."""
    return _element({"problem": message})


def _element(batch: Batch) -> bytes:
    """The comment after it tells the page that the whole element has arrived."""
    packed = base64.b64encode(zlib.compress(msgspec.json.encode(batch)))
    return b'<script class="frames" type="application/octet-stream">%b</script><!---->' % packed


def _percentages(analysis: Analysis) -> list[list[int]]:
    """Give each seat's line on the chart."""
    return [[round(100 * one) for one in own] for own in zip(*analysis.chances, strict=True)]


def _mistake(mistake: Mistake, replay: Replay) -> dict[str, Any]:
    words = (
        f"Tick {mistake.tick}: {printable(replay.players[mistake.seat])} went "
        f"{Move(mistake.played)}, {mistake.chance_played:.0%}; "
        f"{Move(mistake.better)} gave {mistake.chance_better:.0%}"
    )
    return {"words": words, **msgspec.structs.asdict(mistake)}
