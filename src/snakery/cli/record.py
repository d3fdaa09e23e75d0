"""The command `snakery record`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from snakery.cli import options


def record(
    replay: Annotated[
        Path, Argument(metavar="REPLAY", help="A replay, or a game's own file or address.")
    ],
    out: Annotated[
        Path, Argument(metavar="OUT", help="Ends in .mp4, .gif, .png, .html or .jsonl.")
    ],
    start: Annotated[int, Option(metavar="TICK", help="The first tick.")] = 0,
    end: Annotated[
        int | None, Option(metavar="TICK", help="The last tick, which is the one that a PNG shows.")
    ] = None,
    every: Annotated[int, Option(metavar="N", help="Show one tick in N.")] = 1,
    fps: Annotated[
        int | None, Option(metavar="N", help="Frames a second. Default: graphics.record_fps, 12.")
    ] = None,
    height: Annotated[
        int | None, Option(metavar="PIXELS", help="The picture's height: 1080 for a projector.")
    ] = None,
    assignments: Annotated[
        list[str] | None,
        Option("--set", metavar="KEY=VALUE", help="A setting such as graphics.cell_size=12."),
    ] = None,
) -> None:
    """Make a video, a picture or a web page of a replay. It needs no display."""
    import sys

    from snakery.safe_text import printable
    from snakery.views import export

    graphics = options.read_settings(None, assignments)
    if fps is not None:
        graphics["graphics.record_fps"] = fps
    export.record(replay, out, start=start, end=end, every=every, height=height, graphics=graphics)
    print(printable(f"Wrote {out} ({out.stat().st_size / 1e6:.2f} MB)"), file=sys.stderr)
