"""The `snakery` command. Each command's module imports what it needs only when it runs."""

import atexit
import gc
import io
import os
import signal
import sys
import threading
from contextlib import suppress
from pathlib import Path
from types import FrameType
from typing import Annotated, Any, NoReturn

import typer

from snakery.cli import (
    analyse,
    compare,
    deaths,
    debug,
    evolve,
    grade,
    install,
    league,
    listing,
    new,
    play,
    position,
    publish,
    record,
    results,
    run,
    serve,
    study,
    submit,
    tune,
    validate,
    verify,
    watch,
)
from snakery.errors import InputError
from snakery.safe_text import printable
from snakery.storage.files import is_closed_pipe

BAD_INPUT, INTERRUPTED, CLOSED_PIPE = 2, 130, 141
GRACE_SECONDS = 0.6

app = typer.Typer(
    help="Write, evolve, pit and study Snake brains.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"snakery {version('snakery')}")
        raise typer.Exit


@app.callback()
def _common_options(
    version: Annotated[
        bool,
        typer.Option("--version", help="Show the version.", callback=_show_version, is_eager=True),
    ] = False,
) -> None:
    """The options that come before a command."""


app.command("run")(run.run)
app.command("compare")(compare.compare)
app.command("tune")(tune.tune)
app.command("results")(results.results)
app.command("play")(play.play)
app.command("watch")(watch.watch)
app.command("record")(record.record)
app.command("position")(position.position)
app.command("analyse")(analyse.analyse)
app.command("serve")(serve.serve)
app.command("evolve")(evolve.evolve)
app.command("study")(study.study)
app.command("new")(new.new)
app.command("install")(install.install)
app.command("validate")(validate.validate)
app.command("goals")(grade.goals)
app.command("grade")(grade.grade)
app.command("deaths")(deaths.deaths)
app.command("debug")(debug.debug)
app.command("verify")(verify.verify)
app.command("league")(league.league)
app.command("submit")(submit.submit)
app.command("publish")(publish.publish)
app.command("list")(listing.listing)


def main() -> None:
    if "--debug" in sys.argv or sys.argv[1:2] == ["debug"]:
        _hash_as_workers_do()
    # NumPy's idle threads would only slow the start and compete with the games.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Numba's import makes a great many objects and no garbage. Sweeping them, as they are made
    # and again on the way out, would add a third to the time of a short run.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    for name in ("stdout", "stderr"):
        if (stream := getattr(sys, name)) is None:  # The stream was closed.
            setattr(sys, name, Path(os.devnull).open("w", encoding="utf-8"))  # noqa: SIM115
        elif isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    signal.signal(signal.SIGINT, _interrupt)
    try:
        sys.exit(_run())
    except InputError as error:
        _leave(BAD_INPUT, str(error))
    except OSError as error:
        if is_closed_pipe(error):
            _leave(CLOSED_PIPE)
        place = f": {error.filename}" if error.filename else ""
        _leave(BAD_INPUT, f"{error.strerror or error}{place}.")
    except MemoryError:
        _leave(BAD_INPUT, "There is not enough memory for this: try something smaller.")


def _hash_as_workers_do() -> None:
    """Start again with the workers' hash seed, so that a bot's sets keep their order under --debug.

    A debugger that is already attached would be lost, so then the process stays as it is.
    """
    if os.environ.get("PYTHONHASHSEED") == "0" or sys.modules.keys() & {"bdb", "pydevd"}:
        return
    command, environment = (
        [sys.executable, *sys.orig_argv[1:]],
        {**os.environ, "PYTHONHASHSEED": "0"},
    )
    if sys.platform == "win32":  # There, exec does not wait for the new process.
        import subprocess

        signal.signal(signal.SIGINT, lambda number, frame: None)
        sys.exit(subprocess.call(command, env=environment))
    os.execve(sys.executable, command, environment)


def _run() -> Any:
    """The command's exit status, once all that it printed is written."""
    try:
        return app(prog_name="snakery")
    except SystemExit as leaving:
        # Typer and Rich answer a closed pipe with 1, which here means that a check failed.
        return CLOSED_PIPE if is_closed_pipe(leaving.__context__) else leaving.code
    finally:
        sys.stdout.flush()


def _leave(status: int, message: str = "") -> NoReturn:
    if message:
        with suppress(OSError):
            print(f"Error: {printable(message)}", file=sys.stderr, flush=True)
    # Python would otherwise try again to write what they hold.
    for stream in (sys.stdout, sys.stderr):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    sys.exit(status)


def _interrupt(number: int, frame: FrameType | None) -> None:
    """Unwind, but leave soon even if the compiler or a user's code swallows the exception."""
    backstop = threading.Timer(GRACE_SECONDS, os._exit, [INTERRUPTED])
    backstop.daemon = True
    backstop.start()
    sys.unraisablehook = lambda unraisable: None
    raise KeyboardInterrupt
