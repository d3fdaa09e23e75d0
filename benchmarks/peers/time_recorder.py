"""Print the seconds a frame that recording adds in sneks-engine: BOT_FOLDER COPIES TICKS."""

import random
import sys
import tempfile
import time
from pathlib import Path

from sneks.engine.config.graphics import GraphicsConfig
from sneks.engine.graphics import Graphics
from sneks.games.classic.config import ClassicConfig
from sneks.games.classic.world import Classic

spent = 0.0


def timed(method):
    def run(*arguments, **keywords):
        global spent
        began = time.perf_counter()
        method(*arguments, **keywords)
        spent += time.perf_counter() - began

    return run


# Painting, saving the pictures and encoding them count. Playing the game does not.
Graphics.paint, Graphics.end = timed(Graphics.paint), timed(Graphics.end)
random.seed(0)
with tempfile.TemporaryDirectory() as folder:
    graphics = GraphicsConfig(
        headless=True, record=True, record_prefix=folder, step_delay=0, end_delay=0
    )
    world = Classic(
        ClassicConfig(
            graphics=graphics,
            registrar_prefix=sys.argv[1],
            registrar_submission_sneks=int(sys.argv[2]),
            turn_limit=int(sys.argv[3]),
        )
    )
    world.run()
    assert any(Path(folder).glob("movies/*.mp4"))
print(spent / world.steps)
