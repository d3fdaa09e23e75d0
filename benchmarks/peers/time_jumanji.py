"""Print the steps a CPU second of Jumanji's Snake under random actions: GAMES SIDE

It gets the best of the ways to run it: either autoreset wrapper, called a step at a time or
scanned inside one compiled call.
"""

import sys
import time

import jax
from jumanji.environments import Snake
from jumanji.wrappers import AutoResetWrapper, VmapAutoResetWrapper, VmapWrapper

GAMES, SIDE = map(int, sys.argv[1:3])
STEPS = 20
SECONDS = 1


def rate(env, scanned):
    start = jax.jit(env.reset)(jax.random.split(jax.random.PRNGKey(0), GAMES))
    actions = jax.random.randint(jax.random.PRNGKey(1), (STEPS, GAMES), 0, 4)
    step, rows = jax.jit(env.step), list(actions)

    def one_by_one(carried):
        for row in rows:
            carried = step(carried[0], row)
        return carried

    @jax.jit
    def scan(carried):
        return jax.lax.scan(lambda last, row: (env.step(last[0], row), None), carried, actions)[0]

    play = scan if scanned else one_by_one
    carried, best = jax.block_until_ready(play(start)), 0
    until = time.process_time() + SECONDS
    while (began := time.process_time()) < until:
        carried = jax.block_until_ready(play(carried))
        best = max(best, STEPS * GAMES / (time.process_time() - began))
    return best


snake = Snake(SIDE, SIDE)
envs = VmapWrapper(AutoResetWrapper(snake)), VmapAutoResetWrapper(snake)
rates = [rate(env, scanned) for env in envs for scanned in (False, True)]
print(*map(round, rates), max(rates))
