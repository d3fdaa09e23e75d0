"""`snakery submit`, against a real league and against servers that are none."""

import os
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import pytest
from leagues import League, secret_in
from support import bot, write
from terminal import Terminal
from typer.testing import CliRunner

from snakery.cli import app
from snakery.errors import InputError
from snakery.league.client import Link, Links

GOALS = """game = "sneks"
settings = { turn_limit = 5 }
[[goal]]
name = "Last"
measure = "ticks"
at_least = 5
games = 2
[[goal]]
name = "Feast"
measure = "length"
at_least = 6
games = 2
hint = "Look for food."
"""
SECRET = "ab" * 16
WITHOUT_THE_EXTRA = (
    "import sys; sys.modules.update(dict.fromkeys('starlette uvicorn limits idna itsdangerous "
    "markdown_it django_ace python_multipart h11 pycurl'.split())); "
    "from snakery.cli import main; main()"
)


@pytest.fixture(scope="module")
def league(tmp_path_factory):
    folder = write(tmp_path_factory.mktemp("submit"), {"goals.toml": GOALS})
    with League(folder / "league", goals=folder / "goals.toml") as league:
        yield league


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "settings"))
    monkeypatch.delenv("SNAKERY_LINK", raising=False)
    files = {"mine.py": bot(top="import helper"), "helper.py": "", ".env": "", "old.zip": ""}
    return write(tmp_path / "bot", files)


@pytest.fixture
def impostor():
    """It records each request, and sends it on to another of its own pages."""
    asked = []

    class Redirecting(BaseHTTPRequestHandler):
        def do_POST(self):
            asked.append(self.path)
            self.rfile.read(int(self.headers.get("Content-Length", 0)))
            self.send_response(303)
            self.send_header("Location", "/elsewhere")
            self.end_headers()

        do_GET = do_POST

    with HTTPServer(("127.0.0.1", 0), Redirecting) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield SimpleNamespace(url=f"http://127.0.0.1:{server.server_port}", asked=asked)
        server.shutdown()


def submit(*arguments, typed=""):
    return CliRunner().invoke(app, ["submit", *map(str, arguments)], typed, catch_exceptions=False)


def test_it_asks_once_in_secret_and_prints_the_verdicts(league, folder):
    ada, before = league.student("Ada"), sorted(folder.iterdir())
    terminal = Terminal(["submit", folder], {}, (sys.executable, "-c", WITHOUT_THE_EXTRA))
    try:
        terminal.see("Paste your personal link")
        terminal.type(f"{ada.link}\n")
        terminal.see(r"(?s)Version 1 is entered.*met +Last.*MISSED +Feast.*for food.*1 of 2 points")
    finally:
        terminal.close()
    assert secret_in(ada.link).encode() not in terminal.raw and sorted(folder.iterdir()) == before
    assert Links.file().stat().st_mode & 0o077 == 0
    listing = ada.get(f"/players/{ada.id}/versions/1").text
    assert "helper.py" in listing and ".env" not in listing
    assert "helper" not in ada.get("/bot/draft").text

    (folder / "helper.py").write_text("oops")
    broken = submit(folder, "--forget")
    assert broken.exit_code == 1 and "version 1 stays entered" in broken.output
    assert "helper.py:1" in broken.output and not Links.load().by_path


def test_a_link_is_not_handed_in_nor_kept_if_it_fails(league, folder):
    bob = league.student("Bob")
    with pytest.raises(InputError, match=r"does not work.*--new-link"):
        submit(folder, typed=f"{league.url}/enter#{SECRET}")
    write(folder, {"notes.txt": bob.link})
    with pytest.raises(InputError, match=r"notes\.txt holds your personal link"):
        submit(folder, typed=bob.link)
    assert not Links.file().exists() and "Nothing submitted" in bob.get("/bot/status").text


def test_no_redirect_or_proxy_gets_the_link(folder, impostor, monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("http_proxy", impostor.url)  # A proxy would be asked for the whole URL.
    with pytest.raises(InputError, match="leads elsewhere"):
        submit(folder, typed=f"{impostor.url}/enter#{SECRET}")
    assert impostor.asked == ["/enter"]


def test_plain_http_needs_consent_unless_it_stays_on_this_machine(folder, impostor, monkeypatch):
    safe = "https://a.example", "http://localhost:8000", "http://[::1]", "http://127.0.0.1:80"
    for site in (*safe, "http://a.example", "http://127.0.0.1.a.example", "http://192.0.2.1"):
        assert Link.parse(f" {site}/enter#{SECRET}\r\n").can_be_overheard == (site not in safe)
    monkeypatch.setattr(Link, "can_be_overheard", True)
    monkeypatch.setenv("SNAKERY_LINK", f"{impostor.url}/enter#{SECRET}")
    with pytest.raises(InputError, match=r"not encrypted.*--plain-http"):
        submit(folder)
    assert not impostor.asked
    with pytest.raises(InputError, match="leads elsewhere"):
        submit(folder, "--plain-http")


@pytest.mark.parametrize(
    "start", ["", "https://a.example/join#", "https://a@b.example/enter#", "http://a:99999/enter#"]
)
def test_other_text_is_no_link_and_is_not_repeated(start):
    with pytest.raises(InputError, match="not a personal link") as refusal:
        Link.parse(start + SECRET)
    assert SECRET not in str(refusal.value)


def test_a_folder_that_is_no_bot_is_refused_before_anything_is_asked(folder, tmp_path):
    write(folder, {f"data/{n}": "" for n in range(100)} | {"net.pt": ""})
    for path, reason in {
        folder: "may have 100 files",
        folder / "net.pt": "save_model",
        folder / "missing": "There is no",
        folder / ".env": "has no .py, .js or .java file",
        tmp_path: "holds your settings",
    }.items():
        with pytest.raises(InputError, match=reason):
            submit(path)
