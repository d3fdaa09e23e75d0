"""Where brains are tried: a board and a network, and the sharing out of games over a crew."""

from functools import cached_property

import numpy as np

from snakery.brains.mind import new_mind
from snakery.brains.network import Network
from snakery.brains.sensors.base import Floats
from snakery.core.jit import Words
from snakery.crew import Crew, carry_on
from snakery.errors import InputError
from snakery.evolve.games import TALLY, Board, Seeds, Tallies, player
from snakery.rules.classic.settings import ClassicSettings
from snakery.rules.classic.state import blank

BURST = 200_000
"""Ticks in one call of the kernel, so that Ctrl-C is heard."""
LEAST_SHARE = 10_000
"""Ticks that are worth handing to another core."""
SHARES_A_CORE = 2


class Course:
    def __init__(self, settings: ClassicSettings, network: Network) -> None:
        self.settings, self.network = settings, network
        self.cells = settings.width * settings.height

    @cached_property
    def blank(self) -> Words:
        return blank(self.settings)

    def new_board(self) -> Board:
        return self.blank.copy(), self.blank, self.settings.start_length

    def rehearse(self) -> None:
        """Load the compiled code now, and not in the first generation."""
        self.play((np.zeros((1, self.network.genes), np.float32), np.zeros((1, 1), np.uint64)))

    def play(self, share: tuple[Floats, Seeds]) -> Tallies:
        """Each genome's games on its row of seeds, on this thread."""
        # Numba would compile again for arrays that are strided or read-only.
        genomes, seeds = np.require(share[0], requirements=["C", "W"]), share[1].copy()
        tallies, played = np.zeros(seeds.shape, TALLY), 0
        play, board, mind = player(self.network), self.new_board(), new_mind(self.network)
        try:
            while played < seeds.size:
                carry_on()
                played = play(board, mind, genomes, seeds, tallies, played, BURST)
        except IndexError:
            raise InputError(
                f"The sensors {self.network.sensors} used an index out of range: `out` has "
                f"{len(self.network.sensors)} places, one for each label."
            ) from None
        return tallies

    def share_out(self, crew: Crew, genomes: Floats, seeds: Seeds, ticks: float) -> Tallies:
        """The same on a crew, where all the games are likely to take about `ticks`."""
        shares = min(SHARES_A_CORE * crew.size, max(seeds.shape), int(ticks // LEAST_SHARE))
        if shares <= 1:
            return self.play((genomes, seeds))
        by_games = seeds.shape[1] > len(genomes)
        brains = [genomes] * shares if by_games else np.array_split(genomes, shares)
        units = zip(brains, np.array_split(seeds, shares, int(by_games)), strict=True)
        return np.concatenate(list(crew.map(Course.play, units)), int(by_games))
