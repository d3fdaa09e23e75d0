"""The errors that every versioned file shares: it is too new, or it is damaged."""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import msgspec

from snakery.errors import InputError


class TooNew(InputError):
    """A later version of Snakery wrote this file."""


class FileFormat(NamedTuple):
    name: str
    version: int
    """The version that Snakery writes. It opens all earlier ones too."""
    remedy: str
    """What to tell the owner of a damaged file to do."""

    def check_version(self, source: object, version: int) -> None:
        if version > self.version:
            found = f"{source} is from a newer Snakery ({self.name} format {version})"
            raise TooNew(f"{found}: upgrade Snakery to open it.")

    def damaged(self, source: object, reason: object) -> InputError:
        return InputError(f"{source} is damaged ({reason}): {self.remedy}.")

    @contextmanager
    def decoding(self, source: object, reason: str = "") -> Iterator[None]:
        """Report bad data in the block as damage, for `reason` or else for the error's own."""
        try:
            yield
        except TooNew:
            raise
        except (ValueError, RecursionError, zlib.error) as error:
            raise self.damaged(source, reason or _in_plain_words(error)) from None


def _in_plain_words(error: Exception) -> object:
    """A decoder's own words speak of headers and opcodes, which tell a user nothing."""
    if isinstance(error, msgspec.ValidationError):
        return error  # It names the field, which helps with a file that a person has edited.
    if isinstance(error, zlib.error | msgspec.DecodeError | UnicodeError | RecursionError):
        return "part of it is missing or has been changed"
    return error
