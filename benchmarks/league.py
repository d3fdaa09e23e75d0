"""The league's figures: python benchmarks/league.py [PART[=SIZE]...]

The parts are try, check, crowd, ranking, growth, soak, shares, slow_tries, final, sleeper and
compare. The clients share the league's cores.
"""

import http.client
import json
import random
import re
import shutil
import signal
import sqlite3
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from types import SimpleNamespace
from unittest import mock
from urllib.parse import urlencode, urlsplit

import numpy as np
import psutil
from harness import SNAKERY, row, table
from ranking import blundering
from scipy.stats import spearmanr

GRADED = 60
SLEEP = "time.sleep(0.045)"
BURN = "until = time.process_time() + {}\n        while time.process_time() < until: pass"
SLOW = [SLEEP] * 6 + [BURN.format(0.049)] * 6
"""What the slow bots of a class do in each move."""


def slowed(place, statement):
    head = "def get_next_action(self):\n"
    return "import time\n" + blundering(place).replace(head, f"{head}        {statement}\n")


class Student:
    """Joins a league, and keeps the time of each answer."""

    def __init__(self, link, name=None):
        """With no name, the link is a personal one."""
        self.site, self.cookie, self.seconds = urlsplit(link), "", []
        self.ask("/join" if name else "/enter", secret=self.site.fragment, name=name)

    def ask(self, path, **form):
        headers = {"Origin": f"http://{self.site.netloc}", "Cookie": self.cookie}
        headers["Content-Type"] = "application/x-www-form-urlencoded"
        began = time.perf_counter()
        with closing(http.client.HTTPConnection(self.site.netloc)) as connection:
            connection.request("POST" if form else "GET", path, urlencode(form), headers)
            answer = connection.getresponse()
            text = answer.read().decode()
        self.seconds.append(time.perf_counter() - began)
        assert answer.status < 400, text
        self.cookie = answer.getheader("Set-Cookie", self.cookie).partition(";")[0]
        return text


@contextmanager
def league(*options, students=0, slow=()):
    """A league of `sneks`, in which so many graded bots have been submitted.

    The first of them are `slow`.
    """
    with tempfile.TemporaryDirectory() as folder:
        line = [*SNAKERY, "league", folder, "--game=sneks", "--goals=none", "--port=0", *options]
        with psutil.Popen(line, stdout=subprocess.PIPE, text=True) as process:
            try:
                own, link = (process.stdout.readline().split()[-1] for _ in range(2))
                joined = [Student(link, f"s{place:03}") for place in range(students)]
                for place, student in enumerate(joined):
                    code = (
                        slowed(place, slow[place]) if slow[place:] else blundering(place % GRADED)
                    )
                    student.ask("/bot/submit", code=code)
                yield SimpleNamespace(
                    process=process, link=link, own=own, folder=Path(folder), joined=joined
                )
            finally:
                process.send_signal(signal.SIGINT)


def total(process, measure):
    """A measure, added up over a process and all that it has started."""
    found = 0
    for one in [process, *process.children(recursive=True)]:
        with suppress(psutil.Error):
            found += measure(one)
    return found


def cpu_seconds(process):
    return total(process, lambda one: sum(one.cpu_times()[:4]))


def megabytes_in(folder):
    return f"{sum(file.stat().st_size for file in folder.iterdir()) / 1e6:.1f}"


def games_played(student):
    return int(
        re.search(r"([\d,]+) played in all", student.ask("/ladder/live"))[1].replace(",", "")
    )


def try_time(tries=20, slow=(), meanwhile=lambda site: None):
    """From a click on Try to the game in the viewer, in Chromium, beside a ladder of 60."""
    from playwright.sync_api import expect, sync_playwright

    table("Tries", "Median seconds", "First", "Slowest")
    with league(students=GRADED, slow=slow) as site, sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        tab.goto(site.link)
        tab.get_by_label("Your name").fill("Ada")
        tab.get_by_role("button", name="Join").click()
        tab.get_by_role("link", name="My bot").click()
        tab.locator(".ace_keyword").first.wait_for()
        seconds = []
        meanwhile(site)
        for _ in range(tries):
            began = time.perf_counter()
            with tab.expect_response("**/bot/game"):
                tab.locator("#try").click()
            snakes = tab.frame_locator("iframe").locator("#snakes")
            expect(snakes).to_contain_text("floodfill", timeout=60_000)
            seconds.append(time.perf_counter() - began)
            tab.evaluate("document.querySelector('iframe').remove()")
            time.sleep(2)
    row(tries, *(f"{one:.2f}" for one in (np.median(seconds), seconds[0], max(seconds))))


def crowd(students=200):
    """All submit within a minute. Each keeps a page open, which asks as the real ones do."""

    def attend(number):
        chance, student = random.Random(number), joined[number]
        submit_at, submitted, waited = began + chance.uniform(0, 56), None, None
        pages = ["/bot", "/ladder", "/rules", f"/players/{number + 1}"]
        time.sleep(chance.uniform(0, 4))
        while len(placed) < students and time.monotonic() < began + 400:
            code = f"{blundering(number % GRADED)}# {chance.random()}"
            if not submitted and time.monotonic() > submit_at:
                assert "Version 1 is entered" in student.ask("/bot/submit", code=code)
                submitted = time.monotonic()
            elif chance.random() < 0.25:
                student.ask("/bot/draft", code=code)
            if chance.random() < 0.25:
                student.ask(chance.choice(pages))
            student.ask("/bot/draft")
            if waited:
                student.ask(chance.choice(["/bot/status", "/ladder/live"]))
            elif "is in place" in student.ask("/bot/status"):
                placed.append(waited := time.monotonic() - submitted)
            time.sleep(4)

    table("Students", "Requests", "Median ms", "95% ms", "Slowest ms", "Placed", "Longest wait s")
    with league() as site, ThreadPoolExecutor(students) as threads:
        joined, placed = [Student(site.link, f"s{number:03}") for number in range(students)], []
        began = time.monotonic()
        list(threads.map(attend, range(students)))
    seconds = [one for student in joined for one in student.seconds[1:]]
    times = (f"{1000 * one:.0f}" for one in np.percentile(seconds, [50, 95, 100]))
    row(students, f"{len(seconds):,}", *times, len(placed), f"{max(placed):.0f}")


def ranking(games=400):
    """The graded class by `run`, and then on a ladder for as much CPU time, start-up included."""

    def report(how, cpu, games, names):
        order = spearmanr([int(name[1:]) for name in names], range(GRADED)).statistic
        row(how, f"{cpu:.0f}", f"{games:,}", f"{order:.3f}")

    table("Ranked by", "CPU seconds", "Games", "Rank correlation")
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile() as output:
        for place in range(GRADED):
            Path(folder, f"s{place:03}.py").write_text(blundering(place))
        line, cpu = [*SNAKERY, "run", "sneks", folder, f"--games={games}", "--json"], 0
        with psutil.Popen(line, stdout=output) as process, suppress(psutil.NoSuchProcess):
            while process.poll() is None:
                cpu = max(cpu, cpu_seconds(process))
                time.sleep(0.5)
        output.seek(0)
        names = [player["name"] for player in json.load(output)["players"]]
    report("`run`", cpu, games * GRADED // 6, names)
    with league(students=GRADED) as site:
        while (used := cpu_seconds(site.process)) < cpu:
            time.sleep(0.5)
        places = site.joined[0].ask("/ladder/live").partition("Recent games")[0]
        report("The ladder", used, games_played(site.joined[0]), re.findall(r">(s\d+)<", places))


def growth(games=100_000):
    """One real game's result, fed again and again through the real matchmaking and store.

    The clock is made up, at 20 games a second. One of 200 students resubmits every 100 games.
    """
    from snakery.league import playing
    from snakery.league.database import Database
    from snakery.league.ladder import scoreboard
    from snakery.league.ladder.matchmaking import deal_round
    from snakery.league.members import Members
    from snakery.league.rules import Rules
    from snakery.league.submissions import Submissions

    rules, chance, done = Rules("sneks", {}, {}, None), random.Random(0), 0
    bots = [playing.Contestant(f"s{n}", rules.starter) for n in range(6)]
    played = playing.play(rules, playing.GameSetup(bots, 0))

    def submit(player):
        files = rules.starter.with_code(f"{blundering(1)}# {done}")
        version, _ = Submissions(database).submit(player, files)
        Submissions(database).record_trial(version, None)
        board.catch_up()
        board.add_trial(board.contenders[player], None)

    table("Games", "Versions", "Resident MB", "Folder MB")
    clock = mock.patch.object(scoreboard, "time", SimpleNamespace(time=lambda: done / 20))
    with tempfile.TemporaryDirectory() as folder, clock:
        board = scoreboard.Scoreboard(database := Database(Path(folder)), rules)
        for number in range(200):
            submit(Members(database).add_student(f"s{number}"))
        while done < games:
            for seated in deal_round(board.playing(), 6, 10, chance):
                board.add_game(seated, played)
                done += 1
            if done % 100 == 0:
                submit(chance.randint(1, 200))
            if done % (games // 5) == 0:
                board.publish()
                memory = f"{psutil.Process().memory_info().rss / 1e6:.0f}"
                row(f"{done:,}", 200 + done // 100, memory, megabytes_in(Path(folder)))


def soak(games=100_000):
    """Real games of five ticks between two bots, with a new version every 500 or so."""
    table("Games", "Memory MB (proportional)", "Open files", "Folder MB")
    with league("--set=turn_limit=5", "--seats=2", students=20) as site:
        done = submitted = 0
        for due in range(games // 5, games + 1, games // 5):
            while (done := games_played(student := random.choice(site.joined))) < due:
                if done > submitted + 500:
                    submitted = done
                    student.ask("/bot/submit", code=f"{blundering(1)}# {done}")
                time.sleep(1)
            memory = total(site.process, lambda one: one.memory_full_info().pss) / 1e6
            files = total(site.process, lambda one: one.num_fds())
            row(f"{done:,}", f"{memory:.0f}", files, megabytes_in(site.folder))


def games_each(site):
    """The ladder games of each student, in the order of joining."""
    with closing(sqlite3.connect(site.folder / "league.sqlite")) as database:
        found = dict(database.execute("SELECT version, record FROM records"))
    return np.array([json.loads(found.get(n + 1, "{}")).get("games", 0) for n in range(GRADED)])


def shares(seconds=60):
    """The games of 48 quick bots from the last submission on, alone and beside 12 slow ones."""
    rates = "Games a minute each, first 20 s", "Whole time", "For a CPU minute"
    table("Class", *rates, "Sleepers' games", "Burners' games")
    for slow in ((), SLOW):
        with league(students=GRADED - len(SLOW) + len(slow), slow=slow) as site:
            quick, counts = slice(len(slow), len(site.joined)), [games_each(site)]
            cpu = -cpu_seconds(site.process)
            for wait in (20, seconds - 20):
                time.sleep(wait)
                counts.append(games_each(site))
            cpu += cpu_seconds(site.process)
        start, early, end = (60 * one[quick].mean() for one in counts)
        found = (early - start) / 20, (end - start) / seconds, (end - start) / cpu
        others = (counts[-1][:6], counts[-1][6:12]) if slow else ("", "")
        row(f"{len(site.joined)}, with {len(slow)} slow", *(f"{n:.0f}" for n in found), *others)


def slow_tries(tries=10):
    """An honest Try, beside that ladder and twelve students who keep trying slow bots."""

    def keep_trying(student, code):
        with suppress(OSError, AssertionError, http.client.HTTPException):  # The league has ended.
            while True:
                student.ask("/bot/try", code=code)

    def begin(site):
        for student, statement in zip(site.joined, SLOW, strict=False):
            arguments = student, slowed(0, statement)
            threading.Thread(target=keep_trying, args=arguments, daemon=True).start()

    try_time(tries, SLOW, begin)


def timed_final(slow, **form):
    with league(students=GRADED, slow=slow) as site:
        organiser, began, said = Student(site.own), time.monotonic(), {}
        organiser.ask("/finals", **form)
        while "is running" in (page := organiser.ask("/organiser/finals")):
            said[time.monotonic() - began] = re.search(r"<span>([^<]*)", page)[1]
            time.sleep(1)
        seconds = time.monotonic() - began
        results = json.loads((site.folder / "finals/1/results/results.json").read_text())
    games = sorted({player["games"] for player in results["players"]})
    halfway = said[min(said, key=lambda at: abs(at - seconds / 2))]
    row(len(slow), f"{seconds:.0f}", f"{results['seconds']:.0f}", games, halfway)


FINAL_COLUMNS = "Slow bots", "Seconds", "Of which playing", "Games each", "Said half way"


def final(minutes=10):
    """A final with twelve slow bots and a time to end by, from the request to its reports."""
    table(*FINAL_COLUMNS)
    timed_final(SLOW, minutes=minutes)


def sleeper(games=400):
    """A whole final, without and with one bot that sleeps."""
    table(*FINAL_COLUMNS)
    for slow in ((), [SLEEP]):
        timed_final(slow, games=games)


def compare(milliseconds=20):
    """A good version that thinks in each move, against one that often blunders."""
    table("Seconds", "Verdict")
    with league() as site:
        student = Student(site.link, "Ada")
        student.ask("/bot/submit", code=blundering(GRADED - 1))
        draft, began = slowed(0, BURN.format(milliseconds / 1000)), time.monotonic()
        student.ask("/bot/compare", code=draft, first="draft", second=1)
        while "so far" in (page := student.ask("/bot/compare")):
            time.sleep(1)
    row(f"{time.monotonic() - began:.0f}", re.search("<b>(.*)</b>", page)[1])


def check(students=GRADED):
    """A check of each goal of the course, beside the ladder and while the class is being marked."""
    table("Checks", "Median seconds", "Slowest")
    with league("--goals=sneks", students=students) as site:
        student = Student(site.link, "Ada")
        goals = len(json.loads(student.ask("/bot/marks"))["goals"])
        for goal in range(1, goals + 1):
            student.ask("/bot/check", code=blundering(0), goal=goal)
    seconds = student.seconds[-goals:]
    row(goals, f"{np.median(seconds):.2f}", f"{max(seconds):.2f}")


PARTS = {"try": try_time} | {
    part.__name__: part
    for part in (check, crowd, ranking, growth, soak, shares, slow_tries, final, sleeper, compare)
}

if __name__ == "__main__":
    for name, *size in (argument.split("=") for argument in sys.argv[1:] or PARTS):
        PARTS[name](*map(int, size))
