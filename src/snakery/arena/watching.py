"""Watching a game as it is played, a replay, or a folder of replays."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any, Literal

from snakery.errors import InputError
from snakery.players.seats import Spectator
from snakery.prints import load_with_prints, with_prints
from snakery.replay import Replay
from snakery.rules.registry import game_named
from snakery.settings import configure, flatten, setting
from snakery.storage.files import as_path
from snakery.style import Style, style_of
from snakery.views.open_screen import check_screen, end_delay_of, open_screen, speed_of
from snakery.views.panel import title_of
from snakery.views.show import Show


@dataclass(frozen=True)
class Viewing:
    view: Literal["terminal", "window", "browser"] = "terminal"
    speed: float | None = setting(None, "ticks a second", 0.1, 100_000)
    port: int = setting(0, "for the browser; 0 takes a free one", 0, 65535)


def watch(
    subject: Any,
    players: Any = None,
    *,
    view: Literal["terminal", "window", "browser"] | None = None,
    speed: float | None = None,
    port: int = 0,
    save: str | os.PathLike[str] | None = None,
    seed: int | None = None,
    seats: int | None = None,
    round: int | None = None,
    player: str | None = None,
    sparring: bool = False,
    debug: bool = False,
    roster: str | os.PathLike[str] | None = None,
    limits: Mapping[str, Any] | None = None,
    settings: Mapping[str, Any] | None = None,
    **more_settings: Any,
) -> None:
    """Show `players` playing the game `subject`. With none, show a replay or a folder of them.

    Games, players and settings are those of `snakery.run`. It returns when the view is closed.
    """
    changes = flatten(settings or {}) | flatten(more_settings)
    viewing = configure(Viewing(), {"view": view or "terminal", "speed": speed, "port": port})
    if players:
        from snakery.arena.field import ContestOptions
        from snakery.arena.live_game import LiveGame

        live = LiveGame(
            subject, changes, viewing.view, None if save is None else as_path(save, "`save`")
        )
        options = ContestOptions(debug=debug, sparring=sparring, player=player)
        options = configure(options, {"seats": seats, "round": round})
        with live.seating(players, seed, limits or {}, options=options, roster=roster):
            if viewing.view != "browser":
                return _show(viewing, live.title, live.style, live.play)
            live.play(lambda frame: True)
        played = with_prints(Replay.from_bytes(live.replay or b""), live.prints)
        return _serve("replay_app", played, live.style, viewing)

    if seed is not None or any((save, limits, seats, roster, round, player, sparring, debug)):
        raise InputError(
            "Options such as --save, --seed and --round are for a new game: name its players."
        )
    if not isinstance(subject, Replay) and (path := _stored_at(subject)).is_dir():
        if view not in (None, "browser"):
            raise InputError(f"A folder opens in the browser. For the {view}, name one replay.")
        return _serve("folder_app", path, changes, viewing)
    replay = subject if isinstance(subject, Replay) else load_with_prints(subject)
    style = style_of(replay.settings, changes)
    if viewing.view == "browser":
        return _serve("replay_app", replay, style, viewing)
    title = title_of(replay.game, replay.settings)
    return _show(viewing, title, style, lambda show: all(map(show, replay.frames())))


def _stored_at(subject: Any) -> Path:
    is_text = isinstance(subject, str | os.PathLike)
    if not is_text or (
        not Path(subject).exists() and (".py:" in str(subject) or game_named(str(subject)))
    ):
        name = subject if is_text else "GAME"
        raise InputError(f"Say who plays, as in `snakery watch {name} floodfill`.")
    return as_path(subject, "`subject`")


def _serve(app: str, shown: Any, style: Any, viewing: Viewing) -> None:
    check_screen("browser")
    server = import_module("snakery.views.web.server")
    server.serve(getattr(server, app)(shown, style, viewing.speed), viewing.port)


def _show(viewing: Viewing, title: str, style: Style, play: Callable[[Spectator], object]) -> None:
    in_window = viewing.view == "window"
    if in_window and (style.headless or not style.display):
        raise InputError("graphics.headless and graphics.display leave no window: use `record`.")
    with open_screen(viewing.view, style) as screen:
        show = Show(screen, title, viewing.speed or speed_of(style), style.step_keypress_wait)
        show.present(play, end_delay_of(style) if in_window else None)
