"""Why a bot is out of a game, told in the student's terms."""

import re
import reprlib
import traceback
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from types import FunctionType, MethodType, NoneType
from typing import NoReturn

from snakery.bots.diagnoses import NO_DEBUGGER, Diagnosis, diagnose
from snakery.core.moves import WORDS

MAX_MESSAGE = 500
MAX_FRAMES = 8
PACKAGE, STANDARD_LIBRARY = Path(__file__).parents[1], Path(traceback.__file__).parent

NO_LINE = (
    "No line of the bot was running. If it plays with --debug, the cause is this machine or "
    "Snakery, and not the bot."
)
WRONG_ARGUMENTS = (
    "Snakery makes a bot with no arguments, and passes its method only those that the starter's "
    "has. Give every other parameter a default value."
)
FIXES: dict[type[BaseException], tuple[str, str]] = {
    SyntaxError: ("syntax", "Correct the Python on this line, or just before it."),
    SystemExit: ("exit", "Do not call exit(): return a move."),
    EOFError: ("input", "A bot has no keyboard: remove input(), or play with --debug."),
    MemoryError: ("memory", "Keep less in memory. Look for a list or a loop that never ends."),
    RecursionError: ("exception", "A function calls itself without end. Give it a way to stop."),
    ImportError: (
        "import",
        "Check the spelling. A bot can import its own files, the standard library, NumPy and "
        "whatever else is installed beside Snakery.",
    ),
    FileNotFoundError: ("exception", "Hand the file in beside the bot, and open it by its name."),
    PermissionError: (
        "forbidden",
        "A bot may read its own folder and write to tempfile.gettempdir(). It has no network, "
        "and cannot start or signal processes.",
    ),
    NameError: ("exception", "Check the spelling, and define or import the name before this line."),
    BaseException: (
        "exception",
        "Correct this line. To look inside, add breakpoint() and use --debug.",
    ),
}
RETURN_FIXES: list[tuple[type | tuple[type, ...], str]] = [
    (NoneType, "End every path through the method with `return` and one of those."),
    ((FunctionType, MethodType), "That is a function. Call it, with brackets after its name."),
    ((list, set, frozenset), "That is a collection. Return just one move, such as its first."),
    (dict, "Return one of those, spelt just so, in lower case."),
    (object, "Return one of those: the way to go, and not the place or its distance."),
]
"""What to do about an answer that is not a move, by its type."""
KINDS = {kind for kind, _ in FIXES.values()} | {
    *("missing", "no class", "no method", "old API", "bad move", "bad model", "timeout", "crash")
}


def seen_tick(tick: int) -> int:
    """Turn a fault's stored `tick` into the tick of the position that the bot was shown."""
    return max(tick - 1, 0)


@dataclass(frozen=True)
class Fault:
    kind: str
    message: str
    fix: str
    file: str | None = None
    line: int | None = None
    trace: str = ""
    """The student's own frames."""
    tick: int = 0
    """The tick that its move would have led to; 0 while loading. People see `seen_tick`."""

    @property
    def key(self) -> tuple[object, ...]:
        """Faults with the same key are reported once."""
        return self.kind, self.file, self.line

    @property
    def place(self) -> str:
        return f"{self.file}:{self.line}" if self.line else self.file or ""

    @property
    def reason(self) -> str:
        """What went wrong and where, for a reader who is told the tick already."""
        return ": ".join(filter(None, [self.place, self.message]))

    @property
    def with_fix(self) -> str:
        told = str(self)
        return f"{told}{'' if told.endswith(('.', '?', '!')) else '.'} {self.fix}"

    def __str__(self) -> str:
        when = f"tick {seen_tick(self.tick)}" if self.tick else "while loading"
        return f"{', '.join(filter(None, [self.place, when]))}: {self.message}"


class BotError(Exception):
    """A fault that Snakery finds, and not one that the bot raises."""

    def __init__(self, kind: str, message: str, fix: str, file: str = "", line: int = 0) -> None:
        super().__init__(message)
        self.kind, self.fix = kind, fix
        self.frames = [traceback.FrameSummary(file, line or None, "")] if file else []


def cause_and_fix(message: str) -> tuple[str, str]:
    """Split the message of an `InputError`, which has its fix after its last colon."""
    cause, colon, fix = message.rpartition(": ")
    if not colon:
        return message, "Correct that, and hand it in again."
    return f"{cause}.", fix[:1].upper() + fix[1:MAX_MESSAGE]


def not_a_move(value: object, valid: str, method: object) -> BotError:
    code = getattr(method, "__code__", None)
    shown = re.sub(r" at 0x\w+", "", reprlib.repr(value))
    fix = next(fix for kinds, fix in RETURN_FIXES if isinstance(value, kinds))
    if isinstance(value, str) and value.lower() in WORDS:
        as_dict = valid.startswith("a dict")
        word = f'"{value.lower()}"'
        fix = f'Return `{{"move": {word}}}`.' if as_dict else f"Return `{word}`, in lower case."
    place = (code.co_filename, code.co_firstlineno) if code else ("", 0)
    return BotError("bad move", f"It returned {shown}, not {valid}.", fix, *place)


def refuse_breakpoint(*arguments: object, **keywords: object) -> NoReturn:
    """What `breakpoint()` does in a confined bot."""
    raise BotError("input", "It called breakpoint().", NO_DEBUGGER)


def explain(
    error: BaseException,
    root: Path | None,
    memory: int | None = None,
    advise: Callable[[BaseException, Sequence[str]], Diagnosis | None] = lambda error, files: None,
) -> Fault:
    """The fault for an exception, with only the frames under `root`, or else outside libraries.

    `memory` is a confined bot's limit, in megabytes. `advise` is the game's `BotApi.diagnose`.
    """
    frames = list(traceback.extract_tb(error.__traceback__))
    if isinstance(error, BotError):
        return located(error.kind, str(error), error.fix, error.frames or frames, root)
    if isinstance(error, SyntaxError) and error.filename:
        frames.append(traceback.FrameSummary(error.filename, error.lineno, ""))
    own = [frame for frame in frames if is_own(Path(frame.filename), root)]
    files = [frame.filename for frame in own]
    if diagnosis := advise(error, files) or diagnose(error, files, memory):
        kind, fix = diagnosis
    elif (own and own[-1].lineno) or isinstance(error, MemoryError):
        kind, fix = next(FIXES[base] for base in type(error).__mro__ if base in FIXES)
    elif isinstance(error, TypeError) and "argument" in str(error):
        kind, fix = "exception", WRONG_ARGUMENTS
    else:
        kind, fix = "exception", NO_LINE
    return located(kind, _message_of(error), fix, frames, root)


def _message_of(error: BaseException) -> str:
    """Its type and text, without the source lines before them or the notes after."""
    described = traceback.TracebackException(type(error), error, None)
    described.__notes__ = None
    return list(described.format_exception_only())[-1].strip()


def located(
    kind: str, message: str, fix: str, frames: list[traceback.FrameSummary], root: Path | None
) -> Fault:
    """A fault at the innermost of the student's `frames`."""
    own = [frame for frame in frames if is_own(Path(frame.filename), root)][-MAX_FRAMES:]
    message = re.sub(r" at 0x\w+", "", message[:MAX_MESSAGE])
    if not own:
        return Fault(kind, message, fix)
    if root:
        message = message.replace(str(root), ".")
    names = [
        Path(frame.filename).relative_to(root).as_posix() if root else frame.filename
        for frame in own
    ]
    trace = "\n".join(
        f"{name}:{frame.lineno}: {(frame.line or '')[:MAX_MESSAGE]}"
        for name, frame in zip(names, own, strict=True)
        if frame.lineno
    )
    return Fault(kind, message, fix, names[-1], own[-1].lineno, trace)


def is_own(file: Path, root: Path | None) -> bool:
    if file.is_relative_to(PACKAGE) or "site-packages" in file.parts:
        return False
    return not file.is_relative_to(STANDARD_LIBRARY) if root is None else file.is_relative_to(root)
