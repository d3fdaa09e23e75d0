"""Playing a world from an organiser's script."""

import cProfile
from contextlib import nullcontext

from snakery.core.seeds import derive, given_or_drawn
from snakery.players.in_process import users_game
from snakery.rules.sneks.scoring import NormalizedScore
from snakery.rules.sneks.settings import Config, running
from snakery.sneks.registrar import match_setup
from snakery.sneks.world import World


def run(
    world: type[World], config: Config, group_scores: bool = True, seed: int | None = None
) -> list[NormalizedScore]:
    """Play `config.runs` games. With `group_scores`, print and return each name's mean."""
    seed = given_or_drawn(seed)
    scores = []
    with cProfile.Profile() if config.profile else nullcontext() as profile:
        for number in range(config.runs):
            game_seed = derive(seed, number)
            with users_game(game_seed), match_setup(game_seed), running(config):
                played = world(config)
                played.run()
                scores += sorted(played.score(), key=lambda score: -score.total(world.criteria))
    if profile:
        profile.print_stats("cumulative")
    if group_scores:
        scores = NormalizedScore.group(scores, world.criteria)
        print(f"Mean scores (seed {seed}):")
        NormalizedScore.pretty_print_headers(world.criteria)
        for score in scores:
            score.pretty_print(world.criteria)
    return scores
