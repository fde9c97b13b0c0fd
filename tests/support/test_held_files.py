"""On Windows, a file cannot be replaced, renamed or deleted while some program has it open."""

import errno
import os
import shutil
from collections import Counter
from pathlib import Path
from types import SimpleNamespace

import pytest
import tiny

from azero.support.system import write_atomically


@pytest.fixture
def pauses(monkeypatch):
    taken = []
    monkeypatch.setattr("azero.support.system.time", SimpleNamespace(sleep=taken.append))
    return taken


@pytest.fixture
def hold(monkeypatch, tmp_path, pauses):
    """Has each of those calls fail so many times for each file. Returns the count of tries."""

    def start(times, *calls):
        tries = Counter()

        def held(name, real):
            def call(path, *others, **options):
                if Path(path).is_relative_to(tmp_path) and Path(path).suffix != ".lock":
                    tries[name, Path(path)] += 1
                    if tries[name, Path(path)] <= times:
                        raise PermissionError(errno.EACCES, "The file is in use", str(path))
                return real(path, *others, **options)

            return call

        for name in calls:
            monkeypatch.setattr(os, name, held(name, getattr(os, name)))
        return tries

    return start


def test_a_brief_hold_changes_nothing_in_a_run(tmp_path, hold):
    tiny.train(tmp_path / "free", "iterations=4")
    tiny.train(run := tmp_path / "held", "iterations=1")
    shutil.copytree(run / "saves", tmp_path / "backup")
    tiny.train(run, "iterations=2")
    shutil.rmtree(run / "saves")
    shutil.copytree(tmp_path / "backup", run / "saves")  # so that later files are moved aside
    (run / "nets/.cycle-000003.safetensors.partial").touch()
    tries = hold(3, "replace", "rename", "unlink")
    tiny.train(run, "iterations=4")
    assert {name for name, _ in tries} == {"replace", "rename", "unlink"}
    assert tiny.weights(run) == tiny.weights(tmp_path / "free")


def test_an_old_file_that_is_held_goes_in_a_later_cycle(tmp_path, hold, pauses):
    hold(1, "unlink")
    tiny.train(tmp_path, "iterations=4")
    assert (min((tmp_path / "saves").iterdir()).stem, pauses) == ("cycle-000002", [])


def test_a_lasting_hold_is_an_error_that_loses_nothing(tmp_path, hold, pauses):
    (path := tmp_path / "file").write_text("old")
    hold(10**6, "replace")
    with pytest.raises(PermissionError):
        write_atomically(path, b"new")
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "old")
    assert sum(pauses) == pytest.approx(10)
