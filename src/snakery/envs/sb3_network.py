"""A network for planes. Stable-Baselines3's own takes only pictures of 36 pixels a side or more."""

from typing import Any

from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from torch import nn

from snakery.errors import InputError

CHANNELS, LARGEST_SIDE = 32, 16


class PlanesCNN(BaseFeaturesExtractor):  # type: ignore[misc]
    """It reads each cell's surroundings twice, and halves a large board until it is small."""

    def __init__(self, observation_space: Any, features_dim: int = 256) -> None:
        if len(observation_space.shape) != 3:
            raise InputError('This network reads planes: use observation="planes", or MlpPolicy.')
        super().__init__(observation_space, features_dim)
        planes, rows, columns = observation_space.shape
        layers = [nn.Conv2d(planes, CHANNELS, 3, padding=1), nn.ReLU()]
        while max(rows, columns) > LARGEST_SIDE:
            layers += [nn.Conv2d(CHANNELS, CHANNELS, 3, stride=2, padding=1), nn.ReLU()]
            rows, columns = (rows + 1) // 2, (columns + 1) // 2
        layers += [nn.Conv2d(CHANNELS, CHANNELS, 3, padding=1), nn.ReLU(), nn.Flatten()]
        layers += [nn.Linear(CHANNELS * rows * columns, features_dim), nn.ReLU()]
        self.layers = nn.Sequential(*layers)

    def forward(self, observations: Any) -> Any:
        return self.layers(observations)
