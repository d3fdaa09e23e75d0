"""Saving a PyTorch module or a Stable-Baselines3 model as a file that plays anywhere."""

import io
import math
import os
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import NDArray

from snakery.envs.episodes import Episodes
from snakery.errors import InputError
from snakery.lazy import load
from snakery.policies import onnx_file
from snakery.policies.onnx_policy import OnnxPolicy
from snakery.policies.policy import Fit, Masks
from snakery.policies.views import new_view, options_as_data
from snakery.storage.files import as_path, write_bytes

OPSET = 17
CHECKED_POSITIONS, CHECKED_NUMBERS = 256, 1 << 23
ROUNDING = 1e-3
"""Two runtimes may differ by this share of the largest logit."""
CHANGING_WRAPPERS = ("ObservationWrapper", "ActionWrapper", "FrameStack", "FrameStackObservation")


def save_model(model: Any, path: str | os.PathLike[str], env: Any) -> None:
    """Save `model` as ONNX, with the game and the observation options of the `env` that trained it.

    A module maps a batch of observations to logits, or to logits and values. The file is written
    only if it plays as the model does, in positions from real games.
    """
    file = as_path(path, "`path`").expanduser()
    if file.suffix.lower() != ".onnx":
        raise InputError(f"A model's file ends in .onnx: name it {file.stem or 'model'}.onnx.")
    onnx_file.libraries()
    episodes = _episodes_of(env)
    game, options = episodes._model.clone(), episodes.options
    board = game.width, game.height
    about = onnx_file.About(
        onnx_file.FORMAT.version, game.spec.name, options_as_data(options), board
    )
    observations, masks = _positions(game, options)
    with _for_playing(_module_of(model, observations.shape[1:])) as module:
        expected = _outputs(module, observations, masks.shape[1])
        content = onnx_file.with_about(_exported(module, observations, len(expected)), about)
    saved = object.__new__(OnnxPolicy)
    saved._open(content, file.name)
    _check_plays_the_same(saved, expected, observations)
    file.parent.mkdir(parents=True, exist_ok=True)  # A refusal now could lose a long training.
    write_bytes(file, content)


def _episodes_of(env: Any) -> Episodes:
    """Find the `Episodes` under any wrappers that leave the observations and actions alone."""
    inner = env
    while held := getattr(inner, "__dict__", None):
        if isinstance(episodes := held.get("_episodes"), Episodes):
            return episodes
        kinds = (kind.__name__ for kind in type(inner).__mro__)
        if held.get("norm_obs") or any(kind.endswith(CHANGING_WRAPPERS) for kind in kinds):
            raise InputError(
                f"{type(inner).__name__} changes what the model sees or does, and a game will not: "
                "do that work inside the module, and train without the wrapper."
            )
        inner = next((held[name] for name in ("env", "venv", "envs") if name in held), None)
        inner = inner[0] if isinstance(inner, list) else inner
    raise InputError(
        f"A {type(env).__name__} has no Snakery environment in this process: give one that has "
        "the options and settings of the training."
    )


def _positions(game: Any, options: Any) -> tuple[NDArray[Any], Masks]:
    """The observations and masks of games in which every snake makes random safe moves."""
    view, random = new_view(game, options, Fit(), ""), np.random.default_rng(0)
    count = max(3, min(CHECKED_POSITIONS, CHECKED_NUMBERS // math.prod(view.shape)))
    seen: list[tuple[Any, Masks]] = []
    while len(seen) < count:
        if game.done or not seen:
            game.reset(len(seen))
        codes = [0] * game.seats
        for seat in game.playing():
            observation, mask, heading = view.observe_one(game.state, seat)
            codes[seat] = view.move_for(heading, int(random.choice(np.flatnonzero(mask))))
            seen.append((observation, mask))
        game.play_codes(codes)
    observations, masks = map(np.array, zip(*seen[:count], strict=True))
    return observations, masks


def _module_of(model: Any, shape: tuple[int, ...]) -> Any:
    torch, policy = sys.modules.get("torch"), getattr(model, "policy", model)
    theirs = sys.modules.get("stable_baselines3.common.policies")
    if theirs and isinstance(policy, theirs.BasePolicy):
        return load("snakery.envs.sb3_network:Logits")(policy, shape)
    if torch and isinstance(model, torch.nn.Module):
        return model
    raise InputError(
        f"A {type(model).__name__} cannot be saved: give a torch.nn.Module, or a model of "
        "Stable-Baselines3."
    )


@contextmanager
def _for_playing(module: Any) -> Iterator[Any]:
    """Dropout and the like are off in the block, and training can go on after it."""
    modes = [(part, part.training) for part in module.modules()]
    try:
        with sys.modules["torch"].no_grad():
            yield module.eval()
    finally:
        for part, is_training in modes:
            part.training = is_training


def _as_tensor(observations: NDArray[Any], module: Any) -> Any:
    device = next((weights.device for weights in module.parameters()), "cpu")
    return sys.modules["torch"].tensor(observations, device=device)


def _outputs(module: Any, observations: NDArray[Any], actions: int) -> list[NDArray[Any]]:
    given = f"a {observations.dtype} batch shaped {observations.shape}"
    wanted = f"logits shaped {(len(observations), actions)}, or those and the values"
    try:
        returned = module(_as_tensor(observations, module))
    except (RuntimeError, TypeError, ValueError, IndexError) as error:
        raise InputError(
            f"The model fails on {given} ({error!s:.200}): have it take the environment's "
            f"observations as they are, and return {wanted}."
        ) from error
    outputs = list(returned) if isinstance(returned, tuple | list) else [returned]
    found = [tuple(one.shape) if hasattr(one, "cpu") else type(one).__name__ for one in outputs]
    are_tensors = all(isinstance(one, tuple) for one in found)
    if not (are_tensors and len(found) in (1, 2) and found[0] == (len(observations), actions)):
        raise InputError(f"For {given} the model returns {found}: have it return {wanted}.")
    arrays = [one.cpu().numpy() for one in outputs]
    if np.isnan(arrays[0]).any():
        raise InputError("Some of the model's logits are not numbers: its training has diverged.")
    return arrays


def _exported(module: Any, observations: NDArray[Any], outputs: int) -> bytes:
    content, names = io.BytesIO(), ["logits", "values"][:outputs]
    try:
        # What the tracer warns of is checked afterwards. The newer exporter needs one more library.
        with warnings.catch_warnings(action="ignore"):
            sys.modules["torch"].onnx.export(
                module,
                (_as_tensor(observations[:2], module),),
                content,
                input_names=["observations"],
                output_names=names,
                dynamic_axes={name: {0: "batch"} for name in ("observations", *names)},
                opset_version=OPSET,
                dynamo=False,
            )
    except RuntimeError as error:
        raise InputError(
            f"PyTorch cannot write the model as ONNX ({error!s:.200}): use other layers there."
        ) from error
    return content.getvalue()


def _check_plays_the_same(
    saved: OnnxPolicy, expected: list[NDArray[Any]], observations: NDArray[Any]
) -> None:
    """The moves may differ only between actions that are tied but for rounding."""
    fix = (
        "in `forward`, draw no random numbers, keep no state, have no `if` on a tensor, and write "
        "x.shape[0] in place of len(x)"
    )
    try:
        found, alone = saved.evaluate(observations), saved.evaluate(observations[-1:])
    except InputError:
        raise InputError(f"As ONNX, the model fails on a batch of another size: {fix}.") from None
    for wanted, whole, last in zip(expected, found, alone, strict=False):
        slack = ROUNDING * np.abs(wanted[np.isfinite(wanted)]).max(initial=1e-3)
        for got, part in ((whole, wanted), (last, wanted[-1:])):
            if got is None or got.shape != part.shape or not np.allclose(got, part, 0, slack):
                raise InputError(f"As ONNX, the model would play other moves: {fix}.")
