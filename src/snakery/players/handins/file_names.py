"""What a handed-in file's name says: which kind of file it is, and which version."""

import re
import sys
import unicodedata
from pathlib import Path, PurePosixPath


def _ending(extensions: str) -> re.Pattern[str]:
    return re.compile(rf"\.({extensions})$", re.I)


PYTHON = _ending(r"py(\.txt)?")
NOTEBOOK = _ending(r"ipynb(\.txt|\.json)?")
SOURCE = _ending(
    "py|[cm]?[jt]s|java|kt|scala|go|rs|[ch](pp)?|cc|cs|rb|php|exs?|hs|swift|zig|lua|pl|jl"
)
"""The code of a server, in any language."""
ARCHIVE = _ending(r"zip|7z|rar|tar(\.gz|\.bz2|\.xz)?|tgz|tbz2?|txz")
DOCUMENT = _ending("pdf|docx?|odt|rtf|pages|html?")
MODEL = _ending("onnx")
PICKLED_MODEL = _ending("pth?|ckpt")
"""These are never opened. Stable-Baselines3 saves a zip that holds some."""
WEIGHTS = _ending("np[yz]|brain")
DATA = _ending("txt|json|ya?ml|dat|bin|np[yz]|pkl|pickle|brain|onnx|pth?")
"""Bots keep their data in these. Tables are left out, since teachers keep marks in them."""
TEACHERS_FILE = _ending(
    "csv|tsv|xlsx?|ods|numbers|toml|ini|cfg|json|ya?ml|lock|log|md|sh|bat|sqlite(-wal|-shm)?|"
    "replay|brain|np[yz]|pkl|pickle|dat|bin"
)
"""Nobody hands in tables, settings or data by themselves, so these are the teacher's."""
README = re.compile("readme|license|makefile|requirements|notes", re.I)
FORBIDDEN_ON_WINDOWS = r'(?i)[\0-\x1f:<>|"?*]|[. ]+$|^(?=(con|prn|aux|nul|com\d|lpt\d) *(\.|$))'
"""It also matches the start of a name such as `aux.py`, which is a device there."""
FORBIDDEN_CHARACTERS = FORBIDDEN_ON_WINDOWS if sys.platform == "win32" else r"\0"

SUBMISSION, MODEL_FILE = "submission", "model.onnx"

BACKUP = (
    "old|older|backups?|bak|copy|archive|previous|drafts?|tests?|examples?|templates?|starter|"
    "build|dist"
)
# Two digits at most, since `v00912345` is a student's number.
NUMBERED = r"(?:v|ver|version|attempt|try|rev|revision)[\W_]*(?P<number>\d\d?(?:[._]\d\d?)*)"
LABEL = re.compile(
    rf"(?<![^\W_])(?:(?P<backup>{BACKUP})\d?|{NUMBERED}|(?P<final>final|latest|new))(?![^\W_])"
    r"|\((?P<download>\d\d?)\)$|(?<!\d)-(?P<upload>\d\d?)$",
    re.I,
)
UNNUMBERED = (1, 100)
"""The version of a name with no number: `bot` is later than `bot_v1`, and earlier than `bot_v2`."""


def is_code(name: str) -> bool:
    return bool(PYTHON.search(name) or NOTEBOOK.search(name))


def is_hidden(path: str) -> bool:
    return "/." in f"/{path}"


def is_archive(path: Path) -> bool:
    return bool(ARCHIVE.search(path.name)) and path.is_file()


def is_teachers(path: Path) -> bool:
    is_plain_file = not (path.is_dir() or is_archive(path) or is_code(path.name))
    return is_plain_file and bool(TEACHERS_FILE.search(path.name) or README.fullmatch(stem(path)))


def may_go_with(bot: Path, path: str) -> bool:
    """Whether a bot that is a single file may be given this one. Any other may be private."""
    is_own = re.match(rf"{re.escape(stem(bot))}[_\W]", path) and DATA.search(path)
    return bool(PYTHON.search(path) or WEIGHTS.search(path) or is_own) and not is_hidden(path)


def without_extension(name: str) -> str:
    for kind in (PYTHON, NOTEBOOK, ARCHIVE):
        if kind.search(name):
            return kind.sub("", name)
    return PurePosixPath(name).stem


def stem(path: Path) -> str:
    """A folder's whole name, or a file's without its extension."""
    return path.name if path.is_dir() else without_extension(path.name)


def safe_parts(name: str) -> tuple[str, ...]:
    """Split an untrusted path into names that cannot lead out of the folder they are put in."""
    # PowerShell writes backslashes into the names in a zip.
    parts = re.split(r"[/\\]", unicodedata.normalize("NFC", name))
    kept = (part for part in parts if part not in ("", ".", ".."))
    return tuple(re.sub(FORBIDDEN_CHARACTERS, "_", part) for part in kept)


def unlabelled(name: str) -> str:
    """A name without its labels: `submission` for `Submission_old` and `submission (2)`."""
    return re.sub(r"[\W_]+", "", LABEL.sub("", name)).lower()


def is_label(name: str) -> bool:
    """Whether a folder's whole name, such as `old` or `Version 2`, says only which copy it is."""
    return bool(LABEL.search(name)) and not unlabelled(name)


def is_submission(path: str) -> bool:
    """Whether a file has the name that the docs ask for, perhaps with a label."""
    name = without_extension(PurePosixPath(path).name)
    return unlabelled(name) == SUBMISSION and not name.startswith("test")


def is_usual_model(path: str) -> bool:
    """Whether a model's file has a name that says nothing about whose it is."""
    name = PurePosixPath(path).stem
    return bool(MODEL.search(path)) and unlabelled(name) in ("model", "policy", SUBMISSION)


def is_main_file(path: str) -> bool:
    """Whether a file has one of the names that servers usually start from."""
    return unlabelled(PurePosixPath(path).stem) in ("main", "index", "server", "app")


def is_backup(path: str) -> bool:
    return any(label["backup"] for part in _parts(path) for label in LABEL.finditer(part))


def unversioned_path(path: str) -> tuple[str, ...]:
    """Strip the labels from a path, which leaves what all versions of one file have in common."""
    return tuple(filter(None, map(unlabelled, _parts(path))))


def preference(path: str) -> tuple[object, ...]:
    """Of files that are otherwise equal, the one with the greatest preference plays."""
    *folders, name = _parts(path)
    return (
        not is_backup(path),
        is_submission(path) and not folders,
        max(filter(None, map(_version, folders)), default=UNNUMBERED),
        SUBMISSION in name.lower(),
        -len(folders),
        _version(name) or UNNUMBERED,
        not NOTEBOOK.search(path),
        path.endswith(f"{SUBMISSION}.py"),
        [int(number) for number in re.findall(r"\d{1,9}", path)],
    )


def _version(name: str) -> tuple[int, ...]:
    versions: list[tuple[int, ...]] = []
    for label in LABEL.finditer(name):
        if label["final"]:
            versions.append((1000,))
        elif repeat := label["download"] or label["upload"]:
            versions.append((int(repeat) + 1,))
        elif not label["backup"]:
            versions.append(tuple(map(int, re.split(r"[._]", label["number"]))))
    return max(versions, default=())


def _parts(path: str) -> list[str]:
    *folders, name = path.split("/")
    return [*(ARCHIVE.sub("", one) for one in folders), without_extension(name)]
