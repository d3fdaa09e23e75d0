"""The commands that show a bot's failure again."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from snakery.arena.commands import command, player_option
from snakery.arena.results import FaultReport, Results


class RepeatCommands(NamedTuple):
    """Writes commands that repeat a game, from what a `run` or `validate` command was given."""

    replay: Sequence[str]
    """The start of a command that plays the same games."""
    watch: Sequence[str]
    """The start of one that shows them."""
    options: Sequence[str]
    name_the_player: bool

    def lines(self, results: Results, player: str, fault: FaultReport) -> Iterator[str]:
        if fault.kind == "missing" or not results.repeatable:
            return
        yield self.again_line(results, player, fault.game)
        if fault.game and fault.tick:
            yield self.watch_line(results, player, fault.game)

    def again_line(self, results: Results, player: str, game: int) -> str:
        return f"Again: {command(*self.replay, *self._moment(results, player, game))}"

    def watch_line(self, results: Results, player: str, game: int) -> str:
        return f"Watch: {command(*self.watch, *self._moment(results, player, game))}"

    def _moment(self, results: Results, player: str, game: int) -> list[str]:
        moment = [*self.options, "--seed", str(results.seed)]
        if game:
            moment += ["--round", str(game)]
        if self.name_the_player:
            moment += player_option(player)
        return moment


def given_options(**options: Sequence[str] | Path | float | None) -> list[str]:
    """The words that give these options again. `set=["a=1"]` gives `--set a=1`."""
    words = []
    for name, given in options.items():
        if given is True:
            words.append(f"--{name}")
        elif given:
            for value in given if isinstance(given, list) else [given]:
                words += [f"--{name}", str(value)]
    return words
