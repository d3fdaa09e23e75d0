import os
import shutil
from pathlib import Path

import hypothesis
import pytest
from pages import missing
from support import SYSTEMS, WINDOWS, skip_unless

from snakery.core.compiler.cache import cache_folder
from snakery.rules.sneks.settings import in_force

BROWSERS = ("chromium", "chromium-browser", "google-chrome")

hypothesis.settings.register_profile("snakery", derandomize=True, deadline=None, database=None)
hypothesis.settings.load_profile("snakery")
hypothesis.settings.register_profile("soak", derandomize=False, max_examples=2000)

if not SYSTEMS["linux"]:
    os.environ.update(SNAKERY_NO_DESKTOP="1", SNAKERY_UNCONFINED="1")  # The bots are our own.


def pytest_runtest_setup(item):
    for system in filter(item.get_closest_marker, SYSTEMS):
        skip_unless(system)


@pytest.fixture(scope="session", autouse=WINDOWS)
def own_app_data(tmp_path_factory):
    """Windows ignores XDG_DATA_HOME, by which tests keep away from the user's high scores."""
    os.environ["SNAKERY_CACHE"] = str(cache_folder().parent)
    os.environ["WIN_PD_OVERRIDE_LOCAL_APPDATA"] = str(tmp_path_factory.mktemp("data"))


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


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=60_000)  # The usual 5 s is too short on a busy machine.
    with sync_playwright() as playwright:
        paths = [*filter(None, map(shutil.which, BROWSERS)), playwright.chromium.executable_path]
        if not Path(paths[0]).exists():
            missing("there is no browser: install Chromium, or run `playwright install chromium`")
        yield playwright.chromium.launch(executable_path=paths[0])


@pytest.fixture
def page(browser):
    page, errors = browser.new_page(color_scheme="dark"), []
    page.on("console", lambda message: message.type == "error" and errors.append(message.text))
    page.on("pageerror", lambda error: errors.append(error))
    yield page
    page.close()
    assert not errors
