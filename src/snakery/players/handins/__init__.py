"""Turn what students hand in into entries, which say whose files play, and which is the main one.

All guessing happens here. `finder` and `sites` tell whose files are whose, `bot_choice` picks each
student's bot, `server_commands` says how one that is a server runs, and `attendance` finds the
students on a `roster`.
"""

from snakery.players.handins.entry import Entry, ServerCommands, Student, Workspace
from snakery.players.handins.finder import Finder
from snakery.players.handins.roster import Roster, read_roster

__all__ = ["Entry", "Finder", "Roster", "ServerCommands", "Student", "Workspace", "read_roster"]
