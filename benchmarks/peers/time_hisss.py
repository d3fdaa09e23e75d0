"""Time four snakes in hisss, with random legal moves: SECONDS [observing | only-observing]

It prints turns a CPU second. With observations, it prints those of living snakes in its best short
burst, as the environments are timed. `only-observing` never steps, so hisss reuses its encodings.
"""

import random
import sys
import time

import hisss

SECONDS, MODE = float(sys.argv[1]), "".join(sys.argv[2:])
BURST_SECONDS = 0.02
game = hisss.BattleSnakeGame(hisss.standard_config())


def play():
    game.reset()
    count, done = 0, False
    while not done:
        count += len(game.get_obs()[0]) if MODE else 1
        _, done, _ = game.step(random.choice(game.available_joint_actions()))
    return count


def rate(seconds):
    count, began = 0, time.process_time()
    while time.process_time() - began < seconds:
        count += len(game.get_obs()[0]) if MODE == "only-observing" else play()
    return count / (time.process_time() - began)


bursts = [BURST_SECONDS] * int(SECONDS / BURST_SECONDS) if MODE else [SECONDS]
print(max(map(rate, bursts)))
