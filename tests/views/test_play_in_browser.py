"""`snakery play --view browser`, in real Chromium."""

import os
import signal
import subprocess
import sys

import httpx2
import pytest
from playwright.sync_api import expect

from snakery.replay import Replay
from snakery.views.web.play_server import serving_games


def test_a_game_hears_its_keys_and_then_that_its_page_has_gone(capsys, monkeypatch):
    monkeypatch.setattr("webbrowser.open", lambda address: None)
    with (
        serving_games("Snake", 0) as connections,
        httpx2.Client(base_url=capsys.readouterr().out.strip(), trust_env=False) as page,
    ):
        with page.stream("POST", "/play/game"):
            (game := next(connections)).settimeout(60)
            page.post("/play/keys?keys=up,left")
            assert game.recv(100) == b"up\nleft\n"
        assert game.recv(100) == b""
        connections.close()


@pytest.mark.posix
def test_two_quick_keys_the_autopilot_and_a_saved_game(browser, tmp_path):
    saved = tmp_path / "mine.replay"
    line = [sys.executable, "-m", "snakery", "play", "--view=browser", "--save", saved, "--speed=2"]
    line.append("--set=position=. . . @\n. . . .\n. r > .")
    no_desktop = {"DISPLAY": "", "WAYLAND_DISPLAY": "", "XDG_DATA_HOME": str(tmp_path)}
    with (
        subprocess.Popen(line, stdout=subprocess.PIPE, env=os.environ | no_desktop) as play,
        browser.new_context() as context,
    ):
        try:
            tab = context.new_page()
            tab.goto(play.stdout.readline().decode())
            status = tab.locator("#play-status")
            expect(status).to_contain_text("to start")
            tab.keyboard.press("h")
            expect(status).to_contain_text("Autopilot")
            tab.keyboard.press("r")
            expect(status).to_contain_text("to start")
            tab.keyboard.press("ArrowUp")
            tab.keyboard.press("a")
            expect(status).to_contain_text("Game over (wall)")
        finally:
            play.send_signal(signal.SIGINT)
    heads = [frame.figures[0].cells[0] for frame in Replay.from_bytes(saved.read_bytes()).frames()]
    assert play.returncode == 0 and heads[:4] == [10, 6, 5, 4]
