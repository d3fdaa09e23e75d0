"""The experiment on what to hold level, and users' players beside the ladder."""

import copy
import csv
import re
from dataclasses import replace

import numpy as np
import pytest
from pages import LONG_NAME, PHONE, scrolls_sideways
from playwright.sync_api import expect
from support import write
from typer.testing import CliRunner

import snakery
from snakery import InputError, Replay
from snakery.agents.built_in import AGENTS
from snakery.cli import app
from snakery.study import thesis_tables
from snakery.study.claims import Verdict, evaluate_claims
from snakery.study.plan import LADDER, StudyPlan, StudySize
from snakery.study.thesis_design import MEASURES, THESIS, Candidate

SUPPORTED, CONTRADICTED, OPEN = Verdict
NAME = "=<b>$x^$ 蛇 " + LONG_NAME


def rows(path):
    return list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))


@pytest.mark.parametrize("measure", MEASURES)
def test_a_controller_holds_its_own_measure_at_every_thickness(measure):
    levels = []
    for q in (1, 2):
        rules = {"start_thickness": q, "max_thickness": q, "max_ticks": 7000}
        game = snakery.make("serpent", 0, **rules)
        agent = snakery.agent(Candidate(measure, 180, 12).agent, 0)
        held = []
        while not game.done:
            game.step(agent.move(game))
            held.append((game.length, game.length * q, game.pressure, game.covered))
        levels.append(np.mean(held[5000:], axis=0)[list(MEASURES).index(measure)])
    assert levels == pytest.approx([130, 130], abs=40)


def test_results_folders_still_know_the_ladders_agents():
    stored = repr(AGENTS["pressure"].defaults)
    assert stored.endswith("trimming='modes', low=280, high=320, price=1.4)")
    assert repr(replace(AGENTS["pressure"].defaults, holds="n")) != stored


def test_the_measures_are_tuned_alike_on_seeds_of_their_own(study):
    plan, thesis = study.plan, study.thesis
    per_segment = dict(zip(MEASURES, (1, 3, 9, 3), strict=True))
    tried = {
        name: [(one.high // cells, one.price) for one in plan.tuning if one.measure == name]
        for name, cells in per_segment.items()
    }
    assert tried["N"] == tried["N q"] == tried[THESIS] and len(tried["N"]) == 15
    assert tried["covered area"] == [(length + 2, price) for length, price in tried["N"]]
    (games,) = {tuple(trial[1:] for trial in series) for series in plan.tuning.values()}
    reported = [r for kind in thesis.games.values() for own in kind.values() for r in own]
    assert not {seed for *_, seed in games} & {record.trial.seed for record in reported}
    for name, chosen in thesis.chosen.items():
        assert thesis.tuning[chosen] == max(
            s for c, s in thesis.tuning.items() if c.measure == name
        )
        assert {kind[name][0].trial.agent for kind in thesis.games.values()} == {chosen.agent}
    for q in (1, 2, 3):
        assert {r.late_mean["thickness"] for r in thesis.games[f"stays at {q}"]["N"]} == {q}


def test_the_kinds_of_game_follow_the_cap():
    def kinds(**changes):
        return StudyPlan(StudySize(games=2), 0, changes).kinds

    assert list(kinds(max_thickness=2)) == [
        *("stays at 1", "stays at 2", "grows to 2", "grows slowly to 2")
    ]
    assert kinds(start_thickness=2)["grows to 3"].start_thickness == 1
    assert not kinds(max_thickness=1)


@pytest.mark.parametrize(
    ("lead", "length", "thickness", "verdict"),
    [
        (5, 2000, 3, SUPPORTED),
        (0, 2000, 3, OPEN),
        (-5, 2000, 3, CONTRADICTED),
        (5, 5, 3, OPEN),  # No snake reaches its level.
        (-5, 20_000, 1, OPEN),  # The measures are all the same.
    ],
)
def test_the_verdict_falls_either_way(study, lead, length, thickness, verdict):
    sizes = length, thickness, length * thickness**2, length * thickness
    late = dict(zip(("length", "thickness", "pressure", "covered"), sizes, strict=True))

    def scoring(records, score):
        return [replace(r, final=r.final | {"score": score}, late_mean=late) for r in records]

    games = {
        kind: {name: scoring(own, lead * (name == THESIS)) for name, own in row.items()}
        for kind, row in study.thesis.games.items()
    }
    doctored = copy.copy(study)
    doctored.thesis = study.thesis._replace(games=games)
    claims = [claim for claim in evaluate_claims(doctored) if claim.statement.startswith("Holding")]
    assert [claim.verdict for claim in claims] == [verdict] * 3
    table = {row["holds"]: row for row in thesis_tables.overall_table(doctored)}
    assert table["N"]["lead over N q²"].value == -lead


class Stumbles(snakery.Bot):
    """In some games it fails before its first move, and in the rest later."""

    def move(self, view):
        assert view.ticks < 20 * (view.nearest_food[0] % 2)
        return view.safe_moves()[0]


def test_users_players_stand_beside_the_ladder(tmp_path, page):
    source = "import snakery\nclass B(snakery.Bot):\n    def move(self, view):\n        return "
    write(
        tmp_path, {"ada.py": source + "view.toward(view.nearest_food)", "broken.py": source + "x"}
    )
    players = [tmp_path / "ada.py", tmp_path / "broken.py", "planner", {NAME: Stumbles}]
    terms = {"games": 6, "seed": 3, "max_ticks": 40, "max_thickness": 1}
    out = tmp_path / "out"
    claims = snakery.study.run(out, players=players, quick=True, **terms)
    assert sum(claim.statement.startswith("ada ") for claim in claims) == 3
    games = rows(out / "games.csv")

    def own(agent, column="score"):
        return [game[column] for game in games if game["agent"] == agent]

    assert {game["agent"] for game in games} == {*LADDER, "ada", "planner (yours)", "'" + NAME}
    assert own("planner (yours)") == own("planner") and len(set(own("planner"))) > 1
    ran = snakery.run("serpent", tmp_path / "ada.py", **terms).rows()
    assert own("ada") == [str(int(row["score"])) for row in ran]
    assert set(own("'" + NAME, "end")) == {"fault"} and "0" in own("'" + NAME, "ticks")
    assert len({game["replay"] for game in games}) == len(games)
    Replay.load(out / own("'" + NAME, "replay")[0]).verify()

    assert not re.search(r"\bnan\b", (out / "report.html").read_text("utf-8"))
    page.set_viewport_size(PHONE)
    page.goto((out / "report.html").as_uri())
    expect(page.locator("#scores")).to_contain_text(NAME)
    expect(page.get_by_text("broken cannot play")).to_be_visible()
    expect(page.get_by_text("so this was not tested")).to_be_visible()
    assert not scrolls_sideways(page)


@pytest.mark.parametrize(("player", "words"), [("perfect", "plays only"), ("b.py", "NameError")])
def test_a_player_that_cannot_play_stops_the_study_at_once(player, words, tmp_path, monkeypatch):
    monkeypatch.chdir(write(tmp_path, {"b.py": "import snakery\nclass B(snakery.Bot): move = x"}))
    with pytest.raises(InputError, match=words):
        CliRunner().invoke(app, ["study", player, "--games=2"], catch_exceptions=False)
    assert [path.name for path in tmp_path.iterdir()] == ["b.py"]
