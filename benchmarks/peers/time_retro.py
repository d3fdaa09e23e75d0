"""Print the steps a second of retro-games' Snake, headless, as a short snake runs in circles."""

import itertools
import time

from retro.examples.snake import create_game
from retro.input import ProgrammaticInput

STEPS = 100  # its snake starves soon after

steps, spent = 0, 0.0
while spent < 2:
    game = create_game()
    game.input_source = keys = ProgrammaticInput()
    game.start()
    turns = itertools.cycle(["KEY_RIGHT", "KEY_DOWN", "KEY_LEFT", "KEY_UP"])
    began = time.perf_counter()
    for key in itertools.islice(turns, STEPS):
        keys.press(key)
        game.step()
        steps += 1
        if not game.playing:
            break
    spent += time.perf_counter() - began
print(steps / spent)
