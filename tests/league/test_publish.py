"""`snakery publish`, and the feedback pages of a results folder."""

import shutil
import zipfile

import pytest
from leagues import everything_in
from playwright.sync_api import expect
from support import ROOMIEST, ROOT, SMALL, bot, command, write

import snakery
from snakery.arena.report import feedback_file
from snakery.errors import InputError
from snakery.league.publish import Publication
from snakery.players.starters import starter_source
from snakery.rules.registry import find_game

BOTS = {
    "ada": bot(
        "print('ada-printed')", "self.turn += 1", "assert self.turn < 5, 'ada-raised'", ROOMIEST
    ),
    "<b>bob": bot("print('bob-printed')", ROOMIEST),
    "cy": "cy-wrote (",
}
PRIVATE = ["ada-printed", "ada-raised", "self.turn", "bob-printed", "cy-wrote", "s-0071"]


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("publish")
    write(folder / "class", {f"{name}/submission.py": code for name, code in BOTS.items()})
    write(folder, {"roster.csv": "Name,ID\nada,s-0071\n<b>bob,2\ncy,3"})
    settings = {"world": SMALL | {"food_count": 6}, "turn_limit": 40}
    options = {"games": 8, "seed": 1, "jobs": 1, "roster": folder / "roster.csv"}
    snakery.run("sneks", [folder / "class", "greedy"], out=folder / "out", **options, **settings)
    return folder / "out"


def publish(results, out, every_game=False):
    return Publication(results, every_game).write(out, 1, lambda done: None)


def private_in(*files):
    text = "".join(everything_in(file.read_text("utf-8")) for file in files)
    return [word for word in PRIVATE if word in text]


def test_the_site_plays_offline_and_holds_nothing_private(results, tmp_path, page):
    assert command("publish", results, tmp_path, "--all").returncode == 0
    assert private_in(results / "report.html") == PRIVATE
    assert private_in(*(file for file in tmp_path.rglob("*") if file.is_file())) == []
    page.context.set_offline(True)
    page.goto((tmp_path / "index.html").as_uri())
    expect(page.locator("#games li")).to_have_count(8)
    page.locator("tr", has_text="<b>bob").get_by_role("link", name="Best game").click()
    expect(page.locator("#snakes")).to_contain_text("<b>bob")


def test_publishing_again_deletes_only_its_own_games(results, tmp_path):
    publish(results, tmp_path, every_game=True)
    write(tmp_path, {"games/mine.html": ""})
    publish(results, tmp_path)
    assert 1 < len(list(tmp_path.glob("games/0*"))) < 8 and (tmp_path / "games/mine.html").exists()


def test_what_cannot_be_published_is_explained(results, tmp_path):
    write(tmp_path, {"site/index.html": "mine"})
    unfinished = shutil.copytree(results, tmp_path / "unfinished")
    (unfinished / "results.json").unlink()
    for source, out, message in [
        (results, tmp_path / "site", "did not publish"),
        (results, results, "which are private"),
        (tmp_path, tmp_path / "new", "not a results folder"),
        (unfinished, tmp_path / "new", "no ranking yet"),
    ]:
        with pytest.raises(InputError, match=message):
            publish(source, out)
    assert (tmp_path / "site/index.html").read_text() == "mine" and not (tmp_path / "new").exists()


@pytest.mark.parametrize("version", [1, 2])
def test_stored_folders_can_be_published(version, tmp_path):
    zipfile.ZipFile(ROOT / "tests" / "stored" / f"class-v{version}.zip").extractall(tmp_path)
    (database,) = tmp_path.rglob("results.sqlite")
    assert 'href="games/' in publish(database.parent, tmp_path / "site").read_text("utf-8")


def test_each_feedback_page_holds_only_its_own_students_work(results):
    assert {name: private_in(results / feedback_file(name)) for name in BOTS} == {
        "ada": ["ada-printed", "ada-raised", "self.turn", "s-0071"],
        "<b>bob": ["bob-printed"],
        "cy": ["cy-wrote"],
    }
    assert "<b>bob" not in (results / feedback_file("<b>bob")).read_text("utf-8")


@pytest.mark.parametrize("game", ["sneks", "classic"])
def test_it_shows_no_id_and_nobody_who_did_not_play(tmp_path, game):
    code = starter_source(find_game(game))
    write(tmp_path, {f"class/{id}.py": code for id in ("880071", "880072", "880073")})
    write(tmp_path, {"r.csv": "Name,ID\nKim Ash,880071\nKim Ash,880072\n,880073\nNo Show,880074"})
    short = {"turn_limit": 2} if game == "sneks" else {"max_ticks": 2}
    options = {"roster": tmp_path / "r.csv", "out": tmp_path / "out", "games": 1, "jobs": 1}
    snakery.run(game, tmp_path / "class", seed=1, **options, **short)
    pages = list(publish(tmp_path / "out", tmp_path / "site").parent.rglob("*.html"))
    text = "".join(page.name + everything_in(page.read_text("utf-8")) for page in pages)
    assert all(name in text for name in ("Kim Ash 1", "Kim Ash 2", "Student 1"))
    assert "88007" not in text and "No Show" not in text
