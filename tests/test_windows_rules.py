"""What Snakery does differently on Windows, as far as any system can check it."""

import re
import subprocess
import sys

import pytest
from support import WINDOWS, command

import snakery
from snakery.arena.commands import quote_for_windows
from snakery.players.handins.file_names import FORBIDDEN_ON_WINDOWS
from snakery.players.servers.error_place import find_error
from snakery.storage.files import is_closed_pipe
from snakery.worker.keeper import for_cmd


@pytest.mark.parametrize(
    ("word", "quoted"),
    [
        (r"C:\class\Zoë@HEAD", r"C:\class\Zoë@HEAD"),
        ("ada lee", '"ada lee"'),
        ("O'Brien&co", '"O\'Brien&co"'),
        ("a (2)\\", '"a (2)\\\\"'),
        ("", '""'),
    ],
)
def test_a_printed_command_is_quoted_for_cmd_and_powershell(word, quoted):
    assert quote_for_windows(word) == quoted


@pytest.mark.parametrize(
    ("line", "translated"),
    [
        ("python3 'my snäke.py'", 'python "my snäke.py"'),
        ("""node 'it'"'"'s.js' "a'b'" """, """node "it's.js" "a'b'" """),
        ("bin/snake --port $PORT a/b", r"bin\snake --port %PORT% a/b"),
        ("cd src && ./bot ${PORT:-80} $OTHER", r"cd src && .\bot %PORT% $OTHER"),
    ],
)
def test_a_servers_command_is_rewritten_for_cmd(line, translated):
    assert for_cmd(line, {"PORT"}) == translated


@pytest.mark.parametrize(
    "printed",
    [
        r'  File "C:\Zoë Lee\bot\app\main", line 3, in move',
        r"    at move (C:\Zoë Lee\bot\app\main:3:9)",
        "    at file:///C:/Zoë Lee/bot/app/main:3:9",
        r".\app\main:3: error: no",
    ],
)
def test_a_servers_error_is_found_in_a_path_with_a_drive(printed):
    root = "C:/Zoë Lee/bot"
    assert find_error([printed], ["app/main"], root, root) == ("app/main", 3, 0)


def test_an_archives_names_are_not_taken_for_devices():
    names = ["aux.py", "Con", "COM1.tar.gz", "connie.py", "a?.py "]
    safe = [re.sub(FORBIDDEN_ON_WINDOWS, "_", name) for name in names]
    assert safe == ["_aux.py", "_Con", "_COM1.tar.gz", "connie.py", "a_.py_"]


def test_a_closed_pipe_is_told_from_a_bad_name(tmp_path):
    with subprocess.Popen([sys.executable, "-c", ""], stdin=subprocess.PIPE, bufsize=0) as reader:
        reader.wait()
        with pytest.raises(OSError) as closed:
            reader.stdin.write(b"a")
    with pytest.raises(OSError) as misnamed:
        (tmp_path / ("a?" if WINDOWS else "a")).read_bytes()
    assert is_closed_pipe(closed.value) and not is_closed_pipe(misnamed.value)


def test_json_is_ascii_so_that_no_code_page_can_spoil_it(tmp_path):
    snakery.run("classic", "Łucja=random", games=1, seed=1, width=4, height=4, out=tmp_path)
    printed = command("deaths", next(tmp_path.glob("replays/*")), "--json").stdout
    assert printed.isascii() and r"\u0141ucja" in printed
