"""The commands `snakery grade` and `snakery goals`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from snakery.cli import options
from snakery.errors import InputError

if TYPE_CHECKING:
    from snakery.goals import Marks

Goals = Annotated[
    str,
    Argument(
        metavar="GOALS",
        help="A goals file, a game's name for its course, or GAME-benchmark for its fixed test.",
    ),
]
Trust = Annotated[
    bool, Option("--trust", help="Let the goals file name a game or opponents that run unconfined.")
]


def grade(
    goals: Goals,
    players: Annotated[
        list[str], Argument(metavar="PLAYER...", help="A bot, a class's hand-ins, or any player.")
    ],
    roster: options.Roster = None,
    seed: Annotated[
        int | None,
        Option(
            metavar="S",
            envvar="SNAKERY_MARKING_SEED",
            help="The secret that the marking games are drawn from. Default: one kept for you.",
        ),
    ] = None,
    limit: options.Limit = None,
    jobs: options.Jobs = None,
    cluster: options.Cluster = None,
    out: Annotated[
        Path | None,
        Option(metavar="DIR", help="Keep the marks, and a practice game for each missed goal."),
    ] = None,
    as_json: Annotated[bool, Option("--json", help="Print the marks as JSON.")] = False,
    gradescope: Annotated[
        Path | None, Option(metavar="FILE", help="Write one bot's results.json for Gradescope.")
    ] = None,
    gradebook: Annotated[
        Path | None, Option(metavar="FILE", help="Write a copy of the roster with the points in.")
    ] = None,
    column: Annotated[
        str | None, Option(metavar="NAME", help="The gradebook's assignment. Default: Snakery.")
    ] = None,
    places: Annotated[
        Path | None, Option(metavar="DIR", help="Add points for places in these results to it.")
    ] = None,
    place_points: Annotated[
        float | None, Option(metavar="N", help="The points for first place. The last gets 0.")
    ] = None,
    trust: Trust = False,
) -> None:
    """Check bots against goals, and give points. It exits with 0 only if every goal is met."""
    import json
    import sys
    from contextlib import redirect_stdout

    from snakery.cli import display
    from snakery.goals import Grading, feedback, new_secret, read_course
    from snakery.goals.gradebook import GradebookFile
    from snakery.safe_text import say
    from snakery.storage.files import check_target

    if gradescope:
        check_target(gradescope)
        if seed is None:
            raise InputError(
                "Gradescope starts a new machine for each hand-in, so it cannot keep a secret "
                f"seed: add --seed {new_secret()}, and show it to no student."
            )
    if (places is None) != (place_points is None):
        raise InputError("Give --places and --place-points together.")
    if (gradebook or column or places) and not (gradebook and roster):
        raise InputError("A gradebook is a copy of the roster: give --roster and --gradebook.")
    book = gradebook and GradebookFile(gradebook, str(roster), column, places, place_points)
    limits = options.read_pairs(limit, "--limit")
    with redirect_stdout(sys.stderr), feedback.telling_gradescope(gradescope):
        course = read_course(goals, trust)
        with Grading(
            course, players, seed=seed, roster=roster, limits=limits, jobs=jobs, executor=cluster
        ) as grading:
            if gradescope and (count := len(grading.players)) > 1:
                raise InputError(f"--gradescope marks one bot, not {count}: hand in only one.")
            if out:
                feedback.claim_folder(out)
            for note in grading.notes:
                say(note)
            is_read = len(grading.players) == 1 and not as_json
            with display.progress_bar(len(grading.players)) as progress:
                marks = grading.mark(len(course.goals) if out or gradescope else is_read, progress)
    if gradescope:
        feedback.write_gradescope(course, marks.players[0], gradescope)
    if out:
        feedback.write_folder(marks, out)
    if as_json:
        print(json.dumps(marks.to_dict()))
    elif len(marks.players) == 1:
        print(feedback.report(course, marks.players[0]))
    else:
        _show_class(marks)
    for note in book.write(marks) if book else []:
        say(note)
    if out:
        say(f"Each player's feedback is in a folder of {out}")
    elif not marks.all_met:
        say("To watch a game for each missed goal, add --out DIR.")
    raise Exit(0 if marks.all_met else 1)


def _show_class(marks: "Marks") -> None:
    from rich.table import Column, Table

    from snakery.cli import display
    from snakery.safe_text import printable

    goals, out = marks.course.goals, display.console()
    numbers = [Column(str(number), justify="right") for number in range(1, len(goals) + 1)]
    points = Column("Points", justify="right", no_wrap=True)
    table = Table(
        Column("Player", overflow="fold"), *numbers, points, box=None, padding=(0, 1, 0, 0)
    )
    for player in marks.players:
        signs = ("+" if one.met else "!" if one.failed else "-" for one in player.verdicts)
        table.add_row(printable(player.name), *signs, f"{player.points:g}")
    out.print(table)
    out.print("\n+ met, - missed, ! missed with games in which the bot failed\n")
    for index, goal in enumerate(goals):
        met = sum(player.verdicts[index].met for player in marks.players)
        out.print(printable(f"{index + 1:>2}. {goal.name}: met by {met} of {len(marks.players)}"))
    for player in marks.players:
        if player.fault:
            out.print(printable(f"{player.name} could not play: {player.fault}"))


def goals(
    goals: Goals,
    copy: Annotated[
        Path | None, Option(metavar="DIR", help="Copy the course to this folder, to edit it.")
    ] = None,
    trust: Trust = False,
) -> None:
    """Show a course's goals and hints, or copy it. This also checks a goals file."""
    import textwrap

    from snakery.arena.commands import command
    from snakery.goals.goals_file import copy_course, read_course
    from snakery.safe_text import printable

    course = read_course(goals, trust)
    if copy:
        file = copy_course(course, copy)
        print(f"Wrote {printable(str(file))}. Edit it, and try it:\n")
        print(" ", printable(command("grade", file, "greedy")))
        return
    for number, goal in enumerate(course.goals, 1):
        due = f", due {goal.due:%Y-%m-%d %H:%M %Z}" if goal.due else ""
        worth = f"{goal.points:g} point{'s' * (goal.points != 1)}"
        print(printable(f"{number:>2}. {goal.name} ({worth}{due})"))
        text = printable(f"{goal.task}\n{goal.hint}".strip(), keep="\n")
        print(textwrap.indent(text, "    "), end="\n\n")
