"""Bots that use scikit-learn or PyTorch. These tests skip where those are not installed."""

import re
from importlib.util import find_spec

import pytest
from support import bot, write

import snakery

USES = {
    "sklearn": (
        "import numpy; from sklearn.cluster import KMeans",
        "print(KMeans(2, n_init=1).fit(numpy.random.rand(20, 2)).inertia_)",
    ),
    "torch": (
        "import torch; net = torch.nn.Conv2d(4, 64, 3)",
        "print(net(torch.rand(8, 4, 20, 20)).sum().item())",
    ),
}


def play(folder, library, memory, jobs=1):
    if not find_spec(library):
        pytest.skip(f"needs {library}")
    top, line = USES[library]
    ada = write(folder / "ada", {"submission.py": bot(line, "return 'up'", top=top)})
    limits = {"memory": memory, "load": 10, "bank": 1}
    return snakery.run("sneks", ada, games=3, seed=0, jobs=jobs, turn_limit=2, limits=limits)


@pytest.mark.parametrize("library", USES)
@pytest.mark.linux
def test_too_little_memory_is_named_with_a_figure_that_is_enough(tmp_path, library):
    (fault, *_) = play(tmp_path, library, memory=170).players[0].faults
    assert fault.kind == "memory"
    enough = int(re.search(r"memory=(\d+)", fault.fix)[1])
    one, two = (play(tmp_path, library, enough, jobs) for jobs in (1, 2))
    assert one.players[0].faults == [] and one.repeatable and one.output == two.output
