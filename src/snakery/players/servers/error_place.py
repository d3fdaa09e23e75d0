"""Find the file and line of an error in what a compiler or a runtime has printed."""

import posixpath
import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

PYTHON_FRAME = re.compile(r'\s+File "(?P<path>[^"]+)", line (?P<line>\d{1,9})')
PLACE = re.compile(
    r"(?:\s+at (?:[^(]*\(|async )?|\t)?(?:file://)?(?P<path>[^\s():][^():]*):(?P<line>\d{1,9})"
    r"(?::\d+)?(?:\)?$|: (?!warning|note)| \+0x)"
)
"""A compiler's message, or a frame of Node, Java or Go."""
DRIVE = re.compile(r"/?\b[A-Za-z]:/")
"""The start of a path on Windows, once its slashes are turned. In a URL it follows a slash."""


class ErrorPlace(NamedTuple):
    file: str
    line: int
    printed_at: int
    """The index of the printed line that names it."""


def find_error(
    printed: Sequence[str], sources: Collection[str], root: str, folder: str
) -> ErrorPlace | None:
    """The first error's innermost place among `sources`, which are paths under `root`.

    The command ran in `folder`. Python alone prints its innermost frame last.
    """
    if DRIVE.match(root):
        root, folder, *printed = (
            DRIVE.sub("/", text.replace("\\", "/")) for text in (root, folder, *printed)
        )
    numbered = list(enumerate(printed))
    for pattern, lines in ((PYTHON_FRAME, numbered[::-1]), (PLACE, numbered)):
        for index, text in lines:
            if not (found := pattern.match(text)):
                continue
            path = posixpath.normpath(posixpath.join(folder, found["path"]))
            files = [one for one in [path.removeprefix(f"{root}/")] if one in sources]
            if path.endswith(".java"):  # Its frames leave out the folders.
                files += [one for one in sources if one.endswith(f"/{found['path']}")]
            if files:
                return ErrorPlace(files[0], int(found["line"]), index)
    return None
