"""Say how a league's bot runs. Only the file that plays decides that, and nothing is installed.

The league and the list of its final both come here, so a bot plays the same in each.
"""

import shlex
from collections.abc import Collection
from dataclasses import replace
from pathlib import PurePosixPath

from snakery.bots.faults import Fault
from snakery.players.handins import python_servers
from snakery.players.handins.bot_choice import BotChooser, Choice, Upload
from snakery.players.handins.entry import ServerCommands
from snakery.players.handins.languages import JAVASCRIPT, PYTHON, language_of
from snakery.players.handins.project import Project
from snakery.players.handins.server_choice import ServerChoice
from snakery.players.handins.server_commands import commands_for
from snakery.rules.spec import GameSpec

WITHOUT_A_SERVER = (
    "Let `move(game_state)` work by itself: take the request from `game_state`, load what it needs "
    "at the top of the file, and take out the server and the `__main__` block."
)
KEEP_THE_SERVER = "Begin with the starter, and keep its last part."
NOT_TAKEN = "Write it in a language that the league takes, or ask the organiser for this one."


def choose_in_league(
    chooser: BotChooser, game: GameSpec, uploads: list[Upload], main: str, servers: Collection[str]
) -> Choice:
    """Choose how the file `main` plays. `servers` names the languages that may be servers."""
    choice, language = chooser.choose(uploads, main), language_of(main)
    if not language or (language != PYTHON and language.name not in servers):
        what = language.title if language else "its language"
        choice.server = _refused(main, f"This league does not take {what}.", NOT_TAKEN)
        return choice
    # The files that list libraries or commands are left out, so they have no say.
    code = Project({n: f.path for n, f in choice.files.items() if language.endings.search(n)})
    commands = commands_for(code, main, game.bot_api.server_code or "(?!)")
    if language == JAVASCRIPT:  # Its server may be in a file that this one loads.
        path = PurePosixPath(main)
        run = f"node {shlex.quote(f'./{path.name}' if path.name[0] == '-' else path.name)}"
        commands = ServerCommands(path.name, code.beside(main).folder, run)
    if language != PYTHON:
        choice.server = _as_server(game, code, main, commands)
    elif choice.server:
        outline = chooser.outline(code.files[main])
        has_functions = bool(outline.rate_functions() or outline.broken)
        choice.server = _for_python(game, code, main, commands, has_functions, servers)
    return choice


def _for_python(
    game: GameSpec,
    code: Project,
    main: str,
    commands: ServerCommands | None,
    has_functions: bool,
    servers: Collection[str],
) -> ServerChoice:
    project = code.beside(main)
    name = project.relative(main)
    why = python_servers.why_it_needs_its_server(project, name, game.starter) or ""
    if commands and not has_functions:
        why = f"{name} has no function `move(game_state)` to call"
    is_no_reason = why.startswith("it needs ")  # Its server would lack that library too.
    if not why or is_no_reason or not (commands or "run_server" in project.text(name)):
        return ServerChoice(main, skips_server=python_servers.imports_server_at_once(project, name))
    if commands and PYTHON.name in servers:
        return _as_server(game, code, main, commands)
    lack = "server.py is missing" if PYTHON.name in servers else "this league runs none in Python"
    return _refused(main, f"It needs its server, since {why}, but {lack}.", WITHOUT_A_SERVER)


def _as_server(
    game: GameSpec, code: Project, main: str, commands: ServerCommands | None
) -> ServerChoice:
    if not commands:
        return _refused(main, "It has no `main` method that starts a server.", KEEP_THE_SERVER)
    # An annotation processor among its files would run while it is compiled.
    build = commands.build.replace("javac ", "javac -proc:none ", 1)
    fixed = ServerCommands(commands.source, commands.folder, commands.run, build, is_fixed=True)
    return ServerChoice(main, replace(fixed, has_old_api=game.bot_api.is_old_server(code.mentions)))


def _refused(main: str, why: str, fix: str) -> ServerChoice:
    return ServerChoice(main, fault=Fault("no start", why, fix, main))
