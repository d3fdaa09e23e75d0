"""The command `snakery compare`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from snakery.cli import options


def compare(
    game: options.Game,
    new: Annotated[str, Argument(metavar="NEW", help="A player, such as mybot or mybot:DEPTH=3.")],
    old: Annotated[str, Argument(metavar="OLD", help="The one to beat, such as mybot@HEAD.")],
    against: Annotated[
        list[str] | None,
        Option(metavar="PLAYER", help="Each plays this opponent, and not the other. Repeatable."),
    ] = None,
    duel: options.Duel = False,
    no_worse: Annotated[
        bool, Option("--no-worse", help="Ask only whether NEW is as good as OLD.")
    ] = False,
    margin: options.Margin = None,
    risk: Annotated[float, Option(metavar="P", help="The risk of each wrong verdict.")] = 0.05,
    measure: options.Measure = None,
    positions: Annotated[
        Path | None, Option(metavar="DIR", help="Start the games from the positions in it.")
    ] = None,
    allow_faults: Annotated[
        bool, Option("--allow-faults", help="Give a verdict even if a bot fails or misses moves.")
    ] = False,
    games: Annotated[
        int | None, Option(metavar="N", help="The most games for each. Default: 20,000.")
    ] = None,
    within: Annotated[
        str | None, Option(metavar="TIME", help="Give up after a time such as 10m.")
    ] = None,
    seed: options.Seed = None,
    assignments: options.Set = None,
    config: options.Config = None,
    seats: options.BoardSeats = None,
    limit: options.Limit = None,
    jobs: options.Jobs = None,
    cluster: options.Cluster = None,
    out: Annotated[
        Path | None,
        Option(metavar="DIR", help="Keep results, a report and replays. Repeat to resume."),
    ] = None,
    as_json: Annotated[bool, Option("--json", help="Print the verdict as JSON.")] = False,
    debug: options.Debug = False,
) -> None:
    """Play until NEW is better than OLD, or clearly is not. Exits with 0 only if it is."""
    import json
    import sys
    from contextlib import redirect_stdout

    from snakery.arena.compare import PairedContest, Plan
    from snakery.arena.field import ContestOptions
    from snakery.arena.verdict import Question
    from snakery.cli.reproduce_failure import given_options
    from snakery.cli.verdict_display import evidence_bar, show_verdict
    from snakery.parallel.forecast import seconds_in
    from snakery.safe_text import say
    from snakery.settings import configure

    asked = {"margin": margin, "risk": risk, "no_worse": no_worse, "measure": measure}
    plan = Plan(new, old, against, duel, positions, allow_faults, configure(Question(), asked))
    base = ContestOptions(within=None if within is None else seconds_in(within), debug=debug)
    wishes = configure(base, {"games": games, "jobs": jobs, "seats": seats})
    terms = options.read_settings(config, assignments), options.read_pairs(limit, "--limit")
    with (
        redirect_stdout(sys.stderr if as_json else sys.stdout),
        PairedContest(game, plan, wishes, seed, *terms, out, cluster) as contest,
    ):
        for note in (told := contest.notes.copy()):
            say(note)
        if seed is None and contest.field.is_repeatable:
            say(f"To play these games again, add --seed {contest.seed}")
        can_resume = contest.can_resume
        try:
            with evidence_bar(no_worse, shown=not debug) as show:
                verdict = contest.decide(show)
        except KeyboardInterrupt:
            if can_resume:
                say("The same command resumes.")
            raise
    for note in verdict.notes[len(told) :]:
        say(note)
    if as_json:
        print(json.dumps(verdict.to_dict()))
    else:
        same = given_options(against=against, duel=duel, positions=positions, seats=seats)
        same += given_options(set=assignments, config=config, limit=limit, debug=debug)
        show_verdict(verdict, ["compare", game, new, old, *same])
    if out:
        say(f"The report is {out / 'report.html'}")
    raise Exit(not verdict.passed)
