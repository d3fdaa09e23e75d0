"""What a brain can sense, and the table of the built-in sets."""

from typing import Any

from snakery.brains.sensors import moves, rays
from snakery.brains.sensors.base import Sensors
from snakery.errors import unknown

__all__ = ["SENSORS", "Sensors", "sensors_named"]


class BuiltIn(Sensors):
    built_in = True

    def __reduce__(self) -> Any:
        return sensors_named, (self.name,)


SENSORS: dict[str, Sensors] = {
    "rays": BuiltIn(rays.read, rays.GROUPS, name="rays", mostly_zero=("food", "body")),
    "moves": BuiltIn(moves.read, moves.GROUPS, each_move=True, name="moves"),
}


def sensors_named(name: str | Sensors) -> Sensors:
    if isinstance(name, Sensors):
        return name
    if str(name) not in SENSORS:
        raise unknown("sensors", str(name), SENSORS)
    return SENSORS[name]
