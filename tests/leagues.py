"""A real league on loopback, and clients that use it as a browser would."""

import base64
import html
import io
import re
import signal
import sqlite3
import subprocess
import sys
import time
import zipfile
import zlib
from contextlib import closing, suppress

import httpx2
import psutil
from support import skip_unless, wait_until

TINY = ["turn_limit=40", "world.rows=12", "world.columns=16", "world.food_count=8"]
SETTINGS = [f"--set={setting}" for setting in TINY]
SOON_SETTLED = (
    "from snakery.league.ladder import records; records.WINDOW = 20; "
    "from snakery.cli import main; main()"
)
"""The command, with a ladder that rests after 20 games each, so that it spares the tests' CPU."""


class League:
    def __init__(self, folder, *arguments, game="sneks", port=0, goals="none"):
        skip_unless("linux")
        self.folder, self._log = folder, folder.with_name(f"{folder.name}.log")
        settings = (SETTINGS if game == "sneks" else []) + (["--goals", goals] if goals else [])
        line = [sys.executable, "-c", SOON_SETTLED, "league", folder, "--game", game, "--jobs=1"]
        with self._log.open("w") as log:
            line = [str(word) for word in (*line, "--port", port, *settings, *arguments)]
            self.process = psutil.Popen(line, stdout=log, stderr=subprocess.STDOUT)
        self._wait_for_links(lambda: self.log)

    def _wait_for_links(self, printed):
        wait_until(lambda: "Ctrl-C stops" in self.log or self.process.poll() is not None)
        assert self.process.poll() is None, self.log
        self.links = dict(re.findall(r"^(Organiser|Class).*: (http\S+)", printed(), re.M))
        (self.listener,) = [c.laddr for c in self.process.net_connections() if c.status == "LISTEN"]
        self.url = f"http://127.0.0.1:{self.listener.port}"
        self.origin = self.links["Organiser"].partition("/enter")[0]

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.stop(signal.SIGINT)
        assert "Traceback" not in self.log, self.log

    @property
    def log(self):
        return self._log.read_text()

    def stop(self, how):
        """Signal only the command's own process, and see that all the others end with it."""
        with suppress(psutil.NoSuchProcess):
            family = self.process.children(recursive=True)
            self.process.send_signal(how)
            self.process.wait()
            wait_until(lambda: not any(map(is_alive, family)), 30)

    def visitor(self):
        headers = {"Origin": self.origin}
        return httpx2.Client(
            base_url=self.url, headers=headers, timeout=120, trust_env=False, verify=False
        )

    def enter(self, link):
        client = self.visitor()
        assert client.post("/enter", data={"secret": secret_in(link)}).status_code == 303
        return client

    def organiser(self):
        return self.enter(self.links["Organiser"])

    def student(self, name, code=None):
        client = self.visitor()
        joined = client.post("/join", data={"secret": secret_in(self.links["Class"]), "name": name})
        assert joined.status_code == 303, joined.text
        page = client.get("/bot").text
        client.id, client.link = int(re.search(r'data-player="(\d+)', page)[1]), link_in(page)
        if code:
            assert client.post("/bot/submit", data={"code": code}).status_code == 201
        return client

    def query(self, statement):
        with closing(sqlite3.connect(self.folder / "league.sqlite")) as database:
            return database.execute(statement).fetchall()


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE


def secret_in(link):
    return link.partition("#")[2]


def link_in(page):
    return re.search(r'class="secret">(http\S+#\w+)', page)[1]


def words(response):
    """What a page says, without its markup."""
    return html.unescape(re.sub(r"<[^>]*>", "", response.text))


def everything_in(page):
    """A page's text, with the frames of a game unpacked."""
    packed = re.findall(r'type=\\?"application/octet-stream\\?">([^<]+)', page)
    parts = (zlib.decompress(base64.b64decode(part)).decode() for part in packed)
    return page + "".join(map(everything_in, parts))


def wait_for(client, path, pattern):
    """Keep asking for a page, within the limit on requests, until it matches."""

    def found():
        time.sleep(0.2)
        return re.search(pattern, client.get(path).text)

    return wait_until(found)


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, file in files.items():
            archive.writestr(name, file)
    return content.getvalue()
