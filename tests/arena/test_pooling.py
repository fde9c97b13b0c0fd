"""A sweep's seeds are pooled at equal training, whatever the machine's load was."""

import json
import shutil
from dataclasses import replace

import pytest
import tiny
from hypothesis import given
from hypothesis import strategies as st

from azero.arena import curves
from azero.nets.checkpoint import Progress
from azero.nets.loading import load_checkpoint
from azero.players.spec import PlayerSpec
from azero.store.layout import run_checkpoints


@pytest.fixture(scope="module")
def sweep(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pooling") / "sweep"
    tiny.train(folder, "-m", "seed=1,2,3", "iterations=8")
    return folder


def test_the_machines_load_changes_no_figure(sweep, cli, tmp_path, monkeypatch):
    def figures(name, seconds):
        shutil.copytree(sweep, tmp_path / name / "sweep")
        monkeypatch.chdir(tmp_path / name)
        for seed in (1, 2, 3):
            for path in run_checkpoints(tmp_path / name / f"sweep/seed={seed}"):
                net = load_checkpoint(path)
                progress = replace(net.progress, seconds=seconds(seed, net.progress.cycle))
                path.write_bytes(replace(net, progress=progress).to_bytes())
        words = ("--anchor", "random", "--games", 4, "--workers", 1, "--json", "--plot", "p.png")
        rows = [json.loads(line) for line in cli("eval", "sweep:sims=0", *words)[1].splitlines()]
        untimed = [{k: v for k, v in r.items() if not k.endswith(("_ms", "seconds"))} for r in rows]
        return untimed, (tmp_path / name / "p.png").read_bytes()

    idle = figures("idle", lambda seed, cycle: float(cycle))
    busy = figures("busy", lambda seed, cycle: [cycle + 20.0, 2.0**cycle, 3.0 * cycle][seed - 1])
    assert idle == busy
    assert [(row["training_cycles"], row["seeds"]) for row in idle[0]] == [
        (cycle, 3) for cycle in (1, 2, 4, 6, 8)
    ]


def nets(seed, cycles, seconds_a_cycle=1.0):
    return [
        curves.Net(PlayerSpec("net", f"{seed}/{cycle}"), Progress(cycle, cycle * seconds_a_cycle))
        for cycle in sorted(cycles)
    ]


@given(st.lists(st.sets(st.integers(1, 30), min_size=1), min_size=1, max_size=4))
def test_a_pool_has_one_cycle_and_every_seed_that_got_so_far(kept):
    """Seeds may have been stopped early, and may have lost any of their nets."""
    pools = list(curves._at_equal_cycles([nets(*each) for each in enumerate(kept)]))
    for pool in pools:
        (cycle,) = {net.progress.cycle for net in pool}
        assert len(pool) == sum(max(cycles) >= cycle for cycles in kept)
    assert cycle == max(map(max, kept))


def test_a_timed_seed_that_was_stopped_early_is_not_pooled_with_finished_ones():
    seeds = [nets(0, range(1, 65)), nets(1, range(1, 32), 2.0), nets(2, range(1, 17))]
    pools = [[net.progress.seconds for net in pool] for pool in curves._at_equal_times(seeds)]
    assert pools == [[4, 4, 4], [8, 8, 8], [16, 16, 16], [32, 32], [48, 48], [64, 62]]
