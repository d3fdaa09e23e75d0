"""The viewer's and the library's main behaviour in Firefox, which Marionette drives."""

import shutil
import socket

import pytest
from marionette_driver import By, Wait
from marionette_driver.keys import Keys
from marionette_driver.marionette import Marionette
from pages import PIXELS, missing

from snakery import Replay
from snakery.views.web.server import folder_app, serving


@pytest.fixture
def firefox(tmp_path):
    if not (program := shutil.which("firefox-esr") or shutil.which("firefox")):
        missing("there is no Firefox")
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    options = {"headless": True, "workspace": str(tmp_path), "gecko_log": str(tmp_path / "log")}
    browser = Marionette(port=port, bin=program, **options)
    browser.start_session()
    yield browser
    browser.quit()
    browser.cleanup()


def test_a_visit_from_the_report_to_the_end_of_a_game(firefox, run_folder, replay_file):
    def find(selector):
        return Wait(firefox, 30).until(lambda _: firefox.find_elements(By.CSS_SELECTOR, selector))

    def shows(selector, words):
        Wait(firefox, 30).until(lambda _: words in find(selector)[0].text, message=words)

    def press(key):
        firefox.actions.sequence("key", "keys").key_down(key).key_up(key).perform()

    def brightness():
        spots = [[x / 20, y / 20] for x in range(20) for y in range(20)]
        colors = firefox.execute_script(f"return ({PIXELS})(arguments[0])", [spots], sandbox=None)
        return sum(map(sum, colors))

    *_, last = Replay.load(replay_file).frames()
    with serving(folder_app(run_folder, {}, None), 0) as report:
        firefox.navigate(report)
        find("nav a")[0].click()
        shows("#count", "3 of 3")
        game = find("tbody a")[0].get_property("href")
        firefox.navigate(f"{game}#tick=20&follow=floodfill")
        shows("#tick", "20 / 200")
        press(Keys.ARROW_RIGHT)
        firefox.refresh()
        shows("#tick", "21 / 200")
        shows("#snakes [aria-pressed=true]", "floodfill")
        dimmed = brightness()
        find("#sight")[0].click()
        assert (clear := brightness()) > dimmed
        press("t")
        assert not 0.5 < brightness() / clear < 2
        press(Keys.END)
        shows("#winner", last.result[0].name)
        names = [row.get_property("textContent") for row in find("#snakes .name")]
        assert names == [f"{one.place}. {one.name}" for one in last.result]
        firefox.navigate(report)
    shows("#stopped", "Snakery has stopped")
