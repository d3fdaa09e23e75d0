"""A student's files as text, for the guesses about how a server is run. Nothing here runs them."""

import functools
import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path, PurePosixPath

from snakery.players.handins.code_outline import MAX_SOURCE_BYTES
from snakery.players.handins.file_names import SOURCE

LIBRARY_LISTS = ("requirements.txt", "pyproject.toml", "Pipfile", "package.json")


class Project:
    def __init__(self, files: Mapping[str, Path], folder: str = "") -> None:
        """`files` are keyed by their paths under `folder`, which is a folder of the hand-in."""
        self.files, self.folder = files, folder
        self.text = functools.cache(self._read)
        self.mentions = functools.cache(self._mentions)
        self.under = functools.cache(self._part_under)

    def beside(self, name: str) -> "Project":
        """The part that lies in one file's folder."""
        return self.under(str(PurePosixPath(name).parent))

    def around(self, name: str, depth: int = 0) -> "Project":
        """The project of a main file, which is at least `depth` folders below its top.

        Python and Node are started from the folder that lists their libraries.
        """
        folders = PurePosixPath(name).parents
        nearest = folders[min(depth, len(folders) - 1)]
        if not name.endswith((".py", "js")):
            return self.under(str(nearest))
        tops = (
            one for one in folders for listed in LIBRARY_LISTS if str(one / listed) in self.files
        )
        return self.under(str(next(tops, nearest)))

    def relative(self, name: str) -> str:
        """Turn a file's path in the whole hand-in into its path in this project."""
        return str(PurePosixPath(name).relative_to(self.folder))

    def is_named_in(self, command: str) -> bool:
        """Whether a command names one of the files, as a path or as a module of Python."""
        return bool(self.named_in(command)) or "flask" in command

    def named_in(self, command: str) -> list[str]:
        names = []
        quoted = [text for _, text in re.findall(r"""(["'])(.+?)\1""", command)]
        for word in (*quoted, *re.findall(r"(?:[\w./-]|\\ )+", command)):
            word = word.replace("\\ ", " ")
            path, module = word.removeprefix("./"), word.replace(".", "/")
            names += [path, f"{path}.js", f"{module}.py", f"{module}/__main__.py"]
            names += [f"{module}/__init__.py", f"{path}/index.js".removeprefix("./")]
        return [name for name in names if name in self.files]

    def _part_under(self, folder: str) -> "Project":
        if folder in ("", "."):
            return self
        top = f"{folder}/"
        files = {n.removeprefix(top): f for n, f in self.files.items() if n.startswith(top)}
        return Project(files, folder)

    def _mentions(self, pattern: str) -> bool:
        sources = filter(SOURCE.search, self.files)
        return any(re.search(pattern, self.text(name)) for name in sources)

    def _read(self, name: str) -> str:
        """A file that is missing or unreadable is empty, and a long one is cut."""
        with (
            suppress(KeyError, OSError),
            self.files[name].open(encoding="utf-8-sig", errors="replace") as file,
        ):
            return file.read(MAX_SOURCE_BYTES)
        return ""
