import pytest
from support import CLASS

import snakery


@pytest.fixture(autouse=True)
def own_machine(monkeypatch, tmp_path):
    """No test opens the user's browser, or touches the user's high scores."""
    monkeypatch.delenv("NO_COLOR", raising=False)
    monkeypatch.setenv("BROWSER", "true")
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))


@pytest.fixture(scope="session")
def run_folder(tmp_path_factory):
    """Three games of sneks, in each of which `reckless` dies."""
    folder = tmp_path_factory.mktemp("run") / "results"
    players = ["floodfill", "greedy", "random", CLASS / "reckless"]
    world = {"rows": 24, "columns": 36, "food_count": 12}
    settings = {"world": world, "snek": {"vision_range": 6}, "turn_limit": 200}
    snakery.run("sneks", players, games=3, seed=1, jobs=1, out=folder, settings=settings)
    return folder


@pytest.fixture(scope="session")
def replay_file(run_folder):
    return run_folder / "replays" / "00001-001.replay"
