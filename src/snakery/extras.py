"""Heavy libraries are optional. Their absence is answered with the command that installs them."""

from importlib.util import find_spec

from snakery.errors import InputError

MODULES = {
    "window": ["pygame"],
    "video": ["pygame", "imageio_ffmpeg"],
    "browser": ["starlette", "uvicorn"],
    "retro": ["retro"],
    "envs": ["gymnasium", "pettingzoo", "pygame"],
    "cluster": ["distributed"],
}


def require(extra: str, purpose: str) -> None:
    if not all(map(find_spec, MODULES[extra])):
        raise InputError(
            f'{purpose} needs the {extra} extra: in Snakery\'s folder, run pip install ".[{extra}]"'
        )
