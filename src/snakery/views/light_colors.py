"""Turn colours that were chosen for a dark board into ones for a light board.

Lightness is reversed in Oklab and the hue is kept, so colours that differ go on differing.
"""

import functools

import numpy as np
from numpy.typing import NDArray

from snakery.frame import Color
from snakery.style import APPLE_COLOR, ColorConfig

TO_CONES = np.array(
    [
        [0.4122214708, 0.5363325363, 0.0514459929],
        [0.2119034982, 0.6806995451, 0.1073969566],
        [0.0883024619, 0.2817188376, 0.6299787005],
    ]
)
TO_OKLAB = np.array(
    [
        [0.2104542553, 0.7936177850, -0.0040720468],
        [1.9779984951, -2.4285922050, 0.4505937099],
        [0.0259040371, 0.7827717662, -0.8086757660],
    ]
)
DARK_LIGHTNESS, LIGHT_LIGHTNESS = (0, 0.22, 0.55, 1), (1, 0.98, 0.68, 0.34)
"""The board becomes nearly white, and the palest figure stays light enough to have a hue."""
GAMMA = 2.2


def oklab(linear: NDArray[np.float64]) -> NDArray[np.float64]:
    """Convert linear RGB to coordinates in which distance is how different colours look."""
    return np.asarray(np.cbrt(linear @ TO_CONES.T) @ TO_OKLAB.T)


@functools.lru_cache(4096)
def on_light(color: Color) -> Color:
    if color == ColorConfig.food:  # White food would turn black, and look like an obstacle.
        return APPLE_COLOR
    lab = oklab((np.array(color) / 255) ** GAMMA)
    lab[0] = np.interp(lab[0], DARK_LIGHTNESS, LIGHT_LIGHTNESS)
    linear = np.linalg.solve(TO_CONES, np.linalg.solve(TO_OKLAB, lab) ** 3)
    red, green, blue = (round(255 * part) for part in linear.clip(0, 1) ** (1 / GAMMA))
    return red, green, blue
