"""A game in ordinary Python: its matches keep to their time, and its workers have no terminal."""

import json
import os
import signal

import pytest
import tiny
from plain_games import write_race

import azero
from azero.arena import pace
from azero.runs.monitoring import last_matches
from azero.runs.monitoring.matches import OutOfTime, play_match

OPEN = (*tiny.GOMOKU_KEYS, "monitor.opponents")
IN_A_WORKER = "multiprocessing.parent_process()"


@pytest.fixture
def race(tmp_path):
    return write_race(tmp_path)


def opponents_of(run):
    keys = (key for row in tiny.metrics(run) for key in row if "vs_rollout" in key)
    return {int(key.rpartition("_")[2]) for key in keys}


def test_the_pace_follows_the_cost_of_the_rules(race):
    """A random game has about 20 moves, and a playout from its middle has 10."""
    assert 0.2 < pace.seconds_a_game(azero.make_game(f"{race}:GOAL=30,DELAY=0.003")) < 3
    assert pace.affordable(azero.make_game("connect4"), [10**9], 100, 0) == [10**9]


@pytest.mark.parametrize(
    ("seconds", "typed", "opponents", "last"),
    [
        (0.0005, [], {10, 100}, "against rollout:sims=100,"),
        (0.005, [], {10}, "against rollout:sims=10,"),
        (0.05, [], {1}, "against rollout:sims=1,"),
        (5, [], set(), "too slow for a match against rollout MCTS"),
        (5, ["monitor.opponents=[3]"], {3}, "too slow"),
    ],
)
def test_a_run_meets_the_opponents_that_it_has_time_for(
    seconds, typed, opponents, last, race, tmp_path, monkeypatch
):
    monkeypatch.setattr(pace, "seconds_a_game", lambda game: seconds)
    monkeypatch.setattr(last_matches, "until", lambda deadline, check: check)
    words = (f"game={race}", "iterations=1", "monitor.share=0.1", *typed)
    out = tiny.train(tmp_path / "run", *words, without=OPEN).out
    assert (opponents_of(tmp_path / "run"), last in out) == (opponents, True), out
    assert "strength/elo" in tiny.metrics(tmp_path / "run")[-1]


def test_a_match_that_runs_out_of_time_keeps_its_finished_pairs(race):
    start = azero.Position(f"{race}:GOAL=1")  # Each game is one move.
    table = [azero.load_player("random", start.game)] * 2

    def lasting(moves):
        left = list(range(moves))

        def check():
            if not left:
                raise OutOfTime
            left.pop()

        return check

    assert play_match([table], [start] * 9, lasting(5)).games == 4
    with pytest.raises(OutOfTime):
        play_match([table], [start] * 9, lasting(1))


def test_the_ladder_starts_low_and_leaves_out_what_would_take_too_long(race, monkeypatch, tmp_path):
    tiny.train(run := tmp_path / "run", f"game={race}", "iterations=1", without=OPEN)
    monkeypatch.setattr(pace, "seconds_a_game", lambda game: 5)
    monkeypatch.setattr("azero.arena.ladder._growth", lambda match: 1e9)
    rows = azero.ladder(f"{run}:sims=50", race, games=2, workers=1)
    met = [row["opponent"] for row in rows]
    assert met[:2] == ["rollout:sims=1"] * 2 and [row["equal"] for row in rows[2:]] == ["time"]


def test_ratings_and_levels_suit_it(race):
    rows = azero.ratings("random", game=race, games=2, workers=1)
    assert {row["player"] for row in rows} == {"random", "rollout:sims=10"}
    assert azero.load_player("rollout:level=full", race).limits.seconds == 5
    assert azero.load_player("rollout:level=full", "connect4").limits.seconds is None


@pytest.mark.skipif(os.name != "posix", reason="needs process groups")
@pytest.mark.parametrize("verb", ["train", "eval"])
def test_ctrl_c_stops_a_long_search(verb, tmp_path):
    begun = tmp_path / "begun"
    mark = f"next(CALLS) == 300_000 and open({str(begun)!r}, 'w').close()"
    race = write_race(tmp_path, mark, "import itertools\nCALLS = itertools.count()")
    words = (f"game={race}:GOAL=50", "monitor.share=0.1", "monitor.opponents=[100000000]")
    command = tiny.command(tmp_path / "run", *words, without=OPEN)
    if verb == "eval":
        match = ["rollout:sims=100000000", "--vs", "random", "--workers", "1"]
        command = [*command[:3], "eval", *match, "--game", f"{race}:GOAL=50"]
    with tiny.started(command) as process:
        tiny.wait_until(begun.exists, process)
        os.killpg(process.pid, signal.SIGINT)
        _, err = process.communicate(timeout=30)
    assert (process.returncode, "Traceback" in err) == (130, False), err


@pytest.mark.parametrize("stop", ["breakpoint()", "__import__('pdb').set_trace()"])
def test_a_breakpoint_in_a_worker_says_where_it_works(stop, tmp_path, cli, monkeypatch):
    monkeypatch.delenv("PYTHONBREAKPOINT", raising=False)
    race = write_race(tmp_path, f"{IN_A_WORKER} and {stop}")
    trained = tiny.attempt(tmp_path / "run", f"game={race}", processes=True, without=OPEN)
    matched = cli("eval", "random", "--vs", "random", "--game", race, "--workers", 2)
    for status, _, err in (trained, matched):
        assert (status, "race.py, line" in err, "check, analyze and play" in err) == (2, True, True)


def test_a_breakpoint_can_be_passed_over(tmp_path, cli, monkeypatch):
    monkeypatch.setenv("PYTHONBREAKPOINT", "0")
    race = write_race(tmp_path, f"{IN_A_WORKER} and breakpoint()")
    assert cli("eval", "random", "--vs", "random", "--game", race, "--workers", 2)[0] == 0


@pytest.mark.parametrize("workers", [1, 2])
def test_a_print_reaches_standard_error(workers, tmp_path, azero):
    race = write_race(tmp_path, f"print('in a worker' if {IN_A_WORKER} else 'here')")
    words = ("--game", race, "--games", 2, "--workers", workers, "--json")
    done = azero("eval", "rollout:sims=5", "--vs", "random", *words)
    assert json.loads(done.stdout)["games"] == 2
    assert ("in a worker" if workers > 1 else "here") in done.stderr


def test_a_worker_that_cannot_load_the_game_says_why(tmp_path, cli):
    race = write_race(tmp_path, at_the_top=f"if {IN_A_WORKER}:\n    import a_missing_library")
    status, _, err = cli("eval", "random", "--vs", "random", "--game", race, "--workers", 2)
    assert (status, "a_missing_library" in err) == (2, True), err
