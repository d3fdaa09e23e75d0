"""A model's file as a policy."""

import copy
import hashlib
import os
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from snakery import worker
from snakery.errors import InputError
from snakery.lazy import load
from snakery.policies.onnx_file import FORMAT, MAX_BYTES, failing_as, open_model
from snakery.policies.policy import Fit, Masks, Policy
from snakery.storage.files import as_path, read_bytes

INPUT_TYPES = {"tensor(float)": np.float32, "tensor(uint8)": np.uint8}
LOWEST = np.finfo(np.float64).min


def load_model(path: str | os.PathLike[str]) -> "OnnxPolicy":
    """The model in a file, to run in this process with no limits."""
    return OnnxPolicy(path)


class OnnxPolicy(Policy):
    """It plays the action with the highest logit among those that the mask allows."""

    _content: bytes
    _file_name: str

    def __init__(self, path: str | os.PathLike[str]) -> None:
        file = as_path(path, "A model's file").expanduser()
        self._open(read_bytes(file, MAX_BYTES), file.name)

    def evaluate(self, observations: Any) -> tuple[NDArray[Any], NDArray[Any] | None]:
        """The logits for a batch of observations, and the values if the model gives them."""
        batch, sides = np.asarray(observations, self._input_type), self._network_fit.shape
        if sides and batch.ndim == len(sides):
            raise InputError("`evaluate` takes a batch: for one observation, give `one[None]`.")
        with failing_as(f"{self._file_name} fails on observations shaped {batch.shape}"):
            logits, *more = self._session.run(None, {self._input_name: batch})
        if not (isinstance(logits, np.ndarray) and logits.dtype.kind == "f"):
            raise FORMAT.damaged(self._file_name, "its first output is not the logits")
        return logits, more[0] if more else None

    def act(self, observation: NDArray[Any], mask: Masks) -> Any:
        return self._act_on_one(observation, mask)

    def act_batch(self, observations: NDArray[Any], masks: Masks) -> NDArray[np.int64]:
        logits = self.evaluate(observations)[0]
        if logits.shape != np.shape(masks):
            raise InputError(
                f"{self._file_name} gave logits shaped {logits.shape}, not {np.shape(masks)}: "
                f"{FORMAT.remedy}."
            )
        # An allowed action wins even if its logit is infinitely low, or is not a number.
        best: NDArray[np.int64] = np.where(masks, np.fmax(logits, LOWEST), -np.inf).argmax(axis=1)
        return best

    def fingerprint(self) -> str | None:
        """A digest of the file.

        A subclass has none, since it may play differently from its file.
        """
        return hashlib.sha256(self._content).hexdigest() if type(self) is OnnxPolicy else None

    @property
    def default_name(self) -> str:
        """A loaded model is named after its file, and a subclass after itself."""
        return Path(self._file_name).stem if type(self) is OnnxPolicy else type(self).__name__

    @property
    def _title(self) -> str:
        return self._file_name

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_session"}

    def __setstate__(self, attributes: dict[str, Any]) -> None:
        vars(self).update(attributes)
        self._session = open_model(self._content, self._file_name)[1]

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        """A session keeps nothing between calls, so the copies share it."""
        twin = memo[id(self)] = object.__new__(type(self))
        vars(twin).update(copy.deepcopy(self.__getstate__(), memo), _session=self._session)
        return twin

    def _open(self, content: bytes, name: str) -> None:
        about, self._session = open_model(content, name)
        inputs, outputs = self._session.get_inputs(), self._session.get_outputs()
        if len(inputs) != 1 or inputs[0].type not in INPUT_TYPES or not outputs:
            raise FORMAT.damaged(name, "it must take one batch of observations, and give logits")
        if not worker.is_this_process:
            load("snakery.policies.views:check_names_no_code")(about.options)
        Policy.__init__(self, **about.options)
        self._content, self._file_name, self.plays_games = content, name, (about.game,)
        self._input_name, self._input_type = inputs[0].name, INPUT_TYPES[inputs[0].type]
        actions = (*_fixed_sides(outputs[0].shape), None)[0]
        self._network_fit = Fit(_fixed_sides(inputs[0].shape) or None, actions, about.board)


def _fixed_sides(shape: list[Any]) -> tuple[int | None, ...]:
    """The sides of a shape after the batch's. One that may vary has a name in place of a length."""
    return tuple(side if isinstance(side, int) else None for side in shape[1:])
