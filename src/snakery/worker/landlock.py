"""Build the Landlock rulesets that say which files a worker may use."""

import functools
import os
import sys
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

assert sys.platform == "linux"

from landlockpy import AccessFS, Ruleset, Scope  # noqa: E402

from snakery.worker import linux  # noqa: E402

TRUNCATE_VERSION, SIGNAL_VERSION = 3, 6
"""The first versions of Landlock that guard against truncation, and against signals."""

SYSTEM_FILES = """
    /lib /lib64 /usr/lib /usr/lib64 /etc/ld.so.cache /dev/urandom /proc/cpuinfo
    /sys/devices/system/cpu
""".split()  # noqa: SIM905
LIBRARY_FOLDERS = ("site-packages", "dist-packages", "lib-dynload")

READ = AccessFS.READ_FILE | AccessFS.READ_DIR
WRITE_FILE = AccessFS.READ_FILE | AccessFS.WRITE_FILE | AccessFS.TRUNCATE
MAKE = AccessFS.MAKE_REG | AccessFS.MAKE_DIR | AccessFS.REFER
WRITE = READ | WRITE_FILE | MAKE | AccessFS.REMOVE_FILE | AccessFS.REMOVE_DIR
SCOPES = Scope.SIGNAL | Scope.ABSTRACT_UNIX_SOCKET


@functools.cache
def version() -> int:
    """The version of Landlock, or 0 if the system lacks it or refuses it."""
    with suppress(OSError), Ruleset(scoped=SCOPES) as nothing:
        enforce = functools.partial(linux.restrict_files, nothing.fileno())
        if linux.blocks(enforce, Path(__file__).read_bytes):
            return nothing.abi_version
    return 0


class FileRules(ExitStack):
    """The rules for the workers of one fork server.

    Every path with a rule is held open. A rule belongs to an inode, and some file systems, such as
    the Windows drives of WSL 2, make a new inode for a path that nobody has open.
    """

    def __init__(self, import_path: Sequence[str]) -> None:
        super().__init__()
        self._shared = {os.devnull: WRITE_FILE}
        for path in _shared_paths(import_path):
            _hold_open(str(path), self)
            self._shared[str(path)] = READ if path.is_dir() else AccessFS.READ_FILE

    def for_worker(self, root: str, scratch: str, stack: ExitStack) -> int:
        """Open a ruleset, which any number of workers can use until `stack` is closed."""
        ruleset = stack.enter_context(Ruleset(scoped=SCOPES))
        for path in (root, scratch):
            _hold_open(path, stack)
        for path, access in (self._shared | {root: READ, scratch: WRITE}).items():
            ruleset.allow_path(path, access)
        return ruleset.fileno()


def _hold_open(path: str, stack: ExitStack) -> None:
    stack.callback(os.close, os.open(path, os.O_PATH))


def _shared_paths(import_path: Sequence[str]) -> list[Path]:
    """List the Python installation and the system libraries that its modules load."""
    python = [Path(os.__file__).parent, Path(sys.base_prefix, "lib"), Path(sys.prefix, "lib")]
    wanted = [*map(Path, SYSTEM_FILES), *python, Path(__file__).parents[1]]
    for entry in map(Path, import_path):
        # Any other folder is a project installed in place, which may also hold a class's work.
        is_library = entry.name in LIBRARY_FOLDERS or entry.suffix in (".zip", ".egg")
        wanted += [entry] if is_library else [file.parent for file in entry.glob("*/__init__.py")]
    found = {path.resolve() for path in wanted if os.access(path, os.F_OK)}
    return [path for path in found if found.isdisjoint(path.parents)]
