"""A file or a folder as it was at a git revision. The repository itself is only read."""

import os
import subprocess
from pathlib import Path

from snakery.errors import InputError
from snakery.players.handins import Workspace

GIT_HOOK_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX")
"""Git sets these for its hooks, where they would override the repository that a path is in."""
SUBMODULE = b"160000"


def check_out(path: Path, revision: str, workspace: Workspace) -> Path:
    """Copy `path` into the workspace as it was then. A file comes with its whole folder."""
    place = path.resolve()
    folder = place if place.is_dir() else place.parent
    try:
        top = Path(_git(folder, "rev-parse", "--show-toplevel").decode().rstrip("\r\n")).resolve()
    except subprocess.CalledProcessError as error:
        why = error.stderr.decode(errors="replace").strip().partition("\n")[0]
        raise InputError(f"Git has no revisions of {path} ({why}): leave out the @.") from None
    commit, scratch = _commit(top, revision), workspace.new_folder()
    # It keeps the names of its folders, since a player is named after them.
    copy, index = scratch / "files" / top.name, scratch / "index"
    try:
        _git(top, "read-tree", commit, index=index)
        listed = _git(folder, "ls-files", "-z", "--stage", "--full-name", index=index)
        rows = [row.partition(b"\t") for row in listed.split(b"\0") if row]
        names = b"\0".join(name for about, _, name in rows if not about.startswith(SUBMODULE))
        prefix = f"--prefix={copy.as_posix()}/"
        _git(top, "checkout-index", prefix, "-z", "--stdin", index=index, given=names)
    except subprocess.CalledProcessError as error:
        why = " ".join(error.stderr.decode(errors="replace").split())
        raise InputError(f"Git could not read {path} at {revision}: {why}") from None
    if not (then := copy / place.relative_to(top)).exists():
        raise InputError(f"{path} is not in the revision {revision}: name one that has it.")
    return then


def _commit(top: Path, revision: str) -> str:
    if not revision or revision.startswith("-") or "\0" in revision:
        raise InputError(f"A git revision follows the @, as in @HEAD or @main, not {revision!r}.")
    try:
        return _git(top, "rev-parse", "--verify", f"{revision}^{{commit}}").decode().strip()
    except subprocess.CalledProcessError:
        fix = "Give a branch, a tag or a commit from `git log`."
        if _git(top, "rev-parse", "--is-shallow-repository").strip() == b"true":
            fix = "It is a shallow clone: fetch the rest, as `fetch-depth: 0` does on GitHub."
        raise InputError(f"The repository {top} has no revision {revision!r}. {fix}") from None


def _git(folder: Path, *words: str, index: Path | None = None, given: bytes = b"") -> bytes:
    environment = {k: v for k, v in os.environ.items() if k not in GIT_HOOK_VARIABLES}
    environment |= {"GIT_INDEX_FILE": str(index)} if index else {}
    command = ["git", "-C", str(folder), "-c", "core.splitIndex=false", *words]
    try:
        done = subprocess.run(
            command, input=given, capture_output=True, check=True, env=environment
        )
    except FileNotFoundError:
        raise InputError("A revision of a bot is read with git: install it.") from None
    return done.stdout
