"""Bots that are servers, for tests. They need only Python's standard library."""

import shutil

import pytest
from battlesnakes import main_py
from pages import missing
from support import skip_unless

from snakery.players.servers.bubblewrap import why_no_confinement

SERVE = """
import http.server, json, os

class Handler(http.server.BaseHTTPRequestHandler):
    protocol_version = "{protocol}"

    def do_GET(self):
        self.reply(info())

    def do_POST(self):
        global request
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.reply(globals()[self.path.rpartition("/")[2]](request))

    def reply(self, answer):
        body = json.dumps(answer).encode()
        self.send_response_only(200)
        self.send_header("Content-Length", len(body))
        self.end_headers()
        self.wfile.write(body)

if __name__ == "__main__":
    {first}
    http.server.HTTPServer(("127.0.0.1", {port}), Handler).serve_forever()
"""


def server_py(*lines, top="", first="pass", port=8080, protocol="HTTP/1.1"):
    """`main_py` as a server on a fixed port. `first` is run only when that starts."""
    return main_py(*lines, top=top) + SERVE.format(first=first, port=port, protocol=protocol)


def need_confinement():
    skip_unless("linux")
    if why := why_no_confinement():
        missing(why)


def need_language(name):
    need_confinement()
    if name == "javascript" and not shutil.which("node"):
        missing("Node.js is not installed")
    if name == "java" and not shutil.which("javac"):
        pytest.skip("needs a JDK")
