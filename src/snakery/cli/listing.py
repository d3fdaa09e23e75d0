"""The command `snakery list`."""

from collections.abc import Container
from typing import Any


def listing() -> None:
    """Show the games with their settings, and the agents with their options."""
    from snakery.agents.registry import named_agents
    from snakery.agents.spec import AgentSpec
    from snakery.players.limits import Limits
    from snakery.rules.registry import named_games
    from snakery.settings import values

    print("GAMES (change a setting with --set key=value)")
    for rules in named_games().values():
        print(f"\n{rules.name}: {rules.summary}")
        show_settings(rules.defaults)
    print("\nAGENTS (give options as name:key=value,key=value)\n")
    first_with: dict[type, AgentSpec] = {}
    for kind in named_agents().values():
        plays = ", ".join(n for n, g in named_games().items() if kind.plays(g)) or "none"
        print(f"{kind.name}: {kind.summary} Plays {plays if kind.games else 'every game'}.")
        model = first_with.setdefault(type(kind.defaults), kind)
        if model is kind:
            show_settings(kind.defaults)
        elif changed := values(kind.defaults).items() - values(model.defaults).items():
            print(
                f"  = {model.name}:{','.join(f'{key}={value}' for key, value in sorted(changed))}"
            )
    print("\nLIMITS on each bot in each game (change one with --limit key=value)\n")
    show_settings(Limits())
    print("\nFor the settings of an evolution: snakery evolve GAME --recipe NAME --list")


def show_settings(settings: Any, only: Container[str] | None = None) -> None:
    from snakery.settings import describe

    for name, value, about in describe(settings):
        if about.help and (only is None or name in only):
            assignment = f"{name} = {_as_typed(value)}"
            print(f"  {assignment:<34} {about.help}" + (f" ({about.range})" if about.range else ""))


def _as_typed(value: Any) -> str:
    import json

    value = getattr(value, "value", value)  # An enum is typed as its value.
    return "none" if value is None else json.dumps(value, default=str)
