"""An agent's spec: its name, its options, and how to make one."""

import copy
import dataclasses
import functools
import inspect
from dataclasses import dataclass
from enum import Enum
from pathlib import Path
from typing import Any, cast, get_type_hints

from snakery.agents.base import Agent
from snakery.errors import InputError
from snakery.lazy import load
from snakery.rules.built_in import built_in_games
from snakery.rules.spec import GameSpec
from snakery.settings import About

_built_in_class = functools.cache(load)


@dataclass(frozen=True)
class NoOptions:
    pass


@dataclass(frozen=True)
class AgentSpec:
    name: str
    summary: str
    games: tuple[str, ...]
    """The games that the agent plays. It is empty if the agent plays all."""
    agent_class: str | type[Agent]
    """A built-in agent is named as "module:Class", so that listing it does not load Numba."""
    defaults: Any = NoOptions()

    @classmethod
    def of_class(cls, name: str, kind: Any) -> "AgentSpec":
        """The spec of a user's agent, whose options are the parameters of its constructor."""
        if not (isinstance(kind, type) and issubclass(kind, Agent)):
            raise InputError(f"{name} is not an agent's class: give a subclass of snakery.Agent.")
        if missing := sorted(kind.__abstractmethods__):
            raise InputError(f"The agent {name} has no method `{missing[0]}`: define it.")
        summary = inspect.cleandoc(kind.__doc__ or "").partition("\n")[0]
        return cls(name, summary, kind.plays_games, kind, _default_options(kind))

    @property
    def is_built_in(self) -> bool:
        return isinstance(self.agent_class, str)

    @property
    def is_specialist(self) -> bool:
        """Whether it has the step of its games built into its search or its plan."""
        return self.is_built_in and bool(self.games)

    def is_for(self, game: GameSpec) -> bool:
        return not self.games or game.is_one_of(self.games)

    def plays(self, game: GameSpec) -> bool:
        return self.is_for(game) and not (self.is_specialist and game.hides_its_step)

    def check_ready(self, game: GameSpec, settings: Any) -> None:
        """Refuse settings that it cannot play, where that is known without compiling its moves."""

    def new(self, options: Any, seed: int) -> Agent:
        if isinstance(self.agent_class, str):
            agent: Any = _built_in_class(self.agent_class)()
            agent.spec, agent.options, agent.plays_games = self, options, self.games
        else:
            agent = self.agent_class(**vars(options))
        agent.reseed(seed)
        return cast(Agent, agent)


class TrainedSpec(AgentSpec):
    """An agent with a model for each of its games. It does not play their built-in relatives."""

    def is_for(self, game: GameSpec) -> bool:
        others = tuple(built_in_games().keys() - self.games)
        return game.is_one_of(self.games) and not game.is_one_of(others)

    def check_ready(self, game: GameSpec, settings: Any) -> None:
        cast(Any, self.new(self.defaults, 0)).model_for(game.new(settings, 0))


class BrainSpec(AgentSpec):
    """A saved brain, which is like a built-in agent with weights in place of options."""

    is_specialist = False

    def new(self, options: Any, seed: int) -> Agent:
        brain: Agent = copy.copy(options)
        brain.reseed(seed)
        return brain

    @classmethod
    def of_brain(cls, brain: Any) -> "BrainSpec":
        return cls("brain", "An evolved network.", brain.plays_games, "snakery.brains.brain:Brain")


def options_held_by(agent: Any) -> dict[str, Any]:
    """The plain values that an object keeps under the names of its constructor's parameters."""
    held = {name: getattr(agent, name, ...) for name in inspect.signature(type(agent)).parameters}
    plain = (str, int, float, tuple, Enum, Path, type(None))
    return {name: value for name, value in held.items() if isinstance(value, plain)}


def _default_options(kind: type) -> Any:
    """Turn a constructor's defaults into settings, to be checked and listed like any others."""
    declared = getattr(kind, "__dataclass_fields__", {})
    hints, fields = get_type_hints(kind if declared else kind.__init__), []  # type: ignore[misc]
    for name, parameter in inspect.signature(kind).parameters.items():
        if parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
            continue
        field = declared.get(name)
        if field and field.default is dataclasses.MISSING and callable(field.default_factory):
            continue
        if (default := parameter.default) is parameter.empty:
            raise InputError(f"Give the parameter `{name}` of {kind.__name__} a default value.")
        hint = hints.get(name, Any if default is None else type(default))
        about = (field and field.metadata) or {About: About("an option")}
        fields.append(
            (name, hint, dataclasses.field(default_factory=lambda d=default: d, metadata=about))
        )
    return dataclasses.make_dataclass(f"{kind.__name__}Options", fields, frozen=True)()
