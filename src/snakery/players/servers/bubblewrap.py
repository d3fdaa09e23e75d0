"""What a server can see of this machine, as arguments for bubblewrap."""

import errno
import functools
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from snakery.agents.built_in import AGENTS
from snakery.errors import InputError
from snakery.players.handins import Entry
from snakery.players.limits import Limits

PACKAGE = Path(__file__).parents[2]
SYSTEM = """
    /bin /sbin /lib /lib32 /lib64 /usr/bin /usr/sbin /usr/lib /usr/lib32 /usr/lib64 /usr/libexec
    /usr/include /usr/share /usr/local/bin /usr/local/lib /usr/local/include /nix/store
    /etc/alternatives /etc/ld.so.cache /etc/localtime /etc/mime.types /etc/ssl/openssl.cnf
    /etc/ssl/certs /etc/crypto-policies /sys/devices/system/cpu
""".split()  # noqa: SIM905
FOR_INSTALLING = """
    /etc/hosts /etc/resolv.conf /etc/nsswitch.conf /etc/pki /etc/ca-certificates /etc/maven
    /usr/local/share/ca-certificates /etc/uv /etc/npmrc
""".split()  # noqa: SIM905
PARTS_OF_A_PREFIX = ("bin", "lib", "lib64", "libexec", "include", "conf", "pyvenv.cfg")
"""Whatever else lies beside a program's `bin` may be the user's own work."""
HOME_OF = {
    "go": ["env", "GOROOT"],
    "rustc": ["--print", "sysroot"],
    "node": ["-p", "path.dirname(path.dirname(process.execPath))"],
}
"""A version manager often hides where these programs really are, so each is asked."""
NEEDED_BY = {"cargo": "rustc", "npm": "node", "npx": "node", "yarn": "node", "mvn": "java"}
FORBIDDEN_CALLS = """
    ptrace process_vm_readv process_vm_writev pidfd_getfd unshare setns mount io_uring_setup bpf
    userfaultfd perf_event_open memfd_create shmget msgget mq_open add_key keyctl
""".split()  # noqa: SIM905
CLONE_NEWUSER = 0x1000_0000
ISOLATION = (
    "--unshare-all --unshare-user --as-pid-1 --new-session --cap-drop ALL --hostname localhost"
)

ALLOW_FIX = (
    "To run servers unconfined, where they can reach your files and the network, add --limit "
    "unconfined=true, without --debug"
)


def check_confinement(entry: Entry, limits: Limits) -> None:
    if not limits.unconfined and (why := why_no_confinement()):
        since = f", since {entry.server.why}" if entry.server and entry.server.why else ""
        raise InputError(f"{entry.name} runs as a server{since}. {why}. {ALLOW_FIX}.")


@functools.cache
def why_no_confinement() -> str | None:
    """What keeps this system from confining a server, and the fix. It is tried, not assumed."""
    if sys.platform != "linux":
        return "Servers can be confined only on Linux: use WSL2 or a virtual machine"
    if not shutil.which("bwrap"):
        return "Confining a server needs bubblewrap: install it, as with `apt install bubblewrap`"
    if not call_filter():
        return "Confining a server needs libseccomp: install it, as with `apt install libseccomp2`"
    tried = subprocess.run([*arguments(), "/bin/sh", "-c", ":"], capture_output=True, check=False)
    if not tried.returncode:
        return None
    return (
        f"This system does not let bubblewrap confine a server "
        f"({tried.stderr.decode(errors='replace').strip()[:200]}). On Ubuntu, allow it with `sudo "
        "sysctl kernel.apparmor_restrict_unprivileged_userns=0`. In Docker, start the container "
        "with `--privileged`"
    )


def arguments(with_network: bool = False) -> list[str]:
    """A command line that shows a process the system's programs and libraries, and no more."""
    line = [shutil.which("bwrap") or "bwrap", *ISOLATION.split(), *["--share-net"] * with_network]
    line += [
        "--proc",
        "/proc",
        "--dev",
        "/dev",
        "--dir",
        "/etc",
        "--perms",
        "1777",
        "--dir",
        "/tmp",
    ]
    shown = [*SYSTEM, *FOR_INSTALLING * with_network, *map(str, Path("/etc").glob("java*"))]
    return line + _shown(shown)


def readable(*paths: Path | str) -> list[str]:
    """Show paths at their own places, unless they are among the system's."""
    system = tuple(f"{folder}/" for folder in SYSTEM)
    return _shown(path for path in dict.fromkeys(paths) if not f"{path}/".startswith(system))


def _shown(paths: Iterable[Path | str]) -> list[str]:
    return [word for path in paths for word in ("--ro-bind-try", str(path), str(path))]


def python(with_agents: bool) -> list[str]:
    """Show this Python, with its libraries and Snakery. The built-in agents may be hidden."""
    prefixes = dict.fromkeys([sys.base_prefix, sys.prefix])
    parts = [Path(prefix, part) for prefix in prefixes for part in PARTS_OF_A_PREFIX]
    modules = {str(one.agent_class).partition(":")[0] for one in AGENTS.values()}
    files = sorted(PACKAGE.parent / f"{name.replace('.', '/')}.py" for name in modules)
    hidden = [] if with_agents else filter(Path.exists, files)
    shown = readable(*parts, *_links_to(Path(sys.executable)), PACKAGE)
    return shown + [word for file in hidden for word in ("--ro-bind", os.devnull, str(file))]


def _links_to(program: Path) -> Iterator[Path]:
    """A venv's Python may reach the real one through a link to its folder, as uv's does."""
    while program.is_symlink():
        program = program.parent / program.readlink()
        if program.parents[1].is_symlink():
            yield from (program.parents[1] / part for part in PARTS_OF_A_PREFIX)


@functools.cache
def programs_in(command: str) -> dict[Path, list[Path]]:
    """The folder of each program that a command runs, with what that program needs to read."""
    names = program_names(command)
    if not all(map(shutil.which, names)):  # Those in node_modules are scripts for Node.
        names.append("node")
    found = (_locate(name) for name in names if name not in ("python3", "uv"))
    return {program.parent: needs_of(program) for program in found if program}


def program_names(command: str) -> list[str]:
    names = re.findall(r"(?:^|[;&|(]|\bexec )\s*(?:\w+=\S*\s+)*([\w.+-]+)(?![^\s;&|)])", command)
    return [*(NEEDED_BY[name] for name in names if name in NEEDED_BY), *names]


def needs_of(program: Path) -> list[Path]:
    prefix = program.parents[1]
    if prefix in (Path.home(), Path.home() / ".local") or program.parent.name != "bin":
        return [program]
    is_go = program.name == "go" and (prefix / "VERSION").exists()
    return [prefix] if is_go else [prefix / part for part in PARTS_OF_A_PREFIX]


@functools.cache
def _locate(name: str) -> Path | None:
    if not (found := shutil.which(name)):
        return None
    beside = _locate(NEEDED_BY[name]) if name in NEEDED_BY else None
    if beside and beside.with_name(name).exists():
        return beside.with_name(name)
    program = Path(found)
    if name in HOME_OF:
        asked = [found, *HOME_OF[name]]
        home = subprocess.run(asked, capture_output=True, cwd="/", check=False).stdout.strip()
        program = Path(os.fsdecode(home), "bin", name) if home else program
    real = program.resolve()
    return real if real.name == name else program


@functools.cache
def call_filter() -> bytes:
    """A seccomp filter against the calls that could hold memory unseen, or reach the kernel."""
    assert sys.platform == "linux"
    from snakery.worker.guards import compile_filter, has_call

    with suppress(OSError, RuntimeError):  # Without libseccomp, the import raises RuntimeError.
        import pyseccomp as seccomp

        rules = seccomp.SyscallFilter(seccomp.ALLOW)
        for call in ("clone3", *FORBIDDEN_CALLS):  # Runtimes do without what a system lacks.
            if has_call(seccomp, call):
                rules.add_rule(seccomp.ERRNO(errno.ENOSYS), call)
        # Programs then write the blocks, which is slow enough for the host to measure.
        rules.add_rule(seccomp.ERRNO(errno.EOPNOTSUPP), "fallocate")
        new_user = seccomp.Arg(0, seccomp.MASKED_EQ, CLONE_NEWUSER, CLONE_NEWUSER)
        rules.add_rule(seccomp.ERRNO(errno.EPERM), "clone", new_user)
        return compile_filter(rules)
    return b""
