"""What a brain can sense in classic Snake."""

from snakery.rules.classic.sensors import moves, rays
from snakery.rules.observing.rays import GROUPS
from snakery.rules.observing.sensors import Sensors

SENSORS = {
    "rays": Sensors(rays.read, GROUPS, name="rays", mostly_zero=("food", "body"), bound=1),
    "moves": Sensors(moves.read, moves.GROUPS, each_move=True, name="moves"),
}
