"""The command `snakery list`. The manual's page of settings is made from the same sections."""

from collections.abc import Container, Iterator
from typing import Any, NamedTuple


class Row(NamedTuple):
    name: str
    default: str
    meaning: str


class Item(NamedTuple):
    """A game or an agent, or with no name, settings that belong to neither."""

    name: str
    summary: str
    rows: list[Row]


class Section(NamedTuple):
    title: str
    advice: str
    items: list[Item]


def listing() -> None:
    """Show the games with their settings, and the agents with their options."""
    for section in sections():
        print(f"{section.title.upper()}. {section.advice}\n")
        for item in section.items:
            if item.name:
                print(f"{item.name}: {item.summary}")
            show_rows(item.rows)
            print()
    print("For the settings of an evolution: snakery evolve GAME --recipe NAME --list")


def sections() -> list[Section]:
    from snakery.players.limits import Limits
    from snakery.rules.registry import named_games
    from snakery.style import PREFIX, style_of

    graphics = [row._replace(name=PREFIX + row.name) for row in rows_of(style_of({}))]
    games = [
        Item(game.name, game.summary, [r for r in rows_of(game.defaults) if r not in graphics])
        for game in named_games().values()
    ]
    return [
        Section("Games", "Change a setting with `--set key=value`.", games),
        Section(
            "Graphics", "The window and recordings take these in any game.", _unnamed(graphics)
        ),
        Section("Agents", "Give options as `name:key=value,key=value`.", [*_agents()]),
        Section(
            "Limits",
            "These are for each bot in each game. Change one with `--limit key=value`.",
            _unnamed(rows_of(Limits())),
        ),
    ]


def rows_of(settings: Any, only: Container[str] | None = None) -> list[Row]:
    from snakery.settings import describe

    return [
        Row(name, _as_typed(value), about.help + (f" ({about.range})" if about.range else ""))
        for name, value, about in describe(settings)
        if about.help and (only is None or name in only)
    ]


def show_rows(rows: list[Row]) -> None:
    for name, default, meaning in rows:
        print(f"  {f'{name} = {default}':<38} {meaning}")


def _unnamed(rows: list[Row]) -> list[Item]:
    return [Item("", "", rows)]


def _agents() -> Iterator[Item]:
    """An agent that only changes another's options is described by those changes."""
    from snakery.agents.registry import named_agents
    from snakery.agents.spec import AgentSpec
    from snakery.rules.registry import named_games
    from snakery.settings import values

    first_with: dict[type, AgentSpec] = {}
    for kind in named_agents().values():
        plays = ", ".join(n for n, g in named_games().items() if kind.plays(g)) or "none"
        summary = f"{kind.summary} Plays {plays if kind.games else 'every game'}."
        model = first_with.setdefault(type(kind.defaults), kind)
        if changed := values(kind.defaults).items() - values(model.defaults).items():
            options = ",".join(f"{key}={value}" for key, value in sorted(changed))
            summary += f"\n  It is `{model.name}:{options}`."
        yield Item(kind.name, summary, rows_of(kind.defaults) if model is kind else [])


def _as_typed(value: Any) -> str:
    import json

    value = getattr(value, "value", value)  # An enum is typed as its value.
    return "none" if value is None else json.dumps(value, default=str)
