"""Write a game as one self-contained HTML page."""

import base64
import json
import zlib
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any

import msgspec

from snakery.bots.output import Prints
from snakery.core.moves import Move
from snakery.frame import Analysis, Frame, Mistake, Verdict, percent
from snakery.prints import with_prints
from snakery.replay import Replay
from snakery.safe_text import printable
from snakery.style import Style
from snakery.views.open_screen import speed_of
from snakery.views.panel import title_of
from snakery.views.web.frame_batches import Batch, batches, light_colors
from snakery.views.web.templates import template

SCRIPT = "views/web/scripts/viewer/viewer.js"
ABOUT, FRAME_LOG = "<!-- about -->", "<!-- frame log -->"
"""These mark the places for a game in viewer.html.jinja."""
ANALYSIS_SPEED = 5
FAULT_IN_PUBLIC = "Only its author can see why."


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
    back = f"/?{list_query}".removesuffix("?") if in_list else None
    title, analysed = title_of(replay.game, replay.settings), analysis is not None
    opening, closing = empty_page(title, style, label, back, analysed, embedded).split(FRAME_LOG)
    facts = about(replay, style, speed, analysis)
    if embedded:
        facts["opening"] = {"tick": 0, "follow": None}
    yield opening.replace(ABOUT, as_json(facts)).encode()
    yield from frame_elements(frames)
    yield closing.encode()


def empty_page(
    title: str,
    style: Style,
    label: str = "",
    back: str | None = None,
    analysed: bool = False,
    embedded: bool = False,
) -> str:
    """The viewer with no game in it yet."""
    return template("viewer.html.jinja").render(
        title=title,
        names=style.draw_names,
        label=label,
        back=back,
        analysed=analysed,
        embedded=embedded,
        script=SCRIPT,
    )


def about(
    replay: Replay, style: Style, speed: float | None = None, analysis: Analysis | None = None
) -> dict[str, Any]:
    """What the viewer knows of a game besides its frames.

    A page that has no address adds the `opening`, which is the tick and the snake to open on.
    """
    return look_of(style) | {
        "speed": speed or (ANALYSIS_SPEED if analysis else speed_of(style)),
        "ticks": replay.ticks,
        "players": replay.players,
        "faults": replay.faults,
        "misses": replay.misses,
        "moves": [str(move) for move in Move],
        "chances": _percentages(analysis) if analysis else [],
        "mistakes": [_mistake(one, replay) for one in analysis.mistakes] if analysis else [],
        "verdicts": [_verdict(one, replay) for one in analysis.verdicts] if analysis else [],
    }


def look_of(style: Style) -> dict[str, Any]:
    """What scripts/viewer/stage.js needs to know to draw a board."""
    colors = style.colors
    named = {"ground": colors.background, "border": colors.border, "crash": colors.invalid}
    return {
        "colors": named,
        "lightColors": light_colors(named.values()),
        "stars": style.draw_stars,
        "trails": style.tail_decoration > 1,
    }


def as_seen_by(replay: Replay, seats: Collection[int], prints: Mapping[int, Prints]) -> Replay:
    """Keep only these seats' prints and faults, since a fault's message can quote code."""
    faults = [
        fault if seat in seats else fault and FAULT_IN_PUBLIC
        for seat, fault in enumerate(replay.faults)
    ]
    misses = {
        seat: reasons if seat in seats else dict.fromkeys(reasons, FAULT_IN_PUBLIC)
        for seat, reasons in replay.misses.items()
    }
    own = {seat: printed for seat, printed in prints.items() if seat in seats}
    return with_prints(msgspec.structs.replace(replay, faults=faults, misses=misses), own)


def frame_elements(frames: Iterable[Frame]) -> Iterator[bytes]:
    return map(_element, batches(frames))


def problem(message: str) -> bytes:
    """Give the piece that ends a page whose other frames cannot be made."""
    return _element({"problem": message})


def as_json(value: Any) -> str:
    """JSON that is safe inside a script element."""
    return json.dumps(value).replace("<", "\\u003c")


def packed(value: Any) -> bytes:
    """Compress a value for `unpack` in scripts/viewer/batches.js."""
    return base64.b64encode(zlib.compress(msgspec.json.encode(value)))


def _element(batch: Batch) -> bytes:
    """Write an element and a comment after it, which tells the page that all of it has arrived."""
    element = b'<script class="frames" type="application/octet-stream">%b</script><!---->'
    return element % packed(batch)


def _percentages(analysis: Analysis) -> list[list[int]]:
    """Give each seat's line on the chart."""
    return [[round(100 * one) for one in own] for own in zip(*analysis.chances, strict=True)]


def _verdict(verdict: Verdict, replay: Replay) -> dict[str, Any]:
    words = verdict.words(printable(replay.players[verdict.seat]))
    return {"words": words, "tick": verdict.tick, "seat": verdict.seat}


def _mistake(mistake: Mistake, replay: Replay) -> dict[str, Any]:
    words = (
        f"Tick {mistake.tick}: {printable(replay.players[mistake.seat])} {mistake.action}, "
        f"{percent(mistake.chance_played)}; "
        f"{Move(mistake.better)} gave {percent(mistake.chance_better)}"
    )
    return {"words": words, **msgspec.structs.asdict(mistake)}
