import pytest

from snakery.worker.confine import missing_guards


def pytest_runtest_setup(item):
    if missing_guards() and item.path.name != "test_publish.py":
        pytest.skip("a league starts only where bots are fully confined")
