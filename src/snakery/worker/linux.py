"""The Linux calls that Python lacks, which confine a thread and all that it starts."""

import ctypes
import os
import signal
import struct
import sys
from collections.abc import Callable
from contextlib import suppress

assert sys.platform == "linux"

PR_SET_PDEATHSIG, PR_SET_SECCOMP, PR_SET_NO_NEW_PRIVS, SECCOMP_FILTER = 1, 22, 38, 2
LANDLOCK_ADD_RULE, LANDLOCK_RESTRICT_SELF, PATH_RULE, READ_FILE = 445, 446, 1, 4
CAPABILITY_VERSION = 0x20080522
INSTRUCTION_BYTES = 8
MFD_CLOEXEC = 1

_libc = ctypes.CDLL(None, use_errno=True)
_prctl, _syscall = _libc.prctl, _libc.syscall


class _Program(ctypes.Structure):
    _fields_ = (("instructions", ctypes.c_ushort), ("code", ctypes.c_char_p))


def drop_privileges() -> None:
    """Give up root's powers, and the right to gain any, as Landlock and seccomp require."""
    _libc.capset((ctypes.c_uint32 * 2)(CAPABILITY_VERSION, 0), (ctypes.c_uint32 * 6)())
    _prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)


def die_with_parent() -> None:
    _prctl(PR_SET_PDEATHSIG, int(signal.SIGKILL))


def allow_own_maps(ruleset: int) -> None:
    """scikit-learn and others read this file to find their native libraries.

    It stays open, since a rule lapses if /proc forgets the file.
    """
    with suppress(OSError):
        rule = struct.pack("=Qi", READ_FILE, os.open("/proc/self/maps", os.O_PATH))
        _syscall(LANDLOCK_ADD_RULE, ruleset, PATH_RULE, rule, 0)


def restrict_files(ruleset: int) -> None:
    """Enforce an open Landlock ruleset."""
    _check(_syscall(LANDLOCK_RESTRICT_SELF, ruleset, 0), "Landlock")


def restrict_calls(code: bytes) -> None:
    """Enforce a compiled seccomp filter."""
    program = _Program(len(code) // INSTRUCTION_BYTES, code)
    _check(_prctl(PR_SET_SECCOMP, SECCOMP_FILTER, ctypes.byref(program)), "seccomp")


def blocks(enforce: Callable[[], None], forbidden: Callable[[], object]) -> bool:
    """Whether `enforce` really stops `forbidden`. Only a throwaway thread is confined."""
    import threading

    stopped = threading.Event()

    def attempt() -> None:
        drop_privileges()
        try:
            enforce()
        except OSError:
            return
        try:
            forbidden()
        except PermissionError:
            stopped.set()

    thread = threading.Thread(target=attempt)
    thread.start()
    thread.join()
    return stopped.is_set()


def file_in_memory() -> int | None:
    """Open a file that needs no disk. Some builds of Python lack `os.memfd_create`."""
    file = _libc.memfd_create(b"snakery", MFD_CLOEXEC) if hasattr(_libc, "memfd_create") else -1
    return None if file < 0 else file


def _check(result: int, guard: str) -> None:
    if result:
        number = ctypes.get_errno()
        raise OSError(number, f"the system refused {guard}: {os.strerror(number)}")
