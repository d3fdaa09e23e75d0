"""What the routes work with: the league's parts, and one visit to a page."""

import functools
import math
import threading
import time
from collections import Counter
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, TypeVar

import limits
from markupsafe import Markup
from starlette.datastructures import FormData
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response

from snakery.league import quotas
from snakery.league.access import ORGANISER, Access, Holder
from snakery.league.activity import Activities
from snakery.league.completion import completions
from snakery.league.database import Database
from snakery.league.drafts import Drafts
from snakery.league.finals import Finals
from snakery.league.ladder.game_log import GameLog
from snakery.league.manual import Manual
from snakery.league.marks import Marks
from snakery.league.members import Member, Members
from snakery.league.rules import Rules
from snakery.league.submissions import Submissions
from snakery.league.web.address import Address
from snakery.league.web.comparisons import Comparisons
from snakery.league.web.editor_files import text_of
from snakery.league.web.marker import Marker
from snakery.league.web.trials import Trials
from snakery.league.wording import for_organiser, in_browser
from snakery.parallel import Pool
from snakery.settings import describe
from snakery.views.web.open_games import OpenGames
from snakery.views.web.templates import template

R = TypeVar("R")

MAX_WAITING = 300
"""The most requests that wait for a game at once. Each holds a thread."""
PAGES_AT_ONCE = 2
MAX_DIGITS = 18
"""Any number with this many digits fits SQLite's integers."""
ORGANISERS_BOT = Member(-1, "Organiser", None, None, None, True, False)
"""It has a draft and practice games. It is not among the players, so nothing ranks or marks it."""


class Site:
    def __init__(
        self,
        database: Database,
        rules: Rules,
        manual: Manual,
        address: Address,
        playing: Pool,
        drawing: Pool,
        hand_games: OpenGames,
    ) -> None:
        """One pool plays games and the other draws their pages. Both have to share `rules`."""
        self.database, self.rules, self.address = database, rules, address
        self.manual = render("manual", rules=rules, docs=manual, describe=describe, quotas=quotas)
        self.brief, self.completions, self.hand_games = manual.brief, completions(rules), hand_games
        self.access, self.members = Access(database), Members(database)
        self.submissions, self.finals = Submissions(database), Finals(database)
        self.drafts, self.trials = Drafts(database, rules.starter, rules.upload), Trials(self)
        self.name: str = database.get("cookie")[0]
        """It tells this league from any other that a browser has met at the same address."""
        self.games, self.comparisons = GameLog(database), Comparisons(database, rules, playing)
        self.marks, self.activities = Marks(database, rules), Activities(database)
        self.marker = Marker(database, self.marks, playing)
        self._playing, self._drawing = playing, drawing
        self._limiter = limits.strategies.FixedWindowRateLimiter(limits.storage.MemoryStorage())
        self._rates = {action: limits.parse(rate) for action, rate in quotas.RATES.items()}
        self._waiting, self._lock = Counter[Hashable](), threading.Lock()

    def check_rate(self, action: str, who: object, count: bool = True) -> None:
        rate, key = self._rates[action], (action, str(who))
        if not (self._limiter.hit if count else self._limiter.test)(rate, *key):
            wait = math.ceil(self._limiter.get_window_stats(rate, *key).reset_time - time.time())
            message = f"The limit for this is {rate.amount} a minute: try again in {wait} s."
            raise HTTPException(429, message, {"Retry-After": str(wait)})

    def play(self, player: int, kind: str, task: Callable[[Rules, Any], R], item: Any) -> R:
        """Wait for a game on this player's share of the cores. They may have one of each kind."""
        with self._queueing((player, kind), 1):
            return self._playing.finish(self._playing.start(task, item, [player]))  # type: ignore[no-any-return]

    def draw(self, who: Hashable, task: Callable[[Rules, Any], R], item: Any) -> R:
        """Wait for work on a stored game. It runs no bot, and never queues behind one."""
        with self._queueing((who, "drawing"), PAGES_AT_ONCE):
            return self._drawing.finish(self._drawing.start(task, item))  # type: ignore[no-any-return]

    @contextmanager
    def _queueing(self, who: Hashable, most: int) -> Iterator[None]:
        with self._lock:
            if self._waiting[who] >= most:
                raise HTTPException(429, "Your last game is not ready yet: wait for it.")
            if self._waiting.total() >= MAX_WAITING:
                raise HTTPException(503, "The site is busy with games: try again in a minute.")
            self._waiting[who] += 1
        try:
            yield
        finally:
            with self._lock:
                self._waiting[who] -= 1


@dataclass
class Visit:
    site: Site
    request: Request
    holder: Holder | None = None
    """Who is signed in."""
    member: Member | None = None
    form: FormData = field(default_factory=FormData)
    headers: dict[str, str] = field(default_factory=dict)
    """These go on its answer, even if that is a refusal."""

    @property
    def student(self) -> Member:
        assert self.member, "Only a route for students asks for this."
        return self.member

    @property
    def author(self) -> Member:
        """Whose draft the editor holds."""
        return ORGANISERS_BOT if self.is_organiser else self.student

    @property
    def is_organiser(self) -> bool:
        return self.holder == ORGANISER

    def may_see_work_of(self, player: int) -> bool:
        """A student in a team may also see what they submitted alone."""
        own = (self.member.id, self.holder.player) if self.member and self.holder else ()
        return self.is_organiser or player in own

    def text(self, name: str) -> str:
        value = self.form.get(name)
        return value if isinstance(value, str) else ""

    def number(self, name: str) -> int:
        """A whole number from the path or the form. It is 0 for anything else, and no id is 0."""
        text = str(self.request.path_params.get(name, self.text(name))).strip()
        return int(text) if text.isdecimal() and len(text) <= MAX_DIGITS else 0

    def check_rate(self, action: str) -> None:
        self.site.check_rate(action, self.holder)

    def page(self, name: str, **values: Any) -> Response:
        return self.part(name, notice=self.request.session.pop("notice", None), **values)

    def part(self, name: str, status: int = 200, **values: Any) -> Response:
        """Render a part of a page. Unlike `page`, this leaves any notice for the next page."""
        return HTMLResponse(render(name, visit=self, rules=self.site.rules, **values), status)

    def go_to(self, path: str, notice: str = "", *secrets: str) -> Response:
        """Redirect to a page, which shows the notice and the secrets once."""
        if notice:
            self.request.session["notice"] = [notice, *secrets]
        return RedirectResponse(path, 303)


def render(name: str, **values: Any) -> Markup:
    page = template(f"templates/{name}.html.jinja", "snakery.league.web")
    arena = functools.partial(template, package="snakery.arena")
    wording = {"in_browser": in_browser, "for_organiser": for_organiser}
    return Markup(page.render(values, arena=arena, text_of=text_of, **wording))


def found(thing: R | None, advice: str = "There is no such page.") -> R:
    if thing is None:
        raise HTTPException(404, advice)
    return thing


def download(content: bytes, name: str, kind: str) -> Response:
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    return Response(content, headers=headers, media_type=kind)
