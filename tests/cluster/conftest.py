"""Real Dask schedulers and workers, each a process of its own that listens only on loopback."""

import json
import os
import subprocess
import sys
from contextlib import suppress

import distributed
import psutil
import pytest
from support import skip_unless, wait_until

# Dask's own command, in a process that cannot read the folder named first. Nor can its children.
FENCED_DASK = """
import os, pathlib, sys
from snakery.worker.confine import missing_guards
if not missing_guards():
    from landlockpy import AccessFS, AccessNet, Ruleset
    fenced, read = pathlib.Path(sys.argv[1]), AccessFS.READ_FILE | AccessFS.REFER
    with Ruleset(handled_fs=read, handled_net=AccessNet(0)) as rules:
        for step in (fenced, *fenced.parents[:-1]):
            for path in step.parent.iterdir():
                if path != step and path.is_dir() and not path.is_symlink():
                    rules.allow_path(path, read)
        rules.restrict()
os.execv(sys.executable, [sys.executable, "-m", "dask", *sys.argv[2:]])
"""
LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


class Cluster:
    def __init__(self, folder, home):
        skip_unless("posix")
        self.folder, self._home, self._processes = folder, home, []
        (folder / "tmp").mkdir()
        file = folder / "scheduler.json"
        self.scheduler = self._dask("scheduler", "--port", "0", "--scheduler-file", file)
        wait_until(lambda: file.exists() and file.read_text().endswith("}"))
        self.address = json.loads(file.read_text())["address"]
        self.client = distributed.Client(self.address, set_as_default=False, timeout=20)

    def add_worker(self, *options, **environment):
        count = len(self.client.nthreads())
        worker = self._dask("worker", self.address, *options, **environment)
        wait_until(lambda: len(self.client.nthreads()) > count)
        return worker

    def task_processes(self):
        """The processes that the workers have started for Snakery, bots among them."""
        found = []
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                if process.environ().get("TMPDIR", "").startswith(f"{self.folder}/tmp/snakery-"):
                    found.append(process)
        return found

    def tasks_done(self):
        return self.client.run_on_scheduler(lambda dask_scheduler: dask_scheduler.n_tasks)

    def is_clean(self):
        plugins = self.client.run_on_scheduler(
            lambda dask_scheduler: [*dask_scheduler.plugins, *dask_scheduler.worker_plugins]
        )
        busy = any(self.client.processing().values())
        left = [*self.task_processes(), *self.folder.glob("tmp/snakery-*")]
        return not (busy or left or "snakery" in str(plugins))

    def close(self):
        self.client.close()
        for process in self._processes:
            with suppress(psutil.Error):
                for member in [process, *process.children(recursive=True)]:
                    member.kill()
            process.wait()

    def _dask(self, *arguments, **environment):
        command = [sys.executable, "-c", FENCED_DASK, self._home, *arguments, *LOOPBACK]
        environment = os.environ | {"TMPDIR": str(self.folder / "tmp")} | environment
        with (self.folder / "log").open("ab") as log:
            process = psutil.Popen(
                command, cwd=self.folder, env=environment, stdout=log, stderr=subprocess.STDOUT
            )
        self._processes.append(process)
        return process


@pytest.fixture(scope="session")
def homes(tmp_path_factory):
    return tmp_path_factory.mktemp("homes")


@pytest.fixture
def home(homes, tmp_path, monkeypatch):
    """The user's working folder, where no scheduler or worker can read a file."""
    folder = homes / tmp_path.name
    folder.mkdir()
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture(scope="session")
def cluster(tmp_path_factory, homes):
    """With one worker of two threads, a daemonic process under a nanny as by default."""
    cluster = Cluster(tmp_path_factory.mktemp("cluster"), homes)
    try:
        cluster.add_worker("--nthreads", "2")
        yield cluster
    finally:
        cluster.close()


@pytest.fixture
def own_cluster(tmp_path, homes):
    """With no workers, and the test's to break."""
    cluster = Cluster(tmp_path, homes)
    yield cluster
    cluster.close()
