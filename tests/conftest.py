import hypothesis
import pytest

from snakery.rules.sneks.config import in_force

hypothesis.settings.register_profile("snakery", derandomize=True, deadline=None, database=None)
hypothesis.settings.load_profile("snakery")
hypothesis.settings.register_profile("soak", derandomize=False, max_examples=2000)


@pytest.fixture(autouse=True)
def no_config_left_over():
    yield
    in_force.last_built = None
    in_force.update()


@pytest.fixture(autouse=True)
def no_desktop(monkeypatch):
    """Or else every world that a test runs would open a window."""
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "SDL_VIDEODRIVER"):
        monkeypatch.delenv(name, raising=False)
