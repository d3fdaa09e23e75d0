"""Stepping backward, and jumping to a tick or a death."""

from contextlib import closing

import pytest
from scenery import played
from terminal import Terminal

from snakery import Replay
from snakery.style import Style
from snakery.views import history
from snakery.views.history import History
from snakery.views.open_screen import open_screen
from snakery.views.quiet_pygame import pygame
from snakery.views.show import Show

HOME, END, LEFT = "\x1b[H", "\x1b[F", "\x1b[D"


def deaths_in(replay):
    ends = (one for one in replay.standings if one.deaths)
    return sorted({int(standing.measures["ticks"]) + 1 for standing in ends})


def at_tick(terminal, keys, tick):
    terminal.type(keys)
    terminal.see(rf"Tick +{tick}\b")


def test_the_terminal_steps_back_and_jumps_both_ways(replay_file):
    replay = Replay.load(replay_file)
    first, second, *_ = deaths_in(replay)
    with closing(Terminal(["snakery", "watch", replay_file, "--speed", 1], {})) as terminal:
        terminal.see("Tick")
        at_tick(terminal, " " + HOME, 0)
        at_tick(terminal, "d", first)
        at_tick(terminal, "d", second)
        at_tick(terminal, "e", first)
        at_tick(terminal, "b" + LEFT + LEFT + "n", first - 2)
        terminal.type("159\x7f")
        terminal.see("Go to tick 15,")
        at_tick(terminal, "0\n", 150)
        at_tick(terminal, END, replay.ticks)
        terminal.see("Winner")
        terminal.type(" ")
        at_tick(terminal, "70\n", 70)
        assert "Winner" not in terminal.text()
        terminal.type("+" * 40 + " ")
        terminal.see("Winner")
        terminal.type("q")
        assert terminal.ends_restored() == 0


def test_a_person_looks_back_once_the_game_is_over():
    arguments = ["snakery", "play", "--speed", 50, "--set", "position=. . . .\n> . . .\n@ . . ."]
    with closing(Terminal(arguments, {})) as terminal:
        terminal.see("to start")
        terminal.type("bd")
        terminal.see(r"(?s)Tick +4\b.*Game over \(wall\)")
        at_tick(terminal, "bbb", 1)
        assert terminal.board()[1] == " >  ".replace(" ", terminal.board()[0][0])


def test_the_window_takes_the_same_keys(monkeypatch, replay_file):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    replay, drawn = Replay.load(replay_file), []
    with open_screen("window", Style()) as window:
        draw = window.draw
        keys = iter(
            [pygame.K_9, pygame.K_RETURN, pygame.K_LEFT, pygame.K_HOME, pygame.K_d, pygame.K_q]
        )

        def draw_and_press(frame, caption):
            draw(frame, caption)
            if "Searching" not in caption.status and (key := next(keys, None)):
                drawn.append(frame.tick)
                pygame.event.post(pygame.event.Event(pygame.KEYDOWN, key=key, unicode=""))

        window.draw = draw_and_press
        Show(window, "", 1).present(lambda show: all(map(show, replay.frames())))
    assert drawn == [0, 0, 9, 8, 0, deaths_in(replay)[0]]


@pytest.mark.parametrize("game", ["serpent", "space"])
def test_history_gives_back_the_frames_and_forgets_the_oldest(game, monkeypatch):
    frames = []
    players = ["planner"] if game == "serpent" else ["random", "greedy"]
    limit = {"max_ticks" if game == "serpent" else "turn_limit": 300}
    replay = played(game, players, lambda frame: frames.append(frame) or True, **limit)
    whole, short = History(), History()
    for frame in frames:
        whole.add(frame)
    monkeypatch.setattr(history, "MAX_BYTES", 1)
    for frame in frames:
        short.add(frame)
    assert [whole[whole.number_of(tick)] for tick in range(301)] == frames
    assert len(whole.deaths) == sum(sum(one.deaths.values()) for one in replay.standings)
    assert short[short.number_of(0)] == frames[256]
