"""The secret seed from which the marking games are drawn."""

import secrets
from contextlib import suppress

import platformdirs

from snakery.core.seeds import MAX_SEED
from snakery.errors import InputError
from snakery.storage import files

SEED_VARIABLE = "SNAKERY_MARKING_SEED"


def new_secret() -> int:
    """A seed of 63 bits, which are too many to guess, and which SQLite can store."""
    return secrets.randbits(63)


def kept_secret() -> int | None:
    """This user's own seed, which is drawn on first use. It is None if it cannot be kept."""
    path = platformdirs.user_data_path("snakery") / "marking-seed"
    with suppress(OSError):
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            with files.atomically(path) as partial:
                partial.chmod(0o600)
                partial.write_text(f"{new_secret()}\n", "ascii")
        text = files.read_text(path, 100).strip()
        if not (text.isdecimal() and int(text) <= MAX_SEED):
            raise InputError(f"{path} holds no seed: delete it, and a new one will be drawn.")
        return int(text)
    return None
