"""Read a Python bot without running it: how its server starts, and whether that can be skipped.

A bot of plain functions is far quicker in a worker, which calls them with no server. That is right
only if the server would do nothing but pass each request to its function.
"""

import ast
import functools
import re
import shlex
import shutil
import sys
import tomllib
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from snakery.players.handins.code_outline import parse
from snakery.players.handins.project import Project

FRAMEWORKS = {
    *("aiohttp", "bottle", "cherrypy", "django", "falcon", "fastapi", "flask", "flask_cors"),
    *("gunicorn", "quart", "sanic", "starlette", "tornado", "uvicorn", "waitress", "werkzeug"),
}
OWN_SERVER = re.compile(r"\b(serve_forever|start_server|create_server|\w+\.listen)\(")
STARTS_SERVER = re.compile(r"\b(run|serve\w*|run_(app|server|simple)|quickstart|listen|main)\(")
APP = re.compile(r"(?m)^(\w+)(?:: *[\w.]+)? *= *(?:\w+\.)?(Flask|FastAPI)\(")
APP_COMMANDS = {
    "Flask": "python3 -m flask --app {} run --port $PORT",
    "FastAPI": "python3 -m uvicorn {} --port $PORT",
}
OLD_FLASK = {
    r"\bflask *== *1\.": ("werkzeug<2.1", "jinja2<3.1", "itsdangerous<2.1", "markupsafe<2.1"),
    r"\bflask *== *2\.[012]\b": ("werkzeug<3",),
}
VERSIONS = {
    ".python-version": r"(3\.\d+)",
    "runtime.txt": r"python-(3\.\d+)",
    "Dockerfile": r"(?im)^FROM python:(3\.\d+)",
    "pyproject.toml": r"(?m)^(?:requires-)?python *= *\W+(3\.\d+)",
    "Pipfile": r"python_version *= *\W(3\.\d+)",
}
STARTER_SERVER = "server"
"""The official starter has its server in this module, and starts it with `run_server`."""

HANDLER = r"handlers\['(\w+)'\]\((?:\w+|request\.get_json\(\)|request\.json|)\)"
PLAIN_LINE = re.compile(
    rf"""(from\ \w+\ )?import\ .* | def\ .* | print\(.* | logging\..* | app\.run\(.* | @app\..*
    | app\ =\ Flask\(.* | (host|port)\ =\ .* | response\.headers.* | return\ (response|'\w*')
    | \w+\ =\ request\.(get_json\(\)|json) | (return\ )?{HANDLER} | ['"].*""",
    re.X,
)
"""The lines of a server that only passes requests on, as `ast.unparse` writes them."""
WRITING = (
    r"FileHandler\(|basicConfig\([^)]*filename=|\.write_(text|bytes)\(|\b(makedirs|mkdir)\(",
    r"sqlite3\.connect\((?!':memory:)|shelve\.open\(",
    r"\bopen\([^\n]*, (mode=)?'[wax]b?\+?'|\bopen\([^\n,()]*, (mode=)?[A-Za-z_]+[,)]",
)
BEYOND_A_WORKER = {
    "starts processes": r"ProcessPoolExecutor|\b(subprocess|joblib)\.|\bos\.(fork|system|popen)\(|"
    r"^from subprocess |multiprocessing(?s:.*)\b(Pool|Process)\(",
    # A worker may write in its temporary folder.
    "writes files": rf"\A(?!(?s:.*)\btempfile\b)(?s:.*?)({'|'.join(WRITING)})",
    "asks whether it is the main program": r"^(?!if ).*__name__ [=!]= '__main__'",
    "answers with a status": r"^ +return \(\{'move'.*\}, 200\)",
}


class Libraries(NamedTuple):
    install: str
    manifests: tuple[str, ...]
    python: str
    lacks: tuple[str, ...]
    """What it imports or runs that is not installed beside Snakery."""


def python_command(project: Project, name: str, telltale: str) -> str | None:
    """The command that serves a Python file, if it starts a server."""
    text = project.text(name)
    app, starts = APP.search(text), _main_blocks(project, name) or _starts_on_import(project, name)
    if not (app or starts) or PurePosixPath(name).name.lower().startswith("test"):
        return None
    used = used_files(project, [name])
    serves = any(_imports(project, one) & FRAMEWORKS or _own_server(project, one) for one in used)
    if not (serves and any(re.search(telltale, project.text(one)) for one in used)):
        return None
    if starts and not re.search(r"(?m)^from \.", text):
        return f"python3 {shlex.quote(f'./{name}' if name.startswith('-') else name)}"
    module = name.rpartition(".")[0].replace("/", ".")
    if app and not starts:
        return APP_COMMANDS[app[2]].format(shlex.quote(f"{module}:{app[1]}"))
    return f"python3 -m {shlex.quote(module)}"


def python_install(project: Project, run: str) -> Libraries | None:
    """How to install what a bot lists. If it lists nothing, that is the frameworks that it uses."""
    used = used_files(project, [name for name in project.named_in(run) if name.endswith(".py")])
    imported = {name for one in used for name in _imports(project, one)} - _own_names(project)
    imported = (imported | (FRAMEWORKS & {*run.split()})) - sys.stdlib_module_names
    lists = sorted(name for name in project.files if re.fullmatch(r"requirements.*\.txt", name))
    if "requirements.txt" in lists:
        wanted = ["-r", "requirements.txt"]
    else:
        lists, wanted = [], _listed_in_toml(project) or sorted(imported & FRAMEWORKS)
    # The framework that the command runs may be listed only among the authors' tools.
    wanted += sorted(FRAMEWORKS & {*run.split()})
    wanted += _limits_for_old_flask(" ".join([project.text("requirements.txt"), *wanted]))
    if not (wanted and (used or "python3" in run or "flask" in run)):
        return None
    lacks = [name for name in sorted(imported) if not _is_installed(name)]
    if (program := run.split()[0]) in FRAMEWORKS and not _is_beside_python(program):
        lacks = sorted({*lacks, program})
    install = f"uv pip install {shlex.join(wanted)}"
    return Libraries(install, tuple(lists), python_version(project), tuple(lacks))


def _limits_for_old_flask(listed: str) -> list[str]:
    """Cap Flask's own libraries, whose later versions break the Flask that old starters pin."""
    limits = (
        one for flask in OLD_FLASK if re.search(flask, listed, re.I) for one in OLD_FLASK[flask]
    )
    return [one for one in limits if one.partition("<")[0] not in listed.lower()]


def python_version(project: Project) -> str:
    """The version that it was written for, if it says. Old libraries fail on a new Python."""
    found = (re.search(pattern, project.text(name)) for name, pattern in VERSIONS.items())
    return next((one[1] for one in found if one), "")


def why_it_needs_its_server(project: Project, name: str, starter: Path) -> str | None:
    """What would differ if this file's functions were called with no server, if anything."""
    blocks = [block for block in _main_blocks(project, name) if not _is_starters(block, starter)]
    if not all(_only_starts_server(statement) for block in blocks for statement in block.body):
        return "its `__main__` block does more than the starter's"
    used = used_files(project, [name])
    server = str(PurePosixPath(name).with_name(f"{STARTER_SERVER}.py"))
    if server in used and server != name and "def run_server(" in project.text(server):
        if not _only_passes_requests_on(project, server):
            return f"{server} does more than the starter's"
        used.remove(server)
    for one in used:
        if frameworks := _imports(project, one) & FRAMEWORKS - _own_names(project):
            return f"{one} imports {min(frameworks)}"
        code = ast.unparse(_tree(project, one))  # This has no comments, and one kind of quote.
        if one == name and _starts_on_import(project, one) and _own_server(project, one):
            return f"{one} starts it when it is imported"
        for deed, pattern in BEYOND_A_WORKER.items():
            if re.search(pattern, code, re.M):
                return f"{one} {deed}"
    listed = python_install(project, f"python3 {name}")
    if listed and (lacks := set(listed.lacks) - FRAMEWORKS):
        return f"it needs {min(lacks)}"
    return None


def imports_server_at_once(project: Project, name: str) -> bool:
    """Whether it imports the starter's server outside its `__main__` block, which needs Flask."""
    tops = (
        one for one in _tree(project, name).body if isinstance(one, ast.Import | ast.ImportFrom)
    )
    usual = f"from {STARTER_SERVER} import run_server", f"import {STARTER_SERVER}"
    server = str(PurePosixPath(name).with_name(f"{STARTER_SERVER}.py"))
    return any(ast.unparse(one) in usual for one in tops) and (
        server not in project.files or _only_passes_requests_on(project, server)
    )


def _only_starts_server(statement: ast.stmt) -> bool:
    line = ast.unparse(statement)
    if line.startswith(("print(", f"from {STARTER_SERVER} import run_server")):
        return True
    match statement:
        case ast.Import(names=names):
            return all(one.name in {*sys.stdlib_module_names, STARTER_SERVER} for one in names)
        case ast.Expr(ast.Call(func=called, args=[ast.Dict(keys=keys, values=values), *_])):
            pairs = [
                (ast.unparse(k or v), ast.unparse(v)) for k, v in zip(keys, values, strict=True)
            ]
            is_plain = all(key in (repr(value), "'port'") for key, value in pairs)
            return is_plain and ast.unparse(called).endswith("run_server")
    return False


def _only_passes_requests_on(project: Project, name: str) -> bool:
    lines = [line.strip() for line in ast.unparse(_tree(project, name)).splitlines()]
    code = "\n".join(filter(None, lines))
    routes = re.findall(rf"@app\.\w+\('/(\w*)'.*\n(?:[^@].*\n)*?.*?{HANDLER}", code)
    return (
        all(map(PLAIN_LINE.fullmatch, filter(None, lines)))
        and "return handlers['move']" in code
        and all((path or "info") == handler for path, handler in routes)
        and _imports(project, name).isdisjoint(_own_names(project))
    )


def _is_starters(block: ast.If, starter: Path) -> bool:
    ours = Project({starter.name: starter})
    return ast.dump(block) in map(ast.dump, _main_blocks(ours, starter.name))


def _main_blocks(project: Project, name: str) -> list[ast.If]:
    if "__main__" not in project.text(name):
        return []
    tests = (one for one in _tree(project, name).body if isinstance(one, ast.If))
    return [one for one in tests if "'__main__'" in ast.unparse(one.test)]


def _starts_on_import(project: Project, name: str) -> bool:
    if not STARTS_SERVER.search(project.text(name)):
        return False
    kinds = ast.Expr, ast.With, ast.Try
    run = (one for one in _tree(project, name).body if isinstance(one, kinds))
    return any(STARTS_SERVER.search(ast.unparse(statement)) for statement in run)


def _own_server(project: Project, name: str) -> bool:
    return bool(OWN_SERVER.search(project.text(name)))


def used_files(project: Project, names: list[str]) -> list[str]:
    """These files, and the others of the project that their imports may lead to."""
    used, modules = list(names), [one for one in project.files if one.endswith(".py")]
    for name in used:
        words = {word for path in _imported_paths(project, name) for word in path.split(".")}
        used += [one for one in modules if _module(one) in words and one not in used]
    return used


def _imports(project: Project, name: str) -> set[str]:
    """The packages that a file imports by their own names."""
    return {path.partition(".")[0] for path in _imported_paths(project, name)} - {""}


@functools.lru_cache(maxsize=1024)
def _imported_paths(project: Project, name: str) -> list[str]:
    paths = []
    for node in ast.walk(_tree(project, name)):
        if isinstance(node, ast.Import):
            paths += [one.name for one in node.names]
        elif isinstance(node, ast.ImportFrom):
            paths += [f"{'.' * node.level}{node.module or ''}.{one.name}" for one in node.names]
    return paths


def _own_names(project: Project) -> set[str]:
    sources = (PurePosixPath(name) for name in project.files if name.endswith(".py"))
    return {part for source in sources for part in source.with_suffix("").parts}


def _module(name: str) -> str:
    path = PurePosixPath(name)
    return path.parent.name if path.stem == "__init__" else path.stem


@functools.lru_cache(maxsize=256)
def _tree(project: Project, name: str) -> ast.Module:
    """Code that does not parse is empty here. Loading it gives the error."""
    with suppress(SyntaxError):
        return parse(project.text(name))
    return ast.Module([], [])


def _listed_in_toml(project: Project) -> list[str]:
    """The libraries in a `pyproject.toml` or a `Pipfile`, at the versions that Poetry locked."""
    with suppress(ValueError, TypeError, AttributeError, KeyError, RecursionError):
        settings, pipfile, lock = (
            tomllib.loads(project.text(name))
            for name in ("pyproject.toml", "Pipfile", "poetry.lock")
        )
        poetry = settings.get("tool", {}).get("poetry", {}).get("dependencies", {})
        locked = {one["name"].lower(): f"=={one['version']}" for one in lock.get("package", ())}
        names = [name for name in (*poetry, *pipfile.get("packages", ())) if name != "python"]
        listed = [name + locked.get(name.lower(), "") for name in names]
        return [str(one) for one in settings.get("project", {}).get("dependencies", listed)]
    return []


def _is_installed(name: str) -> bool:
    """Whether a library is installed.

    A plain folder in the working directory, such as a rival's, must not pass for a package.
    """
    with suppress(ValueError, ImportError):
        found = find_spec(name)
        return bool(
            found and (found.origin or "-packages" in str(found.submodule_search_locations))
        )
    return False


def _is_beside_python(program: str) -> bool:
    return bool(shutil.which(program, path=Path(sys.executable).parent))
