"""Choose whether one student's bot plays as a server, and which one if the hand-in has several."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from snakery.bots.faults import Fault
from snakery.players.handins import file_names, python_servers
from snakery.players.handins.entry import ServerCommands
from snakery.players.handins.project import Project
from snakery.players.handins.server_commands import (
    TOML_TO_WRITE,
    BadCommands,
    commands_for,
    find_servers,
    is_project_file,
)
from snakery.rules.spec import GameSpec

NO_SERVER_NEEDED = "run_server = None  # Snakery calls the bot's functions itself.\n"


class ServerChoice(NamedTuple):
    """How a bot runs. With no `commands` and no `fault`, a worker calls the file's functions."""

    file: str
    commands: ServerCommands | None = None
    why: str = ""
    """What a Python bot's server does that a worker would not do."""
    fault: Fault | None = None
    skips_server: bool = False
    """Whether it imports the starter's server, which needs Flask, although that is never run."""

    def notes(self) -> Iterator[str]:
        if commands := self.commands:
            built = f"built with `{commands.build}` and " if commands.build else ""
            yield f"a server, {built}run with `{commands.run}`, going by {commands.source}."
            if self.why:
                yield f"it needs its server, since {self.why}."
            if commands.has_old_api:
                yield "its API is the old one, where y ran downward, so up and down are swapped."
        elif "__main__" in self.why or "processes" in self.why:
            yield f"it has no server to start, so only its functions are called, though {self.why}."

    def prepare(self, file: Path) -> None:
        """In the private copy, hide the starter's server behind a package that needs no Flask."""
        if self.skips_server:
            (package := file.with_name(python_servers.STARTER_SERVER)).mkdir(exist_ok=True)
            (package / "__init__.py").write_text(NO_SERVER_NEEDED, "ascii")


class ServerChooser:
    def __init__(self, game: GameSpec) -> None:
        self._api, self._starter = game.bot_api, game.starter

    def servers_in(self, files: Mapping[str, Path]) -> Iterator[tuple[str, ServerCommands | None]]:
        """The files that show how a server is run. One that is faulty has no commands."""
        try:
            yield from find_servers(_readable(files), self._api.server_code)
        except BadCommands as refusal:
            yield refusal.file, None

    def choose(
        self,
        files: Mapping[str, Path],
        attempts: Mapping[str, int],
        bot: str | None,
        is_given: bool,
    ) -> ServerChoice | None:
        """Choose among the servers in a hand-in and `bot`, its best Python bot, if it has one.

        It returns None if the hand-in has neither.
        """
        everything, telltale = Project(_readable(files)), self._api.server_code

        def recency(name: str, folder: str) -> tuple[object, ...]:
            return attempts[name], not file_names.is_backup(name), -len(PurePosixPath(folder).parts)

        try:
            found = [] if is_given else list(find_servers(everything.files, telltale))
        except BadCommands as refusal:
            fault = Fault("no start", str(refusal), TOML_TO_WRITE, PurePosixPath(refusal.file).name)
            return ServerChoice(refusal.file, fault=fault)
        own = commands_for(everything, bot, telltale) if bot else None
        if bot:
            least = recency(bot, everything.around(bot).folder)
            found = [
                (name, one)
                for name, one in found
                if recency(name, one.folder) > least
                or (recency(name, one.folder) == least and _goes_first(everything, name, bot, own))
            ]
        if found:
            name, commands = max(found, key=lambda one: recency(one[0], one[1].folder))
            if not (bot and _only_runs(commands, bot)):
                return self._as_server(everything, name, commands)
            own = commands
        if not bot:
            return self._unknown_server(everything)
        return self._for_functions(everything, bot, own)

    def for_file(self, files: Mapping[str, Path], main: str) -> ServerChoice | None:
        """The server that a named file starts, where that file has no functions to call."""
        everything = Project(_readable(files))
        if commands := commands_for(everything, main, self._api.server_code):
            return self._as_server(everything, main, commands)
        return None if file_names.is_code(main) else _no_commands(main)

    def _for_functions(
        self, everything: Project, bot: str, own: ServerCommands | None
    ) -> ServerChoice:
        project = everything.around(bot)
        name = project.relative(bot)
        why = python_servers.why_it_needs_its_server(project, name, self._starter) or ""
        if own and why:
            return self._as_server(everything, bot, replace(own, why=why))._replace(why=why)
        return ServerChoice(
            bot, None, why, None, python_servers.imports_server_at_once(project, name)
        )

    def _as_server(self, everything: Project, name: str, commands: ServerCommands) -> ServerChoice:
        is_old = self._api.is_old_server(everything.under(commands.folder).mentions)
        return ServerChoice(name, replace(commands, has_old_api=is_old))

    def _unknown_server(self, everything: Project) -> ServerChoice | None:
        others = {n: f for n, f in everything.files.items() if not file_names.is_code(n)}
        sources = list(filter(file_names.SOURCE.search, others))
        return _no_commands(sources[0]) if Project(others).mentions(self._api.server_code) else None


def files_used(files: Mapping[str, Path], commands: ServerCommands) -> list[str]:
    """The files that a server's command names, and the Python files that those import."""
    project = Project(files)
    return python_servers.used_files(project, project.named_in(commands.run))


def _goes_first(everything: Project, name: str, bot: str, own: ServerCommands | None) -> bool:
    """Whether a server outranks a Python bot: it has a project file, or it imports that bot."""
    if is_project_file(name):
        return True
    return not own and bot in python_servers.used_files(everything, [name]) and name != bot


def _only_runs(commands: ServerCommands, bot: str) -> bool:
    """Whether the commands do no more than run the bot's file. A `bot.toml` asks for a server."""
    file = bot.removeprefix(f"{commands.folder}/")
    plain = [f"python3 {how}" for how in (file, f"./{file}", f"-u {file}", f"-m {file[:-3]}")]
    is_asked_for = "toml" in commands.source.lower() or commands.build
    return commands.run in plain and not is_asked_for and not commands.environment


def _no_commands(name: str) -> ServerChoice:
    return ServerChoice(
        name, fault=Fault("no start", "Nothing in it says how it is run.", TOML_TO_WRITE)
    )


def _readable(files: Mapping[str, Path]) -> dict[str, Path]:
    """Leave out hidden folders, which are tools' own. A hidden file may say how a server runs."""
    return {n: f for n, f in files.items() if not file_names.is_hidden(n.rpartition("/")[0])}
