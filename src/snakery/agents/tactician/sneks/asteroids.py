"""A bot is not told how asteroids move, so the model works it out from its last few sightings."""

from snakery.agents.tactician.sneks.sight import EMPTY, FILLED, recall, shifted
from snakery.agents.tactician.sneks.workspace import root_of, tables_of
from snakery.core.compiler.jit import Words, kernel
from snakery.core.grid import distance

FASTEST = 4
"""The highest speed along one axis that the model considers."""
CONTRADICTION = 4
"""One sighting that disagrees counts as much as this many that agree."""
NEARBY, OWN_SAY = 2, 4
"""Rocks within NEARBY steps vote on a rock's velocity, and it has OWN_SAY more votes itself."""


def possible_velocities(fastest: int) -> list[tuple[int, int]]:
    """The slowest are first, so that they win ties."""
    speeds = range(-fastest, fastest + 1)
    return sorted(((x, y) for x in speeds for y in speeds), key=lambda v: abs(v[0]) + abs(v[1]))


@kernel
def infer_velocities(workspace: Words) -> None:
    """Each rock takes the velocity that best explains where it and the rocks beside it were."""
    root, model = root_of(workspace), tables_of(workspace)
    for guess in range(len(model.velocities)):
        vx, vy = model.velocities[guess, 0], model.velocities[guess, 1]
        for index in range(root.rock_count):
            model.evidence[guess, index] = evidence(workspace, model.rocks[index].cell, vx, vy)
    for index in range(root.rock_count):
        rock, beside, most = model.rocks[index], 0, -(1 << 30)
        for other in range(root.rock_count):
            beside |= (distance(workspace, rock.cell, model.rocks[other].cell) <= NEARBY) << other
        for guess in range(len(model.velocities)):
            votes = OWN_SAY * model.evidence[guess, index]
            for other in range(root.rock_count):
                votes += (beside >> other & 1) * model.evidence[guess, other]
            if votes > most:
                most = votes
                rock.vx, rock.vy = model.velocities[guess, 0], model.velocities[guess, 1]


@kernel
def evidence(workspace: Words, cell: int, vx: int, vy: int) -> int:
    """Trace a rock back at this velocity, and count the sightings that agree."""
    agreeing = 0
    for ticks_ago in range(1, root_of(workspace).foresight + 1):
        cell = shifted(workspace, cell, -vx, vy)
        sighting = recall(workspace, cell, ticks_ago)
        if sighting == EMPTY:
            return agreeing - CONTRADICTION
        agreeing += sighting == FILLED
    return agreeing
