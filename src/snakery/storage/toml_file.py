"""Reading a TOML file that a person has typed."""

import re
import tomllib
from pathlib import Path
from typing import Any

from snakery.errors import InputError
from snakery.storage.files import read_text

MAX_BYTES = 1 << 20


def read_toml(path: Path) -> dict[str, Any]:
    text = re.sub(r"\r\n?", "\n", read_text(path, MAX_BYTES)).replace("\N{NO-BREAK SPACE}", " ")
    try:
        try:
            return tomllib.loads(text)
        except tomllib.TOMLDecodeError:  # A person who writes True means true.
            return tomllib.loads(
                re.sub(r"(?im)(=\s*)(true|false)(?=\s*(#|,|}|$))", lambda m: m[0].lower(), text)
            )
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        number = re.search(r"line (\d+)", str(error))
        line = text.splitlines()[int(number[1]) - 1 :][:1] if number else []
        raise InputError(
            f"{path} is not valid TOML: {error}{''.join(f', in {part!r}' for part in line)}. "
            'Write each setting once, as key = 12, key = true or key = "text".'
        ) from None
