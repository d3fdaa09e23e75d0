"""What `play` and `watch` share: a game that is played as it is shown."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from snakery.arena.field import ContestOptions
from snakery.arena.match import open_runner
from snakery.arena.single_match import SingleMatch
from snakery.frame import Frame
from snakery.players.person import Person
from snakery.players.seats import Spectator
from snakery.prints import SeatPrints
from snakery.rules.registry import find_game
from snakery.safe_text import say
from snakery.settings import values
from snakery.storage import files
from snakery.style import PREFIX, style_of
from snakery.views.open_screen import check_screen
from snakery.views.panel import title_of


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
        """Gather the players, and give the person's name. News waits until the screen is closed."""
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

        outcomes, replay, prints = self._match.play(show, self._record)
        self.faults = [
            f"{name} {'is out' if fault is outcome.fault else 'missed a move'}: {fault.with_fix}"
            for name, outcome in zip(self._match.names, outcomes, strict=True)
            for fault in outcome.faults
        ]
        if replay and (ticks or not self.replay):  # a game that never began replaces no other
            self.replay, self.prints = replay, prints
            if self._save:
                files.write_bytes(self._save, replay)
        if interrupted:
            raise KeyboardInterrupt
