"""What one student may use, so that nobody can starve the rest. docs/league.md lists these."""

import math

from snakery.arena.field import MAX_PLAYERS
from snakery.errors import InputError
from snakery.players.handins.entry import STUDENT_QUOTA, Quota

PLAYERS = MAX_PLAYERS
NAME_LENGTH = 60

UPLOAD = Quota(size=2 << 20, files=100)
"""This holds for an upload as it is sent, and again once it is unpacked.

The organiser can raise its size. The room for versions and drafts then grows in proportion."""
MOST_UPLOAD_MB = STUDENT_QUOTA.size >> 20
CODE_BYTES = 200_000
"""The most code in one version. Parsing it takes the server's time."""
VERSIONS = 500
STORAGE_BYTES = 20 << 20
"""The most that all of a student's versions may take together."""
EARLIER_DRAFTS = 100
"""How many earlier drafts are kept for each reason, such as typing or an upload."""
DRAFT_BYTES = 20 << 20
"""The most that a student's earlier drafts may take together. Equal files count once."""
DRAFT_MINUTES = 5
"""While a student types, a draft is kept this often."""

PRACTICE_SECONDS = 10
"""How long a bot may work or sleep in a practice game, over all its moves."""
CHECK_SECONDS = 20
"""How long a bot may work or sleep over all the games of one check of a goal."""
COMPARISON_GAMES = 400
"""Two versions that are still tied after this many games each are called equal."""

HAND_GAMES = 250
"""The most games that the whole class may be steering by hand. Each person has one."""
HAND_GAMES_OF_A_MODE = 30
"""The most hand-steered games of a custom mode, in which each game takes a process."""
HAND_IDLE_SECONDS = 60
"""A hand-steered game is closed when no key has come for this long."""

RATES = {
    "request": "600/minute",
    "upload": "20/minute",
    "submit": "10/minute",
    "practise": "20/minute",
    "play": "30/minute",
    "watch": "60/minute",
    "guess": "10/minute",
}
"""Wrong guesses at a code are counted by address, and the rest by person."""


def upload_of(megabytes: int) -> Quota:
    if not (least := UPLOAD.size >> 20) <= megabytes <= MOST_UPLOAD_MB:
        raise InputError(f"--upload takes {least} to {MOST_UPLOAD_MB} MB, not {megabytes}.")
    return UPLOAD._replace(size=megabytes << 20)


def in_proportion(size: int, upload: Quota) -> int:
    return size * upload.size // UPLOAD.size


def how_to_raise(size: int) -> str:
    """A sentence that says how to allow an upload of `size` bytes, or that nothing can."""
    megabytes = math.ceil(size / 2**20)
    if megabytes > MOST_UPLOAD_MB:
        return f"No league takes more than {MOST_UPLOAD_MB} MB."
    return f"The organiser can raise the limit, with snakery league --upload {megabytes}."
