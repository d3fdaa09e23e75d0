"""The guards that a worker puts on itself before it loads a bot. None can be lifted again."""

import sys
from contextlib import suppress

from snakery.worker.protocol import Job

if sys.platform != "win32":
    import resource
if sys.platform == "linux":
    from snakery.worker import linux

MAX_FILE_BYTES = 16 << 20
MAX_OPEN_FILES = 64
LIBRARY_ADDRESS_SPACE = 1 << 30


def missing_guards() -> list[str]:
    """What bots can do on this machine that they cannot on a current Linux."""
    files, rest = "read and change your files", "use the network, and start and signal processes"
    if sys.platform == "linux":
        return [files] * (not linux.guards_files()) + [rest] * (not linux.guards_calls())
    return [files, rest]


def prepare() -> None:
    """Work out, once, what is the same for every worker."""
    if sys.platform == "linux":
        linux.prepare()


def confine(job: Job, scratch: str) -> None:
    if sys.platform != "win32":
        limits = {
            resource.RLIMIT_DATA: job.memory,
            resource.RLIMIT_AS: job.memory + LIBRARY_ADDRESS_SPACE,
            resource.RLIMIT_FSIZE: MAX_FILE_BYTES,
            resource.RLIMIT_NOFILE: MAX_OPEN_FILES,
            resource.RLIMIT_CORE: 0,
        }
        for kind, limit in limits.items():
            with suppress(ValueError, OSError):  # it is lower already, or macOS does not offer it
                resource.setrlimit(kind, (limit, limit))
    if sys.platform == "linux":
        linux.confine(job, scratch)
