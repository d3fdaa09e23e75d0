"""Which file plays, when models and policies are handed in."""

import pytest
from finding import BOT, find
from leagues import zipped
from support import write

from snakery import InputError

POLICY = "from snakery.envs import Policy\nclass Mine(Policy):\n    def act(self, seen, mask): 0\n"
TRAINER = "from snakery.envs import save_model\nsave_model(1, 'model.onnx', 2)\n"
SB3_ZIP = zipped({"data": "{}", "policy.pth": "x", "policy.optimizer.pth": "x"})

CLASSES = {
    "files": ({"ada.onnx": "a", "bob.ONNX": "b"}, {"ada": "ada.onnx", "bob": "bob.ONNX"}),
    "files and bots": ({"ada.onnx": "a", "bob.py": BOT}, {"ada": "ada.onnx", "bob": "bob.py"}),
    "folders": (
        {"ada/model.onnx": "a", "ada/train.py": TRAINER, "bob/submission.py": POLICY},
        {"ada": "model.onnx", "bob": "submission.py"},
    ),
    "zips": (
        {"ada.zip": zipped({"out/net.onnx": "a"}), "bob.zip": zipped({"mine.py": POLICY})},
        {"ada": "net.onnx", "bob": "mine.py"},
    ),
    "a model beside the one that it came from": (
        {"ada/model.onnx": "a", "ada/model.zip": SB3_ZIP, "bob/model.zip": SB3_ZIP},
        {"ada": "model.onnx", "bob": None},
    ),
    "a bot that uses its model": (
        {"ada/submission.py": BOT + "'net.onnx'", "ada/net.onnx": "a", "bob/model.onnx": "b"},
        {"ada": "submission.py", "bob": "model.onnx"},
    ),
    "a bot that wraps a policy": (
        {"ada/submission.py": "import mine\n" + BOT, "ada/mine.py": POLICY, "bob/x.py": POLICY},
        {"ada": "submission.py", "bob": "x.py"},
    ),
    "Canvas": (
        {"ashkim_71_901_model.onnx": "a", "leebo_72_902_model-1.onnx": "b"},
        {"ashkim": "model.onnx", "leebo": "model.onnx"},
    ),
    "Moodle": (
        {
            "Kim Ash_71_assignsubmission_file/model.onnx": "a",
            "Bo Lee_72_assignsubmission_file/work.zip": zipped({"model.onnx": "b"}),
        },
        {"Kim Ash": "model.onnx", "Bo Lee": "model.onnx"},
    ),
}


@pytest.mark.parametrize("name", CLASSES)
def test_each_student_gets_one_row(name, tmp_path):
    files, expected = CLASSES[name]
    found = find(write(tmp_path / "class", files))
    assert {who: file and file.rpartition("/")[2] for who, file in found.bots.items()} == expected
    for own in found.files.values():
        assert not {b"a", b"b"} <= set(own.values())


def test_a_students_folder_is_one_player_and_says_which_model_plays(tmp_path):
    found = find(write(tmp_path / "ada", {"model.onnx": "new", "old/model.onnx": "old"}))
    assert found.bots == {"ada": "model.onnx"} and "not old/model.onnx" in found.notes


@pytest.mark.parametrize(
    ("name", "content"), [("model.zip", SB3_ZIP), ("net.pt", b"\x80")], ids=["zip", "pt"]
)
def test_a_librarys_own_format_is_refused_with_the_call_that_converts_it(name, content, tmp_path):
    with pytest.raises(InputError, match=rf"{name} is a model in a library's own .*save_model"):
        find(write(tmp_path, {name: content}) / name)
