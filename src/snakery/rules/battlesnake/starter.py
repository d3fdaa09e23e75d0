"""A bot for `battlesnake`. It also runs on play.battlesnake.com: `python main.py` serves it."""

import random
from typing import Any

STEPS = {"up": (0, 1), "right": (1, 0), "down": (0, -1), "left": (-1, 0)}


def info() -> dict[str, str]:
    return {"apiversion": "1", "color": "#3aa6a6", "head": "default", "tail": "default"}


def start(game_state: dict[str, Any]) -> None:
    """This is called before the first move of a game."""


def end(game_state: dict[str, Any]) -> None:
    """This is called when the game is over."""


def move(game_state: dict[str, Any]) -> dict[str, str]:
    """Take a step that hits nothing, toward the nearest food. (0, 0) is the bottom left."""
    board, head = game_state["board"], game_state["you"]["head"]
    taken = {(part["x"], part["y"]) for snake in board["snakes"] for part in snake["body"][:-1]}
    wraps = "wrapped" in game_state["game"]["ruleset"]["name"]
    steps_to_food = {}
    for name, (right, up) in STEPS.items():
        x, y = head["x"] + right, head["y"] + up
        if wraps:
            x, y = x % board["width"], y % board["height"]
        if 0 <= x < board["width"] and 0 <= y < board["height"] and (x, y) not in taken:
            gaps = [abs(food["x"] - x) + abs(food["y"] - y) for food in board["food"]]
            steps_to_food[name] = min(gaps, default=0) + random.random()
    # Next, keep clear of longer snakes' heads, and of dead ends.
    return {"move": min(steps_to_food, key=lambda name: steps_to_food[name], default="up")}


if __name__ == "__main__":  # Snakery skips this part. Set HOST=0.0.0.0 to be reached from outside.
    import json
    import os
    from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def do_GET(self) -> None:
            self.reply(info())

        def do_POST(self) -> None:
            game_state = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            call = {"start": start, "move": move, "end": end}[self.path.rpartition("/")[2]]
            self.reply(call(game_state))

        def reply(self, answer: object) -> None:
            body = json.dumps(answer or {}).encode()
            self.send_response_only(200)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    address = os.environ.get("HOST", "127.0.0.1"), int(os.environ.get("PORT", "8000"))
    server = ThreadingHTTPServer(address, Handler)
    print(f"Serving at http://{address[0]}:{server.server_port}", flush=True)
    server.serve_forever()
