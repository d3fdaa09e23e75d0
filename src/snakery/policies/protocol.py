"""The protocol of a policy that plays from a folder or a model's file, in any game.

When it is greeted, the policy says what it was trained on. For each move the host then sends the
observation and the mask, so the worker needs none of the compiled rules.
"""

import marshal
import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from types import ModuleType
from typing import Any

import msgspec
import numpy as np
from msgspec import Struct

from snakery.bots.api import INFO, MOVE, BotApi, Fetch, Host, Said, Session
from snakery.bots.checks import only_bot_in
from snakery.bots.faults import BotError, cause_and_fix
from snakery.bots.lookahead import FetchGame, no_copy
from snakery.errors import InputError
from snakery.policies.policy import Fit, Policy

NEEDS = "needs"
MAX_OBSERVATION = 1 << 22
"""The most numbers in an observation, since building it is on nobody's clock."""


class Needs(Struct):
    """What a policy says of itself."""

    name: str
    games: tuple[str, ...]
    options: dict[str, Any]
    fit: Fit


class PolicyApi(BotApi):
    base = Policy
    method = "act"
    arguments = ("observation", "mask")
    calls = (INFO, MOVE)
    said_fields = (NEEDS,)
    max_said = 4096

    @staticmethod
    def unpack(data: bytes) -> Any:
        return marshal.loads(data)

    def host(self, usual: Host, seed: int) -> Host:
        return PolicyHost(self, usual, seed)

    def find_class(self, module: ModuleType, file: Path) -> type:
        """A base class of Snakery's that the file imports is not its policy."""
        own = ModuleType(module.__name__)
        for name, value in vars(module).items():
            if not (isinstance(value, type) and value.__module__.startswith("snakery.")):
                vars(own)[name] = value
        return only_bot_in(own, file, self.base, self.method, self.arguments)

    def session(
        self, new_bot: Callable[[], Any], fetch: Fetch, fetch_game: FetchGame = no_copy
    ) -> Session:
        with _as_fault("bad model"):
            return PolicySession(new_bot())

    def prepare_worker(self, settings: str) -> None:
        import snakery.policies.onnx_policy  # noqa: F401


class OnnxApi(PolicyApi):
    """The protocol for a model's file, or for a policy that has one beside it."""

    def maker_of(self, file: Path) -> Callable[[], Any] | None:
        from snakery.policies.onnx_policy import OnnxPolicy

        return (lambda: OnnxPolicy(file)) if file.suffix.lower() == ".onnx" else None

    def prepare_worker(self, settings: str) -> None:
        from snakery.policies.onnx_file import libraries

        super().prepare_worker(settings)
        with suppress(InputError):  # A policy that needs the missing extra says so.
            libraries()


class PolicySession(Session):
    def __init__(self, policy: Policy) -> None:
        if type(policy).move is not Policy.move:
            raise InputError(
                f"{policy._title} has its own `move`: define only `act` or `act_batch`."
            )
        self._policy, self._has_moved = policy, False
        games, options = tuple(policy.plays_games), dict(policy._options_given)
        needs = Needs(policy._title, games, options, policy._network_fit)
        self._needs = msgspec.json.encode(needs, enc_hook=_plain).decode()

    def act(self, message: Any) -> int:
        if not message:
            self.call, self.said = INFO, {NEEDS: self._needs}
            return 0
        self.call, self.said = MOVE, {}
        seed, codes, allowed, shape, dtype, numbers = message
        if not self._has_moved:
            self._has_moved = True
            self._policy.reseed(seed)
        observation = np.frombuffer(numbers, dtype).reshape(shape).copy()
        with _as_fault("bad move"):
            action = self._policy.act(observation, np.array(allowed, np.int8))
            return int(codes[self._policy._checked(action, len(codes))])


class PolicyHost(Host):
    def __init__(self, api: BotApi, usual: Host, seed: int) -> None:
        self.api, self.game, self.seat, self._seed = api, usual.game, usual.seat, seed

    def greeted(self, said: Said) -> Said:
        from snakery.policies import views

        with _as_fault("bad model"):
            try:
                needs = msgspec.json.decode(said.get(NEEDS, ""), type=Needs)
                views.check_names_no_code(needs.options)
            except (msgspec.DecodeError, RecursionError):
                raise InputError(
                    "It did not say what it observes: give it plain options."
                ) from None
            name, spec = needs.name[:80], self.game.spec
            if needs.games and not spec.is_one_of(needs.games):
                games = ", ".join(needs.games)[:80]
                raise InputError(
                    f"{name} was trained for {games}, not {spec.name}: play it there, or train "
                    "one for this game."
                )
            self._wishes = views.options_from(needs.options), needs.fit, name
            view = views.view_of(self.game, *self._wishes)
            if math.prod(view.shape) > MAX_OBSERVATION:
                raise InputError(
                    f"An observation may have {MAX_OBSERVATION:,} numbers, and this one is shaped "
                    f"{view.shape}: choose a smaller one."
                )
        self._view_of = views.view_of
        self.request(MOVE)  # Compile now, before any rival's clock runs.
        return {}

    def hear(self, said: Said) -> None:
        """Once it has been greeted, a policy has nothing more to say."""

    def request(self, call: int, wanted: int = 0) -> bytes:
        if call == INFO:
            return marshal.dumps(())
        view = self._view_of(self.game, *self._wishes)
        seen, mask, heading = view.observe_one(self.game.state, self.seat)
        codes = [view.move_for(heading, action) for action in range(view.choices)]
        observation = seen.shape, seen.dtype.str, seen.tobytes()
        return marshal.dumps((self._seed, codes, mask.tolist(), *observation))


@contextmanager
def _as_fault(kind: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        fault = BotError(kind, *cause_and_fix(str(error)))
        raise fault.with_traceback(error.__traceback__) from None


def _plain(value: Any) -> Any:
    if isinstance(value, np.generic):
        return value.item()
    raise InputError(
        f"The option {value!r:.80} cannot be sent to the game: give only numbers, and the names "
        "of observations that the game itself offers."
    )
