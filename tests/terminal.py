"""A command on a real pseudo-terminal, read through a terminal emulator."""

import os
import re
import select
import subprocess
import sys

import pyte
from support import WINDOWS, skip_unless, wait_until

if not WINDOWS:
    import termios

# A session's leader gets the first terminal that it opens, and with it Ctrl-C.
IN_SESSION = (
    "import os, signal, sys; os.setsid(); open(os.ttyname(0)); "
    "signal.signal(signal.SIGINT, signal.SIG_DFL); "  # a background job inherits it ignored
    "os.execvp(sys.argv[1], sys.argv[1:])"
)


class Terminal:
    def __init__(self, arguments, environment, program=(sys.executable, "-m")):
        skip_unless("posix")
        self.keys, self.device = os.openpty()
        self.screen, self.raw = pyte.Screen(80, 24), b""
        self.screen.write_process_input = self.type
        self.stream = pyte.ByteStream(self.screen)
        self.resize(80, 24)
        self.modes = termios.tcgetattr(self.device)
        usual = {"TERM": "xterm-256color", "COLORTERM": "truecolor", "PYTHONUTF8": "1"}
        self.process = subprocess.Popen(
            [sys.executable, "-c", IN_SESSION, *program, *map(str, arguments)],
            **dict.fromkeys(["stdin", "stdout", "stderr"], self.device),
            env=os.environ | usual | environment,
        )

    def type(self, keys):
        os.write(self.keys, keys.encode())

    def resize(self, columns, rows):
        self.screen.resize(rows, columns)
        termios.tcsetwinsize(self.device, (rows, columns))

    def text(self):
        for _ in range(20):
            if select.select([self.keys], [], [], 0.02)[0]:
                self.raw += (output := os.read(self.keys, 1 << 16))
                self.stream.feed(output)
            else:
                break
        return "\n".join(self.screen.display)

    def see(self, pattern):
        def found():
            ended, match = self.process.poll() is not None, re.search(pattern, self.text())
            assert match or not ended, self.text()
            return match

        return wait_until(found, 90)

    def board(self):
        rows = (re.match("[│╎|](.*)[│╎|]", line) for line in self.text().splitlines())
        return [row[1][::2] for row in rows if row]

    def ends_restored(self):
        wait_until(lambda: self.text() and self.process.poll() is not None)
        self.text()
        assert termios.tcgetattr(self.device) == self.modes
        assert self.raw.rindex(b"\x1b[?1049l") > self.raw.rindex(b"\x1b[?1049h")
        assert not self.screen.cursor.hidden and b"Traceback" not in self.raw
        return self.process.returncode

    def close(self):
        self.process.kill()
        self.process.wait()
        os.close(self.keys)
        os.close(self.device)
