"""What a league plays: its game, with the settings, limits and seats that the command gave."""

import json
import socket
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from snakery.agents.built_in import AGENTS
from snakery.arena.field import SPARRING_PARTNERS, ContestOptions, board_size, checked_limits
from snakery.arena.match import open_runner
from snakery.errors import InputError
from snakery.goals import Course, Goal
from snakery.league import quotas
from snakery.league.bot_files import BotFiles
from snakery.league.server_checks import require_servers
from snakery.players.handins.languages import LANGUAGES, PYTHON, Language
from snakery.players.starters import language_named, server_lesson, starter_source
from snakery.rules.registry import fingerprint_of
from snakery.rules.spec import GameSpec
from snakery.settings import configure, flatten, values
from snakery.stats import NOT_NEGATIVE, Interval


class Rules:
    def __init__(
        self,
        game: str,
        changes: Mapping[str, Any],
        limits: Mapping[str, Any],
        seats: int | None,
        languages: Iterable[str] = (),
    ) -> None:
        self.runner = open_runner(game, changes)
        spec = self.runner.spec
        self.game = f"{spec.file}:{spec.class_name}" if spec.file else spec.name
        """A GAME that finds it from any folder."""
        self.changes, self.limit_changes = changes, limits
        self.options = configure(ContestOptions(), {"seats": seats})
        self.limits = checked_limits(self.runner, self.options, limits)
        if self.limits.unconfined:
            raise InputError("A league runs strangers' code: leave out --limit unconfined=true.")
        self.servers = tuple(sorted({language_named(one, spec).name for one in languages}))
        """The languages in which a bot may be a server. Python's plain functions always play."""
        if self.servers and not spec.server_starters:
            raise InputError(f"A bot for {spec.name} is never a server: leave out --language.")
        self.upload = quotas.UPLOAD
        self.course: Course | None = None
        self.own_starter = ""
        """The organiser's, which goes before the course's."""

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Unpickle the rules on a cluster's machine, which must be able to run their servers."""
        vars(self).update(state)
        require_servers(self.servers, self.limits, f"the worker {socket.gethostname()}")

    def add_league_settings(self, stored: Mapping[str, Any] | None) -> None:
        """Add the game's settings for leagues, unless the `stored` rules began without them."""
        usual = {
            name: value
            for name, value in self.spec.league_settings.items()
            if not stored or stored.get(name) is not None
        }
        if usual:
            self.changes = usual | flatten(self.changes)
            self.runner = open_runner(self.game, self.changes)

    @property
    def spec(self) -> GameSpec:
        return self.runner.spec

    @property
    def starter(self) -> BotFiles:
        name = self.spec.starter_name
        usual = self.course.starter if self.course else starter_source(self.spec)
        return BotFiles(name, {}).with_code(self.own_starter or usual)

    @property
    def languages(self) -> list[Language]:
        return [one for one in LANGUAGES.values() if one == PYTHON or one.name in self.servers]

    def starter_in(self, language: Language) -> BotFiles:
        """The starter in a language. None may meet goals that Python's leaves to the student."""
        if language == PYTHON:
            return self.starter
        source = server_lesson if self.course or self.own_starter else starter_source
        return BotFiles(language.main, {}).with_code(source(self.spec, language))

    @property
    def goals(self) -> tuple[Goal, ...]:
        return self.course.goals if self.course else ()

    @property
    def agents(self) -> list[str]:
        """The built-in agents that play this game."""
        return [agent.name for agent in AGENTS.values() if agent.plays(self.spec)]

    def seats_for(self, players: int) -> int:
        """The seats on a board, as `snakery run` would choose them."""
        return board_size(self.runner, self.options, players)

    def partners(self, players: int) -> list[str]:
        """The practice opponents that join this number of players."""
        return self.spec.rivals_for(self.runner.settings, SPARRING_PARTNERS, players)

    def score_range(self, players: int) -> Interval:
        return self.runner.bounds(self.seats_for(players)).get("score", NOT_NEGATIVE)

    def identity(self) -> dict[str, Any]:
        """All that a score depends on."""
        game: dict[str, Any] = {
            "the game": fingerprint_of(self.spec),
            "--seats": self.options.seats,
        }
        game |= {"--language": list(self.servers)} if self.servers else {}
        return game | values(self.runner.settings) | self.limits.identity()

    def arguments(self) -> Iterator[str]:
        """The options that give `snakery run` these rules."""
        for option, pairs in (("--set", self.changes), ("--limit", self.limit_changes)):
            for name, value in pairs.items():
                yield option
                yield f"{name}={value if isinstance(value, str) else json.dumps(value)}"
        if self.options.seats:
            yield from ("--seats", str(self.options.seats))
