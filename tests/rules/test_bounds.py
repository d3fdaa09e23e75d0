import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from snakery.core.compiler.cache import cache_folder
from snakery.core.compiler.jit import kernel

CHECKED = os.environ | {"NUMBA_BOUNDSCHECK": "1"}


def test_the_invariants_hold_with_bounds_checks_on():
    names = "test_invariants.py", "test_serpent.py", "test_sneks_shortcuts.py"
    files = [Path(__file__).with_name(name) for name in names]
    run = subprocess.run([sys.executable, "-m", "pytest", "-q", *files], env=CHECKED, text=True)
    assert run.returncode == 0


def test_bounds_checks_catch_a_short_state_and_have_their_own_cache():
    script = (
        "import numpy as np\n"
        "from snakery.core import grid\n"
        "from snakery.core.compiler import cache\n"
        "print(cache.cache_folder())\n"
        "grid.neighbour(np.zeros(4, np.int32), 0, 0)"
    )
    run = subprocess.run(
        [sys.executable, "-c", script], env=CHECKED, capture_output=True, text=True
    )
    assert "IndexError" in run.stderr
    assert run.stdout.strip() != str(cache_folder())


def test_kernels_run_without_reference_counting():
    @kernel
    def allocates():
        return np.zeros(3).sum()

    with pytest.raises(Exception, match=r"NRT|Only accept returning"):
        allocates()
