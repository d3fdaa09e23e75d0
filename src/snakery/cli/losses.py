"""What `snakery deaths` and `snakery analyse` say of one player's losses in many games."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
from rich.console import Console
from rich.table import Column, Table

from snakery.analysis import ANALYSED_GAMES, USUAL_NODES
from snakery.arena.commands import as_argument, command, player_option
from snakery.arena.deaths import Death, deaths_in
from snakery.arena.losses import OUTSCORED, Loss, Losses, LossTally, PlayedGame, games_in, tally
from snakery.arena.misses import with_misses
from snakery.arena.turning_points import TurningPoint, turning_point
from snakery.cli import display
from snakery.errors import InputError
from snakery.goals import from_losses
from snakery.prints import read_prints
from snakery.replay import Replay
from snakery.safe_text import printable, say

TYPICAL = 3
DEATHS_TRIED = 5
TRIES_EACH = 4
"""The most games that are opened for each one that is wanted."""
SHOWN_OPPONENTS, SHOWN_FAULTS = 8, 3


class LossOptions(NamedTuple):
    player: str | None
    goals: Path | None
    most: int
    as_json: bool
    nodes: int | None = None
    """If it is given, turning points are shown even if they are not saved."""


class _Opened(NamedTuple):
    loss: Loss
    rules: str
    """The name of its game."""
    death: Death | None
    point: TurningPoint | None

    def commands(self) -> dict[str, str]:
        game = self.loss.game
        path, name = as_argument(game.replay), game.names[self.loss.seat]
        commands = {"watch": command("watch", path)}
        if self.rules in ANALYSED_GAMES:
            return commands | {"analyse": command("analyse", path)}
        return commands | {"deaths": command("deaths", path, *player_option(name))}

    def plain(self) -> dict[str, Any]:
        loss = self.loss
        return {
            "game": loss.game.number,
            "replay": loss.game.replay,
            "cause": loss.cause,
            "tick": loss.tick,
            "post_mortem": self.death and self.death.post_mortem,
            "turning_point": self.point,
            "commands": self.commands(),
        }


def sum_up(source: Path, options: LossOptions) -> None:
    """`source` is a folder, or one game. With several players, it only counts their losses."""
    if options.goals:
        from_losses.claim_folder(options.goals)
    one_game = (
        () if source.is_dir() else [PlayedGame.of_replay(1, str(source), Replay.load(source))]
    )
    tallies = tally(one_game or games_in(source), options.player)
    if len(tallies) > 1 and options.goals:
        raise InputError("Goals are made of one player's losses: add --player NAME.")
    typical, points = _examine(tallies[0], options) if len(tallies) == 1 else ([], [])
    saved = _save(points, options.goals) if options.goals else None
    summaries, out = [one.summary() for one in tallies], display.console()
    if options.as_json:
        games = {"typical": typical, "turning_points": points}
        more = {key: [one.plain() for one in opened] for key, opened in games.items()}
        players = [msgspec.structs.asdict(one) | more for one in summaries]
        display.print_json({"players": players, "goals": saved and str(saved)})
    elif len(summaries) > 1:
        _show_everyone(out, summaries)
    else:
        _show_counts(out, summaries[0])
        _show_games(out, typical, points)
        if saved:
            grade = command("grade", as_argument(saved), "BOT")
            out.print(f"\nThey are saved as goals. Check a bot: {printable(grade)}", soft_wrap=True)
        elif any(one.death for one in typical) and not options.goals:
            out.print("\nTo save their turning points as tests, add --goals DIR.", style="dim")


def _examine(games: LossTally, options: LossOptions) -> tuple[list[_Opened], list[_Opened]]:
    """A few typical losses, and those whose turning points were found."""
    nodes = options.nodes or (USUAL_NODES if options.goals else None)
    wanted = options.most if nodes else 0
    typical: list[_Opened] = []
    points: list[_Opened] = []
    unfair = 0
    with display.progress_bar(wanted, shown=wanted > 0) as progress:
        for one in _opened(games.typical()[: TRIES_EACH * max(TYPICAL, wanted)], nodes):
            typical.append(one)
            is_new = all(one.point != known.point for known in points)  # Paired games can be alike.
            if one.point and is_new and len(points) < wanted:
                if options.goals and not from_losses.is_fair(one.rules, one.point):
                    unfair += 1
                else:
                    points.append(one)
            progress(len(points))
            if len(typical) >= TYPICAL and len(points) == wanted:
                break
    if unfair:
        say(f"Turning points that are left out, since tactician misses them too: {unfair}.")
    return typical[:TYPICAL], points


def _opened(losses: list[Loss], nodes: int | None) -> Iterator[_Opened]:
    """Open each loss, at its first death with a turning point, or else at its first death."""
    for loss in losses:
        game = loss.game
        try:
            replay = with_misses(Replay.load(game.replay), game.outcomes)
            if replay.players != game.names:
                raise InputError(f"{game.replay} is another game than the results list.")
            prints = read_prints(Path(game.replay))
            most = DEATHS_TRIED if nodes else 1
            found = deaths_in(replay, prints, loss.seat, game.number, most=most, with_faults=True)
            death, point = next(iter(found), None), None
            for one in found:
                if nodes and (point := turning_point(replay, loss.seat, one.post_mortem, nodes)):
                    death = one
                    break
        except InputError as error:
            say(f"Game {game.number} is left out: {error}")
        else:
            yield _Opened(loss, replay.game, death, point)


def _save(points: list[_Opened], folder: Path) -> Path | None:
    lessons = [
        from_losses.Lesson(one.loss.game.number, one.point, one.death.post_mortem.headline)
        for one in points
        if one.point and one.death and one.rules == points[0].rules
    ]
    if lessons:
        return from_losses.save_goals(points[0].rules, lessons, folder)
    say(
        "No goals were saved: no loss that was opened came of one clear mistake. Custom modes and "
        "games in files have no positions to save."
    )
    return None


def _show_everyone(out: Console, summaries: list[Losses]) -> None:
    rows = [
        (one.name, f"{one.losses:,} of {one.games:,}", _counts(one.by_cause)) for one in summaries
    ]
    out.print(_table(["Player", "Lost", Column("Causes")], rows))
    out.print("\nFor one player's stages, opponents and typical games, add --player NAME.")


def _show_counts(out: Console, own: Losses) -> None:
    games = f"{own.games:,} game{'s' * (own.games != 1)}"
    out.print(printable(f"{own.name} lost {own.losses:,} of {games}."), style="bold")
    if not own.losses:
        return
    causes = [(cause, _share(n, own.losses)) for cause, n in own.by_cause.items()]
    out.print("", _table(["Cause", "Losses"], causes))
    stages = [
        (
            f"{one.first_tick:,} to {one.last_tick:,}",
            _share(one.losses, own.losses),
            f"{one.reached:,}",
            f"{one.losses / one.reached:.0%}",
        )
        for one in own.by_stage
    ]
    if stages:
        out.print("", _table(["Ticks", "Losses", "Games that got there", "Lost then"], stages))
    tells_hits = any(one.hit for one in own.by_opponent)
    opponents = [
        (one.name, f"{one.games:,}", _share(one.behind, one.games), *[f"{one.hit:,}"] * tells_hits)
        for one in own.by_opponent[:SHOWN_OPPONENTS]
    ]
    if opponents:
        titles = ["Opponent", "Games", "Finished behind", *["Ran into it"] * tells_hits]
        out.print("", _table(titles, opponents))
    if more := len(own.by_opponent[SHOWN_OPPONENTS:]):
        out.print(f"And {more:,} more, which --json lists.")
    if own.deaths.items() - own.by_cause.items():
        out.print(f"\nIts deaths in those games: {printable(_counts(own.deaths))}.")
    if own.with_missed_moves:
        out.print(f"\nIt missed moves in {own.with_missed_moves:,} of its losses.")
    for reason, losses in list(own.faults.items())[:SHOWN_FAULTS]:
        out.print(printable(f"A fault in {losses:,} of its losses: {reason}"))


def _show_games(out: Console, typical: list[_Opened], points: list[_Opened]) -> None:
    if typical:
        out.print("\nTypical losses", style="bold")
    for one in typical:
        out.print()
        if one.loss.cause == OUTSCORED:
            out.print(f"  In game {one.loss.game.number} it was outscored.")
        if one.death:
            display.show_death(out, one.death)
        for title, line in one.commands().items():
            out.print(f"    {title.title()}: {printable(line)}", soft_wrap=True)
    if points:
        out.print("\nTurning points\n", style="bold")
    for one in points:
        end = one.death and one.death.post_mortem.headline
        out.print(printable(f"  Game {one.loss.game.number}. {one.point} {end}"))


def _table(titles: Sequence[str | Column], rows: Sequence[Sequence[str]]) -> Table:
    first, *others = titles
    numbers = (Column(one, justify="right") if isinstance(one, str) else one for one in others)
    table = Table(first, *numbers, box=None, pad_edge=False)
    for row in rows:
        table.add_row(*map(printable, row))
    return table


def _share(part: int, whole: int) -> str:
    return f"{part:,} {f'({part / whole:.0%})':>6}"


def _counts(counts: dict[str, int]) -> str:
    return ", ".join(f"{cause} {count:,}" for cause, count in counts.items())
