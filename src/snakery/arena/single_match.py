"""Single games, played for a spectator rather than for a ranking."""

import dataclasses
import os
from collections.abc import Mapping
from contextlib import ExitStack
from typing import Any

from snakery.arena.field import ContestOptions, Field
from snakery.arena.match import Fixture, MatchResult, MatchRunner
from snakery.arena.schedule import ENDLESS
from snakery.core.seeds import given_or_drawn
from snakery.errors import InputError
from snakery.players.person import Person
from snakery.players.seats import Spectator
from snakery.settings import POSITION


class SingleMatch(ExitStack):
    """It plays the games that `snakery run` would with the same players and seed, one by one."""

    def __init__(
        self,
        runner: MatchRunner,
        specs: Any,
        seed: int | None,
        limits: Mapping[str, Any],
        person: Person | None = None,
        options: ContestOptions | None = None,
        roster: str | os.PathLike[str] | None = None,
    ) -> None:
        super().__init__()
        self.runner, self.seed = runner, given_or_drawn(seed)
        options = dataclasses.replace(options or ContestOptions(), jobs=1)
        with ExitStack() as stack:
            everyone = [specs, person] if person else specs
            field = stack.enter_context(Field(runner, everyone, options, limits, False, roster))
            if person:  # a person meets all the rivals that they name
                field.options = dataclasses.replace(options, seats=len(field.players))
            self._field, self.players = field, field.players
            self._check_apart(advice="leave the others out" if person else "name one, or --player")
            field.admit()
            self.notes = [*field.notes, *self._left_out()]
            self._choose_board()
            self._choose_round()
            self._matches = field.matches(self.seed, ENDLESS)
            if person and person.controls.autopilot:
                runner.warm_up([person.controls.autopilot], field.seats, by_ticks=False)
            self.push(stack.pop_all())

    def play(self, spectator: Spectator, record: bool) -> MatchResult:
        """Play the next game. After it, `names` holds the players of its outcomes."""
        match = next(self._matches)
        self.names, self._field.referee.record = self._field.names(match), record
        return self._field.referee.play(Fixture(match), spectator)

    def _check_apart(self, advice: str) -> None:
        options = self._field.options
        if (self.runner.solo or options.sparring) and len(self.players) > 1 and not options.player:
            why = "--sparring is for" if options.sparring else f"{self.runner.name} is a game for"
            raise InputError(f"{why} one snake: {advice}.")

    def _left_out(self) -> list[str]:
        """Notes on those who cannot play. It is an error if that leaves nothing to show."""
        field = self._field
        notes = field.reasons_left_out()
        if field.options.player in notes or not field.playing:
            raise InputError(notes.get(field.options.player or "") or next(iter(notes.values())))
        return list(notes.values())

    def _choose_board(self) -> None:
        """A large field plays at several boards. Follow one player from round to round."""
        field = self._field
        if field.boards > 1 and not field.options.player:
            name = field.names(next(field.matches(self.seed, ENDLESS)))[0]
            field.options = dataclasses.replace(field.options, player=name)
            self.notes.append(
                f"That was the first of {field.boards} boards. To see another, add --player NAME; "
                f"to see everyone on one board, add --seats {len(field.playing)}."
            )

    def _choose_round(self) -> None:
        """A position was saved for one of its snakes, so begin where the user's bot has it."""
        field, runner = self._field, self.runner
        if not getattr(runner.settings, POSITION, None) or runner.solo or field.boards > 1:
            return
        you, seats = runner.spec.new(runner.settings, 0, field.seats).you, field.seats
        holders = [field.players[match.players[you]] for match in field.matches(self.seed, seats)]
        if not field.options.round:
            own = [one for one in holders if isinstance(one, Person) or one.is_bot] or holders
            field.options = dataclasses.replace(field.options, round=holders.index(own[0]) + 1)
            self.notes.append(
                f"{own[0].name} has the snake that the position was saved for. For another "
                f"player, add --round 1 to {seats}."
            )
