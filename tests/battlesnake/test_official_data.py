"""Agreement with games that the official engine played. They are not part of the project."""

import json
import lzma
import tarfile
from itertools import pairwise

import numpy as np
import pytest
from battlesnakes import points
from support import ROOT

import snakery
from snakery.core.moves import MOVE_CODES
from snakery.rules.battlesnake.reading import read_request
from snakery.rules.battlesnake.retracing import check_draws
from snakery.rules.battlesnake.step import play_turn

DATA = ROOT.parent / "shared" / "data" / "battlesnake"
pytestmark = pytest.mark.skipif(
    not DATA.is_dir(), reason=f"{DATA.name} data is not beside the project"
)


def as_request(game, turn):
    snakes = [
        {"id": str(seat), "health": snake["health"], "body": points(snake["body"])}
        for seat, snake in enumerate(turn["snakes"])
        if "body" in snake
    ]
    items = {"food": points(turn["food"]), "hazards": points(turn["hazards"])}
    return {"turn": turn["turn"], "board": {"snakes": snakes, **items, **game}}


def test_every_turn_agrees_with_its_causes():
    compared = 0
    for line in lzma.decompress((DATA / "games.jsonl.xz").read_bytes()).splitlines():
        settings = json.loads(line)
        turns, size = settings.pop("turns"), {name: settings[name] for name in ("width", "height")}
        game = snakery.make("battlesnake", 0, position=as_request(size, turns[0]), **settings)
        for before, after in pairwise(turns):
            game.load(read_request(json.dumps(as_request(size, before))))
            moves = np.array([MOVE_CODES[move or "up"] for move in after["moves"]], np.int32)
            over = play_turn(game.state, moves, 0)
            outcomes = zip(game.bodies, game.health, game.standings(), strict=True)
            for was, now, (body, health, own) in zip(
                before["snakes"], after["snakes"], outcomes, strict=True
            ):
                if "body" in now:
                    assert (list(map(list, body)), health) == (now["body"], now["health"])
                elif "body" in was:
                    assert (own.end, own.by, game.turn) == (now["end"], now.get("by"), now["turn"])
            assert list(map(list, game.food)) == after["food"][: len(game.food)]
            check_draws(game, read_request(json.dumps(as_request(size, after))).board)
            assert over == (after is turns[-1]) or after["turn"] == 400
            compared += 1
    assert compared == 18_721


def test_every_official_file_opens_with_its_true_lengths(tmp_path):
    with tarfile.open(DATA / "official-files.tar.xz") as archive:
        contents = [archive.extractfile(one).read() for one in archive if one.isfile()]
    for content in contents:
        (file := tmp_path / "game.jsonl").write_bytes(content)
        replay, turns = snakery.Replay.load(file), list(map(json.loads, content.splitlines()[1:-1]))
        ids = [snake["id"] for snake in turns[0]["board"]["snakes"]]
        for game, turn in zip(replay.games(), turns, strict=True):
            bodies = {id: points(body) for id, body in zip(ids, game.bodies, strict=True) if body}
            assert bodies == {snake["id"]: snake["body"] for snake in turn["board"]["snakes"]}
            you = game.standings()[ids.index(turn["you"]["id"])]  # It may be out.
            assert you.measures["length"] == turn["you"]["length"]
    assert len(contents) == 17


def test_every_turn_of_snail_mode_agrees_with_its_hazards(tmp_path):
    """Each turn is played from the official board before it."""
    with tarfile.open(DATA / "official-files.tar.xz") as archive:
        contents = [archive.extractfile(one).read() for one in archive if "snail/" in one.name]
    compared = 0
    for content in contents:
        turns = list(map(json.loads, content.splitlines()[1:-1]))
        game = snakery.make("battlesnake", 0, position=turns[0])
        (file := tmp_path / "game.jsonl").write_bytes(content)
        replay = snakery.Replay.load(file)
        moves = np.frombuffer(replay.moves, np.uint8).reshape(-1, game.seats).tolist()
        for played, (before, after) in zip(moves, pairwise(turns), strict=True):
            game.load(read_request(json.dumps(before)))
            game.play_codes(played)
            hazards = [(at["x"], at["y"]) for at in after["board"]["hazards"]]
            assert sorted(game.hazards) == sorted(at for at in hazards if at[1] < game.height)
            living = zip(game.bodies, game.health, strict=True)
            assert [(points(body), health) for body, health in living if body] == [
                (snake["body"], snake["health"]) for snake in after["board"]["snakes"]
            ]
            compared += 1
    assert (len(contents), compared) == (12, 938)


def test_the_official_tools_file_is_verified_and_written_back(tmp_path):
    replay = snakery.Replay.load(DATA / "cli-output.jsonl")
    replay.verify()
    snakery.record(replay, tmp_path / "again.jsonl")
    theirs, ours = (
        [line.partition(',"you":')[0] for line in file.read_text().splitlines()]
        for file in (DATA / "cli-output.jsonl", tmp_path / "again.jsonl")
    )
    assert ours == theirs
