"""Errors that a user can fix."""

from collections.abc import Iterable

CLOSE, MOST_LISTED = 0.6, 30


class InputError(ValueError):
    """Bad input. The message is one line that names the cause and the fix."""


class Mismatch(InputError):
    """A stored game is readable, but does not go as it says."""


def unknown(what: str, name: str, known: Iterable[str]) -> InputError:
    """The error for a misspelt name: it offers the nearest valid one, or all if none is near."""
    from difflib import SequenceMatcher

    def likeness(candidate: str) -> float:
        forms = (candidate, candidate.rpartition(".")[2])
        return max(SequenceMatcher(None, name.lower(), form.lower()).ratio() for form in forms)

    nearest = max(names := list(known), key=likeness, default=None)
    advice = f"Did you mean {nearest!r}?" if nearest else "It takes none."
    if nearest and likeness(nearest) < CLOSE and 1 < len(names) <= MOST_LISTED:
        advice += f" The choices are {', '.join(names)}."
    return InputError(f"Unknown {what} {name!r}. {advice}")
