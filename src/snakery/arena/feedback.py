"""A page for each player of a contest, which holds nothing private of anyone else's."""

import re
import zlib
from collections.abc import Iterator, Mapping

from snakery.arena.columns import caption, columns
from snakery.arena.deaths import Death
from snakery.arena.results import Results
from snakery.storage.output_folder import FEEDBACK
from snakery.views.web.embedded_games import EmbeddedGames
from snakery.views.web.templates import template

MAX_STEM_LENGTH = 30


def file_stem(name: str) -> str:
    """A player's name as any system takes it for a file. The digits keep similar names apart."""
    words = re.sub(r"\W+", "-", name).strip("-")[:MAX_STEM_LENGTH]
    return f"{words or 'player'}-{zlib.crc32(name.encode(errors='replace')):08x}"


def feedback_file(name: str) -> str:
    """The path of a player's page, relative to the results folder."""
    return f"{FEEDBACK}/{file_stem(name)}.html"


def feedback_pages(
    results: Results,
    replays: Mapping[str, Mapping[str, tuple[str, int | None]]],
    deaths: Mapping[str, list[Death]],
    games: EmbeddedGames,
) -> Iterator[tuple[str, str]]:
    """Each page's path and text. A page is given only its own player's part of the results."""
    page = template("feedback.html.jinja", "snakery.arena")
    shared = {"columns": columns(results), "caption": caption(results), "limits": results.limits}
    for player in results.players:
        name = player.name
        died = [(one.replay, one.post_mortem.last_tick) for one in deaths.get(name, [])]
        text = page.render(
            shared,
            game=results.game,
            players=len(results.players),
            player=player,
            output=results.output.get(name),
            cpu=results.cpu.get(name),
            games=games.of(name, [*replays.get(name, {}).values(), *died]),
            replays=replays.get(name, {}),
            deaths=[one._replace(replay=f"../{one.replay}") for one in deaths.get(name, [])],
        )
        yield feedback_file(name), text
