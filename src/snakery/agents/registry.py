"""From text to an agent: a built-in name, a plug-in's, "file.py:Class" or a brain's file."""

import functools
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from snakery import plugins
from snakery.agents.base import Agent
from snakery.agents.built_in import AGENTS
from snakery.agents.spec import AgentSpec, BrainSpec
from snakery.core.seeds import given_or_drawn
from snakery.errors import InputError, unknown
from snakery.lazy import load
from snakery.rules.built_in import built_in_games
from snakery.rules.spec import GameSpec
from snakery.settings import configure, values

ENTRY_POINTS = "snakery.agents"
BRAIN_SUFFIX = ".brain"
WITH_SENSORS = re.compile(r"(?P<path>.+):sensors=(?P<sensors>.+\.py:\w+)", re.I | re.S)
"""A brain or a folder of them, with the user's own sensors."""
OPTION_SEPARATOR = re.compile(r",(?![^\[]*\])")
"""A comma that is not inside square brackets, as those of a list are."""


@functools.cache
def named_agents() -> dict[str, AgentSpec]:
    """The built-in agents, and those of the installed plug-ins."""
    return AGENTS | plugins.installed(ENTRY_POINTS, {*AGENTS}, AgentSpec.of_class)


def agent(spec: str | type[Agent], seed: int | None = None, **options: Any) -> Agent:
    """A new agent, such as `agent("greedy", seed=0)` or `agent("mine.py:Mine", depth=3)`."""
    found, checked = find_agent(spec, **options)
    return found.new(checked, given_or_drawn(seed))


def find_agent(text: str | type[Agent], /, **options: Any) -> tuple[AgentSpec, Any]:
    """The agent's spec and its checked options, which may follow its name as ":key=value,..."."""
    if not isinstance(text, str):
        return with_options(
            AgentSpec.of_class(getattr(text, "__name__", "That object"), text), **options
        )
    if (found := WITH_SENSORS.fullmatch(text)) and found["path"].lower().endswith(BRAIN_SUFFIX):
        return _saved_brain(found["path"], found["sensors"])
    if found := plugins.CLASS_IN_FILE.fullmatch(text):
        kind = plugins.class_in_file(found["file"], found["name"])
        return with_options(AgentSpec.of_class(found["name"], kind), found["options"], **options)
    name, _, listed = text.partition(":")
    if text.lower().endswith(BRAIN_SUFFIX) and "=" not in listed:
        return _saved_brain(text, None)
    if spec := AGENTS.get(name.strip().lower()) or named_agents().get(name.strip().lower()):
        return with_options(spec, listed, **options)
    if name.lower().endswith(".py"):
        raise InputError(f"Write an agent in a file as file.py:Class:key=value, not {text!r}.")
    raise unknown("agent", name, named_agents())


def _saved_brain(path: str, sensors: str | None) -> tuple[AgentSpec, Any]:
    brain = load("snakery.brains.brain:Brain").load(Path(path).expanduser(), sensors)
    return BrainSpec.of_brain(brain), brain


def with_options(
    spec: AgentSpec, listed: str | None = "", /, **options: Any
) -> tuple[AgentSpec, Any]:
    typed = read_options(listed, spec.name)
    return spec, configure(spec.defaults, typed | options, f"{spec.name} option")


def read_options(listed: str | None, owner: str) -> dict[str, str]:
    """The keys and values of "key=value,key=value"."""
    typed: dict[str, str] = {}
    for option in filter(None, OPTION_SEPARATOR.split(listed or "")):
        key, equals, value = option.partition("=")
        if not equals:
            raise InputError(f"Write the options as {owner}:key=value, not {option!r}.")
        if key in typed:
            raise InputError(f"{key!r} is given twice for {owner}: keep one.")
        typed[key] = value
    return typed


def text_for(agent: Any) -> str | None:
    """The shortest text that gives this agent, or None if it is not a built-in one."""
    spec = getattr(agent, "spec", None)
    if not isinstance(spec, AgentSpec):
        return None
    defaults = values(spec.defaults)
    changed = [f"{k}={v}" for k, v in values(agent.options).items() if v != defaults[k]]
    return f"{spec.name}:{','.join(changed)}".removesuffix(":").lower()


def check_plays(name: str, games: tuple[str, ...], game: GameSpec) -> None:
    """Refuse the wrong game for an agent, whose kernel would read its state out of bounds."""
    if games and not game.is_one_of(games):
        played = [one.name for one in built_in_games().values() if one.is_one_of(games)]
        raise _wrong_game(name, played or games, game)


def check_agent_plays(name: str, spec: AgentSpec, game: GameSpec) -> None:
    """Also refuse a specialist in a variant of its game, where it would plan by the wrong rules."""
    if not spec.is_for(game):
        played = [one.name for one in built_in_games().values() if spec.is_for(one)]
        raise _wrong_game(name, played or spec.games, game)
    if spec.is_specialist and game.hides_its_step:
        raise InputError(
            f"{spec.name} plans by the usual rules, so it does not play {game.name}, which has a "
            f"step of its own. {_able(game)}"
        )


def _wrong_game(name: str, played: Iterable[str], game: GameSpec) -> InputError:
    return InputError(f"{name} plays only {', '.join(played)}, not {game.name}. {_able(game)}")


def _able(game: GameSpec) -> str:
    return f"These do: {', '.join(one.name for one in AGENTS.values() if one.plays(game))}."
