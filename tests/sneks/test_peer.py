import os
import subprocess
import sys
from pathlib import Path

import pytest

PEER = os.environ.get("SNAKERY_PEER_PYTHON")
SCRIPT = Path(__file__).with_name("organiser.py")


@pytest.mark.skipif(not PEER, reason="set SNAKERY_PEER_PYTHON to a Python that has sneks-engine")
@pytest.mark.parametrize("mode", ["classic", "space", "toroidal"])
def test_an_organisers_script_prints_the_same_on_both_engines(mode):
    ours, theirs = (
        subprocess.check_output([python, SCRIPT, engine, mode, "0", "10"], text=True).splitlines()
        for python, engine in [(sys.executable, "snakery"), (PEER, "peer")]
    )
    theirs = [line for line in theirs if "pygame" not in line]
    assert len(ours) > 1000
    for number, (our, their) in enumerate(zip(ours, theirs, strict=True)):
        assert our == their, f"line {number}"
