"""The views' figures: python benchmarks/views.py [video pages library memory]"""

import shutil
import statistics
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil
from harness import HERE, SNAKERY, ask_peer, main, one_core, row, seconds_of, table
from playwright.sync_api import sync_playwright

import snakery
from snakery.arena.field import ContestOptions
from snakery.arena.live_game import SingleMatch
from snakery.arena.match import open_runner
from snakery.views.web.server import folder_app, serving

SEED = 20270101
BOT = HERE / "bot"
COPIES = 10
LONG, THIRTY = {"turn_limit": 10_000}, ["floodfill", "greedy", "random"] * 10
GAMES = {
    "`sneks`, 30 that respawn": ("sneks", THIRTY, LONG | {"snek": {"respawn": True}}),
    "`space`, 30": ("space", THIRTY, LONG),
    "`classic`, 32 x 32, `perfect`": ("classic", ["perfect"], {"width": 32, "height": 32}),
}

LOADED = "document.getElementById('news').hidden"
SEEK = """frame => {
    const scrub = document.getElementById("scrub"), began = performance.now();
    scrub.value = frame;
    scrub.dispatchEvent(new Event("input"));
    document.getElementById("board").getContext("2d").getImageData(0, 0, 1, 1);
    return performance.now() - began;
}"""


def played(game, players, **settings):
    """A replay as `watch --save` keeps it, with the agents' reasoning."""
    one_board = ContestOptions(seats=len(players) if players[1:] else None)
    with SingleMatch(open_runner(game, settings), players, SEED, {}, options=one_board) as match:
        return snakery.Replay.from_bytes(match.play(lambda frame: True, True).replay)


def video():
    table("MP4 of `sneks`, 10 bots, one core", "ms a frame", "Ratio")
    replay = played("sneks", [BOT] * COPIES)
    with tempfile.TemporaryDirectory() as folder, one_core():
        replay.save(path := Path(folder, "game.replay"))
        peer = ask_peer("time_recorder.py", BOT, COPIES, replay.ticks)
        ours = seconds_of([*SNAKERY, "record", path, path.with_suffix(".mp4")], 2) / replay.ticks
        began = time.perf_counter()
        snakery.record(replay, path.with_suffix(".mp4"))
        alone = (time.perf_counter() - began) / replay.ticks
    row(f"sneks-engine's recorder, {replay.ticks} ticks", f"{1000 * peer:.1f}", "")
    row("`snakery.record`", f"{1000 * alone:.1f}", f"{peer / alone:.1f}x")
    row("`snakery record`, start-up included", f"{1000 * ours:.1f}", f"{peer / ours:.1f}x")


def pages():
    table("Page", "Ticks", "Export, CPU s", "MB", "Open, s", "Seek, median ms", "Slowest, ms")
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for label, (game, players, settings) in GAMES.items():
            replay, path = played(game, players, **settings), Path(folder, f"{game}.html")
            began = time.process_time()
            snakery.record(replay, path)
            export, page = time.process_time() - began, browser.new_page()
            began = time.perf_counter()
            page.goto(f"{path.as_uri()}#tick=0")
            page.wait_for_function("() => document.getElementById('news').hidden")
            opening = time.perf_counter() - began
            seeks = [page.evaluate(SEEK, n * 7919 % replay.ticks) for n in range(1, 41)]
            figures = [f"{export:.1f}", f"{path.stat().st_size / 1e6:.2f}", f"{opening:.2f}"]
            times = [f"{statistics.median(seeks):.0f}", f"{max(seeks):.0f}"]
            row(label, f"{replay.ticks:,}", *figures, *times)
            page.close()


def library():
    """The CPU time from a click in the list of replays, with the server in this process."""
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        for game, players, settings in GAMES.values():
            played(game, players, **settings).save(Path(folder, f"{game}.replay"))
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        with serving(folder_app(Path(folder), {}, None), 0) as address:
            table("From the library, median of 3", "Playing, CPU s", "All frames there, CPU s")
            for label, (game, *_) in GAMES.items():
                times = [seconds_to_open(page, address, game) for _ in range(3)]
                row(label, *(f"{statistics.median(own):.2f}" for own in zip(*times, strict=True)))


def seconds_to_open(page, address, game):
    page.goto(address)
    began, times = cpu_seconds(), []
    page.evaluate("(game) => document.querySelector(`a[href*=${game}]`).click()", game)
    page.wait_for_url(f"**/{game}.replay*", wait_until="commit")
    for stage in ("document.getElementById('scrub')?.value > 0", LOADED):
        page.wait_for_function(f"() => {stage}", polling=50, timeout=0)
        times.append(cpu_seconds() - began)
        page.keyboard.press("Home")  # Pause, or drawing would count as loading.
    page.context.new_cdp_session(page).send("Network.clearBrowserCache")
    return times


def cpu_seconds():
    """Those of this process and of the browser, which on one idle core is the time that passes."""
    total = 0
    for process in (psutil.Process(), *psutil.Process().children(recursive=True)):
        with suppress(psutil.Error):
            total += sum(process.cpu_times()[:4])
    return total


def peak_megabytes(command):
    process, peak = psutil.Popen(command, stderr=subprocess.DEVNULL), 0
    while process.poll() is None:
        try:
            family = [process, *process.children()]
            peak = max(peak, sum(member.memory_info().rss for member in family))
        except psutil.Error:
            continue
        time.sleep(0.05)
    assert process.returncode == 0
    return peak / 2**20


def memory():
    table("Peak MB of `record` and FFmpeg", "300 ticks", "3,000 ticks")
    with tempfile.TemporaryDirectory() as folder:
        played("space", ["greedy"] * COPIES, turn_limit=3000).save(path := Path(folder, "a.replay"))
        for suffix in (".mp4", ".gif", ".html"):
            command = [*SNAKERY, "record", path, path.with_suffix(suffix), "--end"]
            row(suffix, *(f"{peak_megabytes([*command, end]):.0f}" for end in ("300", "3000")))


if __name__ == "__main__":
    main({section.__name__: section for section in (video, pages, library, memory)})
