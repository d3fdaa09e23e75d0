"""Advice for exceptions whose type alone would point a student at the wrong thing."""

import errno
import re
import sys
import traceback
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from snakery.lazy import load

Diagnosis = tuple[str, str]
"""A fault's kind, and its fix."""

NO_DEBUGGER = "A confined bot has no keyboard: remove breakpoint(), or play with --debug to use it."
SAVE_AS_UTF8 = 'Save the file again with the encoding UTF-8, which "Save as" offers.'
NOT_UTF8 = re.compile(r"null bytes|'utf-8' codec can't decode|Non-UTF-8 code")
MAIN_CLASS = re.compile(
    r"attribute '([\w.]+)' on <module '__main__'|module '__main__' has no attribute '([\w.]+)'"
)
OUT_OF_MEMORY = re.compile(
    r"failed to map segment|cannot allocate memory|can't start new thread|bad_alloc"
    r"|not enough memory|memory allocation (still )?failed"
    r"|SystemError: .*without (setting an exception|exception set)",
    re.I,
)
"""Python raises such a SystemError when it has no memory left even for a MemoryError."""
MODEL_LIBRARIES = ("onnxruntime", "torch")
CODING_ERRORS = (
    *(SyntaxError, NameError, AttributeError, TypeError),
    *(ValueError, LookupError, ArithmeticError, RuntimeError),
)
LIMIT_FIXES = {
    errno.EMFILE: "A bot can have only a few files open: close each after use, as `with` does.",
    errno.EFBIG: "The files that a bot writes are limited in size: write less.",
}


def diagnose(
    error: BaseException, own_files: Sequence[str], memory: int | None
) -> Diagnosis | None:
    """`own_files` are the student's in the traceback. `memory` is the bot's limit in megabytes."""
    if type(error).__name__ == "BdbQuit":  # The debugger found its input closed.
        return "input", NO_DEBUGGER
    if isinstance(error, SyntaxError | ValueError) and _is_misencoded(error):
        imported = "" if getattr(error, "lineno", None) else "The fault is in an imported file. "
        return "syntax", imported + SAVE_AS_UTF8
    if isinstance(error, AttributeError) and (found := MAIN_CLASS.search(_text(error))):
        name = found[1] or found[2]
        return "exception", (
            f"The pickle was saved by a script that defined {name} itself, and that script is not "
            f"running now. Move {name} to a file of its own, import it from there in the script "
            "and in the bot, and save the pickle again."
        )
    if isinstance(error, OSError) and error.errno in LIMIT_FIXES and memory:
        return "forbidden", LIMIT_FIXES[error.errno]
    return _diagnose_limits(error, own_files, memory) or look_up(
        "snakery.bots.beginner_errors:TABLE", error, own_files
    )


def look_up(table: str, error: BaseException, own_files: Sequence[str]) -> Diagnosis | None:
    """The advice in a table of `Advice`, named as "module:name", which is loaded only now."""
    if own_files and isinstance(error, CODING_ERRORS):
        # The bot may have used up its memory, or have a file that hides one of Python's own.
        with suppress(Exception):
            if fix := load("snakery.bots.advice:first_fix")(load(table), error, own_files):
                return "syntax" if isinstance(error, SyntaxError) else "exception", fix
    return None


def _diagnose_limits(
    error: BaseException, own_files: Sequence[str], memory: int | None
) -> Diagnosis | None:
    causes, library = _causes(error), _library_being_loaded(error, own_files)
    raise_limit = memory_limit_advice(memory or 0)
    if memory and any(isinstance(e, MemoryError) or OUT_OF_MEMORY.search(_text(e)) for e in causes):
        if library or isinstance(error, ImportError):
            what = f"Loading {library or 'this library'} takes the bot over"
            return "memory", f"{what} the memory limit of {memory} MB. {raise_limit}"
        if any(name in sys.modules for name in MODEL_LIBRARIES):
            return "memory", f"Use a smaller model, to fit the limit of {memory} MB. {raise_limit}"
        return "memory", (
            f"Keep less in memory than the limit of {memory} MB, which threads count towards. "
            f"Look for a list or a loop that never ends. {raise_limit}"
        )
    if not library:
        return None
    if memory and any(isinstance(cause, PermissionError) for cause in causes):
        return "forbidden", (
            f"As it loads, {library} does something that a confined bot may not, such as reading "
            "other files or starting a process. Do without it."
        )
    fix = f"The failure is inside {library}, as it loads. Check that it works on this machine"
    fix += ", and that none of the bot's files is named like a module that it imports."
    if memory:
        fix += f" It may need more than the memory limit of {memory} MB. {raise_limit}"
    return "import", fix


def memory_limit_advice(memory: int) -> str:
    """Advice to raise the memory limit, far enough for a small PyTorch or scikit-learn model."""
    return f"The organiser can raise the limit, as with --limit memory={max(512, 2 * memory)}."


def _text(error: BaseException) -> str:
    """Unlike `str`, this survives a student's exception whose `__str__` fails."""
    return "".join(traceback.format_exception_only(error))


def _causes(error: BaseException) -> list[BaseException]:
    """The error and those that led to it, since libraries wrap what stops them from loading."""
    chain = [error]
    while (cause := chain[-1].__cause__ or chain[-1].__context__) and cause not in chain:
        chain.append(cause)
    return chain


def _library_being_loaded(error: BaseException, own_files: Sequence[str]) -> str | None:
    """The package whose import the student's innermost line had set off, if there is one."""
    library, began = None, False
    for frame, _ in traceback.walk_tb(error.__traceback__):
        code = frame.f_code
        if code.co_filename in own_files:
            library, began = None, True
        elif began and code.co_name == "<module>" and Path(code.co_filename).suffix == ".py":
            library = library or str(frame.f_globals.get("__name__")).partition(".")[0][:60]
    return library


def _is_misencoded(error: SyntaxError | ValueError) -> bool:
    """Whether Python could not read a source file. UTF-16 shows as null bytes."""
    is_about_source = isinstance(error, SyntaxError) or "source code" in _text(error)
    return is_about_source and bool(NOT_UTF8.search(_text(error)))
