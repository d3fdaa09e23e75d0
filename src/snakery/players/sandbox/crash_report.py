"""Read a worker's final report and its remarks, which its bot may have forged."""

import re
import signal
import traceback
from contextlib import suppress

import msgspec

from snakery.bots.api import BotApi
from snakery.bots.faults import KINDS, MAX_FRAMES, MAX_MESSAGE, BotError, Fault, located
from snakery.players.bot_seat import Remark
from snakery.players.handins import Entry

STACK_LINE = re.compile(r'^ *File "(.*)", line (\d{1,9}) in ', re.M)
MAX_LINE = 10**9
MAX_TRACE = 2 * MAX_FRAMES * MAX_MESSAGE


def fault_of_stopped(entry: Entry, why: BotError, dump: bytes) -> Fault:
    """Locate the fault of a bot that the host stopped, from the interpreter's stack dump."""
    files = {
        str(file).encode("ascii", "backslashreplace").decode(): file for file in entry.sources()
    }
    places = STACK_LINE.findall(dump.decode("ascii", "replace"))
    innermost = [(files[name], int(line)) for name, line in places if name in files][:MAX_FRAMES]
    frames = []
    for file, number in reversed(innermost):
        lines = file.read_bytes().splitlines()[number - 1 : number]
        line = b"".join(lines).decode("utf-8-sig", "replace")
        frames.append(traceback.FrameSummary(str(file), number, "", line=line))
    frames = frames or [traceback.FrameSummary(str(entry.file), None, "", line="")]
    return located(why.kind, str(why), why.fix, frames, entry.root)


def fault_of_dead(entry: Entry, exit_code: int, report: bytes) -> Fault:
    """Return the fault that a dead worker reported, or a crash if there is no valid report."""
    with suppress(ValueError, RecursionError):
        if _is_plausible(fault := msgspec.json.decode(report, type=Fault)):
            return fault
    fix = (
        "Remove any use of os._exit, os.abort or ctypes. If there is none, a library such as NumPy "
        "may have hit the memory limit, which the organiser can raise with --limit memory=MB."
    )
    return fault_of_stopped(entry, BotError("crash", _how_it_ended(exit_code), fix), report)


def remark_in(report: bytes, api: BotApi) -> Remark | None:
    with suppress(ValueError, RecursionError):
        remark = msgspec.json.decode(report, type=Remark)
        known = remark.said.keys() <= set(api.said_fields)
        is_short = all(len(text) <= api.max_said for text in remark.said.values())
        if known and is_short and (not remark.fault or _is_plausible(remark.fault)):
            return remark
    return None


def _is_plausible(fault: Fault) -> bool:
    texts = fault.message, fault.fix, fault.file or ""
    is_short = max(map(len, texts)) <= MAX_MESSAGE and len(fault.trace) <= MAX_TRACE
    return is_short and fault.kind in KINDS and 0 <= (fault.line or 0) < MAX_LINE


def _how_it_ended(exit_code: int) -> str:
    with suppress(ValueError):
        return f"Its process died of {signal.Signals(-exit_code).name}."
    return f"Its process ended with code {exit_code}."
