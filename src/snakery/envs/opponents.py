"""Who takes the seats after the learners', and where they lie in a game's row.

Each seat draws a member for each episode: from a pool, or from a range of one. In the row, a seat
has the member's memory, and before that two numbers: DRAWN and PLAYED.
"""

import weakref
from collections.abc import Iterable
from contextlib import ExitStack, closing
from typing import Any, NamedTuple

import numpy as np

from snakery.agents.base import Agent
from snakery.agents.compiled import RNG_WORDS, CompiledAgent, Decide, join_memories
from snakery.core.compiler.jit import Words, kernel
from snakery.envs.pool import GivenPlayer, Pool, entries_of
from snakery.errors import InputError
from snakery.players.consent import require_consent
from snakery.players.handins import Finder
from snakery.players.limits import Limits
from snakery.players.player import Player
from snakery.players.resolve import resolve_each
from snakery.rules.game import Game
from snakery.rules.spec import GameSpec

DRAWN, PLAYED = -2, -1
"""Where a seat keeps two members' numbers, counted from the start of its memory: the member in this
episode, and the one in the latest episode that has a move."""
NOBODY = -1


class Opponent(NamedTuple):
    entry: GivenPlayer
    part: int
    """Its index among the entry's players, since an entry that is a folder holds many."""
    player: Player
    agent: Agent | None

    @property
    def is_compiled(self) -> bool:
        return isinstance(self.agent, CompiledAgent) and self.agent.is_one_kernel


class Opponents:
    _resolved: dict[GivenPlayer, list[Opponent]]

    def __init__(self, given: Any, spec: GameSpec) -> None:
        """`given` is any PLAYERs and pools. They take their seats in that order."""
        if spec.solo and (given or isinstance(given, Pool)):
            raise InputError(f"{spec.name} is a game for one snake: leave out opponents.")
        self._spec, self._given = spec, list(entries_of(given))
        self._open()
        self.members: list[Opponent] = []
        self._rooms: list[int] = []
        self.update()

    @property
    def is_stale(self) -> bool:
        return any(pool.changes != changes for pool, changes in self.pools.items())

    def update(self, in_play: Iterable[int] = ()) -> Words:
        """List the members again, and return each old one's new number.

        Those `in_play` stay, in no range, if they have left their pool.
        """
        members: list[Opponent] = []
        odds, ranges, range_of = [], [], {}
        for entry in self._given:
            if not isinstance(pool := entry.player, Pool):
                for member in self._members_of(entry):
                    ranges.append((len(members), len(members) + 1))
                    members.append(member)
                    odds.append(1.0)
                continue
            if pool not in range_of:
                weighted = [(one, w) for e, w in pool.weighted() for one in self._members_of(e)]
                totals = np.cumsum([0, *(weight for _, weight in weighted)])
                if not totals[-1]:
                    raise InputError("The pool has nobody to draw: add a player with some weight.")
                range_of[pool] = len(members), len(members) + len(weighted)
                members += [member for member, _ in weighted]
                odds += list(totals[1:] / totals[-1])
            ranges.append(range_of[pool])
        numbers = {member[:2]: number for number, member in enumerate(members)}
        for member in (self.members[old] for old in in_play if old != NOBODY):
            if member[:2] not in numbers:
                numbers[member[:2]] = len(members)
                members.append(member)
        renumbered = [numbers.get(member[:2], NOBODY) for member in self.members]
        self.members, self._odds, self._ranges = members, odds, ranges
        self.pools = {pool: pool.changes for pool in range_of}
        self._resolved = {member.entry: self._resolved[member.entry] for member in members}
        return np.array([*renumbered, NOBODY], np.int32)

    def lay_out(self, model: Game) -> dict[str, Any]:
        """Set `starts` and `end`, and return the workspace's tables. No seat's room shrinks."""
        agents: list[Any] = [one.agent if one.is_compiled else _Relay() for one in self.members]
        members, memories = join_memories(agents, model)
        sizes = (members[:, 2] - members[:, 1]).tolist()
        needed = [max(sizes[first:last]) for first, last in self._ranges]
        self._rooms = list(map(max, needed, self._rooms or needed))
        self.starts, self.end = [], len(model.state) + len(model.state) % 2
        for room in self._rooms:  # A random stream has to be aligned.
            self.starts.append(self.end - DRAWN)
            self.end += room + room % 2 - DRAWN
        seats = [(*span, start) for span, start in zip(self._ranges, self.starts, strict=True)]
        self.are_compiled = all(member.is_compiled for member in self.members)
        table = np.array(seats, np.int64).reshape(-1, 3)
        return {"opponents": table, "members": members, "memories": memories, "odds": self._odds}

    def __len__(self) -> int:
        return len(self._ranges)

    def __getstate__(self) -> dict[str, Any]:
        """Pickle it without the players, which may hold files. The copy finds them again."""
        kept = ("_spec", "_given", "_rooms", "_odds", "_ranges", "pools")
        return {name: getattr(self, name) for name in kept} | {
            "members": [member[:2] for member in self.members]
        }

    def __setstate__(self, attributes: dict[str, Any]) -> None:
        self.__dict__.update(attributes)
        self._open()
        self.members = [self._members_of(entry)[part] for entry, part in attributes["members"]]

    def _open(self) -> None:
        self._resolved = {}
        stack = ExitStack()
        self._finder = stack.enter_context(closing(Finder(self._spec)))
        self.close = weakref.finalize(self, stack.close)

    def _members_of(self, entry: GivenPlayer) -> list[Opponent]:
        if entry not in self._resolved:
            given = entry.player if entry.name is None else {entry.name: entry.player}
            players = [
                one for group in resolve_each(given, self._spec, self._finder) for one in group
            ]
            require_consent(players, Limits())
            self._resolved[entry] = [
                Opponent(entry, part, one, one.new_agent()) for part, one in enumerate(players)
            ]
        return self._resolved[entry]


class _Relay(CompiledAgent):
    """An agent that plays the move that has been put in its memory."""

    def build(self, game: Any) -> tuple[Decide, Words]:
        return _relay, np.zeros(RNG_WORDS + 1, np.int32)


@kernel
def _relay(state: Words, memory: Words, seat: int) -> int:
    return int(memory[RNG_WORDS])
