"""Trained models in a league, from the upload to the ladder and the final."""

import pytest
from leagues import League, wait_for, zipped
from onnx_models import model
from support import command, wait_until, write

import snakery
from snakery.envs import load_model

GAME = "battlesnake"
RULES = "--set=max_ticks=8", "--set=timeout=20000"
POLICY = """from snakery.envs import Policy
class Mine(Policy):
    def act(self, observation, mask):
        return mask.argmax()
"""


def send(student, name, content, page="/bot/submit"):
    return student.post(page, files={"file": (name, content)})


@pytest.fixture(scope="module")
def league(tmp_path_factory):
    """The limit is given at its first start, and not at the second."""
    folder = tmp_path_factory.mktemp("models") / "league"
    with League(folder, *RULES, "--upload=5", game=GAME):
        pass
    with League(folder, *RULES, game=GAME) as league:
        yield league


def test_a_large_model_goes_from_the_command_to_the_ladder_and_the_final(league, tmp_path):
    files = {"model.onnx": model(GAME, hidden=1100), "train.py": "import torch"}
    folder, ada = write(tmp_path / "ada", files), league.student("Ada")
    assert len(files["model.onnx"]) > 4 << 20
    sent = command("submit", folder, "--forget", input=ada.link)
    assert "Version 1 is entered" in sent.stdout, sent.stderr

    ((on_the_ladder,),) = wait_until(lambda: league.query("SELECT replay FROM games LIMIT 1"))
    (organiser := league.organiser()).post("/finals", data={"games": "1"})
    wait_for(organiser, "/organiser/finals", "is finished")
    trained = load_model(folder / "model.onnx")
    for stored in (on_the_ladder, min(league.folder.rglob("00001-*.replay")).read_bytes()):
        replay = snakery.Replay.from_bytes(stored)
        seat, seats = replay.players.index("Ada"), len(replay.players)
        for game, move in zip(replay.games(), replay.moves[seat::seats], strict=False):
            assert seat not in game.playing() or move == trained.move(game, seat)

    write(folder, {"model.onnx": bytes(6_500_000)})
    refused = command("submit", folder, "--forget", input=ada.link)
    assert "model.onnx does not fit" in refused.stderr and "--upload 7" in refused.stderr


def test_the_editor_takes_a_model_and_keeps_the_code_that_plays_it(league):
    bob = league.student("Bob")
    code = send(bob, "Mine.ONNX", model(GAME), "/bot/upload").json()["bot"]["files"][0]["text"]
    assert bob.post("/bot/submit", data={"code": f"{code}# mine\n"}).json()["fault"] is None
    assert "# mine" in send(bob, "next.onnx", model(GAME, seed=1), "/bot/upload").text
    bob.post("/bot/draft", data={"code": POLICY})
    assert "OnnxPolicy" in send(bob, "next.onnx", model(GAME), "/bot/upload").text
    assert send(bob, "bot.py", POLICY).json()["fault"] is None


def test_an_upload_that_cannot_play_is_told_why(league):
    cy = league.student("Cy")
    for name, content, message in [
        ("model.zip", zipped({"data": "{}", "policy.pth": "x"}), "save_model"),
        ("net.pt", b"\x80", "save_model"),
        ("model.onnx", bytes(7_000_000), "--upload 7"),
        ("model.onnx", model(GAME)[:99], "model.onnx is damaged"),
        ("model.onnx", model("classic"), "trained for classic, not battlesnake"),
    ]:
        assert message in send(cy, name, content).text
