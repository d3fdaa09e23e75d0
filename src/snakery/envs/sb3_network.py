"""The PyTorch modules that go with Stable-Baselines3."""

from typing import Any

from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from torch import nn

from snakery.errors import InputError

CHANNELS, LARGEST_SIDE = 32, 16


class PlanesCNN(BaseFeaturesExtractor):  # type: ignore[misc]
    """It reads each cell's surroundings twice, and halves a large board until it is small.

    The library's own network takes only pictures of 36 pixels a side or more.
    """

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


class Logits(nn.Module):  # type: ignore[misc]
    """A model's policy, as a module from observations of this `shape` to logits and any values."""

    def __init__(self, policy: Any, shape: tuple[int, ...]) -> None:
        super().__init__()
        is_known = hasattr(policy, "q_net") or hasattr(policy, "mlp_extractor")
        if hasattr(policy, "lstm_actor") or not is_known:
            raise InputError(
                f"A {type(policy).__name__} cannot be saved as ONNX: play it from a folder, as a "
                "subclass of snakery.envs.Policy."
            )
        self.policy, taken = policy, tuple(policy.observation_space.shape)
        self._puts_colours_first = taken != shape
        if taken not in (shape, (*shape[2:], *shape[:2])):
            raise InputError(
                f"The model takes observations shaped {taken}, and the environment gives {shape}: "
                "give the one that it was trained in."
            )

    def forward(self, observations: Any) -> Any:
        policy = self.policy
        if self._puts_colours_first:
            observations = observations.permute(0, 3, 1, 2)
        if hasattr(policy, "q_net"):
            return policy.q_net(observations)
        features = policy.extract_features(observations)
        actor, critic = (features, features) if policy.share_features_extractor else features
        logits = policy.action_net(policy.mlp_extractor.forward_actor(actor))
        return logits, policy.value_net(policy.mlp_extractor.forward_critic(critic))[:, 0]
