"""Print the turns a CPU second of four snakes in hisss, with random legal moves: SECONDS."""

import random
import sys
import time

import hisss

game = hisss.BattleSnakeGame(hisss.standard_config())
turns, began = 0, time.process_time()
while time.process_time() - began < float(sys.argv[1]):
    game.reset()
    done = False
    while not done:
        _, done, _ = game.step(random.choice(game.available_joint_actions()))
        turns += 1
print(turns / (time.process_time() - began))
