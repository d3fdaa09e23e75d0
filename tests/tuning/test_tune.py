"""`snakery tune`, with each kind of player and of game."""

import json

import pytest
from battlesnakes import main_py
from servers import need_confinement, server_py
from support import bot, command, words_of, write

import snakery
from snakery.players.servers import building

SMALL = {"width": 6, "height": 6, "max_ticks": 30}
PATIENT = {"move": 60, "load": 60, "idle": 600}
AGENT = """
import snakery

class Eater(snakery.Agent):
    def __init__(self, pull: float = -1, depth: int = 1, word: str = ""):
        self.pull, self.depth = pull, depth
    def move(self, game, seat=0):
        assert self.depth < 4, "too deep"
        view = game.view()
        gap = lambda move: view.distance(view.nearest_food, view.next_point(move))
        return min(view.safe_moves(), key=lambda move: self.pull * gap(move), default=0)
    def fingerprint(self):
        return "1"
"""
EATER, PULL = "it.py:Eater", {"pull": (-2, 2)}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(write(tmp_path, {"it.py": AGENT}))


def tune(player=EATER, ranges=PULL, **options):
    return snakery.tune("classic", player, ranges, **{"games": 200, "seed": 1} | SMALL | options)


def test_it_gains_steps_round_failures_and_does_not_depend_on_the_cores():
    tuned, shared = (tune(ranges=PULL | {"Depth": "1..5"}, jobs=jobs) for jobs in (1, 2))
    assert tuned.gained and tuned.best["pull"] > 0 and tuned.best["depth"] in (1, 2, 3)
    assert tuned.start == {"pull": -1, "depth": 1} and tuned.games <= 200
    assert all(bool(one.fault) == (one.options["depth"] > 3) for one in tuned.trials)
    assert "failed or missed moves" in tuned.notes[0] and "too deep" in tuned.notes[0]
    assert (shared.trials, shared.best) == (tuned.trials, tuned.best)
    assert snakery.agent(tuned.player).pull == tuned.best["pull"]


def test_the_check_has_seeds_of_its_own():
    starts = []

    class Watcher(snakery.Agent):
        def __init__(self, x: float = 0):
            pass

        def reseed(self, seed):
            starts.append(seed)

        def move(self, game, seat=0):
            return 0

    searched = set()

    def note(now):
        if now.check is None:
            searched.update(starts)

    tuned = tune(Watcher, {"x": (0, 1)}, games=40, jobs=1, progress=note)
    assert len(set(starts) - searched) == tuned.check.games == 4 and tuned.player is None


def test_it_says_when_nothing_was_gained():
    tuned = tune(f"{EATER}:pull=1", {"pull": (0.5, 2)}, games=800, margin=3)
    assert not tuned.gained and str(tuned).startswith("Nothing was gained")
    assert not tuned.effects[0].is_clear


def test_the_command_prints_a_player_and_draws(tmp_path):
    words = ["tune", "classic", EATER, "pull=-2..2", "--games=200", "--seed=1", "--jobs=1"]
    words += [f"--set={key}={value}" for key, value in SMALL.items()]
    shown, as_json = command(*words, "--out", "out"), command(*words, "--json")
    answer = json.loads(as_json.stdout)
    assert answer["gained"] and answer["check"]["verdict"] == "better"
    use = next(line for line in shown.stdout.splitlines() if line.startswith("Use: "))
    assert words_of(use)[1:] == [answer["player"]] == [f"{EATER}:pull={answer['best']['pull']}"]
    assert (tmp_path / "out/effects.png").read_bytes().startswith(b"\x89PNG")


def interrupt_after(games):
    def interrupt(now):
        if now.games >= games:
            raise KeyboardInterrupt

    return interrupt


def test_a_search_resumes_and_can_be_made_longer(tmp_path):
    whole = tune(jobs=1)
    with pytest.raises(KeyboardInterrupt):
        tune(out="out", jobs=1, progress=interrupt_after(70))
    record = json.loads((file := tmp_path / "out/trials.json").read_text())
    assert 0 < len(record["trials"]) < len(whole.trials)
    record["trials"][0]["games"] = 999  # It would lose this mark if it were played again.
    file.write_text(json.dumps(record, indent=1), "utf-8-sig", newline="\r\n")
    resumed = tune(out="out", jobs=1, seed=None)
    assert (resumed.best, resumed.trials[1:]) == (whole.best, whole.trials[1:])
    longer = tune(out="out", jobs=1, games=300)
    assert longer.trials[0].games == 999 and len(longer.trials) > len(whole.trials)
    assert longer.check.seed != resumed.check.seed == whole.check.seed

    for changes in ({"seed": 2}, {"width": 7}, {"ranges": {"pull": (0, 2)}}):
        with pytest.raises(snakery.InputError, match="holds another search"):
            tune(out="out", **changes)
    with pytest.raises(snakery.InputError, match="raise --games"):
        tune(out="out", games=20)
    for text, message in [('{"snakery_trials": 2}', "newer Snakery"), ('{"snak', "damaged")]:
        file.write_text(text)
        with pytest.raises(snakery.InputError, match=message):
            tune(out="out")


def test_a_folder_bot_in_a_crowd_with_its_output_in_its_own_folder(tmp_path):
    top = "import os; SIGHT = int(os.environ.get('SIGHT', 0))"
    source = bot("return max(Direction, key=lambda way: min(self.look(way), SIGHT))", top=top)
    write(tmp_path, {"mine/submission.py": source})
    terms = {"world": {"rows": 8, "columns": 8, "food_count": 2}, "turn_limit": 10}
    terms |= {"games": 20, "seed": 1, "limits": PATIENT, "out": "mine/tuning"}
    first, again = (snakery.tune("sneks", "mine", {"SIGHT": "0..3"}, **terms) for _ in "ab")
    assert first.start == {"SIGHT": None} and first.trials == again.trials
    assert not any(one.fault for one in first.trials)
    assert sorted(first.check.against) == ["floodfill", "greedy", "mine as a rival"]


@pytest.mark.parametrize("is_server", [False, True])
def test_duels_favour_no_candidate_that_misses_moves(tmp_path, monkeypatch, is_server):
    if is_server:
        need_confinement()
        monkeypatch.setattr(building, "_servers_folder", lambda: tmp_path / "cache")
    top = "import os; RISK = int(os.environ.get('RISK', 0))"
    source = (server_py if is_server else main_py)("if RISK: return {'move': 'no'}", top=top)
    write(tmp_path, {"mine/main.py": source})
    terms = {"games": 20, "seed": 1, "jobs": 1, "max_ticks": 2, "timeout": 60_000}
    tuned = snakery.tune("battlesnake", "mine", {"RISK": (0, 1)}, **terms)
    by_risk = {one.options["RISK"]: one for one in tuned.trials}
    assert by_risk[1].fault and by_risk[1].games == 1 and by_risk[0].score == 0
    assert tuned.best == {"RISK": 0} and tuned.check.unit == "Elo" and not tuned.gained
    if not is_server:
        tuned = snakery.tune("battlesnake", "mine", {"RISK": (0, 1)}, allow_faults=True, **terms)
        assert not any(one.fault for one in tuned.trials)


class Circler(snakery.Agent):
    """It turns back into its neck after so many `turns`."""

    def __init__(self, turns: int = 2):
        self.turns = turns

    def move(self, game, seat=0):
        return (game.ticks + (game.ticks >= self.turns)) % 4


def test_duels_go_on_climbing_once_every_candidate_beats_the_start():
    terms = {"games": 800, "seed": 1, "jobs": 1, "map": "empty"}
    tuned = snakery.tune("battlesnake", Circler, {"turns": (3, 30)}, **terms)
    assert {one.score for one in tuned.trials if one.generation == 0} == {50}
    assert tuned.best["turns"] >= 24 and tuned.gained


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"ranges": {}}, "Give 1 to 50 options"),
        ({"ranges": {"pull": "1...2"}}, "two numbers"),
        ({"ranges": {"pull": (0, float("nan"))}}, "two numbers"),
        ({"ranges": {"pull": "0..1e999"}}, "too wide"),
        ({"ranges": {"pull": "2..1"}}, "must rise"),
        ({"ranges": {"pul": "1..2"}}, "pull"),
        ({"ranges": {"pull": "1..2", "PULL": "1..2"}}, "given twice"),
        ({"ranges": {"depth": "0.5..2"}}, "whole number"),
        ({"ranges": {"word": "1..2"}}, "word"),
        ({"ranges": {"depth": "4..9"}}, "Every candidate failed.*too deep"),
        ({"player": "astar", "ranges": {"meals": "1..99"}}, "out of range"),
        ({"player": "astar", "ranges": {"tail": "0..1"}}, "not a number"),
        ({"games": 3}, "games"),
        ({"against": "greedy"}, "alone"),
        ({"measure": "lenght"}, "length"),
    ],
)
def test_bad_input(changes, message):
    with pytest.raises(snakery.InputError, match=message):
        tune(jobs=1, **changes)


def test_an_answer_that_fails_its_check_is_not_lost():
    is_checking = []

    class Tired(snakery.Agent):
        def __init__(self, x: float = 0):
            assert not is_checking, "worn out"

        def move(self, game, seat=0):
            return 0

    def note(now):
        is_checking.extend([True] * (now.games == 16))

    with pytest.raises(snakery.InputError, match=r"The answer, x=0\.\d+, could not.*worn out"):
        tune(Tired, {"x": (0, 1)}, games=20, jobs=1, progress=note)
