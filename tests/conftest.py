"""Fixtures that many test files share."""

import gc
import os
import subprocess
import sys

import pytest
from hypothesis import settings

settings.register_profile("azero", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("azero")

# Several processes share the tests. With a thread for each core, torch would spin while others run.
os.environ.setdefault("OMP_NUM_THREADS", "1")
# Compiling and importing make many objects that last, which the collector would scan over and over.
gc.set_threshold(20_000)

# Two processes that need the same compiled code at once would both compile it. So the first files
# need different code, and the long ones do not come last.
FIRST_FILES = [
    f"test_{name}.py"
    for name in ("wheel", "first_run", "check", "cluster", "tactics", "sweep", "tooling", "threes")
]


def pytest_collection_modifyitems(items):
    order = {name: place for place, name in enumerate(FIRST_FILES)}
    items.sort(key=lambda item: order.get(item.path.name, len(order)))


@pytest.fixture
def azero(tmp_path):
    """Run the command line as a user would, in an empty folder."""

    def run(*args, stdin="", env=None, timeout=300):
        return subprocess.run(
            [sys.executable, "-m", "azero", *map(str, args)],
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            cwd=tmp_path,
            env=env,
            timeout=timeout,
        )

    return run


@pytest.fixture
def cli(capsys):
    """Run the command line in this process, which is quicker. Returns (status, stdout, stderr)."""
    from azero.cli.main import main

    def run(*args):
        try:
            status = main([str(arg) for arg in args])
        except SystemExit as stop:
            status = stop.code
        return (status, *capsys.readouterr())

    return run


@pytest.fixture(scope="session")
def untrained(tmp_path_factory):
    """Gives the path of a checkpoint with random weights for the named game."""
    from azero.games.catalog import make_game
    from azero.nets.checkpoint import Checkpoint
    from azero.nets.loading import graph_of, new_net
    from azero.nets.module import get_weights
    from azero.nets.shape import Shape

    folder, shape = tmp_path_factory.mktemp("untrained"), Shape(1, 16, True)
    net = new_net(shape, make_game("gomoku8"), 0)
    graph = graph_of(shape, make_game("gomoku8"))

    def write(name):
        path = folder / f"{name}.safetensors"
        if not path.exists():
            checkpoint = Checkpoint(make_game(name), shape, get_weights(net), graph)
            path.write_bytes(checkpoint.to_bytes())
        return path

    return write


@pytest.fixture(scope="session")
def tiny_run(tmp_path_factory):
    """A finished run of tic-tac-toe. Do not change it."""
    import tiny

    from azero import train

    with tiny.workers_here():
        return train("iterations=4", run=tmp_path_factory.mktemp("tiny") / "run", progress=False)


@pytest.fixture
def workers_here():
    """For a test that trains, but is not about workers. It need not wait for them to start."""
    import tiny

    with tiny.workers_here():
        yield


@pytest.fixture(scope="module")
def browser():
    from browsing import chromium

    with chromium() as launched:
        yield launched


@pytest.fixture(scope="module")
def url(browser, untrained):
    """Of a web board."""
    from browsing import serving

    with serving(str(untrained("gomoku8"))) as address:
        yield address


@pytest.fixture
def page(browser, url):
    from browsing import fresh_tab

    with fresh_tab(browser, url) as tab:
        yield tab
