"""Closing a pool lets its workers tidy up, with no signal: on Windows that would kill them."""

import multiprocessing
import time
from functools import partial
from multiprocessing.process import BaseProcess

import pytest
from tidy_worker import worker

from azero.workers.pool import Pool


@pytest.mark.parametrize("seconds", [0, 1000], ids=["idle", "busy"])
def test_a_worker_tidies_up_when_its_pool_closes(tmp_path, monkeypatch, seconds):
    monkeypatch.setattr(BaseProcess, "terminate", BaseProcess.kill)  # as on Windows
    pool = Pool(partial(worker, tmp_path), "it died")
    pool.grow(1)
    pool.submit(0).result()
    (tmp_path / "started").unlink()
    pool.submit(seconds)
    while not (tmp_path / "started").exists():
        time.sleep(0.01)
    pool.close(grace=60)
    assert (tmp_path / "tidied").exists()
    assert not multiprocessing.active_children()
