"""Build the Landlock rulesets and the seccomp filter: the files and calls that a worker may use."""

import errno
import fcntl
import functools
import os
import sys
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

assert sys.platform == "linux"

from landlockpy import AccessFS, Ruleset, Scope  # noqa: E402

from snakery.worker import linux  # noqa: E402

TRUNCATE_VERSION, SIGNAL_VERSION = 3, 6
"""The first versions of Landlock that guard against truncation, and against signals."""

SYSTEM_FILES = """
    /lib /lib64 /usr/lib /usr/lib64 /etc/ld.so.cache /dev/urandom /proc/cpuinfo
    /sys/devices/system/cpu
""".split()  # noqa: SIM905
LIBRARY_FOLDERS = ("site-packages", "dist-packages", "lib-dynload")

READ = AccessFS.READ_FILE | AccessFS.READ_DIR
WRITE_FILE = AccessFS.READ_FILE | AccessFS.WRITE_FILE | AccessFS.TRUNCATE
MAKE = AccessFS.MAKE_REG | AccessFS.MAKE_DIR | AccessFS.REFER
WRITE = READ | WRITE_FILE | MAKE | AccessFS.REMOVE_FILE | AccessFS.REMOVE_DIR
SCOPES = Scope.SIGNAL | Scope.ABSTRACT_UNIX_SOCKET

# Landlock does not cover these, or covers them only on the newest kernels.
FORBIDDEN_CALLS = """
    socket io_uring_setup  fork vfork execve execveat setsid setpgid unshare prctl
    tkill pidfd_open pidfd_send_signal rt_sigqueueinfo rt_tgsigqueueinfo ptrace process_vm_readv
    process_vm_writev setpriority sched_setaffinity sched_setscheduler sched_setattr ioprio_set
    setrlimit  chmod fchmod fchmodat chown fchown lchown fchownat chown32 fchown32 lchown32
    utime utimes futimesat utimensat utimensat_time64 truncate truncate64
    setxattr lsetxattr fsetxattr removexattr lremovexattr fremovexattr  sendmsg sendmmsg
    open_by_handle_at  memfd_create shmget shmat msgget msgsnd msgctl semget mq_open add_key keyctl
""".split()  # noqa: SIM905
NEW_FORBIDDEN_CALLS = {
    "memfd_secret": 447,
    "fchmodat2": 452,
    "setxattrat": 463,
    "removexattrat": 466,
    "file_setattr": 469,
}
"""An older libseccomp does not know these names. Their numbers are the same on all processors."""

BINARY_TREE = 2
CLONE_THREAD = 0x10000
F_SETOWN_EX = 15
TERMINAL_REQUESTS = range(0x5400, 0x5500)
LOW_WORD = 0xFFFF_FFFF


@functools.cache
def landlock_version() -> int:
    """The version of Landlock, or 0 if the system lacks it or refuses it."""
    with suppress(OSError), Ruleset(scoped=SCOPES) as nothing:
        enforce = functools.partial(linux.restrict_files, nothing.fileno())
        if linux.blocks(enforce, Path(__file__).read_bytes):
            return nothing.abi_version
    return 0


class FileRules(ExitStack):
    """The rules for the workers of one fork server.

    Every path with a rule is held open. A rule belongs to an inode, and some file systems, such as
    the Windows drives of WSL 2, make a new inode for a path that nobody has open.
    """

    def __init__(self, import_path: Sequence[str]) -> None:
        super().__init__()
        self._shared = {os.devnull: WRITE_FILE}
        for path in _shared_paths(import_path):
            _hold_open(str(path), self)
            self._shared[str(path)] = READ if path.is_dir() else AccessFS.READ_FILE

    def for_worker(self, root: str, scratch: str, stack: ExitStack) -> int:
        """Open a ruleset, which any number of workers can use until `stack` is closed."""
        ruleset = stack.enter_context(Ruleset(scoped=SCOPES))
        for path in (root, scratch):
            _hold_open(path, stack)
        for path, access in (self._shared | {root: READ, scratch: WRITE}).items():
            ruleset.allow_path(path, access)
        return ruleset.fileno()


def _hold_open(path: str, stack: ExitStack) -> None:
    stack.callback(os.close, os.open(path, os.O_PATH))


def _shared_paths(import_path: Sequence[str]) -> list[Path]:
    """List the Python installation and the system libraries that its modules load."""
    python = [Path(os.__file__).parent, Path(sys.base_prefix, "lib"), Path(sys.prefix, "lib")]
    wanted = [*map(Path, SYSTEM_FILES), *python, Path(__file__).parents[1]]
    for entry in map(Path, import_path):
        # Any other folder is a project installed in place, which may also hold a class's work.
        is_library = entry.name in LIBRARY_FOLDERS or entry.suffix in (".zip", ".egg")
        wanted += [entry] if is_library else [file.parent for file in entry.glob("*/__init__.py")]
    found = {path.resolve() for path in wanted if os.access(path, os.F_OK)}
    return [path for path in found if found.isdisjoint(path.parents)]


@functools.cache
def call_filter() -> bytes:
    """The compiled filter, or no bytes if the system lacks seccomp or refuses it."""
    with suppress(OSError, RuntimeError):  # Without libseccomp, the import raises RuntimeError.
        import pyseccomp

        code = compile_filter(_rules(pyseccomp))
        if linux.blocks(lambda: linux.restrict_calls(code), _forbidden_call):
            return code
    return b""


def _forbidden_call() -> None:
    with suppress(FileNotFoundError):
        os.utime("")


def _rules(seccomp: Any) -> Any:
    rules = seccomp.SyscallFilter(seccomp.ALLOW)
    with suppress(OSError):  # The kernel loads a tree of rules twice as fast as a list.
        rules.set_attr(seccomp.Attr.CTL_OPTIMIZE, BINARY_TREE)

    def refuse(call: str | int, *conditions: Any, error: int = errno.EPERM) -> None:
        if isinstance(call, int) or has_call(seccomp, call):
            rules.add_rule(seccomp.ERRNO(error), call, *conditions)

    def bits(argument: int, mask: int, value: int) -> Any:
        return seccomp.Arg(argument, seccomp.MASKED_EQ, mask, value)

    signals = ["kill", "tgkill"] if landlock_version() < SIGNAL_VERSION else []
    for call in FORBIDDEN_CALLS + signals:
        refuse(call)
    for number in NEW_FORBIDDEN_CALLS.values():
        refuse(number)
    refuse("prlimit64", seccomp.Arg(2, seccomp.NE, 0))

    # Threads are allowed, since their CPU time counts as the worker's.
    refuse("clone", bits(0, CLONE_THREAD, 0))
    # A filter cannot see the flags of these calls. The C library falls back to older ones.
    for call in ("clone3", "openat2"):
        refuse(call, error=errno.ENOSYS)
    # The C library then writes the blocks, which is slow enough for the host to measure.
    refuse("fallocate", error=errno.EOPNOTSUPP)

    # These ways to open a file can empty it, and an early Landlock does not count them as writing.
    for call, flags in (("open", 1), ("openat", 2)):
        refuse(call, bits(flags, os.O_ACCMODE | os.O_TRUNC, os.O_RDONLY | os.O_TRUNC))
        refuse(call, bits(flags, os.O_ACCMODE, os.O_ACCMODE))
    # Other requests can change a file that is open only for reading, or reserve space for it.
    refuse("ioctl", seccomp.Arg(1, seccomp.LT, TERMINAL_REQUESTS.start), error=errno.ENOTTY)
    refuse("ioctl", seccomp.Arg(1, seccomp.GE, TERMINAL_REQUESTS.stop), error=errno.ENOTTY)
    # These have the kernel signal another process, or hold up one that opens a file.
    for command in (fcntl.F_SETOWN, F_SETOWN_EX, fcntl.F_SETLEASE):
        for call in ("fcntl", "fcntl64"):
            refuse(call, bits(1, LOW_WORD, command))
    return rules


def has_call(seccomp: Any, call: str) -> bool:
    """Each kind of processor lacks some calls."""
    with suppress(ValueError, OSError):
        return bool(seccomp.resolve_syscall(seccomp.Arch.NATIVE, call) >= 0)
    return False


def compile_filter(rules: Any) -> bytes:
    reader, writer = os.pipe()  # The filter is far smaller than a pipe's buffer.
    with os.fdopen(reader, "rb") as code:
        with os.fdopen(writer, "wb") as file:
            rules.export_bpf(file)
        return code.read()
