"""The options of a bot in files, which it gets as environment variables."""

import difflib
import functools
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from snakery.errors import InputError
from snakery.players.handins import Entry
from snakery.storage.folder_listing import files_under

KEY = re.compile("[A-Za-z_][A-Za-z0-9_]*")
SYSTEM_VARIABLES = re.compile(
    "PATH|PATHEXT|HOME|PWD|SHELL|COMSPEC|SYSTEMROOT|USERPROFILE|(LOCAL)?APPDATA|TMPDIR|TMP|TEMP|"
    "LANG|TERM|DISPLAY|WAYLAND_DISPLAY|.*_NUM_THREADS|PYTHON.*|"
    "(LC|LD|DYLD|GLIBC|MALLOC|XDG|OPENBLAS|NUMBA|SNAKERY|PYDEVD|DEBUGPY)_.*",
    re.I,
)
"""The variables that control Python, its libraries or a debugger."""
SERVER_VARIABLES = re.compile(
    "PORT|HOST|IFS|ENV|BASH_ENV|GCONV_PATH|(HTTPS?|ALL|NO)_PROXY|VIRTUAL_ENV|NODE_(OPTIONS|PATH)|"
    "CLASSPATH|(_JAVA|JDK_JAVA|JAVA_TOOL)_OPTIONS|JAVA_HOME|RUBY(OPT|LIB)|PERL5(OPT|LIB)|"
    "GO(FLAGS|PATH|ROOT|DEBUG|MAXPROCS)|RUSTFLAGS|(CARGO|DOTNET|ASPNETCORE)_.*",
    re.I,
)
"""The variables that tell a server where to listen, or another language's runtime what to load."""
MAX_VALUE = 10_000


def checked_options(name: str, entry: Entry, options: Mapping[str, Any]) -> dict[str, str]:
    """The options as text. A key that the bot never reads, or that controls its run, is refused."""
    texts = {key: str(value) for key, value in options.items()}
    for key, value in texts.items():
        if not (isinstance(key, str) and KEY.fullmatch(key)):
            raise InputError(f"An option's key has letters, digits and _ alone, unlike {key!r}.")
        if SYSTEM_VARIABLES.fullmatch(key) or SERVER_VARIABLES.fullmatch(key):
            raise InputError(f"{key} would change how {name} is run: use another key.")
        if len(value) > MAX_VALUE or not value.isprintable():
            raise InputError(f"Give {key} one line of up to {MAX_VALUE:,} characters.")
        if not (entry.fault or _is_mentioned(key, entry.root)):
            raise _never_read(key, name, entry)
    return texts


@functools.lru_cache(maxsize=4096)  # An entry's files never change, and a search asks often.
def _is_mentioned(key: str, root: Path) -> bool:
    word = re.compile(rb"\b%b\b" % key.encode())
    return any(map(word.search, _contents(root)))


def _never_read(key: str, name: str, entry: Entry) -> InputError:
    quoted = re.compile(rb"""(?:["'`]|env\.)([A-Za-z_]\w{0,60})\b""")
    words = {word.decode() for text in _contents(entry.root) for word in quoted.findall(text)}
    by_capitals = {word.upper(): word for word in sorted(words, reverse=True)}
    advice = f'Have the bot read it, as with os.environ.get("{key}").'
    if near := difflib.get_close_matches(key.upper(), by_capitals, n=1, cutoff=0.75):
        advice = f"Did you mean {by_capitals[near[0]]}?"
    return InputError(f"No file of {name} mentions the option {key}. {advice}")


def _contents(root: Path) -> Iterator[bytes]:
    return (file.read_bytes() for file in files_under(root))
