"""A model's file, or a folder that holds a policy, as a confined bot."""

import sys

import numpy as np
import onnx
import pytest
from finding import faults
from onnx_models import model, network
from support import GAMES, SETUPS, by_name, command, write

import snakery
from snakery import InputError
from snakery.envs import SnakeEnv, from_replays, load_model
from snakery.policies.onnx_file import About, with_about

BOARD = SETUPS["classic"]
POLICY = """import sys

from snakery.envs import Policy


class Mine(Policy):
    def __init__(self):
        super().__init__({options})

    def act(self, observation, mask):
        {act}
"""


def policy(act="return mask.argmax()", options="observation='window', actions='relative'"):
    return POLICY.format(act=act, options=options)


def replays_of(game, players, out, games=2):
    settings = {name: value for name, value in SETUPS[game].items() if name != "players"}
    settings |= {"timeout": 20_000} if game == "battlesnake" else {}
    settings |= {"max_ticks": 60} if game in ("classic", "serpent", "battlesnake") else {}
    results = snakery.run(game, players, games=games, seed=3, jobs=1, out=out, settings=settings)
    assert not any(player.faults for player in results.players), str(results)
    return [snakery.Replay.load(file) for file in sorted(out.glob("replays/*"))]


@pytest.mark.parametrize("game", GAMES)
@pytest.mark.parametrize(
    "options", [{}, {"observation": "window", "window_size": 5, "actions": "relative"}], ids=len
)
def test_a_hand_in_makes_the_moves_that_it_made_in_training(game, options, tmp_path):
    """An environment that is dealt the same game, and stepped by the model, plays that game."""
    settings = {name: value for name, value in SETUPS[game].items() if name != "players"}
    folder = write(tmp_path / "ada", {"model.onnx": model(game, settings, **options)})
    trained, moves = load_model(folder / "model.onnx"), set()
    for replay in replays_of(game, folder, tmp_path / "out"):
        assert replay.players == ["ada"]
        with SnakeEnv(game, opponents=[], record=True, **replay.settings, **options) as env:
            (seen, info), ended = env.reset(seed=replay.seed), False
            while not ended:
                seen, _, *ends, info = env.step(trained.act(seen, info["action_mask"]))
                ended = any(ends)
            assert env.replay().moves == replay.moves
        moves |= set(replay.moves)
    assert len(moves) > 2


@pytest.mark.parametrize("game", GAMES)
def test_a_folder_with_a_policy_is_sent_its_observations_and_loads_no_rules(game, tmp_path):
    act = "assert 'numba' not in sys.modules; return (mask * (mask.cumsum() % 3 + 1)).argmax()"
    folder = write(tmp_path / "ada", {"mine.py": policy(act)})
    rivals = [] if GAMES[game].solo else ["random"]
    replays_of(game, [folder, *rivals], tmp_path / "out")
    steps = from_replays(tmp_path / "out", "ada", observation="window", actions="relative")
    masks = steps.masks
    assert np.array_equal(steps.actions, (masks * (masks.cumsum(1) % 3 + 1)).argmax(1))


def with_weights_outside():
    graph = onnx.load_model_from_string(model("classic", BOARD))
    onnx.external_data_helper.set_external_data(graph.graph.initializer[0], "weights.bin")
    return graph.SerializeToString()


def described(format=1, **options):
    return with_about(network((5, 6, 8), 4), About(format, "classic", options))


def test_a_file_that_cannot_play_is_told_why(tmp_path):
    files = {
        "is damaged, or is no ONNX file": model("classic", BOARD)[:500],
        "holds no network": b"",
        "does not say what it plays": network((5, 6, 8), 4),
        "trained for serpent, not classic": model("serpent", SETUPS["serpent"]),
        "a board of 9 x 6, as in its training": model("classic", BOARD | {"width": 9}),
        "in a library's own format": b"PK\3\4",
        "keeps weights in another file": with_weights_outside(),
        "names code": described(sensors="mine.py:Mine"),
        "has 4 actions": described(actions="relative"),
        "newer": described(format=2),
    }
    write(tmp_path, {f"bot{n}.onnx": content for n, content in enumerate(files.values())})
    found = faults(tmp_path, "random", game="classic", **BOARD)
    for number, message in enumerate(files):
        fault = found[f"bot{number}"]
        assert (
            fault.kind == "bad model" and message.lower() in f"{fault.message} {fault.fix}".lower()
        )


def test_a_policy_that_fails_has_a_fault_of_its_own(tmp_path):
    sources = {
        "return a whole number from 0 to 2": policy("return 3"),
        "ZeroDivisionError": policy("1 / 0"),
        "window_size must be odd": policy(options="window_size=4"),
        "cannot be sent": policy(options="sensors=object()"),
        "choose a smaller one": policy(options="observation='pixels', cell_pixels=64"),
    }
    write(tmp_path, {f"bot{n}/mine.py": source for n, source in enumerate(sources.values())})
    found = faults(tmp_path, "random", game="classic")
    for number, message in enumerate(sources):
        fault = found[f"bot{number}"]
        assert message.lower() in f"{fault.message} {fault.fix}".lower()


@pytest.mark.linux
def test_a_model_that_does_not_fit_is_told_of_a_limit_under_which_it_does(tmp_path):
    file = write(tmp_path, {"big.onnx": model("classic", hidden=4000)}) / "big.onnx"
    fault = faults(file, "random", game="classic", limits={"memory": 100})["big"]
    assert fault.kind == "memory" and "smaller model" in fault.fix
    figure = int(fault.fix.rpartition("--limit memory=")[2].rstrip("."))
    assert not faults(file, "random", game="classic", limits={"memory": figure})["big"]


def test_a_missing_extra_gives_its_install_command(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    with pytest.raises(InputError, match=r"needs the onnx extra.*pip install"):
        snakery.run("classic", write(tmp_path, {"ada.onnx": b""}) / "ada.onnx")


def test_the_commands_take_a_model(tmp_path, monkeypatch):
    goal = 'game = "classic"\n[[goal]]\nname = "Last"\nmeasure = "ticks"\nat_least = 5\ngames = 2\n'
    files = {f"{n}.onnx": model("classic", seed=n, observation="window") for n in (1, 2)}
    monkeypatch.chdir(write(tmp_path, files | {"goals.toml": goal}))
    compared = command("compare", "classic", "new=1.onnx", "old=2.onnx", "--games=2", "--jobs=1")
    assert "It needs more games" in compared.stdout, compared.stderr
    assert command("grade", "goals.toml", "1.onnx", "--jobs=1").returncode == 0
    results = snakery.run("classic", "ada=1.onnx", games=1, seed=1, max_ticks=9, out="out")
    assert list(by_name(results)) == ["ada"]
    debugged = command("debug", "1.onnx", next(tmp_path.glob("out/replays/*")), "--tick=4")
    assert "It plays" in debugged.stdout and not debugged.stderr
