"""The process that runs one command of a server, and ends it when the host goes, even by kill -9.

It is run as a script, with one line of JSON on its input. Under bubblewrap it is the first process
of a private namespace, so its end is the end of everything in there. A socket belongs to the
network in which it was made, so it also makes the sockets with which the host reaches the server.
"""

import json
import os
import re
import shlex
import shutil
import socket
import subprocess
import sys
import threading
from codecs import BOM_UTF8
from collections.abc import Container
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn

SOCKETS_AT_ONCE = 16
PR_SET_DUMPABLE, PR_SET_CHILD_SUBREAPER = 4, 36
SYSTEM_FILES = {
    "/etc/hosts": "127.0.0.1 localhost\n::1 localhost\n",
    "/etc/passwd": "bot:x:{0}:{0}::/tmp:/bin/sh\n",
}
QUOTED = re.compile(r"""("[^"]*")|'[^']*'(?:"'"'[^']*')*""")
VARIABLE = re.compile(r"\$(?:(\w+)|\{(\w+)(?::-[^}]*)?\})")
PROGRAM = re.compile(r"""(?:^|&&)\s*("[^"]*"|[\w./-]+)""")


def main() -> None:
    job = json.loads(sys.stdin.buffer.readline())
    if sys.platform == "linux":
        _guard(job)
    if job["copy"]:
        _copy(*map(Path, job["copy"]))
    for installed in Path(job["libraries"]).iterdir() if job["libraries"] else ():
        with suppress(OSError):  # The bot's own files go first.
            _link(Path(job["folder"], installed.name), installed)
    line = job["command"]
    if sys.platform == "win32":
        line = for_cmd(line, job["variables"])
    elif job["is_server"] and set(line).isdisjoint(";&|(\n") and "=" not in line.split()[0]:
        line = f"exec {line.removeprefix('exec ')}"  # The shell would be one more process to time.
    command = subprocess.Popen(
        line, shell=True, stdin=subprocess.DEVNULL, cwd=job["folder"], env=job["variables"]
    )
    threading.Thread(target=lambda: _end(job, _wait_for(command, job)), daemon=True).start()
    if job["sockets"]:
        threading.Thread(target=_hand_out_sockets, args=[job["sockets"]], daemon=True).start()
    os.read(0, 1)
    _end(job, 1)


def for_cmd(line: str, variables: Container[str]) -> str:
    """A simple command for `sh`, with its quotes, variables and programs as Windows writes them."""

    def variable(found: re.Match[str]) -> str:
        name = found[1] or found[2]
        return f"%{name}%" if name in variables else found[0]

    line = QUOTED.sub(lambda found: found[1] or f'"{shlex.split(found[0])[0]}"', line)
    line = PROGRAM.sub(lambda found: found[0].replace("/", "\\"), line)
    return VARIABLE.sub(variable, line).replace("python3 ", "python ")


def _link(link: Path, target: Path) -> None:
    if sys.platform == "win32" and target.is_dir():  # A symbolic link takes a privilege there.
        import _winapi

        _winapi.CreateJunction(str(target), str(link))
    else:
        link.symlink_to(target)


def _copy(source: Path, target: Path) -> None:
    """Copy the bot with every file executable, since a zip or a cluster loses that permission."""
    if source.is_symlink():
        target.symlink_to(source.readlink())
    elif source.is_dir():
        target.mkdir(exist_ok=True)
        for child in source.iterdir():
            _copy(child, target / child.name)
    elif source.is_file():
        shutil.copyfile(source, target).chmod(0o755)
        if source.suffix.lower() == ".sh":  # A shell cannot read one that was saved on Windows.
            target.write_bytes(source.read_bytes().removeprefix(BOM_UTF8).replace(b"\r\n", b"\n"))


def _guard(job: dict[str, Any]) -> None:
    import ctypes
    import resource

    prctl = ctypes.CDLL(None).prctl
    prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    limits = {resource.RLIMIT_CORE: 0, resource.RLIMIT_FSIZE: job["memory"] << 20}
    if job["sandbox"]:
        prctl(PR_SET_DUMPABLE, 0, 0, 0, 0)  # The server cannot then write to this one's memory.
        limits[resource.RLIMIT_NPROC] = job["threads"]  # This counts only those in the namespace.
        for name, text in SYSTEM_FILES.items():
            with suppress(OSError):  # A command with the network has the system's own files.
                Path(name).write_text(text.format(os.getuid()), "ascii")
    for kind, most in limits.items():
        with suppress(ValueError, OSError):  # It is lower already.
            resource.setrlimit(kind, (most, most))


def _wait_for(command: subprocess.Popen[bytes], job: dict[str, Any]) -> int:
    """The command's exit status. A server's command may succeed, and leave it in the background."""
    if sys.platform != "linux":
        return command.wait()
    with suppress(ChildProcessError):
        while True:
            pid, status = os.wait()
            if pid == command.pid and (status or not job["is_server"]):
                code = os.waitstatus_to_exitcode(status)
                return code if code >= 0 else 128 - code
    return 0


def _hand_out_sockets(file: int) -> None:
    assert sys.platform != "win32"
    host = socket.socket(fileno=file)
    with suppress(OSError):
        while family := host.recv(1):
            made = []
            with suppress(OSError):  # The system may have no IPv6.
                made = [socket.socket(family[0]) for _ in range(SOCKETS_AT_ONCE)]
            socket.send_fds(host, [family], [one.fileno() for one in made])
            for one in made:
                one.close()


def _end(job: dict[str, Any], status: int) -> NoReturn:
    if not job["sandbox"]:
        sys.path += job["import_path"]
        import psutil

        while left := psutil.Process().children(recursive=True):
            for process in left:
                with suppress(psutil.Error):
                    process.kill()
            psutil.wait_procs(left, timeout=1)
    os._exit(status)


if __name__ == "__main__":
    main()
