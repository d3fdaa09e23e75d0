"""Every view ends on the result that `snakery run` prints for the same game."""

import functools
import re
from contextlib import closing
from typing import NamedTuple

import imageio_ffmpeg
import numpy as np
import pytest
from playwright.sync_api import expect
from scenery import played, rich_replay, short_game
from support import CLASS, GAMES, ROOT, write
from terminal import Terminal
from typer.testing import CliRunner

import snakery
from snakery import Replay
from snakery.arena.columns import columns
from snakery.cli import app
from snakery.frame import Frame
from snakery.rules.standing import Standing, result_of
from snakery.sneks import ClassicConfig, GraphicsConfig, Toroidal
from snakery.views import panel_painter
from snakery.views.export import CARD_SECONDS, LAST_TICK_SECONDS
from snakery.views.panel import Caption, outcome, panel
from snakery.views.quiet_pygame import pygame
from snakery.views.web.replay_list import ReplayList

MINEFIELD = f"{ROOT}/examples/minefield.py:Minefield"
MEASURES = {"sneks": "Length", "space": "Distance", "toroidal": "Age", MINEFIELD: "Length"}
PLAYERS = ["random", "greedy", "floodfill", "random", "greedy"]
SHORT = {"turn_limit": 40}
REVERSED_AT_THE_END = """
from snakery.sneks import Classic, SnekEntity

class Reversed(Classic):
    def end(self):
        for entity in self.entities:
            if isinstance(entity, SnekEntity):
                entity.size = 20 - entity.size
                entity.name = entity.name.upper()
"""


class Ranked(NamedTuple):
    """One game as the command ranks it."""

    rows: list[tuple[str, str]]
    """Each player's name and score."""
    path: object

    def check(self, rows, verdict):
        assert [(re.sub(r"^\d+\. ", "", name), score) for name, score in rows] == self.rows
        assert re.match(rf"(Winner|Tie): {re.escape(self.rows[0][0])}", verdict)


@pytest.fixture(scope="module")
def ranked(tmp_path_factory):
    @functools.cache
    def ranked(game, seed):
        out = tmp_path_factory.mktemp("game")
        results = snakery.run(game, PLAYERS, games=1, seed=seed, jobs=1, out=out, **SHORT)
        score = next(column for column in columns(results) if column.title == "Score")
        rows = [(player.name, score.text(player)) for player in results.players]
        return Ranked(rows, next(out.rglob("*.replay")))

    return ranked


@pytest.fixture
def painted(monkeypatch):
    """The rows that were painted beside the board, picture by picture."""
    panels = []
    monkeypatch.setattr(
        panel_painter, "panel", lambda *given: panels.append(panel(*given)) or panels[-1]
    )
    return panels


def result_in(rows):
    """The names and scores in a panel, and its first line."""
    listed = [(row.label, row.value) for row in rows if re.match(r"\d+\. ", row.label)]
    return listed, rows[0].label


def panel_of(frame, follow=None, room=30):
    return panel(frame, Caption("", follow=follow), room)


@pytest.mark.parametrize("game", MEASURES)
def test_a_replay_ends_on_the_commands_result_and_has_no_score_before(ranked, game):
    for seed in range(8):
        *before, last = Replay.load(ranked(game, seed).path).frames()
        ranked(game, seed).check(*result_in(panel_of(last)))
        assert not any(frame.result for frame in before)
        words = {word for row in panel_of(before[-1], follow=0) for word in row[:2]}
        assert MEASURES[game] in words and not words & {"Score", "Result"}


@pytest.mark.parametrize("game", MEASURES)
def test_a_live_game_ends_on_the_commands_result(ranked, game):
    shown = []
    played(game, PLAYERS, lambda frame: not shown.append(frame), **SHORT)
    ranked(game, 1).check(*result_in(panel_of(shown[-1])))


@pytest.mark.parametrize("name", GAMES)
def test_every_games_last_frame_has_its_result(name):
    game = snakery.make(
        name, seed=0, **{"turn_limit" if GAMES[name].is_one_of(("sneks",)) else "max_ticks": 3}
    )
    while not game.done:
        assert not game.frame().result
        game.play_codes([0] * game.seats)
    assert sorted(placing.seat for placing in game.frame().result) == list(range(game.seats))


def test_a_mode_may_change_scores_and_names_after_its_last_tick(ranked, tmp_path):
    game = f"{write(tmp_path, {'mode.py': REVERSED_AT_THE_END})}/mode.py:Reversed"
    shown = []
    replay = played(game, PLAYERS, lambda frame: not shown.append(frame), **SHORT)
    for frame in (shown[-1], list(replay.frames())[-1]):
        ranked(game, 1).check(*result_in(panel_of(frame)))


@pytest.mark.parametrize("path", sorted(ROOT.glob("tests/stored/*.replay")), ids=lambda p: p.name)
def test_an_old_replay_ends_on_its_stored_result(path):
    replay = Replay.load(path)
    *_, last = replay.frames()
    scores = [standing.measures["score"] for standing in replay.standings]
    shown = [float(placing.score.replace(",", "")) for placing in last.result]
    assert shown == pytest.approx(sorted(scores, reverse=True), rel=0.002, abs=0.005)
    measure = last.measure.lower()
    assert last.figures[0].score == round(replay.standings[0].measures[measure])
    assert (measure == "score") == (replay.game in ("classic", "serpent"))


@pytest.mark.parametrize("game", ["space", MINEFIELD])
def test_a_game_that_is_left_early_has_no_result(tmp_path, game):
    shown = []
    replay = played(game, PLAYERS, lambda frame: shown.append(frame) or frame.tick < 3)
    assert not any(frame.result for frame in [*shown, *replay.frames()])
    replay.save(tmp_path / "left.replay")
    assert "<td>Unfinished</td>" in ReplayList(tmp_path).page({})


@pytest.mark.parametrize(
    ("scores", "places", "words"),
    [
        ({"b": 1.004, "a": 1.001}, [1, 2], "Winner: b"),
        ({"c": 0, "b": 2, "a": 2}, [1, 1, 3], "Tie: a and b"),
        (dict.fromkeys("fedcba", 0), [1] * 6, "Tie: a, b, c and 3 more"),
        ({"\x1b[2J": 1, "a": 0}, [1, 2], r"Winner: \x1b[2J"),
    ],
)
def test_only_equal_scores_tie(scores, places, words):
    standings = [Standing("limit", False, {"score": score}) for score in scores.values()]
    result = result_of(list(scores), standings)
    assert [placing.place for placing in result] == places and outcome(result) == words


def test_a_result_that_does_not_fit_counts_the_rest():
    names = [f"bot {number}" for number in range(60)]
    standings = [Standing("limit", False, {"score": -number}) for number in range(60)]
    rows = panel_of(Frame(9, 2, 2, True, (), result=result_of(names, standings)), room=12)
    assert [row.label for row in rows[-2:]] == ["7. bot 6", "and 53 more"] and len(rows) == 12


@pytest.mark.parametrize("suffix", [".png", ".gif", ".mp4"])
def test_a_recording_ends_on_the_result_unless_it_is_cut(ranked, painted, tmp_path, suffix):
    game, out = ranked("space", 1), tmp_path / f"game{suffix}"
    snakery.record(game.path, out, start=30, end=39)
    assert result_in(painted[-1]) == ([], "Tick")
    snakery.record(game.path, out, start=30, every=7)
    game.check(*result_in(painted[-1]))


def test_a_video_holds_the_last_tick_and_then_a_card(tmp_path):
    for name in ("game.mp4", "last.png"):
        snakery.record(rich_replay(), tmp_path / name, graphics={"record_fps": 5})
    last = pygame.surfarray.array3d(pygame.image.load(tmp_path / "last.png")).swapaxes(0, 1)
    _, *frames = imageio_ffmpeg.read_frames(str(tmp_path / "game.mp4"))
    errors = [abs(np.frombuffer(frame, np.uint8) - last.ravel().astype(int)) for frame in frames]
    card = 19 + 5 * LAST_TICK_SECONDS
    assert len(frames) == card + 5 * CARD_SECONDS
    means = [error.mean() for error in errors]
    assert max(means[19:card]) < means[18] < min(means[card:])


def test_a_scripts_pictures_end_on_its_scores(painted, tmp_path):
    graphics = GraphicsConfig(display=False, record=True, record_prefix=str(tmp_path))
    bots = str(ROOT / "examples/class")
    world = Toroidal(ClassicConfig(registrar_prefix=bots, turn_limit=12, graphics=graphics))
    world.run()
    totals = sorted((-score.total(world.criteria), score.name) for score in world.score())
    Ranked([(name, f"{-total:.2f}") for total, name in totals], None).check(*result_in(painted[-1]))


@pytest.mark.parametrize(("game", "live"), [("space", False), (MINEFIELD, True)])
def test_a_terminal_ends_on_the_result(ranked, game, live):
    new_game = [game, *PLAYERS, "--seed=1", "--set=turn_limit=40"]
    subject = new_game if live else [ranked(game, 1).path]
    with closing(Terminal(["snakery", "watch", *subject, "--speed=999"], {})) as terminal:
        verdict = terminal.see(r"(?m)^ ((Winner|Tie).*Score)")[1]
        ranked(game, 1).check(re.findall(r"(\d\. .+?) +(\d\.\d\d)", terminal.text()), verdict)


def test_play_tells_a_person_their_place_and_keeps_their_best_length(tmp_path):
    path = tmp_path / "game.replay"
    options = "--seed=1", "--speed=999", "--set=turn_limit=40", f"--save={path}"
    with closing(Terminal(["snakery", "play", "sneks", *options], {})) as terminal:
        terminal.see("(?s)Best length.*to start")
        assert "Score" not in terminal.text()
        terminal.type("d")
        line = terminal.see(r"(Winner|Tie).*Your place \d, score \d\.\d\d")[0]
        terminal.type("q")
        assert terminal.ends_restored() == 0
    *others, own = Replay.load(path).standings
    place = 1 + sum(other.rank_key > own.rank_key for other in others)
    assert line.endswith(f"place {place}, score {own.measures['score']:.2f}")
    length = own.measures["length"]
    assert f"{line}\r\nLength {length:g}, best {length:g}" in terminal.raw.decode()


def rows_in(page, within="#snakes"):
    return [
        (row.locator(".name").text_content(), row.locator(".value").inner_text())
        for row in sorted(
            page.locator(f"{within} .row").all(), key=lambda row: row.bounding_box()["y"]
        )
    ]


@pytest.mark.parametrize("game", MEASURES)
def test_the_page_ends_on_the_result_unless_it_is_cut(ranked, page, tmp_path, game):
    for name, end in (("whole", None), ("cut", 3)):
        snakery.record(ranked(game, 1).path, out := tmp_path / f"{name}.html", end=end)
        page.goto(f"{out.as_uri()}#tick=999&follow=floodfill")
        expect(page.locator("#news")).to_be_hidden()
        if end is None:
            ranked(game, 1).check(rows_in(page), page.inner_text("#verdict"))
            page.click("#back")
        expect(page.locator("#heading")).to_have_text(f"Snakes {MEASURES[game]}")
        assert not re.search("score|winner|tie:", page.inner_text("body"), re.IGNORECASE)


@pytest.mark.parametrize("game", GAMES)
def test_every_games_page_plays_to_the_ranking_that_the_command_prints(page, show, tmp_path, game):
    players, settings = short_game(game, 40)
    options = [f"--set={name}={value}" for name, value in settings.items()]
    line = ["run", game, *players, "--games=1", "--seed=2", "--jobs=1", f"--out={tmp_path}/out"]
    printed = CliRunner().invoke(app, [*line, *options], catch_exceptions=False).stdout
    rows = re.findall(rf"({'|'.join(players)}) +(-?[\d.]+)", printed)
    show(next(tmp_path.rglob("*.replay")), "")
    page.select_option("#speed", "5000")
    ending = re.compile("Game over|Lasted to the end")
    expect(page.locator("#winner")).to_contain_text(rows[0][0] if rows[1:] else ending)
    for within in ("#snakes", "#leaders"):
        shown = [(name.split()[-1], float(score)) for name, score in rows_in(page, within)]
        assert shown == [(name, float(score)) for name, score in rows] and len(rows) == len(players)


@pytest.mark.parametrize("game", MEASURES)
def test_the_library_gives_each_player_the_commands_score(ranked, page, game):
    library, rows = ReplayList(ranked(game, 1).path.parent), []
    for name, _ in ranked(game, 1).rows:
        page.set_content(library.page({"player": name}))
        verdict, player, place, score = page.locator("tbody td").all_text_contents()[3:7]
        rows.append((f"{place}. {player}", score))
    ranked(game, 1).check(sorted(rows), verdict)


def test_a_failed_bot_ends_last_in_the_views_as_in_the_command(tmp_path):
    """It has the longest snek when it fails, and keeps it while the others die and respawn."""
    hungry = (CLASS / "hungry" / "submission.py").read_text()
    hungry += "\nplay = CustomSnek.get_next_action\n"
    hungry += "CustomSnek.get_next_action = lambda self: len(self.body) < 4 and play(self)\n"
    players = [write(tmp_path, {"quitter.py": hungry}) / "quitter.py", "random", "random"]
    options = {"games": 1, "seed": 1, "snek": {"respawn": True}, "out": tmp_path / "out"}
    results = snakery.run("sneks", players, turn_limit=200, **options)
    *_, last = Replay.load(next(tmp_path.rglob("*.replay"))).frames()
    assert results.failures_last and results.players[-1].name == "quitter"
    shown = [(row.name, row.score) for row in last.result]
    assert shown == [(player.name, f"{player.mean['score']:.2f}") for player in results.players]
