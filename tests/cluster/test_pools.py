"""The scheduling that every pool shares, on this machine's cores."""

import itertools
import os
import threading
import time

import pytest

from snakery import InputError
from snakery.parallel import check_cancelled, open_pool
from snakery.parallel.local import FORKS_SAFELY


def scaled(factor, item):
    time.sleep(0.02 * (item == 1))
    return factor / item


@pytest.mark.parametrize("options", [{"jobs": 1}, {"jobs": 3}, {"jobs": 3, "forks": FORKS_SAFELY}])
def test_results_and_errors_come_in_order(options):
    with open_pool(6, **options) as pool:
        assert list(pool.map(scaled, range(1, 5000))) == [6 / item for item in range(1, 5000)]
        assert list(pool.map(scaled, [])) == []
        results = pool.map(scaled, [1, 0, 2])
        assert next(results) == 6
        with pytest.raises(ZeroDivisionError):
            next(results)


@pytest.mark.skipif(not FORKS_SAFELY, reason="needs fork")
def test_a_pool_closes_while_its_forks_are_sending_results():
    for _ in range(10):
        with open_pool(jobs=2, forks=True) as pool:
            assert len(next(pool.map(bytes, [1 << 22] * 50))) == 1 << 22


def test_items_are_read_no_further_ahead_than_max_pending():
    items = itertools.count(1)
    with open_pool(6, jobs=2) as pool:
        next(pool.map(scaled, items, max_pending=lambda: 3))
    assert next(items) == 4


def test_closing_ends_the_threads_in_mid_item():
    def endless(item):
        while item:
            check_cancelled()

    before = threading.active_count()
    with open_pool(jobs=2) as pool:
        next(pool.map(endless, range(9)))
    assert threading.active_count() == before


@pytest.mark.skipif(not FORKS_SAFELY, reason="needs fork")
def test_a_killed_fork_is_explained():
    with pytest.raises(InputError, match="was killed"), open_pool(jobs=2, forks=True) as pool:
        list(pool.map(os._exit, [1]))
