"""Playing the matches of a custom mode, by running its `World` with all its Python hooks."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

from msgspec.structs import replace

from snakery.agents.base import Agent
from snakery.arena.match import MatchResult, MatchRunner, match_result
from snakery.core.moves import MAINTAIN
from snakery.errors import InputError
from snakery.players.in_process import process_state
from snakery.players.seats import AgentSeat, Entrant, Seat, Spectator
from snakery.replay import FrameRecorder
from snakery.rules.sneks.game import bounds_of
from snakery.rules.sneks.scoring import Criteria
from snakery.rules.sneks.settings import Config, running
from snakery.rules.standing import Bounds, Standing, result_of
from snakery.settings import configure, values
from snakery.sneks.mode_spec import CustomMode
from snakery.sneks.registrar import Submission, match_setup, proxy_for
from snakery.sneks.snek_entity import SnekEntity
from snakery.sneks.world import World
from snakery.stats import ANY


class ModeRunner(MatchRunner):
    in_process = True
    spec: CustomMode

    def __init__(self, spec: CustomMode, changes: Mapping[str, Any]) -> None:
        super().__init__(spec, changes)
        with process_state, spec.running_its_code():
            self._bounds = _bounds_for(*self._load())

    def warm_up(self, agents: Sequence[Agent], seats: int, by_ticks: bool) -> None:
        lineup = [proxy_for("", lambda place, a=a: AgentSeat(place, a)) for a in (*agents, _Idle())]  # type: ignore[misc]
        with process_state, match_setup(0, lineup):
            world = World(configure(Config.defaults(), {"turn_limit": 1}))
            world.run()
            world._board.encode(0, 0)

    def play(
        self, entrants: Sequence[Entrant], seed: int, record: bool, spectator: Spectator | None
    ) -> MatchResult:
        lineup = [proxy_for(*entrant) for entrant in entrants]
        recorder, names, stopped = FrameRecorder(), [entrant.name for entrant in entrants], False

        def show(world: World) -> None:
            nonlocal stopped
            if spectator and not spectator(world.frame()):
                stopped = world.should_continue()
                world.interrupt()

        with self.spec.running_its_code():
            world_class, config = self._load()
            with match_setup(seed, lineup), running(config):
                world = world_class(config)
                if record:
                    world.observers.append(lambda _: recorder.add(world.frame()))
                if spectator:
                    world.observers.append(show)
                world.run()
                standings, sneks = zip(*self._results(world, lineup, not stopped), strict=True)
                if spectator and not stopped:  # the mode's `end` hook may have changed the scores
                    spectator(replace(world.frame(), result=result_of(names, standings)))
        replay = None
        if record:
            replay = recorder.replay(
                game=self.name,
                rules_version=self.spec.version,
                settings=values(config),
                seed=seed,
                players=names,
                standings=list(standings),
                faults=[snek.fault and str(snek.fault) for snek in sneks],
            ).to_bytes()
        return match_result(standings, [snek._seat for snek in sneks], replay)

    def ask_first_move(self, entrant: Entrant, seed: int, seats: int) -> list[Seat]:
        idle = [(f"seat {n}", lambda place: AgentSeat(place, _Idle())) for n in range(1, seats)]
        lineup = [proxy_for(*one) for one in (entrant, *idle)]
        with self.spec.running_its_code():
            world_class, config = self._load()
            with match_setup(seed, lineup), running(config), suppress(_FirstTickOver):
                world = world_class(config)
                world.observers.append(_stop_after_first_tick)
                world.run()
        return [snek._seat for snek in world._sneks if snek.implementation is lineup[0].snek]

    def bounds(self, seats: int) -> Bounds:
        return self._bounds

    def _load(self) -> tuple[type[World], Config]:
        world_class, config = self.spec.load()
        return world_class, configure(config, self._changes)

    def _results(
        self, world: World, lineup: list[Submission], over: bool
    ) -> Iterator[tuple[Standing, SnekEntity]]:
        """Each player's standing. One that has several sneks gets that of its best."""
        results = world._standings(over)
        for submission in lineup:
            own = [result for result in results if result[1].implementation is submission.snek]
            if not own:
                raise InputError(
                    f"{self.name} gave {submission.name} no score: register a SnekEntity for each "
                    "of registrar.get_submissions(), and keep it in `entities`."
                )
            yield max(own, key=lambda result: result[0].rank_key)


class _FirstTickOver(Exception):
    """Ends a trial before the mode's `end` hook, which may expect a whole game."""


def _stop_after_first_tick(world: World) -> None:
    if world.steps:
        raise _FirstTickOver


class _Idle(Agent):
    def move(self, game: Any, seat: int = 0) -> int:
        return MAINTAIN


def _bounds_for(world: type[World], config: Config) -> Bounds:
    """The usual bounds hold only as long as a mode scores and ends its games as usual."""
    if world.score is not World.score or not isinstance(world.criteria, Criteria):
        return {"score": ANY}
    usual = bounds_of(config, world.criteria)
    return usual if world.should_continue is World.should_continue else {"score": usual["score"]}
