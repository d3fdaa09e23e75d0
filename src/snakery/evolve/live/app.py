"""The live page's server, which the page polls for each new frame."""

import os
import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Annotated, Any

import msgspec
from msgspec import UNSET, UnsetType
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, Response
from starlette.routing import Route

from snakery.errors import InputError, unknown
from snakery.evolve.evolution import Generation
from snakery.evolve.history import History, downsampled, validated
from snakery.evolve.live.pace import Pace
from snakery.evolve.live.wall import Wall
from snakery.evolve.training import GenerationCallback, Training
from snakery.rules.observing.sensors import TURNS
from snakery.settings import configure, describe
from snakery.views.web.frame_batches import light_colors
from snakery.views.web.server import HEADERS, serving
from snakery.views.web.templates import template

CHART_POINTS = 400
HELD_SECONDS, PAUSED_SECONDS = 0.005, 0.03
"""How often a trainer that is held to a speed, or paused, asks whether it may go on."""
OWN_PORTS = range(20_000, 30_000)
FLAT_OUT = "Training is flat out."


class FrameQuery(msgspec.Struct):
    focus: int = -1
    """The index of the board that is enlarged, or -1 for none."""
    weights_of: int = 0
    """The generation for which the page already has that snake's weights."""
    chart: bool = False


class PaceChange(msgspec.Struct, forbid_unknown_fields=True):
    """It holds only what changes, since what a tab knows of the rest may be a frame old."""

    speed: Annotated[float, msgspec.Meta(ge=1, le=1000)] | UnsetType | None = UNSET
    paused: bool | UnsetType = UNSET
    step: bool = False
    skip: bool = False


class LivePage:
    """The training thread calls `present`. Everything else runs in the server's thread."""

    def __init__(self, training: Training, pace: Pace, say: Callable[[str], None]) -> None:
        self._training, self._evolution, self._pace = training, training.evolution, pace
        self._wall: Wall | None = None
        self._say, self._said = say, FLAT_OUT
        self.address = ""

    def present(self, played: Generation) -> None:
        """Show a generation, and return when training may go on."""
        while self._pace.must_wait(played):
            self._tell_pace()
            self._training.save_overrides()
            time.sleep(PAUSED_SECONDS if self._pace.paused else HELD_SECONDS)
        self._tell_pace()

    def _tell_pace(self) -> None:
        """Report each change of pace in the terminal, since the tab that made it may be closed."""
        news = FLAT_OUT
        if self._pace.paused:
            news = f"Training is paused. To go on, press Play at {self.address}"
        elif speed := self._pace.speed:
            news = f"Training is held to {speed:g} ticks a second. Change that at {self.address}"
        if news != self._said:
            self._say(news)
            self._said = news

    @property
    def _sliders(self) -> dict[str, float]:
        optimiser = self._evolution.optimiser
        return {
            name: getattr(optimiser, name) for name in optimiser.adjustable
        } | self._training.overrides

    def app(self) -> Starlette:
        routes = [
            Route("/", HTMLResponse(self._page(), headers=HEADERS)),
            Route("/frame", self._frame),
            Route("/pace", self._set_pace, methods=["POST"]),
            Route("/sliders", self._move_sliders, methods=["POST"]),
        ]
        refusals: Any = dict.fromkeys((msgspec.DecodeError, InputError), _refuse)
        return Starlette(routes=routes, exception_handlers=refusals)

    def _page(self) -> str:
        recipe, network = self._evolution.recipe, self._evolution.evaluator.network
        board = self._evolution.evaluator.template_game.frame()
        about = {
            "board": {"width": board.width, "height": board.height, "wrap": board.wrap},
            "sensors": [network.sensors.labels[index] for index in network.inputs_used],
            "turns": TURNS,
            "measure": board.measure,
        }
        settings = describe(recipe.optimiser) if self._sliders else ()
        sliders = [setting for setting in settings if setting.name in self._sliders]
        page = template("live.html.jinja", __package__)
        return page.render(recipe=recipe, network=network, about=about, sliders=sliders)

    async def _frame(self, request: Request) -> Response:
        query = msgspec.convert(dict(request.query_params), FrameQuery, strict=False)
        shown, tick = self._pace.position()
        history = self._evolution.progress.history
        frame: dict[str, Any] = {
            "trained": len(history),
            "speed": self._pace.speed,
            "paused": self._pace.paused,
            "sliders": self._sliders,
        }
        if query.chart:
            frame["chart"] = self._chart(history)
        if shown:
            if not self._wall or self._wall.played is not shown:
                self._wall = Wall(self._evolution.evaluator, shown)
            boards = self._wall.boards(tick)
            frame |= {"generation": shown.number, "tick": tick, "boards": boards}
            frame["population"] = len(shown.genomes)
            frame["lightColors"] = light_colors(one.color for board in boards for one in board)
            frame["focus"] = self._wall.snake_details(query.focus)
            if frame["focus"] and query.weights_of != shown.number:
                frame["weights"] = self._wall.weights(query.focus)
        return Response(msgspec.json.encode(frame), headers=HEADERS, media_type="application/json")

    def _chart(self, history: History) -> list[list[float]]:
        """The generations, and two lines over them."""
        if (hand_set := self._training.hand_set_score) is None:
            rows = downsampled(history, CHART_POINTS, "best_fitness")
            return [rows[name].tolist() for name in ("generation", "best_fitness", "mean_fitness")]
        rows = downsampled(validated(history), CHART_POINTS, "validation_score")
        champions = [rows[name].tolist() for name in ("generation", "validation_score")]
        return [*champions, [hand_set] * len(rows)]

    async def _set_pace(self, request: Request) -> Response:
        change = msgspec.json.decode(await request.body(), type=PaceChange)
        if change.speed is not UNSET:
            self._pace.set_speed(change.speed)
        if change.paused is not UNSET:
            self._pace.pause(change.paused)
        if change.step:
            self._pace.step()
        if change.skip:
            self._pace.skip()
        return Response(status_code=204)

    async def _move_sliders(self, request: Request) -> Response:
        overrides = msgspec.json.decode(await request.body(), type=dict[str, float])
        for name in overrides.keys() - self._sliders.keys():
            raise unknown("slider", name, self._sliders)
        configure(self._evolution.optimiser, overrides)
        self._training.overrides = self._training.overrides | overrides
        return Response(status_code=204)


def _refuse(request: Request, error: Exception) -> Response:
    return PlainTextResponse(str(error), 400, HEADERS)


@contextmanager
def live_page(
    training: Training, speed: float | None, paused: bool, port: int, say: Callable[[str], None]
) -> Iterator[GenerationCallback]:
    live = LivePage(training, Pace(speed, paused), say)
    with ExitStack() as stack:
        if training.folder and not port:
            # A run that resumes takes the same port, so that a page that was left open finds it.
            own = zlib.crc32(os.fsencode(training.folder.path.resolve())) % len(OWN_PORTS)
            with suppress(InputError):
                live.address = stack.enter_context(serving(live.app(), OWN_PORTS[own]))
        live.address = live.address or stack.enter_context(serving(live.app(), port))
        yield live.present
