"""Slow bots hold up nobody: shares of the cores, games that overlap, and a time to end by."""

import json
import math
import time
from concurrent.futures import BrokenExecutor
from types import SimpleNamespace

import psutil
import pytest
from support import bot, command, wait_until, write

import snakery
from snakery import InputError
from snakery.arena import contest
from snakery.parallel import check_cancelled, forecast
from snakery.parallel.fair import FairPool
from snakery.parallel.forecast import Timekeeper, seconds_in
from snakery.parallel.local import FORKS_SAFELY, SerialPool
from snakery.parallel.shares import Claim, Shares
from snakery.parallel.task_threads import Usage

needs_fork = pytest.mark.skipif(not FORKS_SAFELY, reason="needs fork")
STEP = 0.05
SLEEPER = bot("time.sleep(0.045)", "return 'up'", top="import time")


def simulate(shares, claims, seconds, cpu=lambda claim: {}):
    """Run the chosen claims in made-up time. `cpu` gives the part that each named bot uses."""
    for step in range(round(seconds / STEP)):
        chosen = shares.choose(claims)
        for claim in claims:
            claim.is_running = claim in chosen
            claim.has_started |= claim.is_running
            if claim.is_running:
                total = claim.usage.cpu + STEP
                bots = {name: (total * part, 0) for name, part in cpu(claim).items()}
                shares.charge(claim, Usage(total, 0, bots), step * STEP)


def test_cores_are_shared_by_owner_and_not_by_task():
    many, one = [Claim(["many"]) for _ in range(9)], Claim(["one"])
    simulate(Shares(1, 50), [*many, one], 60)
    assert one.usage.cpu == pytest.approx(30, abs=1)


def test_a_slow_bot_pays_for_its_board_and_its_neighbours_do_not():
    slow, quick = Claim(["slow", "a", "b"]), Claim(["a", "b", "c"])
    simulate(Shares(1, 50), [slow, quick], 60, lambda claim: {"slow": 1} if claim is slow else {})
    assert slow.usage.cpu == pytest.approx(15, abs=1)


def test_a_newcomer_goes_ahead_of_twelve_who_have_had_a_turn():
    shares, slow = Shares(2, 50), [Claim([number]) for number in range(12)]
    simulate(shares, slow, 3)
    assert (new := Claim(["new"])) in shares.choose([*slow, new])


def test_sleepers_leave_the_cores_to_others_up_to_the_capacity():
    sleepers, waiting = [Claim(has_started=True) for _ in range(20)], [Claim() for _ in range(5)]
    for claim in sleepers:
        claim.update(Usage(0.01, 1))
    assert Shares(2, 50).choose(sleepers + waiting) == {*sleepers, *waiting[:2]}
    assert Shares(2, 21).choose(sleepers + waiting) == {*sleepers, waiting[0]}


def test_the_background_gets_half_of_the_cores_and_gives_way():
    background, tries = [Claim([1], True) for _ in range(4)], [Claim([2]) for _ in range(4)]
    assert Shares(4, 50).choose(background) == set(background[:2])
    assert Shares(4, 50).choose(background + tries) == set(tries)


def work(item):
    while item == "endless":
        check_cancelled()
    return 1 / item


@pytest.mark.parametrize(
    "how",
    [
        {"forks": False},
        pytest.param({}, marks=needs_fork),
        pytest.param({"threads": False}, marks=needs_fork),
    ],
)
def test_an_endless_task_is_paused_for_another_owners_and_can_be_cancelled(how):
    before = psutil.Process().children()
    with FairPool((), 1, 2, **how) as pool:
        endless = pool.start(work, "endless", ["greedy"])
        assert pool.finish(pool.start(work, 4, ["modest"])) == 0.25
        pool.cancel(endless)
        assert list(pool.map(work, range(1, 500))) == [1 / item for item in range(1, 500)]
        with pytest.raises(ZeroDivisionError):
            pool.finish(pool.start(work, 0))
        pool.start(work, "endless")
    assert endless.cancelled() and psutil.Process().children() == before


@needs_fork
def test_a_killed_fork_fails_its_tasks_and_is_explained():
    before = set(psutil.Process().children())
    with pytest.raises(InputError, match="was killed"), FairPool((), 1, 2) as pool:
        future = pool.start(work, "endless")
        (fork,) = set(psutil.Process().children()) - before
        fork.kill()
        wait_until(future.done)
        with pytest.raises(BrokenExecutor):
            pool.start(work, 1)
        pool.finish(future)


@needs_fork
@pytest.mark.parametrize("game", ["sneks", "examples/minefield.py:Minefield"])
def test_games_with_a_sleeper_overlap_and_no_result_changes(tmp_path, game):
    timed = bot("print(time.time())", "time.sleep(0.045)", "return 'up'", top="import time")
    write(tmp_path, {"sleeps/a.py": timed, "awake/a.py": bot("return 'up'")})
    options = {"games": 8, "seed": 1, "turn_limit": 25}
    slept = snakery.run(game, {"a": tmp_path / "sleeps/a.py", "b": "greedy"}, jobs=2, **options)
    awake = snakery.run(game, {"a": tmp_path / "awake/a.py", "b": "greedy"}, jobs=1, **options)
    assert slept.players == awake.players and slept.cpu["a"].asleep > 10 * awake.cpu["a"].asleep
    games = [[float(t) for t in part.split() if "." in t] for part in slept.output["a"].split("[")]
    assert max(sum(one[0] <= other[0] <= one[-1] for one in games) for other in games) > 2


def test_a_contest_that_ends_in_time_verifies_resumes_and_repeats(tmp_path, monkeypatch):
    """The clock is made up: its time runs out in the middle of the third round."""
    clock = SimpleNamespace(monotonic=lambda: now[0], perf_counter=time.perf_counter)
    monkeypatch.setattr(forecast, "time", clock)
    monkeypatch.setattr(contest, "time", clock)
    monkeypatch.setattr(forecast, "TELL_SECONDS", -1)
    now, out = [0], tmp_path / "out"

    def progress(told):
        now[0] = 1000 * (told.done >= 7)

    players = [write(tmp_path, {"kim.py": bot()}) / "kim.py", "greedy", "random"]
    options = {"seed": 1, "settings": {"turn_limit": 20}, "seats": 2}
    players += ["floodfill", "greedy", "random"]
    cut = snakery.run("sneks", players, within="10m", progress=progress, out=out, **options)
    assert {player.games for player in cut.players} == {2} and "--games 2" in " ".join(cut.notes)
    assert command("verify", out).returncode == 0
    assert len(list((out / "replays").iterdir())) == 6
    assert snakery.run("sneks", players, games=2, **options).players == cut.players
    resumed = snakery.run("sneks", players, games=3, out=out, **options)
    assert resumed.players == snakery.run("sneks", players, games=3, **options).players


def test_one_round_is_played_however_short_the_time(tmp_path):
    path = write(tmp_path, {"sleeper.py": SLEEPER}) / "sleeper.py"
    line = ["run", "sneks", path, "greedy", "--set=turn_limit=10", "--within=0.1s", "--json"]
    done = command(*line)
    assert json.loads(done.stdout)["games"] == 1 and "Not even one round" in done.stderr


def test_a_round_that_an_earlier_run_began_is_finished():
    keeper = Timekeeper(SerialPool(()), range(4, 30), 3, None, lambda: 0)
    assert list(keeper.whole_rounds(range(4, 30), lambda game: {})) == [4, 5]


def test_the_forecast_names_the_slow_and_sees_past_a_long_first_round(monkeypatch):
    monkeypatch.setattr(forecast, "time", SimpleNamespace(monotonic=lambda: now))
    now, told = 0, []
    keeper = Timekeeper(SerialPool(()), range(303), 1, told.append)
    now = 45
    for _ in keeper.whole_rounds(range(3), lambda game: {"kim": 45, "lee": 0.1}):
        now += 1
    assert told[-1].seconds_left == pytest.approx(450)
    assert str(told[-1]) == "3 of 303 games. About 8 min left. Slow in each game: kim (45 s)."


def test_times_are_read_with_their_units():
    assert [*map(seconds_in, ["90s", "10 Min", "1h 30m", "1.5h", 7])] == [90, 600, 5400, 5400, 7]
    for wrong in ["10", "", "0m", "-1m", "10ms", "soon", 0, math.nan, [1]]:
        with pytest.raises(InputError, match="such as 90s"):
            seconds_in(wrong)
