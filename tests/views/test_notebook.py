"""What Jupyter shows, in a real kernel and a real browser."""

import re
from xml.etree import ElementTree

import nbformat
import pytest
from nbclient import NotebookClient
from playwright.sync_api import expect
from support import ROOT, SETUPS

import snakery
from snakery.views import notebook

NAME = '"><img src=x onerror=alert(1)>$a$</script>'
STORED = ROOT / "tests" / "stored"


def open_offline(page, tmp_path, parts):
    (tmp_path / "page.html").write_text("<meta charset=utf-8>" + "\n".join(parts), "utf-8")
    page.context.set_offline(True)
    page.goto((tmp_path / "page.html").as_uri())


def test_the_example_runs_and_its_replays_play_apart(page, tmp_path, monkeypatch):
    for name in ("TMPDIR", "IPYTHONDIR", "JUPYTER_RUNTIME_DIR"):
        monkeypatch.setenv(name, str(tmp_path))
    book = nbformat.read(ROOT / "examples" / "imitation.ipynb", 4)
    assert not any(cell.get("outputs") or cell.get("execution_count") for cell in book.cells)
    NotebookClient(book, timeout=600, resources={"metadata": {"path": tmp_path}}).execute()
    shown = [out.data for cell in book.cells for out in cell.get("outputs", ()) if "data" in out]
    text = "\n".join(data["text/plain"] for data in shown)
    assert len(text) < 2000 and int(re.search(r"agree on (\d+)%", text)[1]) > 60

    rich = [data[kind] for data in shown for kind in ("image/svg+xml", "text/html") if kind in data]
    open_offline(page, tmp_path, rich)
    expect(page.get_by_role("img", name="Classic at tick 80")).to_be_visible()
    ranking = page.locator("table").first.locator("tbody td:nth-child(2)")
    expect(ranking).to_have_text(["floodfill", "Pupil", "random"])
    best, worst = (page.frame_locator("iframe").nth(index) for index in range(2))
    best.get_by_role("button", name="Play").click()
    expect(best.locator("#tick")).not_to_have_text(re.compile("^0 /"))
    expect(worst.locator("#tick")).to_have_text(re.compile("^0 /"))
    worst.get_by_role("button", name="Step forward").click()
    page.keyboard.press("End")
    expect(worst.locator("#verdict")).to_contain_text("Score")


def test_names_stay_text(page, tmp_path):
    settings = {"games": 1, "seed": 0, "turn_limit": 5, "out": tmp_path / "out"}
    results = snakery.run("sneks", {NAME: "greedy", "other": "random"}, **settings)
    replay = snakery.Replay.load(results.rows()[0]["replay"])
    open_offline(page, tmp_path, [results._repr_html_(), replay._repr_html_()])
    expect(page.get_by_role("cell", name=NAME)).to_be_visible()
    expect(page.frame_locator("iframe").locator("#snakes")).to_contain_text(NAME[:20])
    assert not any(frame.locator("img").count() for frame in page.frames)


@pytest.mark.parametrize("name", SETUPS)
def test_a_picture_has_each_snake_where_the_game_has_it(name):
    game = snakery.Replay.load(STORED / f"{name}-v1.replay").game_at(6)
    picture, frame = ElementTree.fromstring(game._repr_svg_()), game.frame()
    paths = (one.get("d") for one in picture.iter() if one.get("stroke-linecap"))
    drawn = {
        tuple(int(y) * game.width + int(x) for x, y in re.findall(r"[ML](\d+) (\d+)", path))
        for path in paths
    }
    assert drawn == {one.cells for one in frame.figures if one.kind == "snake" and one.cells}


def test_a_long_replay_is_thinned_and_says_so(page, tmp_path, monkeypatch):
    replay = snakery.Replay.load(STORED / "classic-v1.replay")
    monkeypatch.setattr(notebook, "MOST_FRAMES", replay.ticks // 3 + 1)
    open_offline(page, tmp_path, [replay._repr_html_()])
    viewer = page.frame_locator("iframe")
    expect(viewer.locator("h1")).to_contain_text("one tick in 3")
    viewer.get_by_role("button", name="Step forward").click()
    expect(viewer.locator("#tick")).to_have_text(f"3 / {replay.ticks:,}")
