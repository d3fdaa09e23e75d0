"""The command `snakery deaths`."""

from typing import Annotated

from typer import Option

from snakery.cli import options


def deaths(
    source: options.Games,
    player: Annotated[str | None, Option(metavar="NAME", help="Default: everyone.")] = None,
    goals: options.SaveGoals = None,
    most: options.MostGoals = 10,
    as_json: Annotated[bool, Option("--json", help="Print it as JSON.")] = False,
) -> None:
    """Explain each death in a replay, or sum up a player's losses in a results folder."""

    from snakery.arena.deaths import deaths_in
    from snakery.arena.misses import load_with_misses
    from snakery.cli import display, losses
    from snakery.errors import unknown
    from snakery.post_mortem import post_mortems
    from snakery.prints import read_prints
    from snakery.safe_text import printable

    if goals or source.is_dir():
        return losses.sum_up(source, losses.LossOptions(player, goals, most, as_json))
    stored, prints, out = load_with_misses(source), read_prints(source), display.console()
    if player is not None and player not in stored.players:
        raise unknown("player", player, stored.players)
    seats = [seat for seat, name in enumerate(stored.players) if player in (None, name)]
    if as_json:
        players = [
            {
                "name": stored.players[seat],
                "post_mortems": post_mortems(stored, seat),
                "missed_moves": stored.misses.get(seat, {}),
                "fault": stored.faults[seat],
            }
            for seat in seats
        ]
        return display.print_json({"players": players})
    for seat in seats:
        found, fault = deaths_in(stored, prints, seat), stored.faults[seat]
        verdict = "" if found or fault else " did not die."
        out.print(printable(stored.players[seat]) + verdict, style="bold")
        for death in found:
            display.show_death(out, death)
        for line in display.missed_moves(stored, seat):
            out.print(f"  It {line}")
        if fault:
            out.print(f"  It failed: {printable(fault)}")
