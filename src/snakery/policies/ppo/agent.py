"""The player that chooses its model by the game."""

import functools
from pathlib import Path
from typing import Any

from snakery.agents.base import Agent
from snakery.agents.registry import check_agent_plays
from snakery.agents.spec import TrainedSpec
from snakery.errors import InputError
from snakery.extras import require
from snakery.policies.onnx_policy import OnnxPolicy

TRAIN = "or train a model for this one with examples/ppo.py"


@functools.cache
def _model(game: str) -> OnnxPolicy:
    require("onnx", "The player ppo")
    return OnnxPolicy(Path(__file__).with_name(f"{game}.onnx"))


class Ppo(Agent):
    spec: TrainedSpec

    def model_for(self, game: Any) -> OnnxPolicy:
        """A model that reads planes knows one board. One that reads a window takes any."""
        check_agent_plays(self.spec.name, self.spec, game.spec)
        model = _model(next(name for name in self.spec.games if game.spec.is_one_of((name,))))
        board = model._network_fit.board
        if board and "planes" in model.options.kinds:
            if board != (game.width, game.height):
                fix = "set width={} and height={}".format(*board)
                raise InputError(f"ppo was trained on another size of board: {fix}, {TRAIN}.")
            if game.wraps:
                raise InputError(f"ppo was trained on a board with walls: play on one, {TRAIN}.")
        return model

    def move(self, game: Any, seat: int = 0) -> int:
        return self.model_for(game).move(game, seat)

    def _mover(self, model: Any, seat: int, seed: int) -> Any:
        return self.model_for(model)._mover(model, seat, seed)
