"""Who shares the board with the snakes that are evolved."""

from collections.abc import Mapping
from contextlib import closing
from typing import Any

from snakery.agents.compiled import CompiledAgent
from snakery.agents.spec import NoOptions
from snakery.errors import InputError
from snakery.players.handins import Finder
from snakery.players.player import Player
from snakery.players.resolve import resolve_each
from snakery.rules.spec import GameSpec

SELF = "self"
"""As an opponent, this stands for the run's own past champions."""
YARDSTICK = "floodfill"
"""Past champions keep changing, so a run that has no other opponent is measured against this."""


class Opponents:
    """Any compiled PLAYERs, and `self`. With none given, a shared board is played by self-play."""

    def __init__(self, given: Any, spec: GameSpec) -> None:
        if spec.solo and given:
            raise InputError(f"{spec.name} is a game for one snake: leave out opponents.")
        if isinstance(given, Mapping):
            given = list(given.values())
        listed = list(given) if isinstance(given, list | tuple) else [given] * bool(given)
        named = [one for one in listed if not (isinstance(one, str) and one.lower() == SELF)]
        self._self_seats = len(listed) - len(named) if listed else int(not spec.solo)
        self._is_named = bool(named)
        with closing(Finder(spec)) as finder:
            groups = resolve_each(named or [YARDSTICK] * (not spec.solo), spec, finder)
        self.for_validation = [player for group in groups for player in group]
        for player in self.for_validation:
            compiled(player)

    @property
    def has_self(self) -> bool:
        return self._self_seats > 0

    @property
    def for_training(self) -> list[Player | None]:
        """None stands for a past champion."""
        return [*self.for_validation * self._is_named, *[None] * self._self_seats]

    @property
    def fixed_names(self) -> str:
        """The names of the opponents that champions are measured against."""
        return ", ".join(dict.fromkeys(player.name for player in self.for_validation))

    def __str__(self) -> str:
        return ", ".join(player.name if player else SELF for player in self.for_training)

    def fingerprint(self) -> str:
        """Text that changes when the opponents do, as far as that can be told."""
        texts = (one.fingerprint() or one.name if one else SELF for one in self.for_training)
        return ", ".join(text.removesuffix(f" {NoOptions()}") for text in texts)


def compiled(player: Player) -> CompiledAgent:
    agent = player.new_agent()
    if not (isinstance(agent, CompiledAgent) and agent.is_one_kernel):
        raise InputError(
            f"{player.name} cannot be an opponent in evolution, which plays in compiled code: "
            f"give {SELF}, a brain, a CompiledAgent, or a built-in agent such as {YARDSTICK}."
        )
    return agent
