"""The command `snakery analyse`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Option

from snakery.cli import options

if TYPE_CHECKING:
    from snakery.frame import Analysis
    from snakery.replay import Replay

BARS = "▁▂▃▄▅▆▇█"
CHART_COLUMNS = 60


def analyse(
    source: options.Games,
    player: Annotated[
        str | None, Option(metavar="NAME", help="Whose mistakes, or losses. Default: everyone's.")
    ] = None,
    goals: options.SaveGoals = None,
    most: options.MostGoals = 10,
    nodes: Annotated[int, Option(metavar="N", min=1, help="The search for each move.")] = 20_000,
    view: Annotated[
        Literal["terminal", "browser"] | None,
        Option(help="Default: the browser too, if there is a desktop."),
    ] = None,
    out: Annotated[
        Path | None, Option(metavar="FILE.html", help="Write the viewer as a page.")
    ] = None,
    as_json: Annotated[bool, Option("--json", help="Print the analysis as JSON.")] = False,
    port: Annotated[
        int, Option(metavar="N", min=0, max=65535, help="For the browser. Default: a free one.")
    ] = 0,
) -> None:
    """Find the moves that lost a Battlesnake game, or a player's games in a results folder."""
    import sys

    import msgspec

    from snakery import analysis
    from snakery.arena.misses import load_with_misses
    from snakery.cli import losses
    from snakery.cli.display import print_json, progress_bar
    from snakery.errors import InputError, unknown
    from snakery.storage import files
    from snakery.style import style_of
    from snakery.views.open_screen import check_screen, has_desktop
    from snakery.views.web.viewer import page

    if goals or source.is_dir():
        if out or view == "browser":
            raise InputError("--out and the browser show one game: name a replay, and no --goals.")
        return losses.sum_up(source, losses.LossOptions(player, goals, most, as_json, nodes))
    if not (view or out or as_json) and sys.stdout.isatty() and has_desktop():
        view = "browser"
    if view == "browser":
        check_screen(view)
    if out:
        if out.suffix.lower() != ".html":
            raise InputError(f"--out writes a web page: end {out} in .html.")
        files.check_target(out)
    game = load_with_misses(source)
    if player is not None and player not in game.players:
        raise unknown("player", player, game.players)
    with progress_bar(game.ticks) as progress:
        found, style = analysis.analyse(game, nodes, progress), style_of(game.settings)
    own = [one for one in found.mistakes if player in (None, game.players[one.seat])]
    verdicts = [one for one in found.verdicts if player in (None, game.players[one.seat])]
    found = msgspec.structs.replace(found, mistakes=own, verdicts=verdicts)
    if as_json:
        print_json({"players": game.players, **msgspec.to_builtins(found)})
    else:
        _show(game, found)
    if out:
        files.write_bytes(out, b"".join(page(game, game.frames(), style, analysis=found)))
    if view == "browser":
        from snakery.views.web import server

        server.serve(server.replay_app(game, style, None, analysis=found), port)


def _show(replay: "Replay", analysis: "Analysis") -> None:
    from snakery.cli.display import missed_moves
    from snakery.core.moves import MOVES
    from snakery.frame import percent
    from snakery.safe_text import printable

    names = [printable(name) for name in replay.players]
    columns, width = min(CHART_COLUMNS, replay.ticks + 1), max(map(len, names))
    ticks = [round(column * replay.ticks / max(1, columns - 1)) for column in range(columns)]
    for verdict in analysis.verdicts:
        print(verdict.words(names[verdict.seat]))
    print("\n" * bool(analysis.verdicts), end="")
    print(f"Chance of winning, from tick 0 to {replay.ticks:,}:\n")
    for seat, (name, standing) in enumerate(zip(names, replay.standings, strict=True)):
        chances = [analysis.chances[tick][seat] for tick in ticks]
        bars = "".join(BARS[min(int(len(BARS) * one), len(BARS) - 1)] for one in chances)
        by = "" if standing.by in (None, seat) else f" with {names[standing.by or 0]}"
        end = (
            f"{standing.end}{by} at tick {standing.measures['ticks']:,.0f}" if standing.end else ""
        )
        print(f"  {name:<{width}}  {bars}  {printable(end)}")
    print("\nMistakes:\n" if analysis.mistakes else "\nNo single move cost much.")
    for one in analysis.mistakes:
        print(
            f"  Tick {one.tick:,}: {names[one.seat]} {one.action} "
            f"({percent(one.chance_played)}). "
            f"Better was {MOVES[one.better]} ({percent(one.chance_better)})."
        )
    if replay.misses:
        print("\nMissed moves:\n")
    for seat, name in enumerate(names):
        for line in missed_moves(replay, seat):
            print(f"  {name} {line}")
