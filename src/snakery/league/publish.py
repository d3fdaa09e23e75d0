"""Writing a results folder as a static site that anyone may see."""

import re
from collections import Counter
from collections.abc import Callable
from pathlib import Path

import msgspec

from snakery.agents.built_in import AGENTS
from snakery.arena.columns import caption, columns
from snakery.arena.report import highlights
from snakery.arena.results import PlayerResult, Results
from snakery.arena.results_folder import FORMAT, RESULTS_JSON, StoredMatch, read_only, read_ranking
from snakery.errors import InputError
from snakery.league.nicknames import drawn_nicknames
from snakery.league.sharing import Showing, game_page
from snakery.parallel import open_pool
from snakery.parallel.local import FORKS_SAFELY
from snakery.players.handins.matching import plain_id
from snakery.replay import MAX_BYTES, Summary
from snakery.storage import files
from snakery.storage.folder_listing import RESULTS_DATABASE
from snakery.storage.output_folder import REPLAYS
from snakery.views.web.templates import template

INDEX, GAMES, MANIFEST = "index.html", "games", ".snakery-site.json"
SITE_VERSION = 1
REPLAY_LINK = re.compile(rf"{REPLAYS}/([\w-]{{1,80}})\.replay", re.ASCII)


class Manifest(msgspec.Struct):
    """The games that a site holds, so that publishing again deletes only what Snakery wrote."""

    version: int
    games: list[str]


def public_results(folder: Path, nicknames: bool = False) -> Results:
    """A folder's ranking, without ids, notes, prints or the text of any fault.

    A league's nicknames always take the place of names. With `nicknames`, others get one too.
    """
    if not (folder / RESULTS_DATABASE).is_file():
        raise InputError(f"{folder} is not a results folder: make one with `snakery run --out`.")
    if not (folder / RESULTS_JSON).is_file():
        raise InputError(f"{folder} has no ranking yet: repeat its `snakery run` to finish it.")
    results = msgspec.structs.replace(read_ranking(folder), output={}, notes=[], cpu={})
    taken = {one.nickname for one in results.players}
    spare = (name for name in drawn_nicknames() if name not in taken)
    names = [
        one.nickname or (next(spare) if nicknames else _without_ids(one)) for one in results.players
    ]
    repeats = Counter[str]()
    for player, name in zip(results.players, names, strict=True):
        repeats[name] += 1
        player.played_as, player.id, player.students = player.played_as or player.name, None, []
        player.name = (
            name if name and names.count(name) == 1 else f"{name or 'Student'} {repeats[name]}"
        )
        for fault in player.faults:
            fault.message = fault.fix = fault.trace = ""
            fault.file = fault.line = None
    return results


def _without_ids(player: PlayerResult) -> str:
    """A row is named with its id if it has a namesake, and by its id if it has no name."""
    if not all(student.name for student in player.students):
        return player.name if player.students[0].team else ""
    ids = {plain_id(key) for one in player.students for key in one.identifiers}
    ids |= {plain_id(player.id)} if player.id else set()
    if "@" in player.name or (player.id and plain_id(player.name) == plain_id(player.id)):
        return ""
    name, _, last = player.name.rpartition(" (")
    return name if name and plain_id(last) in ids else player.name


class Publication:
    def __init__(self, folder: Path, every_game: bool, nicknames: bool = False) -> None:
        self._folder, self._results = folder, public_results(folder, nicknames)
        self._results.players = [one for one in self._results.players if one.games]
        if not self._results.players:
            raise InputError(f"Nobody could play in {folder}, so there is nothing to publish.")
        self._names = names = {one.played_as or one.name: one.name for one in self._results.players}
        with read_only(folder) as stored:
            matches, identity = list(stored.matches()), stored.identity
            opponents = identity.get("compare", {}).get("against", {})
            has_guests = bool(opponents or identity.get("byes"))
            stems = {one.replay: self._stem(one.replay, one.players) for one in matches}
            self._highlights = {
                names.get(name): {kind: stems[links[kind].replay] for kind in ("best", "worst")}
                for name, links in highlights(stored).items()
            }
        # Opponents have no row in the ranking, so nothing says whether their names hold ids.
        self._guests = {n: f"Opponent {i}" for i, n in enumerate(opponents, 1) if n not in AGENTS}
        shown = {stem for own in self._highlights.values() for stem in own.values()}
        self._matches = {
            stems[m.replay]: m for m in matches if every_game or stems[m.replay] in shown
        }
        self.games = {stem: self._seated(one, has_guests) for stem, one in self._matches.items()}

    @property
    def nicknames(self) -> dict[str, str]:
        """What the site calls each player, by the name in its games."""
        return self._names

    def write(self, out: Path, jobs: int | None, progress: Callable[[int], object]) -> Path:
        earlier = _earlier_games(out)
        (out / GAMES).mkdir(parents=True, exist_ok=True)
        files.remove_leftovers(out / GAMES, "*.html")
        _write_manifest(out, earlier | self.games.keys())
        pages = [(stem, self._matches[stem].replay, names) for stem, names in self.games.items()]
        with open_pool(self._folder, out, jobs=jobs, forks=FORKS_SAFELY) as pool:
            for done, _ in enumerate(pool.map(_write_game, pages), 1):
                progress(done)
        page = template("published.html.jinja", "snakery.league").render(
            result_parts=template("result_parts.html.jinja", "snakery.arena"),
            results=self._results,
            columns=columns(self._results),
            caption=caption(self._results),
            highlights=self._highlights,
            games=self.games,
        )
        files.write_bytes(out / INDEX, page.encode())
        for file in (out / GAMES).glob("*.html"):
            if file.stem in earlier and file.stem not in self.games:
                file.unlink()
        _write_manifest(out, set(self.games))
        return out / INDEX

    def _seated(self, match: StoredMatch, has_guests: bool) -> list[str]:
        """Public names by seat. Only the replay has a bye's rival, or a comparison's opponents."""
        players = match.players
        if has_guests and len(players) == 1:
            players = Summary.load(self._folder / match.replay).players
        return [self._names.get(name) or self._guests.get(name, name) for name in players]

    def _stem(self, link: str, players: list[str]) -> str:
        """A solo game's file ends with its player's name, which may have changed or hold an id."""
        if not (found := REPLAY_LINK.fullmatch(link)):
            raise FORMAT.damaged(self._folder, f"it names the replay {link!r}")
        if len(players) > 1 or self._names.get(players[0], players[0]) == players[0]:
            return found[1]
        return "-".join([*found[1].split("-")[:2], "game"])


def _earlier_games(out: Path) -> set[str]:
    if (out / MANIFEST).is_file():
        with FORMAT.decoding(out / MANIFEST):
            return set(msgspec.json.decode((out / MANIFEST).read_bytes(), type=Manifest).games)
    if out.is_file() or (out / INDEX).exists() or (out / GAMES).exists():
        raise InputError(f"{out} holds something that Snakery did not publish: name a new folder.")
    if (out / RESULTS_DATABASE).exists():
        raise InputError(f"{out} holds results, which are private: name a new folder.")
    return set()


def _write_manifest(out: Path, games: set[str]) -> None:
    files.write_bytes(out / MANIFEST, msgspec.json.encode(Manifest(SITE_VERSION, sorted(games))))


def _write_game(folder: Path, out: Path, page: tuple[str, str, list[str]]) -> None:
    stem, link, names = page
    showing = Showing(files.read_bytes(folder / link, MAX_BYTES), dict(enumerate(names)))
    try:
        files.write_bytes(out / GAMES / f"{stem}.html", game_page(showing))
    except InputError as error:
        raise InputError(f"Cannot publish the game {stem}. {error}") from None
