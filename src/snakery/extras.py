"""Heavy libraries are optional. Their absence is answered with the command that installs them."""

from importlib.util import find_spec

from snakery.errors import InputError

MODULES = {
    "window": ["pygame"],
    "video": ["pygame", "imageio_ffmpeg"],
    "browser": ["starlette", "uvicorn"],
    "http": ["pycurl", "starlette", "uvicorn"],
    "league": ["starlette", "uvicorn", "django_ace", "itsdangerous", "limits", "python_multipart"],
    "retro": ["retro"],
    "envs": ["gymnasium", "pettingzoo", "pygame"],
    "onnx": ["onnx", "onnxruntime"],
    "servers": ["uv"],
    "cluster": ["distributed"],
}


def require(extra: str, purpose: str) -> None:
    if not all(map(find_spec, MODULES[extra])):
        from importlib.metadata import requires

        # By their own names too, since an install from a git URL leaves no folder to run pip in.
        needs = (need.partition(";") for need in requires("snakery") or ())
        listed = " ".join(f'"{name}"' for name, _, when in needs if f"'{extra}'" in when)
        raise InputError(
            f'{purpose} needs the {extra} extra: in Snakery\'s folder, run pip install ".[{extra}]"'
            f", or anywhere, pip install {listed}. After `uv run`, add --extra {extra}"
        )
