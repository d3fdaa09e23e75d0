"""The command `snakery debug`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from snakery.cli import options
from snakery.errors import InputError

if TYPE_CHECKING:
    from snakery.arena.one_move import Answer, Call


def debug(
    bot: Annotated[str, Argument(metavar="BOT", help="Your bot. It runs with no guards.")],
    source: Annotated[
        str,
        Argument(metavar="POSITION|REPLAY", help="From `snakery position`, or a game with --tick."),
    ],
    tick: Annotated[
        int | None,
        Option(metavar="N", help="The replay's move. The bot is shown every earlier one first."),
    ] = None,
    player: Annotated[
        str | None, Option(metavar="NAME", help="Whose seat in the replay. Default: the bot's.")
    ] = None,
    profile: Annotated[
        bool, Option("--profile", help="Show where the move's time goes, and do not stop.")
    ] = False,
    game: Annotated[
        str | None, Option(metavar="G", help="Default: the one that the position or bot is for.")
    ] = None,
    seed: Annotated[
        int | None, Option(metavar="S", help="For the bot's random numbers in a position.")
    ] = None,
    assignments: options.Set = None,
    roster: options.Roster = None,
    stop: Annotated[bool, Option(help="Stop at the first line of its move.")] = True,
) -> None:
    """Debug or profile one move. Without --profile, it exits with 1 if that is fatal or a trap."""
    from snakery.arena.one_move import ask_through
    from snakery.cli.debugger import in_debugger
    from snakery.cli.profiler import Profile
    from snakery.safe_text import printable

    times = Profile()
    call: Call = times.run if profile else in_debugger if stop else lambda ask, method: ask()
    if tick is not None:
        if game or assignments or seed is not None:
            raise InputError("A replay has its own game: leave out --game, --set and --seed.")
        answer = _in_replay(call, bot, source, tick, player, roster)
    elif player or roster or source.lower().endswith((".replay", ".jsonl")) or "://" in source:
        raise InputError("Say which move of the replay with --tick N.")
    else:
        settings = options.read_settings(None, assignments)
        answer = ask_through(call, bot, source, game, seed or 0, True, settings)
    for line in times.report if times.was_stopped else [str(answer), *times.report]:
        print(printable(line, keep="\n" * (line[:1] == "\n")))
    raise Exit(times.was_stopped if profile else not answer.is_lasting)


def _in_replay(
    call: "Call", bot: str, source: str, tick: int, player: str | None, roster: Path | None
) -> "Answer":
    from snakery.arena.misses import load_with_misses
    from snakery.arena.one_move import ask_again
    from snakery.safe_text import say

    answer, changed = ask_again(call, bot, load_with_misses(source), tick, player, roster)
    if changed:
        say(
            f"In {len(changed):,} of its earlier moves, first at tick {changed[0]:,}, it did not "
            "choose as it did in the game. So it may not remember quite the same."
        )
    return answer
