"""The command `snakery submit`."""

import os
import sys
import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from snakery.errors import InputError
from snakery.safe_text import printable, say

if TYPE_CHECKING:
    from snakery.league.client import GoalMarks, Link

LINK_VARIABLE = "SNAKERY_LINK"
LOOK_SECONDS = 1
STATES = {"late": "met late", "missed": "MISSED", "marking": "waiting", "untried": "waiting"}


def submit(
    folder: Annotated[Path, Argument(metavar="FOLDER", help="Your bot's folder, file or model.")],
    new_link: Annotated[
        bool, Option("--new-link", help="Ask for your personal link again.")
    ] = False,
    forget: Annotated[
        bool, Option("--forget", help="Keep no link for this folder, as on a shared computer.")
    ] = False,
    plain_http: Annotated[
        bool, Option("--plain-http", help="Send the link unencrypted, on a network that you trust.")
    ] = False,
    wait: Annotated[
        int, Option(metavar="SECONDS", min=0, help="How long to wait for the goals' verdicts.")
    ] = 120,
) -> None:
    """Submit a bot to a league, and show its goals. It asks for your personal link once."""
    from snakery.league.client import LeagueClient, Link, Links, Refused, gather

    bot, left_out = gather(folder)
    links, path = Links.load(), str(folder.resolve())
    kept, given = links.by_path.get(path), os.environ.get(LINK_VARIABLE)
    if forget and kept:
        del links.by_path[path]
        links.save()
    link = Link.parse(given) if given else kept if kept and not new_link else _ask_for_link()
    if link != kept and link.can_be_overheard and not plain_http:
        _ask_for_consent(link)
    client = LeagueClient(link)
    try:
        client.sign_in()
    except Refused as error:
        raise InputError(f"{error} To give another link, add --new-link.") from None
    if left_out:
        say(f"A league takes no archives or notebooks, so these stay here: {', '.join(left_out)}")
    receipt = client.submit(bot)
    if link != kept and not (given or forget):
        links.by_path[path] = link
        links.save()
        say(f"Your link is kept in {links.file()}. On a shared computer, add --forget.")
    print(printable(f"{receipt.message} The file that plays is {receipt.main}."), flush=True)
    if fault := receipt.fault:
        told = [f"{fault.where}: {fault.message}", fault.trace.rstrip(), f"Fix: {fault.fix}"]
        print(printable("\n".join(filter(None, told)), keep="\n"))
        raise Exit(1)
    end = time.monotonic() + wait
    while (marks := client.marks()).goals and marks.is_waiting and time.monotonic() < end:
        time.sleep(LOOK_SECONDS)
    if marks.goals:
        _show(marks)


def _ask_for_link() -> "Link":
    """It is never an argument, which other users and the shell's history would see."""
    from getpass import getpass

    from snakery.league.client import Link

    try:
        is_typed = sys.stdin.isatty()
        return Link.parse(
            getpass("Paste your personal link (it stays hidden): ") if is_typed else input()
        )
    except EOFError:
        fix = f"run this in a terminal, or set {LINK_VARIABLE}"
        raise InputError(f"Your personal link is needed: {fix}.") from None


def _ask_for_consent(link: "Link") -> None:
    risk = f"{link.site} is not encrypted, so whoever can read this network could sign in as you."
    if not sys.stdin.isatty():
        raise InputError(f"{risk} If you trust the network, as in a lab, add --plain-http.")
    say(f"{risk} Do you trust the network, as in a lab? Type yes or no.")
    if sys.stdin.readline().strip().lower() not in ("y", "yes"):
        raise InputError("Nothing was sent. Ask the organiser for an https link.")


def _show(marks: "GoalMarks") -> None:
    import textwrap

    print()
    for number, goal in enumerate(marks.goals, 1):
        state, points = STATES.get(goal.state, goal.state), f"{goal.points:g} of {goal.out_of:g}"
        print(printable(f"{number:>2}. {state:8}  {goal.name} ({points})"))
    if missed := next((one for one in marks.goals if one.state == "missed"), None):
        print("\n" + printable(f"Next: {missed.name}. {missed.task}"))
        print(textwrap.indent(printable(missed.hint, keep="\n"), "    "))
    earned, total = sum(one.points for one in marks.goals), sum(one.out_of for one in marks.goals)
    rest = " so far. The league's page will show the rest" if marks.is_waiting else ""
    print(f"\n{earned:g} of {total:g} points{rest}.")
