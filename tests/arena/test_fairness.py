"""A broken entry changes nobody else's result, and failing never pays."""

import dataclasses
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from layouts import BOTLESS, BROKEN, LAYOUTS, WORKING, Student, classes, write_class, write_roster
from support import CLASS, ROOMIEST, bot, by_name, command, plain, write

import snakery
from snakery.arena.field import ContestOptions

AGENTS = ["floodfill", "greedy", "random"]
CANNOT_PLAY = {
    "a syntax error": bot("return ("),
    "a missing import": bot(top="import no_such_library"),
    "an error in its first move": bot("return 1 / 0"),
    "no move": bot("return None"),
    "an endless import": bot(top="while True: pass"),
}


@pytest.mark.parametrize("game", ["sneks", "space", "toroidal"])
def test_entries_that_cannot_play_change_nothing(tmp_path, game):
    options = {"games": 8, "seed": 1, "turn_limit": 60, "limits": {"load": 0.3}, "jobs": 1}
    write(tmp_path, {f"{name}/submission.py": source for name, source in CANNOT_PLAY.items()})
    (tmp_path / "an empty folder").mkdir()
    results = snakery.run(game, [*AGENTS, tmp_path], **options)
    assert plain(results)[:3] == plain(snakery.run(game, AGENTS, **options))
    assert [(player.places, player.games) for player in results.players[3:]] == [((4, 9), 0)] * 6
    assert all(player.faults for player in results.players[3:])


def test_broken_entries_come_last_where_scores_are_negative(tmp_path):
    write(tmp_path, {"broken.py": "from snakery import Bot\nclass Mine(Bot):\n  def move("})
    write(tmp_path, {"empty/notes.txt": "", "also broken/submission.py": "def ("})
    first, *broken = snakery.run("serpent", ["random", tmp_path], seed=1).players
    assert len(broken) == 3
    assert (first.name, first.place) == ("random", "1") and first.mean["score"] < 0
    assert all(player.mean["score"] < first.mean["score"] for player in broken)


class Straight(snakery.Bot):
    def move(self, view):
        return view.heading


class Quitter(Straight):
    def move(self, view):
        assert view.ticks < 1
        return super().move(view)


def test_to_fail_before_losing_points_does_not_pay():
    results = snakery.run("serpent", [Straight, Quitter, "random"], games=40, seed=1)
    assert by_name(results)["random"].mean["score"] < 0
    assert results.players[-1].name == "Quitter" and results.failures_last


def test_to_fail_before_a_respawn_does_not_pay(tmp_path):
    """A new life starts at length 1, so a bot could otherwise keep a good length by quitting."""
    hungry = (CLASS / "hungry" / "submission.py").read_text()
    quits = f"{hungry}\nplay = CustomSnek.get_next_action\n"
    quits += "CustomSnek.get_next_action = lambda self: len(self.body) < 3 and play(self)\n"
    write(tmp_path, {"quitter.py": quits})
    players = [tmp_path / "quitter.py", "random"]
    results = snakery.run("sneks", players, games=3, seed=1, snek={"respawn": True})
    quitter = by_name(results)["quitter"]
    assert quitter.faults[0].count == 3 and (quitter.mean["score"], quitter.wins) == (0, 0)


def test_intervals_hold_only_possible_values():
    for player in snakery.run("sneks", AGENTS, games=2, seed=3, turn_limit=100).players:
        assert 0 <= player.interval["score"][0] <= player.interval["score"][1] <= 2
        assert 0 <= player.interval["ticks"][0] <= player.interval["ticks"][1] <= 100


def test_a_quicker_win_never_outweighs_a_higher_score():
    players = ["hamilton", "shortcut", "floodfill", "perfect:effort=fast"]
    results = snakery.run("classic", players, games=300, seed=0, width=4, height=4)
    keys = [(-player.mean["score"], player.mean["ticks"]) for player in results.players]
    assert keys == sorted(keys) and len({score for score, _ in keys}) > 1
    assert results.players[-1].mean["ticks"] < by_name(results)["hamilton"].mean["ticks"]


@pytest.mark.parametrize(
    ("players", "seats", "games"), [(2, 2, 20), (10, 10, 20), (11, 6, 110), (200, 6, 400)]
)
def test_the_defaults_follow_from_the_size_of_the_field(players, seats, games):
    assert (ContestOptions().seats_for(players), ContestOptions().rounds_for(players)) == (
        seats,
        games,
    )


def test_a_large_field_is_told_what_was_chosen():
    run = command("run", "sneks", *AGENTS * 4, "--set", "turn_limit=5", "--json")
    assert "12 players play 120 games each, on boards of up to 6." in run.stderr
    assert {player["games"] for player in json.loads(run.stdout)["players"]} == {120}


def test_real_copies_at_small_boards_are_tied():
    """Their scores are only 0 or 1, so six equal differences are common."""
    for seed in range(5):
        results = snakery.run("toroidal", ["random"] * 100, games=6, seats=2, seed=seed, jobs=1)
        assert {player.places for player in results.players} == {(1, 100)}


LIFETIMES = st.integers(1, 9).map(
    lambda life: bot("self.turn += 1", f"assert self.turn <= {life}", ROOMIEST)
)


@pytest.mark.parametrize("layout", LAYOUTS)
@settings(max_examples=3)
@given(
    students=classes(tuple(WORKING), LIFETIMES, max_size=4),
    broken=st.sampled_from([*BROKEN, *BOTLESS]),
    as_zip=st.booleans(),
)
def test_a_students_outcome_depends_on_nobodys_name_or_broken_entry(
    tmp_path_factory, layout, students, broken, as_zip
):
    def rows(students):
        """Each bot lives for a set time on a wide board, so its seat makes no difference."""
        folder = tmp_path_factory.mktemp("class")
        download = write_class(folder, layout, students, as_zip)
        options = {"games": 2, "seed": 0, "jobs": 1, "world": {"rows": 400, "columns": 400}}
        results = snakery.run(
            "toroidal", download, roster=write_roster(folder, students), **options
        )
        assert sorted(player.id for player in results.players) == [one.id for one in students]
        return {player.id: player for player in results.players}

    before = rows(students)
    assert all(player.games == 2 for player in before.values())

    joined = rows([*students, late := Student("Aa", "Late", 9, broken)])
    assert joined.pop(late.id).place == str(len(students) + 1)
    assert joined == before

    renamed = rows([dataclasses.replace(students[0], first="Zz", last="Zz"), *students[1:]])
    for number, player in before.items():
        assert (renamed[number].mean, renamed[number].wins) == (player.mean, player.wins)


def test_a_broken_namesake_changes_nobody_elses_games(tmp_path):
    write(tmp_path, {f"{place}.py": bot() for place in ("z/alex", "z/bo", "y/cy", "y/eve")})

    def scores():
        folders = [tmp_path / "y", tmp_path / "z"]
        results = snakery.run("sneks", folders, games=3, seed=1, world={"rows": 9, "columns": 9})
        return {one.name.removeprefix("z/"): one.mean for one in results.players if one.games}

    before = scores()
    write(tmp_path, {"y/alex.py": bot("return (")})
    assert scores() == before


def test_asking_for_one_broken_bot_shows_no_other(tmp_path):
    write(tmp_path, {"ada.py": bot("return ("), "bo.py": bot("return ("), "cy.py": bot()})
    shown = command("run", "sneks", tmp_path, "greedy", "--player", "ada").stdout
    assert "ada.py" in shown and "bo.py" not in shown
