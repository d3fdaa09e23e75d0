"""From what a user types or passes in, to players whose names tell them apart."""

import os
import re
import sys
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from snakery import plugins
from snakery.agents.base import Agent
from snakery.agents.built_in import AGENTS
from snakery.agents.registry import (
    BRAIN_SUFFIX,
    WITH_SENSORS,
    check_agent_plays,
    check_plays,
    find_agent,
    named_agents,
    read_options,
    text_for,
    with_options,
)
from snakery.agents.spec import AgentSpec, BrainSpec, options_held_by
from snakery.errors import InputError, unknown
from snakery.lazy import load
from snakery.players.handins import Entry, Finder
from snakery.players.handins.file_names import is_archive, is_code
from snakery.players.player import AgentPlayer, FilePlayer, ObjectPlayer, Player
from snakery.players.player_text import NAMED_URL, PathText, split_name, split_path
from snakery.players.revisions import check_out
from snakery.players.url_player import UrlPlayer
from snakery.rules.built_in import importing_users_code
from snakery.rules.spec import GameSpec
from snakery.safe_text import printable
from snakery.storage.folder_listing import files_under

MAX_REPR = 60
KEYS_ALONE = re.compile(r":([A-Za-z_][\w,]*)?")
HOST_AND_PORT = re.compile(r"[\w.-]+:\d{2,5}(/.*)?")


def resolve_players(specs: Any, game: GameSpec, finder: Finder) -> list[Player]:
    """The players that names, paths and Python objects stand for, in order of name."""
    groups = resolve_each(specs, game, finder)
    # Naming one bot twice asks for two copies. Folders that overlap do not.
    players: list[Player] = []
    entered: set[tuple[object, ...]] = set()
    for group in sorted(groups, key=len):
        for player in group:
            if isinstance(player, FilePlayer):
                bot = player.entry.origin, *sorted(player.options.items())
                if bot in entered and len(group) > 1:
                    finder.notes.append(f"{player.name}: found twice, entered once.")
                    continue
                entered.add(bot)
            players.append(player)
    return name_apart(_whole_class(players, finder))


def _whole_class(players: list[Player], finder: Finder) -> list[Player]:
    """With a roster, a team's hand-ins become one player, and the absent are added."""
    files = [one for one in players if isinstance(one, FilePlayer)]
    whole = [one for one in players if not isinstance(one, FilePlayer)]
    by_root = defaultdict(list)  # One entry may play several times, with different options.
    for one in files:
        by_root[one.entry.root].append(one)
    for entry in finder.whole_class([one.entry for one in files]):
        found = by_root[entry.root].pop(0) if by_root[entry.root] else None
        if found and found.entry is entry:
            whole.append(found)
        else:
            kept: dict[str, Any] = {"options": found.options, "given": found.given} if found else {}
            whole.append(FilePlayer(entry.name, entry, finder.workspace, is_in_class=True, **kept))
    return whole


def resolve_each(specs: Any, game: GameSpec, finder: Finder) -> list[list[Player]]:
    """The players of each PLAYER, in the order given. A folder can hold many."""
    check_given_names(specs)
    named = _with_names(specs)
    return [_renamed(_as_given(_players_of(one, game, finder), one, n), n) for n, one in named]


def check_given_names(specs: Any) -> None:
    """Refuse one name for two different players, since neither could keep it."""
    owners: dict[str, Any] = {}
    for name, spec in _with_names(specs):
        if name is not None and owners.setdefault(name, spec) != spec:
            raise InputError(f"Two different players are named {name!r}: give each its own name.")


def _as_given(players: list[Player], spec: Any, name: str | None) -> list[Player]:
    if not isinstance(spec, str | os.PathLike):
        return players
    text = os.fspath(spec)
    if not isinstance(spec, str) and (_is_built_in(text) or text.startswith("-")):
        text = f".{os.sep}{text}"
    if name and len(players) > 1:
        text = f"{name}={text}"
    return [one if one.is_remote and one.given else replace(one, given=text) for one in players]


def resolve_one(spec: Any, game: GameSpec, finder: Finder) -> Player:
    """The player of a PLAYER that has to be just one."""
    players = [one for group in resolve_each(spec, game, finder) for one in group]
    if len(players) != 1:
        names = ", ".join(one.name for one in players[:5])
        raise InputError(f"One player is wanted here, not {len(players)}: name one of {names}.")
    return players[0]


def name_apart(players: Sequence[Player]) -> list[Player]:
    """Sort by name, and give namesakes the names of `with_distinct_names`.

    The order decides the seating. So it goes by each player's original name, which does not depend
    on who else is entered.
    """
    return list(_named_apart(players).values())


def with_distinct_names(players: Sequence[Player]) -> list[Player]:
    """Namesakes get their shortest names that differ, and copies get numbers. The order stays."""
    named = _named_apart(players)
    return [named[index] for index in range(len(players))]


def _named_apart(players: Sequence[Player]) -> dict[int, Player]:
    """The players with distinct names, keyed by their indices in `players`, in order of name."""
    namesakes: dict[str, list[int]] = defaultdict(list)
    for index, player in enumerate(players):
        namesakes[_shown(player.name)].append(index)
    names: dict[int, str] = {}
    for group in namesakes.values():
        names.update(zip(group, _shortest_names([players[n] for n in group]), strict=True))
    taken, used, named = set(names.values()), set(), {}
    for index in sorted(names, key=lambda index: (_shown(players[index].name), names[index])):
        unique, copies = names[index], 1
        while unique in used or (copies > 1 and unique in taken):
            copies += 1
            unique = f"{names[index]} ({copies})"
        used.add(unique)
        named[index] = replace(players[index], name=unique)
    return named


def _shortest_names(namesakes: Sequence[Player]) -> list[str]:
    choices = []
    for player in namesakes:
        id = next((student.id for student in player.students), None)
        with_id = f"{player.name} ({id.lstrip('0') or 0})" if id else player.name
        choices.append(tuple(map(_shown, (player.name, with_id, *player.longer_names))))
    levels = [
        [own[min(level, len(own) - 1)] for own in choices]
        for level in range(max(map(len, choices)))
    ]
    return max(levels, key=lambda names: len(set(names)))


def _shown(name: str) -> str:
    return printable(unicodedata.normalize("NFC", name))


def _with_names(specs: Any) -> Iterator[tuple[str | None, Any]]:
    if isinstance(specs, Mapping):
        for name, spec in specs.items():
            if not (isinstance(name, str) and name.strip()):
                raise InputError(f"A dict of players has their names as its keys, not {name!r}.")
            yield name, spec
    elif isinstance(specs, list | tuple):
        for spec in specs:
            yield from _with_names(spec)
    elif isinstance(specs, str):
        name, spec = split_name(specs)
        if name == "":
            raise InputError(f"A name goes before the = in {specs[:200]}, as in new=mybot.")
        yield name, spec
    else:
        yield None, specs


def _renamed(players: list[Player], name: str | None) -> list[Player]:
    if name is None:
        return players
    if len(players) == 1:
        return [replace(players[0], name=name)]
    return [replace(player, name=f"{name}/{player.name}") for player in players]


def _players_of(spec: Any, game: GameSpec, finder: Finder) -> list[Player]:
    if isinstance(spec, Player):
        return [spec]
    if not isinstance(spec, str | os.PathLike):
        return [_from_python(spec, game)]
    parts = split_path(spec) if isinstance(spec, str) and not _is_built_in(spec) else None
    if parts and KEYS_ALONE.fullmatch(parts.rest) and not parts.path.lower().endswith(".py"):
        example = f"{str(spec).partition(',')[0] if parts.rest[1:] else f'{spec}KEY'}=VALUE"
        raise InputError(f"An option needs a value: write it as {example[:200]}.")
    if parts and (parts.revision is not None or parts.options is not None):
        return _version_of(parts, game, finder)
    if isinstance(spec, str) and (found_url := NAMED_URL.fullmatch(spec.strip())):
        return [UrlPlayer.at(found_url["url"], found_url["name"], game)]
    own = WITH_SENSORS.fullmatch(spec) if isinstance(spec, str) else None
    if own and (brains := _brains_at(path := Path(own["path"]).expanduser())):
        return _with_own_sensors(brains, path, own["sensors"], game)
    if isinstance(spec, str) and (in_file := plugins.CLASS_IN_FILE.fullmatch(spec)):
        player = _from_file(in_file["file"], in_file["name"], in_file["options"], game)
        return [replace(player, longer_names=(spec,))]
    if isinstance(spec, str) and _names_agent(spec):
        return [_agent_player(spec.strip().lower(), *find_agent(spec), game)]
    path = Path(spec).expanduser()
    found: list[Player] = [
        _agent_player(_brain_name(file), *find_agent(str(file)), game) for file in _brains_at(path)
    ]
    found = found or [*file_players(finder.find(path), finder)]
    return [replace(player, longer_names=_with_folders(player.name, path)) for player in found]


def file_players(entries: Sequence[Entry], finder: Finder) -> list[FilePlayer]:
    """The players of the entries that were found in one place."""
    is_class = len(entries) > 1
    return [FilePlayer(one.name, one, finder.workspace, is_in_class=is_class) for one in entries]


def _version_of(parts: PathText, game: GameSpec, finder: Finder) -> list[Player]:
    """The players at a path, at their revision and with their options. Their names say both."""
    path = place = Path(parts.path).expanduser()
    label = ""
    if parts.revision is not None:
        place, label = check_out(path, parts.revision, finder.workspace), f"@{parts.revision}"
    if parts.options is None:
        options, whole_label = None, label
    else:
        options, whole_label = read_options(parts.options, parts.path + label), label + parts.rest
    players = []
    for one in _players_of(f"{place}{parts.rest}" if options is None else place, game, finder):
        version = replace(one, name=one.name + label)  # An error about an option names this.
        version = version if options is None else version.with_options(options)
        longer = tuple(name + whole_label for name in _with_folders(one.name, path))
        players.append(replace(version, name=one.name + whole_label, longer_names=longer))
    return players


def _with_own_sensors(brains: list[Path], path: Path, text: str, game: GameSpec) -> list[Player]:
    """Sensors are the user's code, so these brains are seated as the user's own agents are."""
    sensors = load("snakery.rules.observing.sensors:sensors_in_file")(text)
    players: list[Player] = []
    for file in brains:
        brain, name = load("snakery.brains.brain:Brain").load(file, sensors), _brain_name(file)
        check_plays(name, brain.plays_games, game)
        players.append(ObjectPlayer(name, brain, longer_names=_with_folders(name, path)))
    return players


def _with_folders(name: str, path: Path) -> tuple[str, ...]:
    """Longer and longer names, each with one more of its folders. The last is the path itself."""
    folders = [Path(part).stem if "." in part else part for part in path.resolve().parts[1:]]
    if name in folders[-2:]:  # The path leads to the player's own folder or file.
        del folders[len(folders) - 1 - folders[::-1].index(name) :]
    nested = ["/".join([*folders[-depth:], name]) for depth in range(1, len(folders) + 1)]
    return (*nested, path.as_posix())


def _is_built_in(spec: str) -> bool:
    return spec.partition(":")[0].strip().lower() in AGENTS


def _names_agent(spec: str) -> bool:
    """A built-in agent's name wins over a folder's, and a folder's over a plug-in's."""
    name = spec.partition(":")[0]
    if _is_built_in(spec):
        return True
    if not spec:  # As a path, it would enter every bot in the working folder.
        raise InputError("One of the players is empty: name an agent, a file or a folder.")
    try:
        exists = Path(spec).expanduser().exists()
    except (OSError, RuntimeError):
        raise InputError(f"There is no file or folder {spec[:200]}.") from None
    if not exists and name.strip().lower() in named_agents():
        return True
    if not exists and HOST_AND_PORT.fullmatch(spec):
        raise InputError(f"A URL starts with http:// or https://, as in http://{spec[:200]}.")
    if exists or (Path(spec).suffix and ":" not in spec) or "/" in spec:
        return False
    if name.lower().endswith(".py"):
        return True  # The registry explains how a class in a file is written.
    _, at, revision = name.rpartition("@")
    paths = [path.name for path in Path().iterdir()]
    versions = [f"{path}@{revision}" for path in paths if at]
    raise unknown("agent or path", name, [*named_agents(), *paths, *versions])


def _agent_player(name: str, spec: AgentSpec, options: Any, game: GameSpec) -> AgentPlayer:
    check_agent_plays(name, spec, game)
    return AgentPlayer(name, spec, options)


def _from_file(file: str, name: str, listed: str | None, game: GameSpec) -> Player:
    with importing_users_code():
        kind = plugins.class_in_file(file, name)
    if not (listed or issubclass(kind, Agent)):
        return _from_python(kind, game)
    label = f"{name}:{listed}" if listed else name
    return _agent_player(label, *with_options(AgentSpec.of_class(name, kind), listed), game)


def _from_python(source: Any, game: GameSpec) -> Player:
    kind, base = source if isinstance(source, type) else type(source), game.bot_api.base
    if not issubclass(kind, (base, Agent)):
        raise InputError(
            f"{kind.__name__} cannot play this game: give an agent's name, a path, or a subclass "
            f"of Agent or {base.__name__}."
        )
    if text := text_for(source):
        return _agent_player(text, source.spec, source.options, game)
    name = kind.__name__ if kind is source else getattr(source, "default_name", kind.__name__)
    if issubclass(kind, Agent):
        check_plays(name, source.plays_games, game)
        if kind is source:
            AgentSpec.of_class(kind.__name__, kind)  # This refuses a class that cannot be made.
    longer: tuple[str, ...] = ()
    if kind is not source:
        held = ", ".join(f"{name}={value!r}" for name, value in options_held_by(source).items())
        shown = f"{kind.__name__}({held})" if repr(source).startswith("<") else repr(source)
        longer = (shown,) if len(shown) <= MAX_REPR else ()
    brain = getattr(sys.modules.get("snakery.brains.brain"), "Brain", None)
    if type(source) is brain and source.network.sensors.built_in:
        return AgentPlayer(kind.__name__, BrainSpec.of_brain(source), source, longer_names=longer)
    return ObjectPlayer(name, source, longer_names=longer)


def _brains_at(path: Path) -> list[Path]:
    """The brain at `path`, or those in a folder that holds brains and no bots."""
    if not path.is_dir():
        return [path] if path.suffix.lower() == BRAIN_SUFFIX else []
    brains = sorted(file for file in path.iterdir() if file.suffix.lower() == BRAIN_SUFFIX)
    if brains and any(is_code(file.name) or is_archive(file) for file in files_under(path)):
        return []
    return [file for file in brains if not file.name.startswith(".")]


def _brain_name(file: Path) -> str:
    """A brain's name. Every training run has a `best`, so that one gets its run's name too."""
    return f"{file.resolve().parent.name}/best" if file.stem == "best" else file.stem
