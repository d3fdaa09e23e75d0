"""What `play` and `watch` share: a game that is played as it is shown."""

import dataclasses
import os
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from snakery.arena.field import ContestOptions, Field
from snakery.arena.match import Fixture, MatchResult, MatchRunner, open_runner
from snakery.arena.schedule import ENDLESS
from snakery.core.seeds import given_or_drawn
from snakery.errors import InputError
from snakery.frame import Frame
from snakery.players.person import Person
from snakery.players.seats import Spectator
from snakery.prints import SeatPrints
from snakery.rules.registry import find_game
from snakery.safe_text import say
from snakery.settings import POSITION, values
from snakery.storage import files
from snakery.style import PREFIX, style_of
from snakery.views.open_screen import check_screen
from snakery.views.panel import title_of


class SingleMatch(ExitStack):
    """Plays, one at a time, the games that `snakery run` would with the same players and seed."""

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
            if person:  # A person meets all the rivals that they name.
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
        """Begin with the round in which the user's bot has the snake that a position is for."""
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


class LiveGame:
    def __init__(self, game: Any, changes: Mapping[str, Any], view: str, save: Path | None) -> None:
        spec = find_game(game)
        rules = {name: value for name, value in changes.items() if not name.startswith(PREFIX)}
        graphics = {name: value for name, value in changes.items() if name not in rules}
        has_own_style = any(name.startswith(PREFIX) for name in values(spec.defaults))
        self.runner = open_runner(spec, changes if has_own_style else rules)
        settings = values(self.runner.settings)
        self.title = title_of(self.runner.name, settings)
        self.style = style_of(settings, {} if has_own_style else graphics)
        changed = (f"{name}={settings.get(name, value)}" for name, value in sorted(rules.items()))
        self.variant = " ".join([self.runner.name, *changed])
        """The game with its changes, under which a high score is kept."""
        self.replay: bytes | None = None
        self.prints: SeatPrints = {}
        self._save, self._record = save, bool(save) or view == "browser"
        self.faults: list[str] = []
        check_screen(view)
        if save:
            files.check_target(save)

    @contextmanager
    def seating(
        self,
        specs: Any,
        seed: int | None,
        limits: Mapping[str, Any],
        person: Person | None = None,
        options: ContestOptions | None = None,
        roster: Any = None,
    ) -> Iterator[str]:
        """Gather the players, and yield the person's name. Notes are printed after the block."""
        with SingleMatch(self.runner, specs, seed, limits, person, options, roster) as self._match:
            players = self._match.players
            yield next((player.name for player in players if isinstance(player, Person)), "")
        for line in (*self._match.notes, *self.faults):
            say(line)
        if seed is None and not person:
            say(f"To see this again, add --seed {self._match.seed}")
        if self._save and self.replay:
            say(f"The replay is {self._save}")

    def play(self, spectator: Spectator) -> None:
        """Play the next game. Ctrl-C ends it early, and it is still saved."""
        ticks, interrupted = 0, False

        def show(frame: Frame) -> bool:
            nonlocal ticks, interrupted
            ticks = frame.tick
            try:
                return spectator(frame)
            except KeyboardInterrupt:
                interrupted = True
                return False

        outcomes, replay, prints, _ = self._match.play(show, self._record)
        self.faults = [
            f"{name} {'is out' if fault is outcome.fault else 'missed a move'}: {fault.with_fix}"
            for name, outcome in zip(self._match.names, outcomes, strict=True)
            for fault in outcome.faults
        ]
        # A game that never began does not replace an earlier replay.
        if replay and (ticks or not self.replay):
            self.replay, self.prints = replay, prints
            if self._save:
                files.write_bytes(self._save, replay)
        if interrupted:
            raise KeyboardInterrupt
