"""What a policy is shown: its options as plain data, and whether it fits a game."""

import re
import threading
from collections import deque
from collections.abc import Mapping
from typing import Any

from snakery.errors import InputError
from snakery.policies.policy import Fit
from snakery.rules.observing.batch_view import BatchView
from snakery.rules.observing.options import Options
from snakery.settings import configure, values

PLAIN_NAME = re.compile(r"[\w ,+-]*")
"""This cannot be the path of a file, or a reference to a module's class."""
KEPT_VIEWS = 32


def options_from(given: Mapping[str, Any]) -> Options:
    return configure(Options(), given, "option")


def options_as_data(options: Options) -> dict[str, Any]:
    """The options to store, as JSON.

    Rewards are left out, since they do not change a policy's play.
    """
    data = {k: v for k, v in values(options).items() if k.partition(".")[0] != "rewards"}
    check_names_no_code(data)
    return data


def check_names_no_code(data: Any) -> None:
    """Options that come from a file or a bot may name only what the game itself offers."""
    if isinstance(data, Mapping | list | tuple):
        for part in data.values() if isinstance(data, Mapping) else data:
            check_names_no_code(part)
    elif isinstance(data, str) and not PLAIN_NAME.fullmatch(data):
        raise InputError(
            f"The option {data!r:.80} names code, which is never run for a model or a hand-in: "
            "use only the observations that the game itself offers."
        )


def new_view(game: Any, options: Options, fit: Fit, name: str) -> BatchView:
    view = BatchView(game, options)
    if fit.actions not in (None, view.choices):
        raise InputError(
            f"{name} has {fit.actions} actions, and with actions={options.actions!r} this game has "
            f"{view.choices}: use the game, settings and options that it was trained with."
        )
    if fit.shape is not None and not _is_same_shape(fit.shape, view.shape):
        fix = "use the settings and options that it was trained with"
        if fit.board not in (None, (game.width, game.height)):
            fix = "play on a board of {} x {}, as in its training, or train it on one of {} x {}"
            fix = fix.format(*fit.board or (), game.width, game.height)
        raise InputError(
            f"{name} takes observations shaped {fit.shape}, and this game gives {view.shape}: "
            f"{fix}."
        )
    return view


class _Kept(threading.local):
    """A view has scratch space, so each thread keeps its own."""

    def __init__(self) -> None:
        self.views: deque[tuple[Any, BatchView]] = deque(maxlen=KEPT_VIEWS)


_kept = _Kept()


def view_of(game: Any, options: Options, fit: Fit, name: str) -> BatchView:
    """As `new_view`, but it is made once for many games. Use it only in this thread."""
    key = options, fit, game.seats, len(game.state), game.spec, game.settings
    for known, view in _kept.views:
        if known == key:
            return view
    _kept.views.appendleft((key, view := new_view(game, options, fit, name)))
    return view


def _is_same_shape(wanted: tuple[int | None, ...], given: tuple[int, ...]) -> bool:
    sides = zip(wanted, given, strict=False)
    return len(wanted) == len(given) and all(side in (None, other) for side, other in sides)
