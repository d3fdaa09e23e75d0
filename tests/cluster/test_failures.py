"""Workers that die or come late, lost schedulers, wrong addresses and versions, and Ctrl-C."""

import json
import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import CLASS, ROOT, SIGKILL, SNAKERY, bot, command, wait_until, write

import snakery
from snakery import InputError
from snakery.parallel import open_pool, task_process

ONE_THREAD = ["--nthreads", "1", "--no-nanny"]
GAMES = 60


def start(*arguments):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen([*SNAKERY, *map(str, arguments)], **pipes)


def test_a_run_outlives_its_worker_and_resumes_after_its_scheduler(own_cluster, cluster, home):
    write(home, {"ada/submission.py": bot(top="import time; time.sleep(0.03)")})
    arguments = ["run", "sneks", "ada", CLASS / "drunk", "--games", GAMES, "--seed", 5, "--json"]
    arguments += ["--set", "turn_limit=20"]

    def stored():
        return len(list(home.glob("out/replays/*.replay")))

    first = own_cluster.add_worker(*ONE_THREAD)
    with start(*arguments, "--out", "out", "--cluster", own_cluster.address) as run:
        try:
            wait_until(stored)
            first.kill()
            wait_until(
                lambda: not own_cluster.task_processes() and not own_cluster.client.nthreads(), 40
            )
            before = stored()
            own_cluster.add_worker(*ONE_THREAD)
            wait_until(lambda: stored() > before + 9)
            own_cluster.client.close()
            own_cluster.scheduler.kill()
            _, errors = run.communicate(timeout=60)
        finally:
            run.kill()
    assert run.returncode == 2 and stored() < GAMES
    assert errors.startswith("Error: Lost the Dask scheduler") and errors.count("\n") == 1, errors
    wait_until(lambda: not own_cluster.task_processes(), 40)

    resumed = command(*arguments, "--out", "out", "--cluster", cluster.address)
    assert (
        json.loads(resumed.stdout)["players"] == json.loads(command(*arguments).stdout)["players"]
    )
    assert stored() == GAMES


def test_a_late_worker_counts_and_a_frozen_scheduler_is_given_up(own_cluster, monkeypatch):
    def sleepy_parent(_):
        time.sleep(0.1)
        return os.getppid()

    own_cluster.add_worker(*ONE_THREAD)
    monkeypatch.setattr("snakery.parallel.cluster.CONNECT_SECONDS", 3)
    with pytest.raises(InputError, match="Lost"), open_pool(executor=own_cluster.address) as pool:
        own_cluster.add_worker(*ONE_THREAD)
        wait_until(lambda: pool.size == 2)
        wait_until(lambda: len(set(pool.map(sleepy_parent, range(6)))) == 2)
        for name in ("SILENCE_SECONDS", "CLOSE_SECONDS"):
            monkeypatch.setattr(f"snakery.parallel.cluster.{name}", 0.2)
        own_cluster.client.close()
        own_cluster.scheduler.suspend()
        list(pool.map(abs, [1]))


def test_a_task_whose_process_is_killed_is_done_again(cluster):
    def die_once(mark):
        if not mark.exists():
            mark.touch()
            os._exit(1)
        return "done"

    with open_pool(executor=cluster.client) as pool:
        assert list(pool.map(die_once, [cluster.folder / "died"])) == ["done"]
        with pytest.raises(InputError, match="was killed"):
            list(pool.map(signal.raise_signal, [signal.SIGKILL]))


def test_a_worker_with_a_full_disk_deletes_only_its_own_folder(tmp_path, monkeypatch):
    system = write(tmp_path / "system", {"someone's.txt": "precious"})
    monkeypatch.setenv("TEMP", str(system))
    monkeypatch.setattr("tempfile.tempdir", str(system))
    # Its own folder takes no file, so `tempfile` would pass over it to the system's.
    full_disk = f"""
import os, tempfile
tempfile._candidate_tempdir_list = lambda: [os.environ["TMPDIR"], {str(system)!r}]
def refuse(path, *rest, open=os.open, **options):
    if os.path.dirname(path) == os.environ["TMPDIR"]:
        raise OSError(28, "No space left on device")
    return open(path, *rest, **options)
os.open = refuse
"""
    monkeypatch.setattr(task_process, "SCRIPT", full_disk + task_process.SCRIPT)
    with ThreadPoolExecutor(1) as executor, open_pool(executor=executor) as pool:
        assert list(pool.map(abs, [-1])) == [1]
        with pytest.raises(OSError, match=r"No space left on device \(on the worker .+\)"):
            list(pool.map(lambda _: tempfile.mkstemp(), [0]))
    assert [path.name for path in system.iterdir()] == ["someone's.txt"]


def test_a_workers_own_failure_is_not_blamed_on_the_scheduler(own_cluster):
    own_cluster.add_worker(*ONE_THREAD)
    own_cluster.client.run(exec, f"import tempfile; tempfile.tempdir = '{own_cluster.folder}/gone'")
    with pytest.raises(InputError, match=r"The worker on .* cannot start .*No such file.*gone"):
        snakery.run("classic", "greedy", executor=own_cluster.address)


@pytest.mark.parametrize("how", [signal.SIGINT, SIGKILL], ids=["ctrl-c", "kill"])
def test_stopping_leaves_nothing_on_the_workers(cluster, home, how):
    write(home, {"ada/submission.py": bot("while True: pass")})
    with start("run", "sneks", "ada", "--limit", "bank=999", "--cluster", cluster.address) as run:
        try:
            # Each of the two threads has a task process, a fork server and a bot.
            wait_until(lambda: len(cluster.task_processes()) == 6)
            run.send_signal(how)
            assert "Traceback" not in run.communicate(timeout=30)[1]
        finally:
            run.kill()
    wait_until(cluster.is_clean, 15)


def test_no_workers_or_another_version_is_refused_at_once(own_cluster, tmp_path, monkeypatch):
    monkeypatch.setattr("snakery.parallel.cluster.FIRST_WORKER_SECONDS", 0.1)
    with pytest.raises(InputError, match=f"no workers.*dask worker {own_cluster.address}"):
        open_pool(executor=own_cluster.address)

    shutil.copytree(ROOT / "src/snakery", tmp_path / "other/snakery")
    metadata = "Name: snakery\nVersion: 9.9"
    write(tmp_path, {"other/snakery-9.9.dist-info/METADATA": metadata})
    first = own_cluster.add_worker(*ONE_THREAD)
    with open_pool(executor=own_cluster.client) as pool:
        first.kill()
        wait_until(lambda: not own_cluster.client.nthreads())
        own_cluster.add_worker(*ONE_THREAD, PYTHONPATH=str(tmp_path / "other"))
        with pytest.raises(InputError, match=r"A worker on .* has Snakery 9\.9"):
            list(pool.map(abs, [1]))
    with pytest.raises(InputError, match=r"The worker tcp:.* has Snakery 9\.9"):
        open_pool(executor=own_cluster.address)

    own_cluster.client.run(exec, "import sys; sys.modules['snakery.parallel.pickling'] = None")
    with pytest.raises(InputError, match=r"The worker tcp:.* has no Snakery"):
        open_pool(executor=own_cluster.address)


@pytest.mark.parametrize("listening", [False, True], ids=["closed", "silent"])
def test_an_unreachable_address_is_refused_soon(listening, monkeypatch, caplog):
    monkeypatch.setattr("snakery.parallel.cluster.CONNECT_SECONDS", 0.3)
    with socket.socket() as port:
        port.bind(("127.0.0.1", 0))
        if listening:
            port.listen()
        address, began = f"127.0.0.1:{port.getsockname()[1]}", time.monotonic()
        with pytest.raises(InputError, match=f"No Dask scheduler answers at {address}"):
            snakery.run("classic", "greedy", executor=address)
    assert time.monotonic() - began < 15 and not caplog.text


@pytest.mark.parametrize(
    "executor", ["127.0.0.1", "127.0.0.1:port", "127.0.0.1:99999", "http://127.0.0.1:x", "", 4]
)
def test_what_is_no_address_is_refused(executor):
    with pytest.raises(InputError, match="scheduler's address"):
        snakery.run("classic", "greedy", executor=executor)


def test_a_schedulers_other_ports_and_its_workers_are_not_taken_for_it(cluster, monkeypatch):
    monkeypatch.setattr("snakery.parallel.cluster.CONNECT_SECONDS", 0.3)
    web_port = cluster.client.scheduler_info()["services"]["dashboard"]
    for address in (f"127.0.0.1:{web_port}", *cluster.client.nthreads()):
        with pytest.raises(InputError, match="No Dask scheduler answers"):
            open_pool(executor=address)


def test_debugging_stays_at_home():
    with ThreadPoolExecutor() as pool, pytest.raises(InputError, match="--debug"):
        snakery.run("classic", "greedy", debug=True, executor=pool)
