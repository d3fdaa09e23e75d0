"""Why a snake died, as plain data: `post_mortems(replay, seat)`, for any game."""

from snakery.post_mortem.death import PostMortem
from snakery.post_mortem.search import post_mortems

__all__ = ["PostMortem", "post_mortems"]
