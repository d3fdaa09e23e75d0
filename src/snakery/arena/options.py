"""How a contest is played, and what it chooses where the user is silent."""

from dataclasses import dataclass

from snakery.settings import setting

SMALL_FIELD = 10
"""Up to this many players share one board, and play a short contest."""
SMALL_FIELD_GAMES = 20
# Crowded boards blur skill with chance collisions, and emptier ones make each game longer.
LARGE_FIELD_SEATS = 6
GAMES_PER_ENTRY = 10
MOST_DEFAULT_GAMES = 400
UNTIL_CLEAR_CAP = 1000


@dataclass(frozen=True)
class ContestOptions:
    games: int | None = setting(None, "for each player", 1, 10**9)
    jobs: int | None = setting(None, "games at once", 1, 1024)
    seats: int | None = setting(None, "players on one board", 2, 1000)
    until_clear: bool = False
    top: int = setting(3, "places that until_clear has to settle", 1, 1000)
    debug: bool = False
    sparring: bool = False
    """Each player plays apart from the others, and on a shared board against built-in agents."""
    round: int | None = setting(None, "the only round to play, counted from 1", 1, 10**9)
    player: str | None = None
    """Only this player's games are played."""

    def seats_for(self, players: int, usual: int | None = None) -> int:
        """The most players on one shared board. A game may have a `usual` number."""
        usual = usual or (players if players <= SMALL_FIELD else LARGE_FIELD_SEATS)
        return 1 if self.sparring else max(1, min(self.seats or usual, players))

    def rounds_for(self, players: int) -> int:
        if asked := self.round or self.games:
            return asked
        if self.until_clear:
            return UNTIL_CLEAR_CAP
        if self.debug:
            return 1
        if players <= SMALL_FIELD:
            return SMALL_FIELD_GAMES
        return min(GAMES_PER_ENTRY * players, MOST_DEFAULT_GAMES)
