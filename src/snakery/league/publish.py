"""Writing a results folder as a static site that anyone may see."""

import re
from collections.abc import Callable
from pathlib import Path

import msgspec

from snakery.arena.audit import MAX_RESULTS_BYTES
from snakery.arena.columns import caption, columns
from snakery.arena.report import highlights
from snakery.arena.results import Results
from snakery.arena.results_folder import FORMAT, RESULTS_JSON, read_only
from snakery.errors import InputError
from snakery.league.sharing import Showing, game_page
from snakery.parallel import open_pool
from snakery.parallel.local import FORKS_SAFELY
from snakery.replay import MAX_BYTES
from snakery.storage import files
from snakery.storage.folder_listing import RESULTS_DATABASE
from snakery.storage.output_folder import REPLAYS
from snakery.views.web.templates import template

INDEX, GAMES, MANIFEST = "index.html", "games", ".snakery-site.json"
SITE_VERSION = 1
FORMAT_1_LACKS = {"failures_last": False, "seats": 0}
REPLAY_LINK = re.compile(rf"{REPLAYS}/([\w-]{{1,80}})\.replay", re.ASCII)


class Manifest(msgspec.Struct):
    """The games that a site holds, so that publishing again deletes only what Snakery wrote."""

    version: int
    games: list[str]


def public_results(folder: Path) -> Results:
    """A folder's ranking, without ids, notes, prints or the text of any fault."""
    if not (folder / RESULTS_DATABASE).is_file():
        raise InputError(f"{folder} is not a results folder: make one with `snakery run --out`.")
    if not (folder / RESULTS_JSON).is_file():
        raise InputError(f"{folder} has no ranking yet: repeat its `snakery run` to finish it.")
    content = files.read_bytes(folder / RESULTS_JSON, MAX_RESULTS_BYTES)
    with FORMAT.decoding(folder / RESULTS_JSON):
        stored = msgspec.json.decode(content, type=dict[str, object])
        private: dict[str, object] = {"output": {}, "notes": [], "cpu": {}}
        results = msgspec.convert(FORMAT_1_LACKS | stored | private, Results)
    for player in results.players:
        player.id = None
        for fault in player.faults:
            fault.message = fault.fix = fault.trace = ""
            fault.file = fault.line = None
    return results


class Publication:
    def __init__(self, folder: Path, every_game: bool) -> None:
        self._folder, self._results = folder, public_results(folder)
        with read_only(folder) as stored:
            self._highlights = {
                name: {kind: self._stem(links[kind].replay) for kind in ("best", "worst")}
                for name, links in highlights(stored).items()
            }
            shown = {stem for stems in self._highlights.values() for stem in stems.values()}
            everything = ((self._stem(one.replay), one.players) for one in stored.matches())
            self.games = {stem: names for stem, names in everything if every_game or stem in shown}

    def write(self, out: Path, jobs: int | None, progress: Callable[[int], object]) -> Path:
        earlier = _earlier_games(out)
        (out / GAMES).mkdir(parents=True, exist_ok=True)
        files.remove_leftovers(out / GAMES, "*.html")
        _write_manifest(out, earlier | self.games.keys())
        with open_pool(self._folder, out, jobs=jobs, forks=FORKS_SAFELY) as pool:
            for done, _ in enumerate(pool.map(_write_game, self.games), 1):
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

    def _stem(self, link: str) -> str:
        if not (found := REPLAY_LINK.fullmatch(link)):
            raise FORMAT.damaged(self._folder, f"it names the replay {link!r}")
        return found[1]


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


def _write_game(folder: Path, out: Path, stem: str) -> None:
    replay = files.read_bytes(folder / REPLAYS / f"{stem}.replay", MAX_BYTES)
    try:
        files.write_bytes(out / GAMES / f"{stem}.html", game_page(Showing(replay)))
    except InputError as error:
        raise InputError(f"Cannot publish the game {stem}. {error}") from None
