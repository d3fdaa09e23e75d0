from dataclasses import dataclass

from snakery.settings import setting

DEFAULT_GAMES = 20
DEFAULT_CAP = 1000


@dataclass(frozen=True)
class Plan:
    """How a contest is played."""

    games: int | None = setting(None, "for each player", 1, 10**9)
    jobs: int | None = setting(None, "games at once", 1, 1024)
    seats: int | None = setting(None, "players on one board", 2, 1000)
    until_clear: bool = False
    top: int = setting(3, "places that until_clear has to settle", 1, 1000)
    debug: bool = False
    sparring: bool = False
    """Each player plays apart from the others, and on a shared board against built-in agents."""

    @property
    def rounds(self) -> int:
        if self.games is not None:
            return self.games
        return DEFAULT_CAP if self.until_clear else 1 if self.debug else DEFAULT_GAMES
