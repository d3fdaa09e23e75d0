"""Serve a Battlesnake bot with Flask's own server, on loopback: flask_server.py FOLDER."""

import logging
import sys

from flask import Flask, request
from werkzeug.serving import make_server

sys.dont_write_bytecode = True
sys.path.insert(0, sys.argv[1])
bot = __import__("main")

app = Flask("bot")
app.get("/")(lambda: bot.info())


@app.post("/<call>")
def answer(call):
    return getattr(bot, call)(request.get_json()) or "ok"


logging.getLogger("werkzeug").setLevel(logging.ERROR)
server = make_server("127.0.0.1", 0, app, threaded=True)
print(f"http://127.0.0.1:{server.port}", flush=True)
server.serve_forever()
