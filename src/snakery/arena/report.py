"""Writing a contest's ranking, its marks, its report, and a page for each player."""

import json
import re
import zlib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from snakery.arena.columns import caption, columns
from snakery.arena.deaths import Death, Deaths
from snakery.arena.match import Outcome
from snakery.arena.misses import with_misses
from snakery.arena.results import PlayerResult, Results
from snakery.arena.results_folder import (
    RESULTS_CSV,
    RESULTS_JSON,
    RESULTS_XLSX,
    ResultsReader,
    ResultsWriter,
)
from snakery.bots.faults import seen_tick
from snakery.errors import InputError
from snakery.players.handins import Student
from snakery.prints import SeatPrints, read_prints
from snakery.replay import Replay
from snakery.storage.output_folder import FEEDBACK, REPORT
from snakery.views.spreadsheet import UNEDITED, spreadsheet, workbook
from snakery.views.web.embedded_games import EmbeddedGames
from snakery.views.web.templates import template

MATRIX_COLUMNS = 30
"""The head-to-head table is split into parts this wide, which fit a screen and a printed page."""
MAX_STEM_LENGTH = 30
LATENCIES = ("median", "p95", "worst")


class Highlight(NamedTuple):
    """One of a player's games that the report links to."""

    replay: str
    tick: int | None = None


def write_reports(results: Results, store: ResultsWriter) -> None:
    for name, content in ranking_files(results, store.folder).items():
        store.write(name, content)
    write_pages(results, store)


def write_pages(results: Results, store: ResultsWriter) -> None:
    replays, deaths = highlights(store), first_deaths(results, store)
    store.write(REPORT, as_html(results, replays, deaths, _slow_games(results, store)).encode())
    games = EmbeddedGames(store.folder, len(results.players))
    for name, page in feedback_pages(results, replays, deaths, games):
        store.write(name, page.encode())


def ranking_files(results: Results, folder: Path) -> dict[str, bytes]:
    """The ranking and the marks, by their files' names. A teacher's own workbook is left alone."""
    book, number, rows = folder / RESULTS_XLSX, 1, marks(results.players)
    while book.exists() and not book.read_bytes().endswith(UNEDITED):
        book = folder / f"results ({(number := number + 1)}).xlsx"
    return {
        RESULTS_JSON: json.dumps(results.to_dict(), indent=1).encode(),
        RESULTS_CSV: spreadsheet(rows, missing=0),
        book.name: workbook(rows, missing=0),
    }


def marks(players: list[PlayerResult]) -> list[dict[str, Any]]:
    """A row for each student, with every key that the roster had, and their team's result."""
    rows = []
    for player, figures in zip(players, map(_figures, players), strict=True):
        for student in player.students or [Student("", player.id)]:
            team = player.name if student.team or len(player.students) > 1 else None
            who = {"name": student.label if team else player.name, "id": student.id, "team": team}
            who |= {"roster " * (t in who | figures) + t: key for t, key in student.keys.items()}
            rows.append((who, figures))
    titles = [title for who, _ in rows for title in who]
    titles = [title for title in dict.fromkeys(titles) if any(who.get(title) for who, _ in rows)]
    return [{title: who.get(title) for title in titles} | figures for who, figures in rows]


def highlights(store: ResultsReader) -> dict[str, dict[str, Highlight]]:
    """For each player, the replays of its best game, its worst and its first fault."""
    found: dict[str, dict[str, tuple[float, Highlight]]] = {}
    for _, names, outcomes, replay in store.matches():
        for name, outcome in zip(names, outcomes, strict=True):
            rank_key, kept = outcome.standing.rank_key, found.setdefault(name, {})
            games = {"best": (-rank_key, Highlight(replay)), "worst": (rank_key, Highlight(replay))}
            missed = outcome.replies.faults if outcome.replies else []
            if ticks := [fault.tick for fault in (outcome.fault, *missed) if fault]:
                # A bot that fails as it loads is out from the first tick.
                games["fault"] = 0, Highlight(replay, seen_tick(min(ticks)))
            for kind, game in games.items():
                if kind not in kept or game[0] < kept[kind][0]:
                    kept[kind] = game
    return {name: {kind: kept[kind][1] for kind in kept} for name, kept in found.items()}


def _slow_games(results: Results, store: ResultsReader) -> dict[str, str]:
    """For each bot, the replay that has its slowest move."""
    wanted = {(move.game - 1, name) for name, move in results.slowest_moves.items()}
    games = store.matches() if wanted else ()
    return {name: g.replay for g in games for name in g.players if (g.round, name) in wanted}


def first_deaths(results: Results, store: ResultsWriter) -> dict[str, list[Death]]:
    deaths = Deaths(len(results.players))
    for game, names, outcomes, path in store.matches():
        recorded = partial(_recorded, store.folder / path, dict(zip(names, outcomes, strict=True)))
        with suppress(InputError):  # `snakery verify` tells of a replay that is lost or damaged.
            deaths.add(game + 1, names, outcomes, recorded, path)
    return deaths.of


def _recorded(path: Path, outcomes: dict[str, Outcome]) -> tuple[Replay, SeatPrints]:
    return with_misses(Replay.load(path), outcomes), read_prints(path)


def as_html(
    results: Results,
    replays: dict[str, dict[str, Highlight]],
    deaths: dict[str, list[Death]],
    slow_games: dict[str, str],
) -> str:
    endings = [player.ends | player.deaths for player in results.players]
    return template("report.html.jinja", "snakery.arena").render(
        results=results,
        columns=columns(results),
        caption=caption(results),
        endings=endings,
        replays=replays,
        deaths=deaths,
        slow_games=slow_games,
        matrix_columns=MATRIX_COLUMNS,
        causes=sorted({cause for ending in endings for cause in ending}),
    )


def _figures(player: PlayerResult) -> dict[str, Any]:
    score_low, score_high = player.interval.get("score", (None, None))
    rating_low, rating_high = player.rating_interval or (None, None)
    return {
        "best_place": player.places[0],
        "worst_place": player.places[1],
        "games": player.games,
        "wins": player.wins,
        **player.mean,
        "score_low": score_low,
        "score_high": score_high,
        "rating": player.rating,
        "rating_low": rating_low,
        "rating_high": rating_high,
        **{f"normalised_{name}": value for name, value in player.normalised.items()},
        **({} if player.moves is None else {"missed_moves": player.missed_moves}),
        **{
            f"latency_{name}": getattr(player.latency, name) for name in LATENCIES if player.latency
        },
        "first_fault": "".join(f"{f.where}: {f.message}" for f in player.faults[:1]),
        **{f"ended_{cause}": count for cause, count in player.ends.items()},
    }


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
    """Each page's path and text. A page holds nothing private of any other player's."""
    page = template("feedback.html.jinja", "snakery.arena")
    slowest = results.slowest_moves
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
            slowest=slowest.get(name),
            games=games.of(name, [*replays.get(name, {}).values(), *died]),
            replays=replays.get(name, {}),
            deaths=[one._replace(replay=f"../{one.replay}") for one in deaths.get(name, [])],
        )
        yield feedback_file(name), text
