"""Bots that are servers, from their folders to the end of their processes."""

import json
import os
import shutil
import socket
import subprocess
import sys
import uuid
import zipfile

import psutil
import pytest
from battlesnakes import main_py
from servers import need_confinement, server_py
from support import SNAKERY, by_name, command, wait_until, write

import snakery
from snakery.parallel import usable_cores
from snakery.players.servers import bubblewrap, building
from snakery.prints import read_prints

SHORT = {"max_ticks": 8, "map": "empty", "timeout": 20_000}


@pytest.fixture(autouse=True)
def confinement(tmp_path, monkeypatch):
    need_confinement()
    monkeypatch.setattr(building, "_servers_folder", lambda: tmp_path / "cache")


def play(tmp_path, files, games=1, **options):
    results = snakery.run(
        "battlesnake", [write(tmp_path / "it", files)], games=games, seed=1, **SHORT | options
    )
    return results.players[0], results.output.get("it", "")


def marked(word):
    return [
        p for p in psutil.process_iter(["cmdline"]) if word in " ".join(p.info["cmdline"] or ())
    ]


@pytest.mark.parametrize("protocol", ["HTTP/1.0", "HTTP/1.1"])
def test_a_server_plays_and_its_output_is_kept_by_turn(tmp_path, protocol):
    files = {"main.py": server_py("print('at', turn)", first="print('up')", protocol=protocol)}
    write(tmp_path / "it", files)
    results = snakery.run("battlesnake", [tmp_path / "it"], games=1, out=tmp_path / "out", **SHORT)
    assert (results.players[0].moves, results.players[0].faults) == (8, [])
    assert results.output["it"].split("\n")[:3] == ["up", "at 0", "at 1"]
    assert results.repeatable is False
    (replay,) = (tmp_path / "out").glob("replays/*")
    assert read_prints(replay)[0][5] == "at 5\n"


def test_a_servers_slowest_move_is_named(tmp_path):
    files = {"main.py": server_py("if turn == 3: sum(range(20_000_000))")}
    results = snakery.run("battlesnake", [write(tmp_path / "it", files)], games=1, **SHORT)
    move = results.slowest_moves["it"]
    assert (move.game, move.tick) == (1, 3) and "--tick 3 --player it" in move.command


SECTION_G = {
    "request": server_py("turn = request['turn'] + 1"),
    "weights": server_py("turn += SHIFT", top="SHIFT = 0", first="SHIFT = 1"),
    "pool": server_py(
        "try:",
        "    with concurrent.futures.ProcessPoolExecutor(1) as pool:",
        "        turn += pool.submit(abs, -1).result()",
        "except Exception: pass",
        top="import concurrent.futures",
    ),
    "file": server_py("open('n', 'w').write('1')", "turn += int(open('n').read())"),
    "option:SHIFT=1": server_py("turn += int(os.environ.get('SHIFT', 0))"),
}


@pytest.mark.parametrize("name", SECTION_G)
def test_a_bot_makes_the_moves_of_its_own_server(tmp_path, name):
    write(tmp_path / name.partition(":")[0], {"main.py": SECTION_G[name]})
    snakery.run("battlesnake", [f"{tmp_path}/{name}"], games=1, out=tmp_path / "out", **SHORT)
    replay = snakery.Replay.load(next(tmp_path.glob("out/replays/*")))
    assert list(replay.moves) == [1, 2, 3, 0] * 2


def test_copies_share_a_fixed_port_and_last_from_game_to_game(tmp_path):
    source = server_py("print(NAME)", top="import uuid; NAME = uuid.uuid4().hex[:8]")
    folder = write(tmp_path / "it", {"main.py": source})
    options = {"games": 6, "jobs": 2, "settings": SHORT | {"max_ticks": 1}}
    results = snakery.run("battlesnake", [folder, folder], **options)
    copies = {word for text in results.output.values() for word in text.split() if len(word) == 8}
    assert 2 <= len(copies) <= 4 and [one.moves for one in results.players] == [6, 6]


def test_a_game_keeps_to_one_core_only_if_every_core_has_a_game(tmp_path):
    files, cores = {"main.py": server_py("print(len(os.sched_getaffinity(0)))")}, usable_cores()
    for jobs, seen in ((cores, 1), (1, cores)):
        _, output = play(tmp_path, files, games=cores, jobs=jobs, max_ticks=1)
        assert {line for line in output.splitlines() if line.isdigit()} == {str(seen)}


def test_a_server_that_cannot_start_has_its_own_last_lines_and_the_rest_play_on(tmp_path):
    files = {
        "ends/main.py": server_py(first="print('no weights'); 1 / 0"),
        "deaf/main.py": server_py(first="print('waiting'); __import__('time').sleep(99)"),
        "unbuilt/bot.toml": 'build = "echo no compiler; false"\nrun = "true"',
        "unknown/bot.toml": 'run = "no-such-language a"',
        "sound/main.py": main_py(),
    }
    options = {"games": 1, "limits": {"idle": 0.1}, "settings": SHORT}
    players = by_name(snakery.run("battlesnake", [write(tmp_path, files), "greedy"], **options))
    faults = {name: one.faults[0] for name, one in players.items() if one.faults}
    assert faults.keys() == {"ends", "deaf", "unbuilt", "unknown"} and players["sound"].moves
    assert "ZeroDivisionError" in faults["ends"].message and "no weights" in faults["ends"].trace
    assert "did not answer" in faults["deaf"].message
    assert faults["unbuilt"].trace == "no compiler"
    assert "Install `no-such-language`" in faults["unknown"].fix


@pytest.mark.parametrize(
    ("line", "kind"),
    [
        ("os._exit(3)", "crash"),
        ("1 / 0", "no reply"),
        ("return {'move': 'north'}", "bad move"),
        ("return {'move': 'x' * 99_000}", "bad reply"),
        ("held = [b'x' * (9 << 20) for _ in range(99)]; time.sleep(9)", "memory"),
        (
            "[open(f'/tmp/{n}', 'wb').write(bytes(9 << 20)) for n in range(99)]; time.sleep(9)",
            "memory",
        ),
        ("[subprocess.Popen(['sleep', '9']) for _ in range(70)]; time.sleep(9)", "forbidden"),
    ],
)
def test_a_server_that_fails_misses_that_move_alone(tmp_path, monkeypatch, line, kind):
    monkeypatch.setattr(building, "RUNTIME_MEGABYTES", 0)
    source = server_py("if turn == 2:", f"    {line}", top="import subprocess, time")
    memory = 64 if kind == "memory" else 1000
    bot, _ = play(tmp_path, {"main.py": source}, max_ticks=4, limits={"memory": memory})
    assert (bot.missed_moves, [(fault.kind, fault.tick) for fault in bot.faults]) == (
        1,
        [(kind, 3)],
    )


def test_work_and_sleep_are_late_and_an_endless_loop_is_stopped(tmp_path):
    source = server_py("if turn == 1: time.sleep(0.8)", "while turn == 2: pass", top="import time")
    bot, _ = play(tmp_path, {"main.py": source}, max_ticks=3, timeout=150, limits={"bank": 0.2})
    assert [(fault.kind, fault.tick) for fault in bot.faults] == [("late", 2), ("timeout", 3)]


def test_a_dropped_connection_is_made_again_and_no_request_is_sent_twice(tmp_path):
    source = server_py("print(turn)").replace(
        "(body)\n\nif", "(body); self.close_connection = 1\n\nif"
    )
    bot, output = play(tmp_path, {"main.py": source})
    assert not bot.faults and output.split() == list("01234567")


def test_a_server_is_built_once_in_a_private_copy(tmp_path):
    toml = 'build = "cp main.py built.py; date +%N > stamp"\nrun = "cat stamp; python built.py"'
    files = {"bot.toml": toml, "main.py": server_py()}
    bot, output = play(tmp_path, files, games=4, jobs=2)
    stamps = {line for line in output.split() if len(line) == 9 and line.isdigit()}
    assert bot.moves == 32 and len(stamps) == 1
    assert {path.name for path in (tmp_path / "it").iterdir()} == files.keys()


def test_the_port_that_gives_the_bots_info_is_taken_and_not_the_first(tmp_path):
    pages = "python3 -m http.server --bind 127.0.0.1 $PORT &\r\nsleep 0.3\r\npython3 main.py\r\n"
    files = {"Procfile": "web: ./start.sh", "start.sh": f"\ufeff#!/bin/sh\r\n{pages}"}
    bot, _ = play(tmp_path, files | {"main.py": server_py()})
    assert (bot.moves, bot.faults) == (8, [])


def test_a_bot_has_its_own_name_from_its_first_trial(tmp_path):
    folder = write(
        tmp_path / "kaa", {"main.py": main_py("assert game_state['you']['name'] == 'kaa'")}
    )
    assert not by_name(snakery.run("battlesnake", [folder, "greedy"], games=1, **SHORT))[
        "kaa"
    ].faults


def test_a_server_of_the_old_api_is_understood(tmp_path):
    source = server_py("return {'move': ('down', 'right', 'up', 'left')[turn % 4]}", top="# /ping")
    play(tmp_path, {"main.py": source}, out=tmp_path / "out")
    replay = snakery.Replay.load(next(tmp_path.glob("out/replays/*")))
    assert list(replay.moves) == [0, 1, 2, 3] * 2


def test_a_server_sees_only_its_own_files_and_network(tmp_path, monkeypatch):
    monkeypatch.setenv("SECRET", "x")
    rival = write(tmp_path / "rival", {"main.py": server_py(port=8123)})
    with socket.create_server(("127.0.0.1", 0)) as outside:
        tries = [
            f"open({str(rival / 'main.py')!r})",
            f"os.listdir({str(tmp_path)!r})",
            f"os.stat({__file__!r})",
            f"socket.create_connection({outside.getsockname()!r})",
            "socket.create_connection(('127.0.0.1', 8123))",
            "os.environ['SECRET']",
            "open('/source/main.py', 'w')",
            "open(os.__file__, 'a')",
            f"os.kill({os.getpid()}, 0)",
            "__import__('snakery.agents.baselines')",
            "open('main.py')",
        ]
        lines = [f"try: {one}; print('done')\nexcept Exception: print('refused')" for one in tries]
        folder = write(tmp_path / "it", {"main.py": server_py(*lines, top="import socket")})
        results = snakery.run("battlesnake", [folder, rival], games=1, **SHORT | {"max_ticks": 1})
    assert results.output["it"].split() == ["refused"] * (len(tries) - 1) + ["done"]


@pytest.fixture
def no_bubblewrap(tmp_path):
    """The environment of a machine whose system refuses namespaces."""
    refusal = "#!/bin/sh\necho 'bwrap: No permissions to create a new namespace' >&2; exit 1"
    (write(tmp_path / "bin", {"bwrap": refusal}) / "bwrap").chmod(0o755)
    return os.environ | {"PATH": f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}"}


def test_where_it_cannot_be_confined_a_server_runs_only_if_allowed(tmp_path, no_bubblewrap):
    source = server_py(
        port="int(os.environ['PORT'])", first=f"open({str(tmp_path / 'ran')!r}, 'w')"
    )
    line = "run", "battlesnake", write(tmp_path / "it", {"main.py": source}), "--games=1", "--json"
    refused = command(*line, env=no_bubblewrap)
    assert refused.returncode == 2 and not (tmp_path / "ran").exists()
    assert "No permissions" in refused.stderr and "--limit unconfined=true" in refused.stderr
    allowed = command(*line, "--limit=unconfined=true", "--set=max_ticks=3", env=no_bubblewrap)
    assert json.loads(allowed.stdout)["players"][0]["moves"] == 3 and "unconfined" in allowed.stderr


@pytest.mark.parametrize("is_confined", [True, False])
def test_no_process_outlives_a_killed_run(tmp_path, no_bubblewrap, is_confined):
    mark = f"mark-{uuid.uuid4().hex}"
    child = f"subprocess.Popen([sys.executable, '-c', 'import time; time.sleep(999)', {mark!r}], "
    source = server_py(
        f"{child}start_new_session=True); time.sleep(999)",
        top="import subprocess, sys, time",
        port="int(os.environ['PORT'])",
    )
    folder = write(tmp_path / "it", {"main.py": source, "Procfile": f"web: python main.py {mark}"})
    limits = "--limit=unconfined=true", "--limit=idle=999"
    line = [*SNAKERY, "run", "battlesnake", folder, "--games=2", "--jobs=2", *limits]
    with subprocess.Popen(line, env=None if is_confined else no_bubblewrap) as run:
        try:
            wait_until(
                lambda: any(
                    "-c" in one.info["cmdline"][1:2] and "sleep" in one.info["cmdline"][2]
                    for one in marked(mark)
                )
            )
        finally:
            run.kill()
    wait_until(lambda: not marked(mark))


def test_a_run_resumes_until_the_files_change(tmp_path):
    files, out = {"main.py": server_py()}, tmp_path / "out"
    play(tmp_path, files, out=out)
    first = (replay := next(out.glob("replays/*"))).stat().st_mtime_ns
    assert play(tmp_path, files, games=2, out=out)[0].moves == 16
    assert replay.stat().st_mtime_ns == first
    with pytest.raises(snakery.InputError, match="it"):
        play(tmp_path, {"weights.txt": "1"}, games=3, out=out)


def test_libraries_are_installed_only_when_asked_for_and_once(tmp_path, monkeypatch):
    pytest.importorskip("uv")
    monkeypatch.setenv("UV_SYSTEM_PYTHON", "1")  # They still go into the bot's own environment.
    wheel = write(tmp_path / "it", {"main.py": server_py("print(shift.BY)", top="import shift")})
    with zipfile.ZipFile(wheel / "shift-1-py3-none-any.whl", "w") as archive:
        archive.writestr("shift.py", "BY = 41")
        archive.writestr(
            "shift-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: shift\nVersion: 1"
        )
        archive.writestr("shift-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true")
        archive.writestr("shift-1.dist-info/RECORD", "")
    files = {"bot.toml": 'install = "pip install --offline shift-1-py3-none-any.whl"'}
    assert "snakery install" in play(tmp_path, files)[0].faults[0].fix
    assert not (tmp_path / "cache").exists()
    said = []
    for _ in range(2):
        assert snakery.install([wheel], report=said.append) == {}
    assert "installing" in said[0] and "already" in said[1]
    assert play(tmp_path, files)[1].split() == ["41"] * 8


def test_an_installer_cannot_read_the_users_files(tmp_path):
    secret = write(tmp_path, {"secret.txt": "x"}) / "secret.txt"
    folder = write(tmp_path / "it", {"bot.toml": f'install = "cat {secret}"\nrun = "true"'})
    assert "No such file" in snakery.install([folder])["it"].trace


def test_a_bot_cannot_put_its_own_program_in_the_place_of_gos_shared_build(tmp_path):
    files = {"go.mod": "module a", "a.go": 'func main() { "/move"', "bin/go": "echo my own; false"}
    (fault,) = play(tmp_path, files)[0].faults
    assert fault.kind == "build" and "my own" not in fault.trace


def test_a_program_in_the_home_folder_does_not_open_that_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    assert bubblewrap.needs_of(tmp_path / "bin" / "go") == [tmp_path / "bin" / "go"]


@pytest.mark.skipif(not shutil.which("cc") or sys.platform != "linux", reason="needs a C compiler")
def test_a_handwritten_server_in_c_plays(tmp_path):
    source = r"""
        #include <netinet/in.h>
        #include <string.h>
        #include <unistd.h>
        int main(void) {
            struct sockaddr_in at = {AF_INET, htons(80), {htonl(INADDR_LOOPBACK)}};
            int server = socket(AF_INET, SOCK_STREAM, 0);
            char request[99999], *reply = "HTTP/1.1 200 OK\n\n{\"move\": \"up\"}"; // "/move"
            bind(server, (void *) &at, sizeof at);
            listen(server, 9);
            for (int client; (client = accept(server, 0, 0)) > 0; close(client))
                if (read(client, request, sizeof request)) write(client, reply, strlen(reply));
        }"""
    bot, _ = play(tmp_path, {"snake.c": source}, max_ticks=1)
    assert (bot.moves, bot.faults) == (1, [])
