"""The fork server, which starts the workers for all the threads of a process."""

from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
from support import bot, by_name, write

import snakery
from snakery.players.sandbox import transport


def test_a_run_that_ends_leaves_another_threads_bots_alone(tmp_path):
    folder = write(tmp_path / "ada", {"submission.py": bot()})
    before = psutil.Process().children()

    def run(*others):
        return snakery.run("sneks", [folder, *others], games=1, seed=0, jobs=1, turn_limit=4)

    class Interrupter(snakery.Agent):
        def move(self, game, seat=0):
            if game.ticks == 2:
                with ThreadPoolExecutor() as pool:
                    assert pool.submit(run).result().players[0].faults == []
            return "up"

    ada = by_name(run(Interrupter()))["ada"]
    assert (ada.faults, ada.mean["ticks"]) == ([], 4)
    assert set(psutil.Process().children()) <= set(before)


@pytest.mark.posix
def test_no_bot_is_blamed_when_the_fork_server_dies(tmp_path):
    class Killer(snakery.Agent):
        def move(self, game, seat=0):
            for child in psutil.Process().children():
                if game.ticks == 2 and "snakery.worker.fork_server" in str(child.cmdline()):
                    child.kill()
            return "up"

    players = [write(tmp_path, {"submission.py": bot()}), Killer()]
    with pytest.raises(snakery.InputError, match="Bots cannot be run"):
        snakery.run("sneks", players, games=1, seed=0, jobs=1, turn_limit=9)


@pytest.mark.posix
def test_a_bot_that_the_system_kills_for_memory_is_not_blamed(tmp_path, monkeypatch):
    write(tmp_path, {"submission.py": bot("os.kill(os.getpid(), 9)", top="import os")})
    (fault,) = snakery.run("sneks", tmp_path, games=1, jobs=1).players[0].faults
    if fault.kind == "forbidden":
        pytest.skip("a bot cannot signal itself here")
    monkeypatch.setattr(transport, "out_of_memory_kills", lambda: 10**9)
    with pytest.raises(snakery.InputError, match="ran out of memory"):
        snakery.run("sneks", tmp_path, games=1, jobs=1)
