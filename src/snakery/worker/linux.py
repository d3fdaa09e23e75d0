"""The guards that only Linux has: Landlock for files and signals, and seccomp for the rest."""

import ctypes
import errno
import functools
import os
import signal
import sys
from contextlib import suppress
from pathlib import Path

from snakery.worker.protocol import Job

assert sys.platform == "linux"

import landlockpy  # noqa: E402

try:
    import pyseccomp
except RuntimeError:  # the system has no libseccomp
    pyseccomp = None

SYSTEM_FILES = ("/lib", "/lib64", "/usr/lib", "/usr/lib64", "/etc/ld.so.cache", "/dev/urandom")

# What Landlock does not cover, or covers only on the newest kernels.
FORBIDDEN_CALLS = """
    socket io_uring_setup  fork vfork execve execveat setsid setpgid unshare prctl
    tkill pidfd_open pidfd_send_signal rt_sigqueueinfo rt_tgsigqueueinfo ptrace process_vm_readv
    process_vm_writev setpriority sched_setaffinity sched_setscheduler sched_setattr ioprio_set
    setrlimit  chmod fchmod fchmodat fchmodat2 chown fchown lchown fchownat utime utimes futimesat
    utimensat truncate setxattr lsetxattr fsetxattr removexattr lremovexattr fremovexattr
    open_by_handle_at  memfd_create shmget shmat msgget msgsnd msgctl semget mq_open add_key keyctl
""".split()  # noqa: SIM905
CLONE_THREAD = 0x10000
SIGNAL_SCOPE_ABI = 6
PR_SET_PDEATHSIG, PR_SET_SECCOMP, PR_SET_NO_NEW_PRIVS, SECCOMP_FILTER = 1, 22, 38, 2
CAPABILITY_VERSION, CAP_DAC_READ_SEARCH = 0x20080522, 1 << 2


def guards_files() -> bool:
    return landlockpy.supported()


def guards_calls() -> bool:
    return pyseccomp is not None


def prepare() -> None:
    _shared_paths()
    if guards_calls():
        _call_filter()


def confine(job: Job, scratch: str) -> None:
    _drop_privileges()
    if guards_files():
        _restrict_files(job, scratch)
    if guards_calls():
        _restrict_calls()


def _drop_privileges() -> None:
    libc = _libc()
    if os.geteuid() == 0:
        # Root still has to read a bot that belongs to someone else.
        kept = (ctypes.c_uint32 * 6)(CAP_DAC_READ_SEARCH, CAP_DAC_READ_SEARCH)
        header = (ctypes.c_uint32 * 2)(CAPABILITY_VERSION, 0)
        if libc.capset(header, kept):
            libc.capset(header, (ctypes.c_uint32 * 6)())
    libc.prctl(PR_SET_PDEATHSIG, signal.SIGKILL)


def _restrict_files(job: Job, scratch: str) -> None:
    access = landlockpy.AccessFS
    write_file = access.READ_FILE | access.WRITE_FILE | access.TRUNCATE
    make = access.MAKE_REG | access.MAKE_DIR | access.REMOVE_FILE | access.REMOVE_DIR | access.REFER
    read_folder = access.READ_FILE | access.READ_DIR
    # A project folder can be on the import path, and hold the whole class.
    shared = [path for path in _shared_paths() if not (job.root + "/").startswith(path + "/")]
    scopes = landlockpy.Scope.SIGNAL | landlockpy.Scope.ABSTRACT_UNIX_SOCKET
    with landlockpy.Ruleset(scoped=scopes) as rules:
        for path in (*shared, *job.readable):
            rules.allow_path(path, read_folder if os.path.isdir(path) else access.READ_FILE)  # noqa: PTH112
        rules.allow_path(job.root, access.READ_DIR)
        rules.allow_path(os.devnull, write_file)
        rules.allow_path(scratch, write_file | make | access.READ_DIR)
        rules.restrict()


@functools.cache
def _shared_paths() -> list[str]:
    """The Python installation, and the system libraries that its modules load."""
    python = [*sys.path, f"{sys.base_prefix}/lib", f"{sys.prefix}/lib", Path(__file__).parents[1]]
    paths = {Path(str(path)).resolve() for path in (*python, *SYSTEM_FILES)}
    return [str(path) for path in paths if path.exists()]


class _Program(ctypes.Structure):
    _fields_ = (("instructions", ctypes.c_ushort), ("code", ctypes.c_char_p))


@functools.cache
def _call_filter() -> _Program:
    rules = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
    refuse, argument = pyseccomp.ERRNO(errno.EPERM), pyseccomp.Arg
    scopes_signals = landlockpy.supported() and landlockpy.abi_version() >= SIGNAL_SCOPE_ABI
    for call in FORBIDDEN_CALLS + ([] if scopes_signals else ["kill", "tgkill"]):
        with suppress(ValueError, OSError):  # not every system has every call
            rules.add_rule(refuse, call)
    rules.add_rule(refuse, "prlimit64", argument(2, pyseccomp.NE, 0))
    # Threads are welcome: they share the worker's clock. The C library falls back from clone3,
    # whose flags a filter cannot see.
    rules.add_rule(refuse, "clone", argument(0, pyseccomp.MASKED_EQ, CLONE_THREAD, 0))
    rules.add_rule(pyseccomp.ERRNO(errno.ENOSYS), "clone3")
    with os.fdopen(os.memfd_create("filter"), "w+b") as file:
        rules.export_bpf(file)
        file.seek(0)
        code = file.read()
    return _Program(len(code) // 8, code)


def _restrict_calls() -> None:
    _libc().prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
    if _libc().prctl(PR_SET_SECCOMP, SECCOMP_FILTER, ctypes.byref(_call_filter())):
        raise OSError("the kernel refused the system call filter")


@functools.cache
def _libc() -> ctypes.CDLL:
    return ctypes.CDLL(None)
