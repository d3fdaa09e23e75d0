"""The window on SDL's dummy driver, stills, decoded videos, and `GraphicsConfig` in scripts."""

import subprocess
import sys
import time
from pathlib import Path

import imageio_ffmpeg
import numpy as np
import pytest
from msgspec.structs import replace
from scenery import GOLD, GREEN, GREY, RED, VIOLET, Thinker, played, rich_frame, rich_replay
from support import CLASS, GAMES, command

import snakery
from snakery import InputError, Replay
from snakery.cli.play import play
from snakery.players.person import Controls, Person
from snakery.sneks import Classic, ClassicConfig, ColorConfig, GraphicsConfig, WorldConfig
from snakery.sneks import TailDecorationBehavior as Tail
from snakery.views.high_score import HighScore
from snakery.views.human_play import PlayableShow
from snakery.views.open_screen import open_screen
from snakery.views.painter import Painter
from snakery.views.panel import Caption
from snakery.views.quiet_pygame import pygame
from snakery.views.show import Show
from snakery.views.window import Window

STYLE = GraphicsConfig(cell_size=20, padding=2)
SCRIPT = """
import snakery.sneks
snakery.sneks.install()
from sneks.engine import runner
from sneks.engine.graphics import Graphics
from sneks.engine.recorder import Recorder
from sneks.games.classic.config import ClassicConfig
from sneks.games.classic.world import Classic
runner.run(Classic, ClassicConfig(registrar_prefix={!r}, runs=2, turn_limit=5))
"""


@pytest.fixture
def dummy_display(monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")


def pixels(surface):
    return pygame.surfarray.array3d(surface).swapaxes(0, 1).astype(int)


def color_at(painter, x, y, across=0.5):
    left, top = painter.area.topleft
    spot = int(left + (x + across) * painter.pitch), int(top + (y + 0.5) * painter.pitch)
    return pytest.approx(tuple(painter.picture.get_at(spot))[:3], abs=4)


def decoded(path):
    frames = imageio_ffmpeg.read_frames(str(path))
    about = next(frames)
    shape = (*about["size"][::-1], 3)
    return about, [np.frombuffer(frame, np.uint8).reshape(shape) for frame in frames]


def press(*keys):
    for key in keys:
        text = chr(key) if key < 128 else ""
        pygame.event.post(pygame.event.Event(pygame.KEYDOWN, key=key, unicode=text))


def script_world(**graphics):
    return Classic(
        ClassicConfig(
            world=WorldConfig(rows=20, columns=30),
            registrar_prefix=str(CLASS / "hungry"),
            turn_limit=6,
            graphics=GraphicsConfig(**graphics),
        )
    )


def test_every_kind_is_painted_in_its_place_and_thickness_wraps():
    painter = Painter(rich_frame(), STYLE)
    painter.paint(rich_frame(), Caption("rich"))
    assert painter.area.size == (16 * 22, 10 * 22)
    assert [color_at(painter, x, 1) for x in (1, 3, 7, 8)] == [RED, GOLD, GREY, GREY]
    assert color_at(painter, 5, 1, across=0.35) == VIOLET
    assert color_at(painter, 15, 4) == GREEN
    assert color_at(painter, 0, 4, across=0.05) != color_at(painter, 2, 4).expected
    assert color_at(painter, 13, 5).expected[1] > 150 > color_at(painter, 13, 6).expected[1]


def test_reasoning_is_painted():
    frame = next(
        played("classic", [Thinker()], position=". . . . .\n> . . . .\n. . . . @").frames()
    )
    painter = Painter(frame, STYLE)
    painter.paint(frame, Caption(""))
    on_path, off_path, best, worse = (
        sum(color_at(painter, *cell).expected) for cell in [(3, 1), (3, 0), (1, 1), (0, 0)]
    )
    assert on_path > off_path + 100 and best > worse > off_path + 100


@pytest.mark.parametrize(
    "change",
    [
        {"draw_stars": True},
        {"tail_decoration": Tail.POSITION_AND_DECORATIVE},
        {"tail_decoration": Tail.POSITION_AND_COLLIDING},
        {"colors": ColorConfig(background=(0, 0, 90))},
        {"colors": ColorConfig(border=(0, 0, 90))},
    ],
)
def test_graphics_settings_change_the_picture(change):
    frames = list(played("space", ["greedy"], turn_limit=12).frames())

    def last_picture(style):
        painter = Painter(frames[0], style)
        return [pixels(painter.paint(frame, Caption(""))) for frame in frames][-1]

    assert (last_picture(GraphicsConfig(**change)) != last_picture(GraphicsConfig())).any()


def test_the_window_shows_steps_on_keys_and_closes(dummy_display):
    with open_screen("window", STYLE) as window:
        show = Show(window, "rich", speed=1000, stepping=True)
        press(pygame.K_x, pygame.K_x, pygame.K_x)
        pygame.event.post(pygame.event.Event(pygame.QUIT))
        show.present(lambda spectator: all(map(spectator, rich_replay().frames())))
        assert show.frame.tick == 3
        assert pygame.display.get_caption()[0] == "rich"
        assert (abs(pixels(pygame.display.get_surface()) - GOLD).max(axis=2) < 6).any()
    assert not pygame.display.get_init()


def test_the_picture_fills_a_resized_window(dummy_display):
    def gold_pixels():
        window.draw(rich_frame(), Caption(""))
        return (abs(pixels(pygame.display.get_surface()) - GOLD).max(axis=2) < 40).sum()

    with open_screen("window", STYLE) as window:
        before = gold_pixels()
        pygame.display.set_mode([2 * side for side in pygame.display.get_window_size()])
        assert gold_pixels() == pytest.approx(4 * before, rel=0.2)


def test_a_person_plays_in_the_window(dummy_display):
    controls = Controls()
    with open_screen("window", STYLE) as window:
        show = PlayableShow(window, "", 200, "you", controls, HighScore("test"))
        press(pygame.K_UP, pygame.K_a, pygame.K_DOWN)
        replay = played("classic", [], show, Person("you", controls), start_length=3)
    assert list(replay.moves[:4]) == [0, 3, 2, 2] and replay.standings[0].end == "wall"


def test_another_solo_game_can_be_played(dummy_display, monkeypatch, capsys):
    monkeypatch.setitem(
        GAMES, "other", type("Other", (type(GAMES["classic"]),), {"name": "other"})()
    )
    keys = iter(["left", *[None] * 30])
    monkeypatch.setattr(Window, "key", lambda window, timeout: next(keys, "q"))
    play("other", view="window", speed=1000, assignments=["position=r d\n@ <"])
    assert capsys.readouterr().out == "Score 1, best 1\n"


def test_watch_in_a_window_ends_by_itself(dummy_display, replay_file):
    quick = "--set", "graphics.step_delay=0", "--set", "graphics.end_delay=0"
    done = command("watch", replay_file, "--view", "window", *quick)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")


@pytest.mark.linux
def test_with_no_display_a_window_offers_record_and_a_script_says_so_once(replay_file):
    done = command("watch", replay_file, "--view", "window")
    assert done.returncode == 2 and "no display" in done.stderr and "record" in done.stderr
    script = [sys.executable, "-c", SCRIPT.format(str(CLASS / "hungry"))]
    done = subprocess.run(script, capture_output=True, text=True, check=True)
    assert done.stderr.count("no display") == 1 and "hungry" in done.stdout


def test_a_script_opens_a_window_and_keeps_its_delays(dummy_display):
    world, titles = script_world(step_delay=30, end_delay=200), []
    world.observers.append(lambda _: titles.append(pygame.display.get_caption()[:1]))
    began = time.monotonic()
    world.run()
    assert time.monotonic() - began > 0.35 and titles[-1] == ("Sneks",)
    assert not pygame.display.get_init()


def test_closing_a_scripts_window_lets_the_game_finish(dummy_display):
    world = script_world(step_keypress_wait=True, end_keypress_wait=True)
    world.start = lambda: pygame.event.post(pygame.event.Event(pygame.QUIT))
    world.run()
    assert world.steps == 6


def test_a_headless_script_records_pictures_and_a_movie(dummy_display, tmp_path):
    world = script_world(headless=True, record=True, record_prefix=str(tmp_path), record_fps=5)
    opened = []
    world.observers.append(lambda _: opened.append(pygame.display.get_init()))
    world.run()
    world.graphics.recorder.animate_game()  # the run has done it, so this adds nothing
    pictures, (movie,) = sorted(tmp_path.glob("pics/*.png")), tmp_path.glob("movies/*")
    about, frames = decoded(movie)
    assert len(pictures) == len(frames) == 7 and about["fps"] == 5 and not any(opened)
    assert abs(pixels(pygame.image.load(pictures[-1])) - frames[-1]).mean() < 4


def test_a_contest_neither_shows_nor_records(dummy_display, tmp_path):
    graphics = {"record": True, "record_prefix": str(tmp_path / "output"), "end_delay": 10**6}
    snakery.run(Classic, ["greedy"], games=1, jobs=1, turn_limit=3, graphics=graphics)
    assert not (tmp_path / "output").exists()


@pytest.mark.parametrize("suffix", [".mp4", ".gif"])
def test_a_video_shows_the_ticks_asked_for(replay_file, tmp_path, suffix):
    video, still = tmp_path / f"a game%d{suffix}", tmp_path / "still.png"
    ticks = "--start", 4, "--end", 41, "--every", 2
    assert command("record", replay_file, video, *ticks, "--fps", 10).returncode == 0
    about, frames = decoded(video)
    assert len(frames) == 20 and about["fps"] == 10
    snakery.record(Replay.load(replay_file), still, end=20)
    errors = [abs(pixels(pygame.image.load(still)) - frame).mean() for frame in frames]
    assert np.argmin(errors) == (20 - 4) // 2 and min(errors) < 4
    assert sorted(tmp_path.iterdir()) == [video, still]


def test_a_gif_of_a_large_board_shrinks_unless_a_size_is_asked_for(tmp_path):
    world = {"columns": 320, "rows": 100}
    snakery.run("sneks", ["greedy"], games=1, turn_limit=2, world=world, out=tmp_path / "out")

    def height(**options):
        snakery.record(next(tmp_path.glob("out/replays/*")), tmp_path / "a.gif", end=1, **options)
        return decoded(tmp_path / "a.gif")[0]["size"][1]

    assert height() == 100 * 4 + 16
    assert height(graphics={"cell_size": 5}) == 100 * 6 + 16
    assert height(height=720) == 720


@pytest.mark.parametrize(
    ("name", "options", "complaint"),
    [
        ("game.avi", {}, "end it in .mp4"),
        ("missing/game.png", {}, "a folder that you can write to"),
        ("game.mp4", {"start": 50}, "from 0 to 19"),
        ("game.mp4", {"every": 0}, "at least 1 apart"),
        ("game.gif", {"graphics": {"record_fps": 60}}, "at most 50"),
        ("game.png", {"graphics": {"graphics.cell_sise": 3}}, "Did you mean 'cell_size'"),
        ("game.png", {"graphics": {"cell_size": -1}}, "out of range"),
        ("game.png", {"graphics": {"colors.background": "[1, 2, 300]"}}, "0 to 255"),
    ],
)
def test_record_refuses_bad_input(tmp_path, name, options, complaint):
    with pytest.raises(InputError, match=complaint):
        snakery.record(rich_replay(), tmp_path / name, **options)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("kind", [str, Path])
def test_paths_are_text_or_paths(tmp_path, kind):
    rich_replay().save(source := kind(tmp_path / "x.replay"))
    snakery.record(source, kind(tmp_path / "x.mp4"), end=4)
    assert len(decoded(tmp_path / "x.mp4")[1]) == 5 and Replay.load(source) == rich_replay()


@pytest.mark.parametrize(
    "arguments",
    [
        {"replay": 3},
        {"replay": rich_replay().to_bytes()},
        {"out": None},
        {"start": "soon"},
        {"end": 2.5},
        {"every": None},
        {"graphics": ["cell_size"]},
    ],
)
def test_record_names_an_argument_of_the_wrong_type(tmp_path, arguments):
    with pytest.raises(InputError, match=f"^`?{next(iter(arguments))}.* must be"):
        snakery.record(**{"replay": rich_replay(), "out": tmp_path / "x.png"} | arguments)


def test_a_replay_that_fails_midway_leaves_the_old_video(replay_file, tmp_path):
    (video := tmp_path / "game.mp4").write_bytes(b"old")
    with pytest.raises(InputError, match="not the one recorded"):
        snakery.record(replace(Replay.load(replay_file), checksums=[0]), video)
    assert list(tmp_path.iterdir()) == [video] and video.read_bytes() == b"old"


def test_a_missing_extra_gives_its_install_command(monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "imageio_ffmpeg", None)
    with pytest.raises(InputError, match=r'pip install "\.\[video\]"'):
        snakery.record(rich_replay(), tmp_path / "game.mp4")
