"""Brains and checkpoints as files, and runs that stop and resume."""

import csv
import json
import shutil
import signal
import subprocess
import zlib

import msgspec
import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from support import (
    ROOT,
    SIGKILL,
    SNAKERY,
    command,
    hold_open,
    little_memory,
    plain,
    wait_until,
    write,
)

import snakery
from snakery import Brain, InputError
from snakery.evolve import checkpoint, train

STORED = ROOT / "tests" / "stored"
SMALL = {"population": 8, "validation_games": 10, "test_games": 10}
fuzz = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("evolve") / "run"
    train("ga", seed=1, generations=250, out=folder)
    return folder


def contents(folder):
    return {str(f.relative_to(folder)): f.read_bytes() for f in folder.rglob("*") if f.is_file()}


def test_what_a_folder_keeps(run):
    rows = list(csv.DictReader((run / "history.csv").read_text().splitlines()))
    assert [int(row["generation"]) for row in rows] == list(range(1, 251))
    assert (run / "curve.png").read_bytes().startswith(b"\x89PNG")
    kept = [Brain.load(file).about["generation"] for file in sorted((run / "champions").iterdir())]
    assert kept == [*range(1, 101), *range(110, 251, 10)]


@pytest.mark.parametrize("recipe", ["ga", "strong"])
def test_more_generations_equal_an_unbroken_run(recipe, tmp_path):
    train(recipe, seed=4, generations=25, out=tmp_path / "whole", **SMALL)
    train(recipe, seed=4, generations=9, out=tmp_path / "parts", **SMALL)
    (tmp_path / "parts" / "history.csv").write_text("spoilt in a spreadsheet")
    train(recipe, generations=25, out=tmp_path / "parts", **SMALL)
    assert contents(tmp_path / "parts") == contents(tmp_path / "whole")


@pytest.mark.parametrize("sign", [SIGKILL, signal.SIGINT])
@pytest.mark.posix
def test_the_same_command_resumes_after_a_signal(sign, tmp_path):
    out, line = tmp_path / "broken", ["evolve", "--recipe", "ga", "--seed", "6", "--generations"]
    child = subprocess.Popen([*SNAKERY, *line, "1000000", "--out", out], stderr=subprocess.PIPE)
    wait_until((out / "champions" / "generation-0000150.brain").exists)
    child.send_signal(sign)
    said = child.communicate()[1].decode()
    saved = len(checkpoint.load(out / "checkpoint.evolve").progress.history)
    if sign == signal.SIGINT:
        assert child.returncode == 130 and saved >= 149 and "Traceback" not in said
        assert f"Saved up to generation {saved:,}" in said

    last = max(int(file.stem[-7:]) for file in out.glob("champions/g*")) + 120
    resumed = command(*line, last, "--out", out, "--json")
    assert f"Resuming after generation {saved:,}" in resumed.stderr
    unbroken = train("ga", seed=6, generations=last, out=tmp_path / "whole")
    assert json.loads(resumed.stdout)["test"] == json.loads(json.dumps(unbroken.test._asdict()))
    assert contents(out) == contents(tmp_path / "whole")


def test_minutes_end_a_run():
    trained = train("ga", minutes=0.005)
    assert len(trained.history) >= 1 and trained.seconds >= 0.3


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"recipe": "strong"}, "whose recipe is ga, not strong"),
        ({"seed": 2}, "whose seed is 1, not 2"),
        ({"population": 81}, "whose optimiser.population is 80, not 81"),
    ],
)
def test_another_run_is_never_overwritten(run, changes, words):
    before = contents(run)
    with pytest.raises(InputError, match=words):
        train(**{"recipe": "ga", "out": run} | changes)
    assert contents(run) == before


def test_other_files_are_never_overwritten(tmp_path):
    write(tmp_path, {"best.brain": "mine"})
    with pytest.raises(InputError, match="give --out a new folder"):
        train(out=tmp_path)
    with pytest.raises(InputError, match="is a file"):
        train(out=tmp_path / "best.brain")
    assert contents(tmp_path) == {"best.brain": b"mine"}


def test_a_users_hidden_files_stay(tmp_path):
    mine = {".a.partial.txt": b"a", ".7.partial.history.csv": b"b", "champions/.x.partial.y": b"c"}
    train("ga", generations=1, out=tmp_path, **SMALL)
    train("ga", generations=2, out=write(tmp_path, mine), **SMALL)
    assert mine.items() <= contents(tmp_path).items()


@pytest.mark.parametrize("name", ["history.csv", "curve.png", "best.brain", "checkpoint.evolve"])
def test_a_file_that_is_open_elsewhere_ends_no_run(name, tmp_path, monkeypatch, caplog):
    out, whole = tmp_path / "out", tmp_path / "whole"
    train("ga", seed=1, generations=4, out=whole, **SMALL)
    train("ga", seed=1, generations=2, out=out, **SMALL)
    old, expected = (out / name).read_bytes(), contents(whole)
    hold_open(monkeypatch, out / name)
    train("ga", generations=4, out=out, **SMALL)
    copy = name.replace(".", " (2).")
    assert contents(out) == expected | {name: old, copy: expected[name]}
    assert len(caplog.messages) == 1 and copy in caplog.text


def test_a_brain_is_a_player(run, tmp_path):
    first = run / "champions" / "generation-0000001.brain"
    results = snakery.run("classic", [run, first, "random"], games=30, seed=1, out=tmp_path)
    scores = {player.name: player.mean["score"] for player in results.players}
    assert scores["run/best"] > scores["generation-0000001"]
    assert command("verify", tmp_path).returncode == 0

    brain = Brain.load(run / "best.brain")
    by_file, by_object = (snakery.run("classic", it, games=9, seed=1) for it in (run, brain))
    assert plain(by_file)[0] | {"name": "Brain"} == plain(by_object)[0]


@pytest.mark.parametrize("game", ["serpent", "sneks"])
def test_a_brain_refuses_other_games(run, game):
    refused = command("run", game, run / "best.brain")
    assert refused.returncode == 2 and "plays only classic" in refused.stderr
    with pytest.raises(InputError, match="plays only classic"):
        Brain.load(run / "best.brain").move(snakery.make(game))


def test_a_brain_reads_as_an_editor_saves_it(run, tmp_path):
    pretty = json.dumps(json.loads((run / "best.brain").read_text()), indent=2)
    write(tmp_path, {"A.BRAIN": "\ufeff" + pretty.replace("\n", "\r\n")})
    assert Brain.load(tmp_path / "A.BRAIN").checksum() == Brain.load(run / "best.brain").checksum()
    assert snakery.run("classic", tmp_path / "A.BRAIN", games=1).players[0].name == "A"


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"version": 2}, "upgrade Snakery"),
        ({"format": "other"}, "not a brain"),
        ({"weights": [0.0] * 637}, "checksum"),
        ({"weights": [0.0]}, "do not fit"),
        ({"sensors": "moves"}, "do not fit"),
        ({"shape": {"hidden": [10**9]}}, "do not fit"),
    ],
)
def test_a_damaged_brain_is_explained(run, tmp_path, change, words):
    write(tmp_path, {"a.brain": json.dumps(json.loads((run / "best.brain").read_text()) | change)})
    with pytest.raises(InputError, match=words):
        snakery.run("classic", tmp_path / "a.brain")


values = st.recursive(
    st.none()
    | st.integers(-(2**63), 2**63)
    | st.floats()
    | st.text(max_size=5)
    | st.integers(0, 9),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner),
    max_leaves=4,
)


def with_one_change(data, tree):
    if isinstance(tree, dict | list) and tree and data.draw(st.integers(0, 5)):
        key = data.draw(st.sampled_from(list(tree) if isinstance(tree, dict) else range(len(tree))))
        tree[key] = with_one_change(data, tree[key])
        return tree
    if isinstance(tree, bytes):
        return data.draw(
            st.sampled_from([tree[:-8], b"\xff" * len(tree), b"\x7f" * len(tree), bytes(len(tree))])
        )
    return data.draw(values)


@fuzz
@given(st.data())
def test_any_brain_file_plays_or_is_refused(run, tmp_path, data):
    good = (run / "best.brain").read_bytes()
    at = data.draw(st.integers(0, 400))
    spliced = (
        good[:at] + data.draw(st.binary(max_size=3)) + good[at + data.draw(st.integers(0, 3)) :]
    )
    changed = json.dumps(with_one_change(data, json.loads(good))).encode()
    for content in (spliced, changed, good[:at]):
        write(tmp_path, {"a.brain": content})
        try:
            brain = Brain.load(tmp_path / "a.brain")
        except InputError as error:
            assert "a.brain" in str(error)
        else:
            assert brain.checksum() == Brain.load(run / "best.brain").checksum()


@fuzz
@given(st.data())
def test_any_checkpoint_resumes_or_is_refused(tmp_path, monkeypatch, data):
    monkeypatch.setattr("snakery.evolve.run_folder.RunFolder.save_curve", lambda *given: None)
    header, _, body = (STORED / "checkpoint-v1.evolve").read_bytes().partition(b"\n")
    body = msgspec.msgpack.encode(with_one_change(data, msgspec.msgpack.decode(body)))
    sealed = b"%s%08x\n%s" % (header[:-8], zlib.crc32(body), body)
    write(tmp_path, {"checkpoint.evolve": sealed})
    try:
        assert len(train(generations=5, out=tmp_path, **SMALL).history) == 5
    except InputError as error:
        assert str(tmp_path) in str(error)


@pytest.mark.parametrize(
    "spoil", [lambda c: c[:-1], lambda c: b"", lambda c: c[:99] + b"?" + c[100:]]
)
def test_a_damaged_checkpoint_is_explained_and_left(run, tmp_path, spoil):
    write(
        tmp_path, spoilt := {"checkpoint.evolve": spoil((run / "checkpoint.evolve").read_bytes())}
    )
    with pytest.raises(InputError, match="is damaged"):
        train("ga", out=tmp_path)
    assert contents(tmp_path) == spoilt


@pytest.mark.parametrize("claim", ["population", "shape"])
def test_a_small_checkpoint_cannot_claim_much_memory(claim, tmp_path):
    stored = checkpoint.load(STORED / "checkpoint-v1.evolve")
    if claim == "population":
        stored.progress.overrides["population"] = 100_000
    else:
        stored.progress.state["mutation"] = np.ones((100_000, 1, 1))
    checkpoint.save(tmp_path / "checkpoint.evolve", stored)
    with little_memory(), pytest.raises(InputError, match="is damaged"):
        train(generations=5, out=tmp_path, **SMALL)


def test_a_large_file_of_another_kind_is_not_read(tmp_path):
    with (tmp_path / "checkpoint.evolve").open("wb") as file:
        file.truncate(2 << 30)
    with little_memory(), pytest.raises(InputError, match="is damaged"):
        train(out=tmp_path)
    with little_memory(), pytest.raises(InputError, match="over the limit"):
        Brain.load(tmp_path / "checkpoint.evolve")


def test_the_stored_checkpoint_still_resumes(tmp_path):
    shutil.copy(STORED / "checkpoint-v1.evolve", tmp_path / "checkpoint.evolve")
    history = train(generations=6, out=tmp_path, **SMALL).history
    assert history["generation"].tolist() == [1, 2, 3, 4, 5, 6] and history["steps"][2] == 9759


@pytest.mark.parametrize(
    ("name", "side", "least"), [("strong", 10, 98), ("strong", 20, 390), ("ga", 20, 3)]
)
def test_the_stored_brains_still_play(name, side, least):
    board = {"width": side, "height": side, "start_length": 5 if name == "ga" else 1}
    results = snakery.run("classic", STORED / f"{name}-v1.brain", games=50, seed=1, **board)
    assert results.players[0].mean["score"] > least
