"""A pool of workers, where processes and pipes behave as they do on Windows."""

import multiprocessing
import os
import time
from functools import partial
from multiprocessing.process import BaseProcess

import pytest
from tidy_worker import worker

from azero.support.errors import RunError
from azero.workers.pool import Pool, spawn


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


def test_a_worker_that_dies_as_it_starts_is_noticed_although_its_pipe_stays_open(monkeypatch):
    pool, kept = Pool(partial(worker, "x" * 1_000_000), "it died"), []
    new_pipe = multiprocessing.connection.Pipe

    def pipe_kept_open(duplex):
        ours, theirs = new_pipe(duplex)
        kept.append(os.dup(theirs.fileno()))
        return ours, theirs

    monkeypatch.setattr(multiprocessing.connection, "Pipe", pipe_kept_open)
    monkeypatch.setattr("azero.workers.pool.spawn", lambda *_: spawn(id))  # It exits at once.
    pool.grow(1)
    try:
        with pytest.raises(RunError, match="it died"):
            pool.submit(0).result(timeout=30)
    finally:
        for each in kept:
            os.close(each)
        pool.close()
