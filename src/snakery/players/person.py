"""A person at the keys, who may hand the snake to an agent."""

from collections import deque
from dataclasses import dataclass

from snakery.agents.base import Agent
from snakery.agents.registry import check_agent_plays, find_agent
from snakery.core.moves import MAINTAIN
from snakery.frame import Figure, Reasoning
from snakery.players.limits import Limits
from snakery.players.player import Player
from snakery.players.seats import AgentSeat, Place, Seat
from snakery.rules.spec import GameSpec

QUEUE_LENGTH = 3
USUAL_AUTOPILOT = "floodfill"


class Controls:
    """Keys wait in a short queue and act one a tick, so two quick ones make a U-turn."""

    def __init__(self, autopilot: Agent | None = None) -> None:
        self.autopilot = autopilot
        """It steers while the snake is handed over."""
        self.snake = Figure("snake", "", (0, 0, 0), ())
        """The person's snake, as they last saw it."""
        self.handed_over = False
        self.momentum = False
        """Whether a key pushes rather than turns, so that repeats and reversals count."""
        self.queue: deque[int] = deque()

    def turn(self, move: int) -> None:
        last = self.queue[-1] if self.queue else self.snake.heading
        into_neck = move == last ^ 2 and len(self.snake.cells) > 1
        useful = self.momentum or not (move == last or into_neck)
        if useful and len(self.queue) < QUEUE_LENGTH:
            self.queue.append(move)


@dataclass(frozen=True)
class Person(Player):
    controls: Controls

    @classmethod
    def helped_by(cls, name: str | None, game: GameSpec) -> "Person":
        spec, options = find_agent(name or USUAL_AUTOPILOT)
        check_agent_plays(name or USUAL_AUTOPILOT, spec, game)
        return cls("you", Controls(spec.new(options, 0)))

    def take_seat(self, place: Place, seed: int, limits: Limits | None) -> Seat:
        if self.controls.autopilot:
            self.controls.autopilot.reseed(seed)
        return PersonSeat(place, self.controls)


class PersonSeat(Seat):
    def __init__(self, place: Place, controls: Controls) -> None:
        super().__init__(place)
        self._controls = controls
        self._autopilot = AgentSeat(place, controls.autopilot) if controls.autopilot else None
        self._coasts = MAINTAIN in self.game.spec.move_codes
        controls.momentum = self.game.has_momentum

    def reasoning(self) -> Reasoning | None:
        return (
            self._autopilot.reasoning() if self._autopilot and self._controls.handed_over else None
        )

    def answer(self) -> int:
        controls = self._controls
        if self._autopilot and controls.handed_over:
            return self._autopilot.answer()
        if controls.queue:
            return controls.queue.popleft()
        return MAINTAIN if self._coasts else controls.snake.heading
