"""What the tests of Battlesnake share: positions, bots' files and small servers."""

import http.client
import json
import subprocess
import sys
import textwrap
import threading
from contextlib import closing, contextmanager, suppress
from http.server import BaseHTTPRequestHandler, HTTPServer, ThreadingHTTPServer
from urllib.parse import urlsplit

from support import stop

import snakery


def points(pairs):
    return [{"x": x, "y": y} for x, y in pairs]


def request(*bodies, food=(), hazards=(), health=(), size=(7, 7), turn=0):
    healths = [*health, *[100] * len(bodies)]
    snakes = [
        {"id": str(seat), "name": f"s{seat}", "health": healths[seat], "body": points(body)}
        for seat, body in enumerate(bodies)
    ]
    board = {"width": size[0], "height": size[1], "snakes": snakes}
    board |= {"food": points(food), "hazards": points(hazards)}
    return {"turn": turn, "board": board, "you": snakes[0]}


def position(*bodies, settings=(), **parts):
    """A game in which no food appears, unless `settings` name a map."""
    settings = {"map": "empty", **dict(settings)}
    return snakery.make("battlesnake", 0, position=request(*bodies, **parts), **settings)


def circling(turn):
    """The move that keeps a snake in a square, from any of the usual starts."""
    return ("up", "right", "down", "left")[turn % 4]


def main_py(*lines, top="", info='{"color": "#ff0080"}'):
    """A bot that circles, after running `lines`. The first of those is line 7."""
    body = textwrap.indent("\n".join(lines), "    ")
    return (
        f"{top}\n"
        f"def info(): return {info}\n"
        "def start(game_state): pass\n"
        "def end(game_state): pass\n"
        "def move(game_state):\n"
        "    turn = game_state['turn']\n"
        f"{body}\n"
        "    return {'move': ('up', 'right', 'down', 'left')[turn % 4]}\n"
    )


@contextmanager
def serving(player, *changes):
    """`snakery serve` as a process. `changes` are statements that shorten its limits."""
    imports = "from snakery.cli import main", "from snakery.serve import server, sessions"
    program = "\n".join([*imports, *changes, "main()"])
    line = [sys.executable, "-c", program, "serve", str(player), "--port", "0"]
    with subprocess.Popen(
        line, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as server:
        try:
            server.url = server.stdout.readline().strip()
            yield server
        finally:
            stop(server)
            server.printed, server.said = server.communicate(timeout=60)
    assert "Traceback" not in server.said


def call(server, path, body=None, **options):
    """The answer's JSON, or its status if that is not 200."""
    with closing(http.client.HTTPConnection(urlsplit(server.url).netloc, timeout=60)) as connection:
        sent = json.dumps(body) if isinstance(body, dict) else body
        connection.request("GET" if body is None else "POST", path, sent, **options)
        reply = connection.getresponse()
        return json.load(reply) if reply.status == 200 else reply.status


class Handler(BaseHTTPRequestHandler):
    """It circles, and logs each request. `server.on_move` may answer in its place."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        self.server.log.append((self.path, None, self.client_address))
        self.reply(self.server.info)

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.log.append((self.path, body, self.client_address))
        turn = json.loads(body)["turn"]
        if "/move" not in self.path or not self.server.on_move(self, turn):
            self.reply({"move": circling(turn), "shout": f"turn {turn}"})

    def reply(self, content, status=200, **headers):
        body = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.send_response_only(status)
        for name, value in {"Content-Length": len(body), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)
        return True

    def handle(self):
        with suppress(ConnectionError):
            super().handle()


@contextmanager
def bot_server(on_move=lambda handler, turn: None, threaded=True, **info):
    with (ThreadingHTTPServer if threaded else HTTPServer)(("127.0.0.1", 0), Handler) as server:
        server.on_move, server.log, server.info = on_move, [], {"apiversion": "1", **info}
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
