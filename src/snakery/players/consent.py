"""Where bots cannot be confined, a class's code runs only once the user has agreed."""

import hashlib
import os
import sys
from collections.abc import Iterable, Sequence

from snakery.errors import InputError
from snakery.players.handins import Entry
from snakery.players.handins.file_names import MODEL
from snakery.players.limits import Limits
from snakery.players.player import FilePlayer, Player
from snakery.safe_text import say
from snakery.worker.confine import missing_guards

VARIABLE = "SNAKERY_UNCONFINED"
MOST_NAMED = 8
"""More bots than this are a class however they were named, as by the shell pattern `class/*`."""
EXAMPLES = {
    "0ae88fb83a4577914df9f6b2cca6a5f6a7b3d741e5c21569eb8d5e4082f9684d",  # cautious
    "f9517f1a375ee70a28ed305988a28e03198f418e77b3ca1bf951f634aae8c327",  # drunk
    "087cf3f736fb4af33909863ada3173fd8c75254416b9c341cf6e5c667d3f2dce",  # hungry
    "8a34b82682b933e4d76d290af3231ae1808b32bf87516ac88f915fb055314e31",  # reckless
    "3ee4cca36bfb7859cad2955873839eeb96702a6e9e0099d31d8691adc8b73e2a",  # roomy
    "acf8fdc4479905c87d63f0df947681b1eb182a3124986d0874193ad670bae0d2",  # wary
}
"""The bots of examples/class, by the SHA-256 of their text. A folder's name would prove nothing."""

_agreed: set[tuple[str, str]] = set()
"""What the user has said yes to, so that a command with several contests asks once."""


def require_consent(players: Iterable[Player], limits: Limits) -> None:
    """Ask or refuse, if a class's Python bots are among `players` and would run unconfined."""
    entries = [one for one in needing_consent(players) if not one.server and _has_own_code(one)]
    if entries and (gaps := missing_guards()):
        ask(entries, gaps, limits)


def needing_consent(players: Iterable[Player]) -> list[Entry]:
    """The entries that need consent: all that can play, less a few that were named one by one."""
    bots = [one for one in players if isinstance(one, FilePlayer) and not one.entry.fault]
    count = len({one.entry.origin for one in bots})
    if count > MOST_NAMED:
        return [one.entry for one in bots]
    return [one.entry for one in bots if one.is_in_class or (count > 1 and _is_enrolled(one))]


def ask(entries: Sequence[Entry], gaps: Sequence[str], limits: Limits) -> None:
    """Return only if the user agrees to run these entries. `gaps` says what they could then do."""
    if limits.unconfined or os.environ.get(VARIABLE) == "1":
        return
    if (wanted := {(entry.origin, entry.fingerprint()) for entry in entries}) <= _agreed:
        return
    risk = f"This system cannot confine a class's code, so it could {', and '.join(gaps)}."
    if not all(stream and stream.isatty() for stream in (sys.stdin, sys.stderr)):
        raise InputError(
            f"{risk} If you trust it, add --limit unconfined=true, or in Python "
            f'limits={{"unconfined": True}}. Where there is no such option, set {VARIABLE}=1.'
        )
    say(f"{risk} Do you trust everyone who wrote it? Type yes or no.")
    if sys.stdin.readline().strip().lower() not in ("y", "yes"):
        raise InputError(
            "Nothing was run. Linux can confine bots, in WSL2 or a virtual machine too."
        )
    _agreed.update(wanted)


def _is_enrolled(player: Player) -> bool:
    return any(student.identifiers for student in player.students)


def _has_own_code(entry: Entry) -> bool:
    """A model's file holds no code, and the examples are Snakery's."""
    if MODEL.search(entry.file.name):
        return False
    if len(entry.contents) != 1:
        return True
    text = entry.file.read_bytes().replace(b"\r\n", b"\n")  # Git on Windows changes line ends.
    return hashlib.sha256(text).hexdigest() not in EXAMPLES
