"""A model's file: an ONNX graph, whose metadata says what it plays and what it observes."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import msgspec
from msgspec import Struct

from snakery.errors import InputError
from snakery.extras import require
from snakery.storage.format_errors import FileFormat

KEY = "snakery"
"""The entry of the graph's metadata that holds an `About`, as JSON."""
FORMAT = FileFormat("model", 1, "save it again with snakery.envs.save_model")
MAX_BYTES = 1 << 30
STANDARD_OPERATORS = ("", "ai.onnx", "ai.onnx.ml")
NO_MEMORY = re.compile("bad_alloc|failed to allocate|alloc failed|out of memory", re.I)


class _Version(Struct):
    format: int


class About(_Version, omit_defaults=True):
    game: str
    options: dict[str, Any]
    board: tuple[int, int] | None = None
    """The width and height that it was trained on."""


def libraries() -> tuple[Any, Any]:
    """The modules `onnx` and `onnxruntime`."""
    require("onnx", "A model in an .onnx file")
    # It would otherwise report to its maker, from a thread that no fork could inherit.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnx
    import onnxruntime

    return onnx, onnxruntime


def with_about(content: bytes, about: About) -> bytes:
    graph = libraries()[0].load_model_from_string(content)
    graph.metadata_props.add(key=KEY, value=msgspec.json.encode(about).decode())
    return bytes(graph.SerializeToString())


def open_model(content: bytes, name: str) -> tuple[About, Any]:
    """What a file says of itself, and a session that runs it on one thread."""
    runtime, about = libraries()[1], _checked(content, name)
    options = runtime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 4  # An error is raised, and need not be printed too.
    # The runtime has a format of its own too, in which the same bytes could hold another graph.
    options.add_session_config_entry("session.load_model_format", "ONNX")
    with failing_as(f"{name} cannot be loaded"):
        session = runtime.InferenceSession(
            content, options, ["CPUExecutionProvider"], enable_fallback=False
        )
    return about, session


def guess_game(content: bytes) -> str | None:
    """The game that a file seems to name. Only a worker parses a stranger's file."""
    found = re.search(rb'"game": ?"([\w-]{1,80})"', content)
    return found[1].decode() if found else None


@contextmanager
def failing_as(what: str) -> Iterator[None]:
    """The errors of these libraries have no common class."""
    try:
        yield
    except Exception as error:
        if isinstance(error, MemoryError) or NO_MEMORY.search(str(error)):
            raise MemoryError(what) from None
        cause = " ".join(str(error).rpartition(" : ")[2].split())[:200]
        raise InputError(f"{what} ({cause}): {FORMAT.remedy}.") from None


def _checked(content: bytes, name: str) -> About:
    onnx = libraries()[0]
    if content.startswith((b"PK", b"\x80")):
        raise InputError(not_onnx(name))
    with failing_as(f"{name} is damaged, or is no ONNX file"):
        model = onnx.load_model_from_string(content)
    if not model.HasField("graph"):
        raise FORMAT.damaged(name, "it holds no network")
    text = next((entry.value for entry in model.metadata_props if entry.key == KEY), None)
    if text is None:
        raise InputError(f"{name} does not say what it plays and observes: {FORMAT.remedy}.")
    with FORMAT.decoding(name):
        FORMAT.check_version(name, msgspec.json.decode(text, type=_Version).format)
        about = msgspec.json.decode(text, type=About)
    for part in _parts_of(model):
        if isinstance(part, onnx.TensorProto) and (part.data_location or part.external_data):
            raise InputError(f"{name} keeps weights in another file: {FORMAT.remedy}.")
        if isinstance(part, onnx.NodeProto) and part.domain not in STANDARD_OPERATORS:
            operator = f"{part.domain}.{part.op_type}"
            raise InputError(f"{name} uses {operator!r:.80}: keep to ONNX's standard operators.")
    return about


def not_onnx(name: str) -> str:
    return (
        f"{name} is a model in a library's own format, which is not opened, since that can run any "
        'code: load it where it was trained, and call snakery.envs.save_model(model, "model.onnx", '
        "env)."
    )


def _parts_of(message: Any) -> Iterator[Any]:
    """Every message inside this one, since branches and functions have nodes and tensors too."""
    yield message
    for field in message.DESCRIPTOR.fields:
        if field.message_type is None:
            continue
        inner = getattr(message, field.name)
        if hasattr(inner, "DESCRIPTOR"):
            inner = [inner] if message.HasField(field.name) else []
        for part in inner:
            yield from _parts_of(part)
