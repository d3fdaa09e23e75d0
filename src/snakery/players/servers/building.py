"""Install a server's libraries, build it, and say how each of its commands is run."""

import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import msgspec
from filelock import FileLock

from snakery.bots.faults import Fault
from snakery.core.compiler.cache import cache_folder
from snakery.extras import require
from snakery.lazy import load
from snakery.players.handins import Entry, ServerCommands, file_names
from snakery.players.handins.server_commands import GO_BUILD, GO_INSTALL
from snakery.players.limits import Limits
from snakery.players.sandbox import launcher
from snakery.players.servers import bubblewrap
from snakery.players.servers.command import Command, CommandJob
from snakery.storage import files

RUNTIME_MEGABYTES = 768
"""The memory that a server gets for its language and framework, besides a bot's usual limit."""
BUILD_MEGABYTES = 4096
BUILD_LIMITS = Limits(load=3600, idle=600)
LEAGUE_BUILD_LIMITS = Limits(load=60, idle=60)
FOLDER, SOURCE, CACHE = Path("/bot"), Path("/source"), Path("/cache")
"""Where a confined command finds its copy of the bot, the original, and its compiler's cache."""
INSTALLED = ".installed"
PROGRAMS = "Scripts" if sys.platform == "win32" else "bin"
INSTALLER_VARIABLES = re.compile(
    r"UV_\w*(INDEX|LINKS|TLS|CERTS|TIMEOUT|OFFLINE)\w*|NPM_CONFIG_(REGISTRY|CA\w*|STRICT_SSL)|"
    r"(SSL|CARGO_HTTP)_\w+|\w+_PROXY|\w+_CA_(CERTS|BUNDLE)|GO(PROXY|SUMDB|PRIVATE)",
    re.I,
)
"""The user's variables that say where packages come from."""
WINDOWS_VARIABLES = ("APPDATA", "COMSPEC", "LOCALAPPDATA", "PATHEXT", "TEMP", "TMP", "USERPROFILE")
"""Programs on Windows find their home and their temporary folder by these."""
INSTALLERS_SETTINGS = (".npmrc", ".config/uv/uv.toml", ".m2/settings.xml")
NO_LIBRARY = re.compile(r"ModuleNotFoundError|MODULE_NOT_FOUND|package \S+ does not exist")
NO_PROGRAM = re.compile(r"([\w.+-]+)(: (command )?not found$|' is not recognized as)", re.M)
OWN_FILES_FIX = "Check the spelling. A league installs no libraries for a bot."
INSTALL_FIX = (
    "Install its libraries with `snakery install` and its folder, or add --install to `snakery "
    "run`. That uses the network, and runs the libraries' own code."
)


class ServerSetup:
    """The folders of one server, and the way that its commands are run on this machine."""

    def __init__(self, entry: Entry, limits: Limits) -> None:
        assert entry.server
        self.entry, self.commands, self.limits = entry, entry.server, limits
        self.is_confined = not bubblewrap.why_no_confinement()
        self.scratch = scratch_of(entry)
        self.scratch.mkdir(exist_ok=True)
        self.libraries = libraries_of(entry) if is_installed(entry) else None

    @property
    def lacks_libraries(self) -> bool:
        return bool(self.commands.install and not self.libraries)

    def build(self) -> Fault | None:
        """Build it if no process has yet, and return why it cannot run, if it cannot."""
        if self.lacks_libraries and self.commands.lacks:
            needs = f"It needs {', '.join(self.commands.lacks)}, which is not installed."
            return Fault("import", needs, INSTALL_FIX)
        if not self.commands.build:
            return None
        outcome = self.scratch / "outcome.json"
        with FileLock(self.scratch / "lock"):
            if not outcome.exists():
                files.write_bytes(outcome, msgspec.json.encode(self._build()))
        return msgspec.json.decode(outcome.read_bytes(), type=Fault | None)

    def server_job(self, folder: Path, variables: Mapping[str, str]) -> CommandJob:
        """The job that runs the server. If it is unconfined, the bot is copied to `folder`."""
        source = self.scratch / "built" if self.commands.build else self.entry.root
        memory = self.limits.memory + RUNTIME_MEGABYTES
        job = self._job(self.commands.run, source, folder, memory, [])
        return replace(job, variables={**job.variables, **variables}, is_server=True)

    def fix_for(self, output: str, otherwise: str) -> str:
        """The likeliest cure for a command that has failed with this output."""
        if self.commands.is_fixed:
            return OWN_FILES_FIX if NO_LIBRARY.search(output) else "Correct its code."
        if self.lacks_libraries:
            return INSTALL_FIX
        if missing := NO_PROGRAM.search(output):
            return f"Install `{missing[1]}` on this machine, or give another command in bot.toml."
        if "ModuleNotFoundError" in output:
            return "List that library in its requirements.txt, and run `snakery install` on it."
        if self.libraries and self.commands.python is not None:
            return f'{otherwise} If its libraries need another Python, say python = "3.10" there.'
        return otherwise

    def _build(self) -> Fault | None:
        built, cache = self.scratch / "built", self._compiler_cache()
        shutil.rmtree(built, ignore_errors=True)
        for folder in (built, cache):
            folder.mkdir(parents=True, exist_ok=True)
        writable = ["--bind", str(built), str(FOLDER), "--bind", str(cache), str(CACHE)]
        job = self._job(self.commands.build, self.entry.root, built, BUILD_MEGABYTES, writable)
        seen = CACHE if self.is_confined else cache
        caches = {"GOCACHE": str(seen), "SNAKERY_BUILD_CACHE": str(seen), "GOPROXY": "off"}
        with closing(
            Command(replace(job, variables={**job.variables, **caches}), self.scratch)
        ) as build:
            if build.finish(LEAGUE_BUILD_LIMITS if self.commands.is_fixed else BUILD_LIMITS):
                return None
            output = build.take_output()
            fix = self.fix_for(output, "Correct its code, or give the right `build` in bot.toml.")
            what = "Compiling it" if self.commands.is_fixed else f"`{self.commands.build}`"
            return build.fault("build", f"{what} failed.", fix, output)

    @property
    def _is_usual_go_build(self) -> bool:
        commands = self.commands
        is_ours = commands.install in ("", GO_INSTALL) and not commands.environment
        return is_ours and bool(re.fullmatch(rf"{GO_BUILD}[\w./ ]*", commands.build))

    def _compiler_cache(self) -> Path:
        """The compiler's cache. Bots share it only for a usual Go build, which runs no bot code."""
        if self._is_usual_go_build:
            return _servers_folder() / "compiled" / "go"
        if self.entry.original and "cargo" in self.commands.build:
            return _servers_folder() / "compiled" / _digest(str(self.entry.original))
        return self.scratch / "cache"

    def _job(
        self, command: str, source: Path, copy: Path, memory: int, more: list[str]
    ) -> CommandJob:
        programs, sandbox = bubblewrap.programs_in(command), None
        if self.is_confined:
            needs = [*(path for one in programs.values() for path in one), *self._installed()]
            sandbox = [*bubblewrap.arguments(), *bubblewrap.python(self.limits.agents)]
            sandbox += [*bubblewrap.readable(*needs), "--ro-bind", str(source), str(SOURCE), *more]
            source, copy = SOURCE, FOLDER
            if self.libraries:  # TypeScript refuses types that it reaches through a link.
                places = self.libraries, copy / self.commands.folder
                sandbox += ["--ro-bind-try", *(str(one / "node_modules") for one in places)]
        folder = copy / self.commands.folder
        home = Path("/tmp") if self.is_confined else copy
        variables = _variables(self.libraries or home, home, list(programs))
        if not (
            self.commands.is_fixed or (self._is_usual_go_build and command != self.commands.run)
        ):
            own = folder / "node_modules" / ".bin", folder / "bin"
            variables["PATH"] = os.pathsep.join(map(str, [*own, variables["PATH"]]))
        variables |= dict(self.commands.environment)
        job = CommandJob(
            command, folder, variables, sandbox, memory, (source, copy), self.libraries
        )
        return replace(job, sources=[n for n in self.entry.contents if file_names.SOURCE.search(n)])

    def _installed(self) -> list[Path]:
        """Its libraries, with the Python that they were installed for."""
        if not self.libraries:
            return []
        python = (self.libraries / INSTALLED).read_text("utf-8")
        return [self.libraries, *(bubblewrap.needs_of(Path(python)) if python else ())]


def install(entry: Entry) -> Fault | None:
    """Install a server's libraries into the cache, unless they are there. This uses the network."""
    assert entry.server
    commands, folder = entry.server, libraries_of(entry)
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{folder}.lock"), tempfile.TemporaryDirectory(prefix="snakery-") as scratch:
        if is_installed(entry):
            return None
        shutil.rmtree(folder, ignore_errors=True)
        for name in commands.manifests:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(entry.root / commands.folder / name, folder / name)
        folder.mkdir(exist_ok=True)
        python = None if commands.python is None else nearest_python(commands.python)
        job = _install_job(commands, folder, python, Path(scratch))
        with closing(Command(job, Path(scratch))) as installer:
            if installer.finish(BUILD_LIMITS):
                # The installer may have left a link here.
                (folder / INSTALLED).unlink(missing_ok=True)
                files.write_bytes(folder / INSTALLED, str(python or "").encode())
                return None
            fix = "Correct its list of libraries, or give the right `install` in bot.toml."
            message = f"`{commands.install}` failed."
            return installer.fault("import", message, fix, installer.take_output())


def _install_job(
    commands: ServerCommands, folder: Path, python: Path | None, scratch: Path
) -> CommandJob:
    command, is_confined = commands.install, not bubblewrap.why_no_confinement()
    programs = dict(bubblewrap.programs_in(command))
    variables = {
        key: value for key, value in os.environ.items() if INSTALLER_VARIABLES.fullmatch(key)
    }
    shown = [value for key, value in variables.items() if re.search("CERT|BUNDLE", key)]
    if python:
        programs = {_uv().parent: [_uv(), *bubblewrap.needs_of(python)]} | programs
        command = f'uv venv --quiet --python "{python}" .venv && {command}'
        variables |= {"UV_NO_CACHE": "1", "UV_COMPILE_BYTECODE": "1"}
        variables["UV_PYTHON"] = str(folder / ".venv")
    sandbox = None
    if is_confined:
        shown += [str(path) for needs in programs.values() for path in needs]
        sandbox = [*bubblewrap.arguments(with_network=True), *bubblewrap.python(False)]
        sandbox += [*bubblewrap.readable(*filter(os.path.isabs, shown))]
        sandbox += ["--bind", str(folder), str(folder)]
        for name in INSTALLERS_SETTINGS:
            sandbox += ["--ro-bind-try", str(Path.home() / name), f"/tmp/{name}"]
    variables |= _variables(folder, Path("/tmp") if is_confined else Path.home(), list(programs))
    return CommandJob(command, folder, variables, sandbox, BUILD_MEGABYTES)


def nearest_python(wanted: str) -> Path:
    """The oldest Python on this machine that is at least the `wanted` version, or else this one."""
    ours = Path(vars(sys)["_base_executable"]).resolve()
    if not wanted:
        return ours
    line = [str(_uv()), "python", "list", "--only-installed", "--output-format=json"]
    listed = subprocess.run(line, capture_output=True, cwd=Path.home(), check=False).stdout
    found = {Path(one["path"]): one["version"] for one in json.loads(listed or "[]")}
    pyenv = Path(os.environ.get("PYENV_ROOT") or Path.home() / ".pyenv", "versions")
    found |= {path: path.parents[1].name for path in pyenv.glob("3*/bin/python3")}
    found = {
        Path.home().joinpath(path).resolve(): v
        for path, v in found.items()
        if "shims" not in path.parts
    }
    later = [path for path in found if _minor(found[path]) >= _minor(wanted)]
    return min(later, key=lambda path: (_minor(found[path]), path != ours), default=ours)


def libraries_of(entry: Entry) -> Path:
    """The cache's folder for a server's libraries, which is named by all that installing reads."""
    assert entry.server
    commands, folder = entry.server, entry.root / entry.server.folder
    lists = [(name, _digest((folder / name).read_bytes())) for name in commands.manifests]
    python = commands.python is not None and (commands.python or sys.version_info[:2])
    return _servers_folder() / "libraries" / _digest((commands.install, python, lists))


def is_installed(entry: Entry) -> bool:
    return (libraries_of(entry) / INSTALLED).exists()


def scratch_of(entry: Entry) -> Path:
    """The folder for a server's build and logs. It is deleted with the entry's own files."""
    return entry.root.with_name(f"{entry.root.name}-server")


def what_is_ready(entry: Entry) -> Iterator[str]:
    """What this machine has of all that a server needs. A cluster's workers must have the same."""
    assert entry.server
    if is_installed(entry):
        yield f"the libraries of {entry.name}"
    names = bubblewrap.program_names(f"{entry.server.build}; {entry.server.run}")
    yield from filter(shutil.which, names)


def _variables(libraries: Path, home: Path, programs: list[Path]) -> dict[str, str]:
    pythons = [libraries / ".venv" / PROGRAMS, Path(sys.executable).parent]
    system = (
        os.environ["PATH"] if bubblewrap.why_no_confinement() else "/usr/local/bin:/usr/bin:/bin"
    )
    usual = WINDOWS_VARIABLES if sys.platform == "win32" else ()
    return (
        launcher.ENVIRONMENT
        | launcher.inherited_variables()
        | {name: os.environ[name] for name in usual if name in os.environ}
        | {
            "PATH": os.pathsep.join(map(str, [*pythons, *programs, system])),
            "HOME": str(home),
            "PYTHONUNBUFFERED": "1",
            "PYTHONUTF8": "1",
            "NO_COLOR": "1",
            "GOMODCACHE": str(libraries / ".go"),
            "GOFLAGS": "-modcacherw",
            "GOTOOLCHAIN": "local",
            "CARGO_HOME": str(libraries / ".crates"),
        }
    )


def _uv() -> Path:
    require("servers", "Installing a Python bot's libraries")
    return Path(load("uv:find_uv_bin")())


def _minor(version: str) -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"\d+", version)[:2]))


def _servers_folder() -> Path:
    return cache_folder().parent.absolute() / "servers"


def _digest(identity: object) -> str:
    content = identity if isinstance(identity, bytes) else ascii(identity).encode()
    return hashlib.sha256(content).hexdigest()[:32]
