import pytest
from pages import LONG_NAME
from playwright.sync_api import expect
from support import CLASS, ROOMIEST, bot, write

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


@pytest.fixture(scope="session")
def class_folder(tmp_path_factory):
    """Two games of 60 sneks. One has a very long name, and `faulty` fails at tick 6."""
    folder = tmp_path_factory.mktemp("class")
    source = bot("self.turn += 1", "assert self.turn < 7", ROOMIEST)
    players = {f"Student number {n}": ("greedy", "random")[n % 2] for n in range(58)}
    players |= {LONG_NAME: "floodfill", "faulty": write(folder, {"bot.py": source}) / "bot.py"}
    options = {"games": 2, "seats": 60, "seed": 1, "jobs": 1, "turn_limit": 30}
    snakery.run("sneks", players, out=folder / "results", **options)
    return folder / "results"


@pytest.fixture
def show(page, tmp_path):
    """Opens a replay's exported page with no network."""

    def show(replay, fragment="tick=0", **options):
        snakery.record(replay, tmp_path / "game.html", **options)
        page.context.set_offline(True)
        page.goto(f"{(tmp_path / 'game.html').as_uri()}#{fragment}")
        expect(page.locator("#news")).to_be_hidden()

    return show
