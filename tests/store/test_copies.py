"""The store of copies."""

import threading
from concurrent.futures import ThreadPoolExecutor

from scopehooks.store import copies

CALLERS = 8


def test_many_callers_open_a_new_store_at_once(tmp_path):
    def count(common_dir, start):
        start.wait()
        with copies.opened(common_dir) as store:
            return len(store.all())

    for number in range(10):
        common_dir, start = tmp_path / str(number), threading.Barrier(CALLERS)
        (common_dir / "scopehooks").mkdir(parents=True)
        (common_dir / "config").touch()
        with ThreadPoolExecutor(CALLERS) as pool:
            assert list(pool.map(count, [common_dir] * CALLERS, [start] * CALLERS)) == [0] * CALLERS
