import pytest

from snakery.envs import SnakeEnv, SnakeVectorEnv, SneksParallelEnv


@pytest.fixture(autouse=True)
def no_pauses(monkeypatch):
    for env in (SnakeEnv, SnakeVectorEnv, SneksParallelEnv):
        monkeypatch.setitem(env.metadata, "render_fps", 10_000)
