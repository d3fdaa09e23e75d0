"""Searching a board, for the reference bots of all three games."""

import functools


@functools.cache
def neighbours(width, height, wrap=False):
    def beside(x, y):
        around = [(x, y + 1), (x + 1, y), (x, y - 1), (x - 1, y)]
        if wrap:
            return [(x % width, y % height) for x, y in around]
        return [(x, y) for x, y in around if 0 <= x < width and 0 <= y < height]

    return {(x, y): beside(x, y) for x in range(width) for y in range(height)}


def distances(beside, start, blocked):
    """The steps from `start` to each cell that can be reached."""
    steps, queue = {start: 0}, [start]
    for cell in queue:
        for other in beside[cell]:
            if other not in steps and other not in blocked:
                steps[other] = steps[cell] + 1
                queue.append(other)
    return steps


def reaches_tail(beside, start, body, blocked):
    return body[-1] in distances(beside, start, blocked - {body[-1]})


def territory(beside, bodies):
    """For each of two snakes, the cells that it reaches first. Tails move out of the way."""
    opens_at = {cell: n for body in bodies for n, cell in enumerate(reversed(body), 1)}
    seen, won = {body[0] for body in bodies}, (set(), set())
    fronts, step = [{body[0]} for body in bodies], 0
    while any(fronts):
        step += 1
        own, other = (
            {n for cell in front for n in beside[cell] if opens_at.get(n, 0) <= step} - seen
            for front in fronts
        )
        seen |= own | other
        longer = len(bodies[0]) - len(bodies[1])
        fronts = own if longer > 0 else own - other, other if longer < 0 else other - own
        won[0].update(fronts[0])
        won[1].update(fronts[1])
    return won


def worst_lead(beside, bodies, step, replies, food):
    """How far ahead in territory and food a step leaves a snake, after the rival's best reply."""

    def lead(reply):
        if step == reply:
            return 1000 if len(bodies[0]) > len(bodies[1]) else -1000
        moved = [
            [head, *body[:-1], *body[-2:-1] * (head in food)]
            for head, body in zip((step, reply), bodies, strict=True)
        ]
        own, other = territory(beside, moved)
        meals = 2 * ((step in food) - (reply in food)) + len(own & food) - len(other & food)
        escapes = min(len(own), 6) - min(len(other), 6)
        return len(own) - len(other) + 10 * (meals + escapes)

    return min(map(lead, replies), default=500)
