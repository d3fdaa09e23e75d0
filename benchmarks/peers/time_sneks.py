"""Print sneks-engine's bot moves a second: time_sneks.py MODE BOT_FOLDER COPIES SECONDS."""

import importlib
import sys
import time

from sneks.engine.config.graphics import GraphicsConfig
from sneks.engine.entity.snek import SnekEntity

mode, folder, copies, seconds = sys.argv[1], sys.argv[2], int(sys.argv[3]), float(sys.argv[4])
world_class = getattr(importlib.import_module(f"sneks.games.{mode}.world"), mode.title())
config = getattr(importlib.import_module(f"sneks.games.{mode}.config"), f"{mode.title()}Config")(
    graphics=GraphicsConfig(display=False),
    registrar_prefix=folder,
    registrar_submission_sneks=copies,
)
moves, began = 0, time.perf_counter()
while time.perf_counter() - began < seconds:
    world = world_class(config)
    world.run()
    sneks = [entity for entity in world.entities if isinstance(entity, SnekEntity)]
    moves += sum(snek.steps + snek.count_ended + snek.ended_this_step for snek in sneks)
print(moves / (time.perf_counter() - began))
