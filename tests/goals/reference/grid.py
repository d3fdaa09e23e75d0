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


def territory(beside, mine, theirs, blocked):
    """The cells that one head reaches before the other does, and those that the other does."""
    seen, fronts, won = {mine, theirs, *blocked}, ({mine}, {theirs}), (set(), set())
    while any(fronts):
        own, other = ({n for cell in front for n in beside[cell]} - seen for front in fronts)
        seen |= own | other
        fronts = own - other, other - own
        won[0].update(fronts[0])
        won[1].update(fronts[1])
    return won
