"""Self-play on a real Ray cluster, whose hosts are Linux namespaces with no route out.

Ray asks cloud metadata addresses as it starts, so it must never run outside them.
"""

import contextlib
import importlib.util
import os
import re
import secrets
import shutil
import signal
import subprocess
import sys
from importlib import metadata
from pathlib import Path

import pytest
import tiny
from own_games import SMALL_HEX, write_game
from packaging.version import Version
from plain_games import write_race

import azero

HEAD, NODE = "10.77.0.1", "10.77.0.2"
ADDRESS = f"{HEAD}:6379"
RAY = str(Path(sys.executable).with_name("ray"))
ISOLATE = ["unshare", "--net", "--mount", "--pid", "--fork", "--kill-child", "--mount-proc"]
AS_ROOT = ["--user", "--map-root-user"]
SMALL = ["--object-store-memory=100000000", "--disable-usage-stats"]
SETTINGS = {
    "RAY_AUTH_MODE": "token",
    "RAY_TMPDIR": "/dev/shm",  # which each host has to itself
    # So that a dead node is noticed in seconds.
    "RAY_health_check_initial_delay_ms": "0",
    "RAY_health_check_period_ms": "500",
    "RAY_health_check_timeout_ms": "1000",
}


class Host:
    """Has its own network, mounts and processes. They all end with its first process."""

    def __init__(self, beside=None):
        outer = (
            ["nsenter", f"--target={beside.pid}", "--user", "--preserve-credentials"]
            if beside
            else []
        )
        command = [*outer, *ISOLATE, *([] if beside else AS_ROOT), "sh", "-c", "echo; read line"]
        self._keeper = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        assert self._keeper.stdout.readline() == b"\n"
        keeper = self._keeper.pid
        self.pid = int(Path(f"/proc/{keeper}/task/{keeper}/children").read_text())
        self.run("ip", "link", "set", "lo", "up")
        self.run("mount", "-t", "tmpfs", "tmpfs", "/dev/shm")
        assert self.run("ip", "route") == ""

    def command(self, *words):
        enter = ["--user", "--net", "--mount", "--pid", "--preserve-credentials"]
        return ["nsenter", f"--target={self.pid}", *enter, *map(str, words)]

    def run(self, *words):
        done = subprocess.run(self.command(*words), capture_output=True, text=True, timeout=120)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def players(self):
        """The process ids of its actors, as it knows them."""
        titles = Path(f"/proc/{self.pid}/root/proc").glob("[0-9]*/cmdline")
        found = []
        for title in titles:
            with contextlib.suppress(OSError):
                if title.read_bytes().startswith(b"ray::Actor"):
                    found.append(int(title.parent.name))
        return found

    def close(self):
        """Every process in it gets SIGKILL."""
        if self._keeper.returncode is None:
            self._keeper.communicate()


@pytest.fixture(scope="module")
def head():
    if importlib.util.find_spec("ray") is None:
        pytest.skip("Ray is not installed")
    if missing := [tool for tool in ("unshare", "nsenter", "ip") if not shutil.which(tool)]:
        pytest.skip(f"network namespaces need {', '.join(missing)}")
    link = ["ip", "link", "add", "one", "type", "veth", "peer", "name", "two"]
    probe = subprocess.run([*ISOLATE, *AS_ROOT, *link], capture_output=True, text=True)
    if probe.returncode:
        pytest.skip(f"cannot make network namespaces here: {probe.stderr.strip()}")

    with pytest.MonkeyPatch.context() as patch, contextlib.closing(Host()) as host:
        for name, value in (SETTINGS | {"RAY_AUTH_TOKEN": secrets.token_hex(32)}).items():
            patch.setenv(name, value)
        patch.delenv("RAY_ADDRESS", raising=False)
        host.run("ip", "address", "add", f"{HEAD}/32", "dev", "lo")
        start = [RAY, "start", "--head", f"--node-ip-address={HEAD}", "--include-dashboard=false"]
        host.run(*start, "--num-cpus=0", *SMALL)
        yield host


@contextlib.contextmanager
def node(head, address, hidden, *resources):
    """A second host on a cable to the head. It cannot see the folder `hidden`."""
    with contextlib.closing(Host(beside=head)) as host:
        cable = f"to{address[-1]}"
        link = [
            "ip",
            "link",
            "add",
            cable,
            "type",
            "veth",
            "peer",
            "name",
            "eth0",
            "netns",
            str(host.pid),
        ]
        enter = ["nsenter", f"--target={head.pid}", "--user", "--net", "--preserve-credentials"]
        subprocess.run([*enter, *link], check=True)
        for side, device, own, other in (
            (head, cable, HEAD, address),
            (host, "eth0", address, HEAD),
        ):
            side.run("ip", "address", "add", own, "peer", other, "dev", device)
            side.run("ip", "link", "set", device, "up")
        host.run("mount", "-t", "tmpfs", "tmpfs", hidden)
        host.run(
            RAY, "start", f"--address={ADDRESS}", f"--node-ip-address={address}", *resources, *SMALL
        )
        yield host


def test_a_run_outlives_a_frozen_worker_a_dead_one_and_their_node_unchanged(head, tmp_path):
    """The game is a user's, whose file the nodes cannot see."""
    words = (f"game={write_game(tmp_path, SMALL_HEX)}", "iterations=40", "device.workers=2")
    run, without = tmp_path / "run", tiny.GOMOKU_KEYS
    tiny.train(tmp_path / "local", *words, without=without)
    command = head.command(*tiny.command(run, *words, f"ray.address={ADDRESS}", without=without))
    with tiny.started(command) as learner:

        def goes_on():
            cycle = tiny.saved(run) + 4  # past any games that were already on their way
            tiny.wait_until(lambda: tiny.saved(run) >= cycle, learner)

        with node(head, NODE, tmp_path, "--num-cpus=2") as first:
            tiny.wait_until(lambda: tiny.saved(run) and len(first.players()) == 2, learner)
            for name, player in zip(("STOP", "KILL"), first.players(), strict=True):
                first.run("sh", "-c", f"kill -{name} {player}")
                goes_on()
        assert tiny.saved(run) < 36
        with node(head, "10.77.0.3", tmp_path, "--num-cpus=1") as late:
            _, err = learner.communicate(timeout=240)
            tiny.wait_until(lambda: not late.players())
    assert (learner.returncode, "Traceback" in err) == (0, False), err
    assert "a worker has died" in err
    assert tiny.weights(run) == tiny.weights(tmp_path / "local")


def test_a_run_grows_and_shrinks_with_the_cluster_and_stops_on_sigterm(head, tmp_path):
    run = tmp_path / "run"
    words = (tiny.ENDLESS, "net=lines", "ray.address=auto")
    train = tiny.command(run, *words, without=["device.workers"])
    command = head.command("sh", "-c", 'echo $$; exec "$@"', "sh", *train)

    def plays(games):
        """Whether the last cycle had this many."""
        rows = tiny.metrics(run)[-2:] if tiny.saved(run) >= 2 else []
        return bool(rows) and rows[1]["total/games"] - rows[0]["total/games"] == games

    with (
        tiny.started(command) as learner,
        node(head, "10.77.0.4", tmp_path, "--num-cpus=1") as stays,
    ):
        pid = learner.stdout.readline().strip()
        tiny.wait_until(lambda: plays(8), learner)
        with node(head, "10.77.0.5", tmp_path, "--num-cpus=1") as goes:
            tiny.wait_until(lambda: plays(16) and goes.players(), learner)
        tiny.wait_until(lambda: plays(8), learner)
        head.run("sh", "-c", f"kill -TERM {pid}")
        out, err = learner.communicate(timeout=60)
        tiny.wait_until(lambda: not stays.players())
    assert (learner.returncode, "To continue" in out) == (128 + signal.SIGTERM, True), err
    assert "SIGTERM" not in err  # in the stack that Ray's own handler prints


def test_a_wrong_token_is_a_message(head, tmp_path):
    command = head.command(*tiny.command(tmp_path, "iterations=1", f"ray.address={ADDRESS}"))
    env = os.environ | {"RAY_AUTH_TOKEN": "wrong"}
    done = subprocess.run(command, capture_output=True, text=True, timeout=240, env=env)
    assert (done.returncode, "Traceback" in done.stderr) == (2, False), done.stderr
    ray_says_why = Version(metadata.version("ray")) >= Version("2.61")
    assert ("did not accept" if ray_says_why else "token") in done.stderr.splitlines()[-1]


def test_nodes_without_azero_end_the_run(head, tmp_path):
    command = head.command(*tiny.command(tmp_path, "iterations=1", f"ray.address={ADDRESS}"))
    package = Path(azero.__file__).parent
    with tiny.started(command) as learner, node(head, "10.77.0.6", package, "--num-cpus=1"):
        _, err = learner.communicate(timeout=240)
    assert (learner.returncode, "Traceback" in err) == (1, False), err
    assert re.search("no worker can start.*azero", err.splitlines()[-1]), err


def test_a_games_neighbours_travel_and_a_missing_library_is_named(head, tmp_path, monkeypatch):
    """The node sees neither the game's folder nor the learner's library."""
    (library := tmp_path / "library").mkdir()
    (library / "only_on_the_head.py").touch()
    (tmp_path / "beside.py").write_text("STEP = 1")
    monkeypatch.setenv("PYTHONPATH", str(library), prepend=os.pathsep)

    def train(run, imported):
        race = write_race(tmp_path, at_the_top=f"import {imported}")
        words = (f"game={race}:GOAL=7", "iterations=1", f"ray.address={ADDRESS}")
        command = head.command(*tiny.command(run, *words, without=tiny.GOMOKU_KEYS))
        return subprocess.run(command, capture_output=True, text=True, timeout=240)

    with node(head, "10.77.0.7", tmp_path, "--num-cpus=1"):
        trained = train(tmp_path / "trained", "beside")
        refused = train(tmp_path / "refused", "only_on_the_head")
    assert (trained.returncode, tiny.saved(tmp_path / "trained")) == (0, 1), trained.stderr
    assert (refused.returncode, "Traceback" in refused.stderr) == (1, False), refused.stderr
    assert re.search("no worker can start.*only_on_the_head", refused.stderr.splitlines()[-1])
