"""Set a worker's resource limits, and report which kinds of confinement this system lacks."""

import _thread
import sys
from contextlib import suppress
from pathlib import Path

if sys.platform != "win32":
    import resource

MAX_FILE_BYTES = 16 << 20
MAX_OPEN_FILES = 64
LIBRARY_ADDRESS_SPACE = 1 << 30
THREAD_STACK_BYTES = 2 << 20
"""Stacks count as memory, so a bot's thread pool might not fit at the usual 8 MB each."""

FILES = "read and change your files"
EMPTYING = "empty files that they may only read"
CALLS = "use the network, and start and signal processes"


def missing_guards() -> list[str]:
    """List what bots can do on this machine that they cannot do on a current Linux.

    Each guard has been tried out, since a system may offer one and then refuse it.
    """
    if sys.platform != "linux":
        return [FILES, CALLS]
    from snakery.worker import guards  # Workers do without their libraries.

    version = guards.landlock_version()
    gaps = [] if version else [FILES]
    if not guards.call_filter():
        gaps += [EMPTYING, CALLS] if 0 < version < guards.TRUNCATE_VERSION else [CALLS]
    return gaps


def limit_files_and_stacks() -> None:
    _thread.stack_size(THREAD_STACK_BYTES)
    for name, most in {"FSIZE": MAX_FILE_BYTES, "NOFILE": MAX_OPEN_FILES, "CORE": 0}.items():
        _limit(f"RLIMIT_{name}", most, most)


def limit_memory(size: int, most: int, pid: int = 0) -> None:
    """Limit a process's memory. The host can later raise that to `most`, and a bot cannot."""
    _limit("RLIMIT_DATA", size, most, pid)
    _limit("RLIMIT_AS", size + LIBRARY_ADDRESS_SPACE, most + LIBRARY_ADDRESS_SPACE, pid)


def out_of_memory_kills() -> int:
    """How many processes Linux has killed for want of memory, which no bot can forge."""
    with suppress(OSError, IndexError):
        return int(Path("/proc/vmstat").read_text().split("oom_kill ")[1].split()[0])
    return 0


def _limit(name: str, soft: int, hard: int, pid: int = 0) -> None:
    with suppress(ValueError, OSError):  # It is lower already, or the system does not offer it.
        if sys.platform == "linux":
            resource.prlimit(pid, getattr(resource, name), (soft, hard))
        elif sys.platform != "win32" and not pid:
            resource.setrlimit(getattr(resource, name), (hard, hard))
