"""Tell whether a hand-in is a web server, and which commands install, build and run it."""

import functools
import json
import re
import shlex
import tomllib
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import Any

from snakery.errors import InputError
from snakery.players.handins import file_names
from snakery.players.handins.entry import ServerCommands
from snakery.players.handins.project import Project
from snakery.players.handins.python_servers import python_command, python_install, python_version
from snakery.storage.toml_file import read_toml

BOT_TOML = "bot.toml"
TOML_KEYS = ("run", "build", "install", "python", "path")
TOML_TO_WRITE = (
    'Write a bot.toml beside its code, with the lines build = "COMMAND THAT BUILDS IT" (if it '
    'needs one) and run = "COMMAND THAT STARTS IT".'
)
MAVEN_BUILD = "mvn --batch-mode --quiet package -DskipTests"
GO_BUILD, GO_INSTALL = "go build -o bin/ ", "go mod download"
CARGO_BUILD = (
    'cargo install --offline --locked --path . --root . --target-dir "$SNAKERY_BUILD_CACHE"'
)

INSTALL_STEP = re.compile(r"^\s*(npm (ci|i|install)|yarn install|\S*pip3? install)\b[^&;]*(&&|;)")
PIP = re.compile(r"(?<!uv )\b(python3? -m )?pip3? install")
RUNNER = re.compile(r"\b(poetry|pipenv|uv|pdm) run ")
PYTHON = re.compile(r"(?<![\w/.-])python(3(\.\d+)?)?(?= )")
NODE_SCRIPT = re.compile(r"(?:npm|yarn|pnpm) (?:run )?([\w:-]+)")
COMPILING = re.compile(r"\b(go|cargo) (run|build)\b")


class BadCommands(InputError):
    """A `bot.toml` cannot be used. `file` is its name in the hand-in."""

    def __init__(self, file: str, message: str) -> None:
        super().__init__(message)
        self.file = file


def _procfile(project: Project, text: str) -> str | None:
    return _first(r"^web\s*:(.+)", text)


def _replit(project: Project, text: str) -> str | None:
    settings = tomllib.loads(text)
    run = settings.get("run") or settings.get("deployment", {}).get("run")
    return shlex.join(run) if isinstance(run, list) else run


def _package_json(project: Project, text: str) -> str | None:
    package = json.loads(text)
    main = package.get("main")
    return "npm start" if "start" in _scripts(project) else main and f"node {shlex.quote(main)}"


def _dockerfile(project: Project, text: str) -> str | None:
    """The command of its last stage, with the variables that it sets."""
    lines = re.split(r"(?im)^FROM .*", re.sub(r"\\\n", " ", text))[-1]
    parts = [_last(rf"^{word} (.+)", lines) for word in ("ENTRYPOINT", "CMD")]
    words = [shlex.join(json.loads(one)) if one[0] == "[" else one for one in parts if one]
    folder = (_last(r"^WORKDIR (/\S+)", lines) or "/app").rstrip("/")
    return " ".join(words).removeprefix("exec ").replace(f"{folder}/", "")


def _go_mod(project: Project, text: str) -> str | None:
    """The program that Go builds, which is named after its folder, or else after the module."""
    module = re.sub(r"/v\d+$", "", _first(r'^module\s+"?([^\s"]+)', text) or "")
    folder = _go_main(project)
    return folder and shlex.quote(f"bin/{PurePosixPath(module, folder).name}")


def _cargo_toml(project: Project, text: str) -> str | None:
    crate = tomllib.loads(text)
    package, programs = crate.get("package", {}), crate.get("bin", [])
    name = package.get("default-run") or (programs[0] if programs else package).get("name")
    return name and shlex.quote(f"bin/{name}")


RUN_COMMANDS: dict[str, Callable[[Project, str], str | None]] = {
    "Procfile": _procfile,
    "go.mod": _go_mod,
    "Cargo.toml": _cargo_toml,
    "pom.xml": lambda project, text: "java -jar target/*.jar",
    "manage.py": lambda project, text: "python3 manage.py runserver --noreload $PORT",
    ".replit": _replit,
    "package.json": _package_json,
    "Dockerfile": _dockerfile,
}
"""Without a `bot.toml`, the first of these files that gives a command says how a bot is run.

Failing that, `commands_for` runs its main file.
"""
MAIN_FILES = {
    ".js": r"\.listen\(",
    ".mjs": r"\.listen\(",
    ".cjs": r"\.listen\(",
    ".java": r"\bvoid\s+main\s*\(",
    ".go": r"(?m)^func main\(",
    ".c": r"\bint\s+main\s*\(",
    ".cpp": r"\bint\s+main\s*\(",
}
"""What shows that a file, by its ending, is the one that starts a server."""
PROJECT_FILES = {name.lower() for name in (BOT_TOML, *RUN_COMMANDS)}


def find_servers(files: Mapping[str, Path], telltale: str) -> Iterator[tuple[str, ServerCommands]]:
    """Each way to run a server among one student's files, with the file that shows it.

    Those in one folder come in order of trust. `telltale` is a pattern that a server's code has.
    """
    everything = Project(files)
    for name in sorted(filter(is_project_file, files), key=_order_of_trust):
        project, own = everything.beside(name), PurePosixPath(name).name
        if own.lower() == BOT_TOML:
            yield name, _from_toml(project, own, name, telltale)
        elif project.mentions(telltale) and (commands := _from_project_file(project, own)):
            yield name, commands
    for name in sorted(files, key=_order_of_main_files):
        if found := commands_for(everything, name, telltale):
            yield name, found


def commands_for(everything: Project, main: str, telltale: str) -> ServerCommands | None:
    """The commands for a file that starts a server, or None if it does not."""
    suffix = PurePosixPath(main).suffix.lower()
    if not (suffix == ".py" or re.search(MAIN_FILES.get(suffix, "(?!)"), everything.text(main))):
        return None
    package = _first(r"^package\s+([\w.]+)\s*;", everything.text(main)) if suffix == ".java" else ""
    project = everything.around(main, depth=package.count(".") + 1 if package else 0)
    name = project.relative(main)
    quoted, build = shlex.quote(f"./{name}" if name.startswith("-") else name), ""
    if suffix == ".py":
        run = python_command(project, name, telltale)
    elif suffix == ".java":
        build = f"javac -encoding UTF-8 -d classes -sourcepath . {quoted}"
        classes = re.findall(r"\bclass\s+(\w+)", project.text(name))
        own = PurePosixPath(name).stem
        kind = own if own in classes or not classes else classes[0]
        run = f"java -cp classes {shlex.quote('.'.join(filter(None, [package, kind])))}"
    elif suffix == ".go":
        parts = [one for one in project.files if re.fullmatch(r"[^/]*(?<!_test)\.go", one)]
        build, run = (
            f"{GO_BUILD}{shlex.join([name, *sorted({*parts} - {name})])}",
            f"bin/{shlex.quote(name[:-3])}",
        )
    elif suffix in (".c", ".cpp"):
        compiler = "cc" if suffix == ".c" else "c++"
        build, run = f"{compiler} -O2 -pthread -o bot ./*{suffix} -lm", "./bot"
    else:
        run = f"node {quoted}"
    if not (run and project.mentions(telltale)):
        return None
    found = ServerCommands(name, project.folder, run)
    return replace(found, build=build) if build else _with_libraries(project, found)


def _from_toml(project: Project, own: str, name: str, telltale: str) -> ServerCommands:
    try:
        given = {key.lower(): value for key, value in read_toml(project.files[own]).items()}
        for key, value in given.items():
            if key not in TOML_KEYS:
                raise InputError(f"It has the key {key!r}, and takes {', '.join(TOML_KEYS)}.")
            if not isinstance(value, str) or "\0" in value:
                raise InputError(f'{key} has to be text, as in {key} = "...".')
        if not re.fullmatch(r"3\.\d+(\.\d+)?", given.get("python", "3.11")):
            raise InputError('python has to be a version, as in python = "3.10".')
        if not re.fullmatch(r"[\w./~%-]*", given.get("path", ""), re.ASCII):
            raise InputError('path has to be part of an address, as in path = "/snake".')
    except InputError as error:
        raise BadCommands(name, str(error).replace(str(project.files[own]), own)) from None
    if run := _tidy(project, given.get("run", "")):
        found = _with_libraries(project, ServerCommands(own, project.folder, run))
    else:  # With no `run`, it only adds to what the other files say.
        others = {one: path for one, path in project.files.items() if one != own}
        guesses = (one for _, one in find_servers(others, telltale) if not one.folder)
        if not (guess := next(guesses, None)):
            raise BadCommands(name, "It has no `run`.")
        found = replace(guess, source=f"{own} and {guess.source}", folder=project.folder)
    if "install" in given:  # It may read any of the bot's files.
        install = PIP.sub("uv pip install", given["install"])
        python = python_version(project) if "uv pip" in install else None
        found = replace(found, install=install, manifests=tuple(project.files), python=python)
    if "python" in given:
        found = replace(found, install=found.install or "uv pip list", python=given["python"])
    return replace(found, build=given.get("build", found.build), path=given.get("path", ""))


def _from_project_file(project: Project, own: str) -> ServerCommands | None:
    read = next(read for name, read in RUN_COMMANDS.items() if name.lower() == own.lower())
    try:
        run = _tidy(project, read(project, project.text(own)) or "")
        run = run.replace("target/release/", "bin/")
        found = _with_libraries(project, ServerCommands(own, project.folder, run))
    except (ValueError, TypeError, AttributeError, LookupError, RecursionError):
        return None  # The file is damaged, or is some other program's.
    if not run or "\0" in run or COMPILING.search(run):
        return None
    if read is _dockerfile:
        found = replace(found, environment=tuple(_docker_variables(project.text(own))))
    # Repositories keep the files of the starter that they began as, which may name what is gone.
    is_built = found.build or found.install == MAVEN_BUILD
    return found if is_built or project.is_named_in(run) else None


def _tidy(project: Project, run: str) -> str:
    """Take out what Snakery does itself: installing, and choosing an environment."""
    run = RUNNER.sub("", INSTALL_STEP.sub("", run)).strip()
    if script := NODE_SCRIPT.fullmatch(run):  # Starting npm would take longer than the bot.
        run = _scripts(project).get(script[1], run).replace("./node_modules/.bin/", "")
    return PYTHON.sub("python3", run)


def _with_libraries(project: Project, found: ServerCommands) -> ServerCommands:
    """Add the commands that install and build it, by the files that list its libraries."""
    if "go.mod" in project.files and (folder := _go_main(project)):
        needs = "require" in project.text("go.mod") and "vendor/modules.txt" not in project.files
        found = replace(found, build=GO_BUILD + shlex.quote(f"./{folder}".removesuffix("/.")))
        install, manifests = GO_INSTALL * needs, ["go.mod", "go.sum"]
    elif "Cargo.toml" in project.files:
        is_locked = "Cargo.lock" in project.files
        found = replace(found, build=CARGO_BUILD.replace(" --locked", " --locked" * is_locked))
        needs = bool(re.search(r"(?m)^\[.*dependencies(\.|\]\s*\w)", project.text("Cargo.toml")))
        install = "mkdir -p src && touch src/main.rs && cargo fetch && rm -r src" * needs
        manifests = ["Cargo.toml", "Cargo.lock"]
    elif "pom.xml" in project.files:  # Maven fetches libraries as it builds.
        install, manifests = MAVEN_BUILD, list(project.files)
    elif (python := python_install(project, found.run)) or "python3" in found.run:
        return replace(found, **python._asdict()) if python else found
    else:
        wanted = ["prestart", *["build"] * (not project.named_in(found.run)), "postinstall"]
        steps = [one for one in wanted if one in _scripts(project)]
        found = replace(found, build=f"npm run {steps[0]}" if steps else "")
        package = _package(project)
        needs = bool(package.get("dependencies") or package.get("devDependencies"))
        # The bot's own scripts need its code, which is not there while its libraries are installed.
        install = "npm pkg delete scripts && npm install --include=dev --no-audit --no-fund" * needs
        manifests = ["package.json", "package-lock.json", "yarn.lock", ".npmrc"]
    present = tuple(name for name in manifests if install and name in project.files)
    return replace(found, install=install, manifests=present)


@functools.lru_cache(maxsize=8)
def _go_main(project: Project) -> str | None:
    """The folder of the server's `main`: the top one, or else one that is named like a server."""
    sources = [name for name in project.files if name.endswith(".go") and "vendor/" not in name]
    mains = [name for name in sources if re.search(MAIN_FILES[".go"], project.text(name))]
    folders = [str(PurePosixPath(name).parent) for name in mains]
    serves = re.compile("serve|snake|bot", re.I)
    return min(folders, key=lambda one: (one != ".", not serves.search(one), one), default=None)


def _package(project: Project) -> dict[str, Any]:
    with suppress(ValueError, RecursionError):
        if isinstance(package := json.loads(project.text("package.json")), dict):
            return package
    return {}


def _scripts(project: Project) -> dict[str, str]:
    scripts = _package(project).get("scripts")
    listed = scripts.items() if isinstance(scripts, dict) else ()
    return {name: script for name, script in listed if isinstance(script, str)}


def _docker_variables(text: str) -> Iterator[tuple[str, str]]:
    for key, value in re.findall(r"""(?im)^ENV +(\w+)[ =]+["']?([^$\0"'=\n]+?)["']?\s*$""", text):
        if not re.fullmatch(r"\w*PATH|HOME|PORT", key):
            yield key, value


def is_project_file(name: str) -> bool:
    return PurePosixPath(name).name.lower() in PROJECT_FILES


def _order_of_trust(name: str) -> int:
    return [BOT_TOML, *map(str.lower, RUN_COMMANDS)].index(PurePosixPath(name).name.lower())


def _order_of_main_files(name: str) -> tuple[object, ...]:
    return not file_names.is_main_file(name), "serve" not in name.lower(), name


def _first(pattern: str, text: str) -> str | None:
    return next(iter(re.findall(pattern, text, re.M | re.I)), "").strip() or None


def _last(pattern: str, text: str) -> str | None:
    return ["", *re.findall(pattern, text, re.M | re.I)][-1].strip() or None
