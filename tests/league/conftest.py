import pytest
from support import SYSTEMS

from snakery.worker.confine import missing_guards

NEEDS_NO_LEAGUE = "test_publish.py"


def pytest_ignore_collect(collection_path):
    """Elsewhere than on Linux, a league's modules may not even load."""
    return (not SYSTEMS["linux"] and collection_path.name != NEEDS_NO_LEAGUE) or None


def pytest_runtest_setup(item):
    if missing_guards() and item.path.name != NEEDS_NO_LEAGUE:
        pytest.skip("a league starts only where bots are fully confined")
