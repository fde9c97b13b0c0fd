"""`data=PATH`: training on game records, or on a run's positions."""

import gzip
import os
import random
import shlex
import shutil
from pathlib import Path
from unittest import mock

import numpy as np
import pytest
import reference
import tiny
from hypothesis import given, settings
from hypothesis import strategies as st
from paths import FIXTURES, ROOT

import azero
from azero.formats import decoding, reading
from azero.formats.record import Record
from azero.formats.writing import format_records
from azero.games.position import Position
from azero.games.snapshots import snapshots_of
from azero.runs.data import recorded_games
from azero.runs.data.recorded_games import RecordedGames
from azero.runs.data.run_samples import RunSamples

GAME = azero.make_game("5x5x4")
RNG = np.random.default_rng


def random_games(count, game=GAME):
    rng = random.Random(0)
    return [Position(game, tuple(reference.random_game(game, rng)[0])) for _ in range(count)]


def random_records(count, game=GAME, **facts):
    return [Record.of(end, **facts) for end in random_games(count, game)]


def write(path, records):
    path.write_bytes(format_records(records, path.suffix))
    return path


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    """Both sides always take the first empty cell, after two random moves."""
    games = []
    for opening in random_games(100):
        position = Position(GAME, opening.moves[:2])
        while not position.finished:
            position = position.play(position.legal_moves()[0])
        games.append(Record.of(position))
    return write(tmp_path_factory.mktemp("data") / "my games, 2.sgf", games)


def rows_of(samples):
    policy, wdl = (samples.targets[name].argmax(1) for name in ("policy", "wdl"))
    return set(zip(map(bytes, samples.snapshots), policy, wdl, strict=True))


def test_every_position_teaches_its_move_and_its_movers_result(tmp_path):
    games = random_games(5)
    data = RecordedGames(write(tmp_path / "g.sgf", [*map(Record.of, games * 2)]), GAME)

    def expected(game):
        for ply, move in enumerate(game.moves):
            result = {"draw": 1, "black": 2 * (ply % 2), "white": 2 - 2 * (ply % 2)}[game.winner]
            yield bytes(snapshots_of(GAME, [game.moves[:ply]])[0]), move, result

    (held,) = [game for game in games if set(expected(game)) == rows_of(data.held_out)]
    others = {row for game in games if game != held for row in expected(game)}
    assert rows_of(data.draw(3000, RNG(0))) == others


def test_a_net_learns_the_records_and_says_so(file, tmp_path):
    out = tiny.train(tmp_path, f"data={file}", "iterations=8", "net.blocks=2").out
    first, *_, last = tiny.metrics(tmp_path)
    assert last["held_out/policy"] < 0.7 * first["held_out/policy"]
    assert "Held out:   policy loss" in out
    assert f"recorded games of {file}" in tiny.net(tmp_path).command
    assert tiny.net(tmp_path).progress.games == 0


def test_an_interrupted_run_resumes_to_the_same_weights(file, tmp_path):
    def stop(cycle):
        if cycle == 2:
            raise KeyboardInterrupt

    tiny.train(tmp_path / "whole", f"data={file}", "iterations=4")
    with tiny.after_save(stop):
        assert tiny.attempt(tmp_path / "parts", f"data={file}", "iterations=4").status == 130
    tiny.train(tmp_path / "parts")
    assert tiny.weights(tmp_path / "parts") == tiny.weights(tmp_path / "whole")


def test_each_record_that_cannot_be_used_is_named(tmp_path):
    (folder := tmp_path / "games").mkdir()
    games = random_games(4)
    unfinished = Position(GAME, games[0].moves[:4])
    good = [*map(Record.of, games), Record.of(unfinished, result="white")]
    other_rule = Position(GAME.with_rule("standard"), unfinished.moves)
    bad = [Record.of(unfinished), Record.of(other_rule, result="black")]
    write(folder / "a.sgf", [*good, *bad, Record.of(Position("gomoku8", "a1"), result="black")])
    (folder / "notes.doc").write_text("Dear diary")
    (folder / ".DS_Store").write_bytes(b"\0\1")
    outcome = tiny.train(run := tmp_path / "run", f"data={folder}", "iterations=1")
    assert "4 recorded games" in outcome.out
    assert "4 records cannot be used" in outcome.err
    reasons = ["game 6: it is unfinished", "game 7: it is a game", "game 8: it is a game", "notes"]
    lines = (run / "unused-data.txt").read_text().splitlines()
    for reason, line in zip(reasons, lines, strict=True):
        assert reason in line


def test_a_foul_is_not_taught_and_loses(tmp_path):
    before = "e8d8f8h4g8a1h5o1h6a15h7"
    games = [Position("renju15", f"{before}{idle}h8") for idle in ("o15", "o14")]
    assert {game.foul for game in games} == {"a double four"}
    data = RecordedGames(write(tmp_path / "g.sgf", [*map(Record.of, games)]), games[0].game)
    assert not data.unused
    assert data.held_out.size == 12
    assert data.held_out.targets["wdl"][-1].tolist() == [1, 0, 0]


def test_a_runs_positions_are_split_by_game_and_left_alone(tmp_path):
    tiny.train(source := tmp_path / "source", "iterations=6", "learner.window=5000")
    before, stored = tiny.contents(source), azero.load_samples(source)
    data = RunSamples(source, GAME)
    trained = int(data.summary.split()[0])
    assert stored["game"][trained - 1] < stored["game"][-data.held_out.size]
    drawn = data.draw(999, RNG(0)).snapshots
    assert {*map(bytes, drawn)} <= {*map(bytes, stored["stones"][:trained])}
    tiny.train(tmp_path / "run", f"data={source}", "iterations=2", "monitor.share=0.1")
    assert "cannot continue" in tiny.attempt(source, f"data={source}", "iterations=9").err
    assert tiny.contents(source) == before


def test_data_that_cannot_serve_is_refused_before_anything_is_written(file, tiny_run, tmp_path):
    (empty := tmp_path / "empty.sgf").touch()
    for words, message in [
        ([f"data={tmp_path / 'absent'}"], "there is no"),
        ([f"data={empty}"], "the file is empty"),
        ([f"data={file}", "game.width=6"], "it is a game of 5x5x4"),
        ([f"data={tiny_run}"], "is not a run of 5x5x4"),
        ([f"data={file}", "ray.address=auto"], "no cluster"),
    ]:
        outcome = tiny.attempt(tmp_path / "run", *words, "iterations=1")
        assert (outcome.status, message in outcome.err) == (2, True), outcome.err
    assert not (tmp_path / "run").exists()


def games_in(data):
    """Those trained on, and the one held out."""
    return int(data.summary.split()[0]) + 1


# Games of another rule


@pytest.mark.parametrize("suffix", [".sgf", ".psq"])
@pytest.mark.parametrize(
    ("wanted", "other", "known"),
    [
        (("gomoku8",), ("8x8x4",), True),
        (("gomoku8",), ("8x8x4",), False),
        (("gomoku8",), ("8x8x6",), True),
        (("8x8x4",), ("gomoku8",), True),
        (("8x8x6",), ("gomoku8",), True),
        (("gomoku8",), ("gomoku8", "caro"), True),
        (("gomoku8", "standard"), ("8x8x4", "standard"), True),
    ],
    ids=str,
)
def test_games_that_name_another_rule_are_left_out(tmp_path, wanted, other, known, suffix):
    """They are given up after two moves, so only their labels tell."""
    game, other = azero.make_game(*wanted), azero.make_game(*other)
    write(tmp_path / "good.sgf", random_records(3, game))
    for move in (1, 2):
        record = Record.of(Position(other, (0, move)), result="white", rule_known=known)
        write(tmp_path / f"{move}{suffix}", [record])
    data = RecordedGames(tmp_path, game)
    assert games_in(data) == 3
    assert [f"it is a game of {other}," in reason for reason in data.unused] == [True, True]


def test_a_run_counts_games_of_four_in_a_row_and_refuses_them_alone(tmp_path):
    (folder := tmp_path / "games").mkdir()
    write(folder / "four.sgf", random_records(6, azero.make_game("8x8x4")))
    words = ("game=gomoku8", "net=resnet", f"data={folder}", "iterations=1")
    outcome = tiny.attempt(tmp_path / "run", *words, without=tiny.GOMOKU_KEYS)
    assert (outcome.status, "it is a game of 8x8x4" in outcome.err) == (2, True)
    write(folder / "five.sgf", random_records(4, azero.make_game("gomoku8")))
    _, out, err = tiny.train(tmp_path / "run", *words, without=tiny.GOMOKU_KEYS)
    assert ("3 recorded games" in out, "6 records cannot be used" in err) == (True, True)


def unlabelled(game, moves, result, suffix):
    if suffix == ".txt":
        return f"{moves} {'1-0' if result == 'B' else '0-1'}"
    points = (divmod(move, game.width) for move in game.notation.parse(moves))
    nodes = (f";{'BW'[n % 2]}[{chr(97 + x)}{chr(97 + y)}]" for n, (y, x) in enumerate(points))
    return f"(;GM[4]SZ[{game.width}]RE[{result}+]{''.join(nodes)})"


FOUR, SIX = "a1a3b1b3c1c3d1", "a1a3b1c3c1e3e1g3f1a5d1"


@pytest.mark.parametrize(
    ("game", "moves", "result", "suffix", "reason"),
    [
        (("8x8x4",), FOUR, "B", ".sgf", None),
        (("gomoku8",), FOUR, "B", ".sgf", None),  # White has resigned
        (("8x8x4",), FOUR + "h8e1", "B", ".sgf", "goes on after move 7"),
        (("8x8x4",), FOUR + "h8e1", "B", ".txt", "goes on after move 7"),
        (("8x8x6",), FOUR + "h8e1", "B", ".sgf", "ends as a game of gomoku8 does"),
        (("gomoku8",), SIX + "h8", "W", ".sgf", "goes on after move 11"),
        (("gomoku8",), SIX, "W", ".sgf", "its result is white"),
        (("gomoku8",), SIX, "W", ".txt", "its result is white"),
        (("gomoku8", "standard"), SIX, "B", ".sgf", "ends as a game of gomoku8 does"),
        (("renju15",), "e8d8f8h4g8a1h5o1h6a15h7o15h8b2", "B", ".txt", "goes on after move 13"),
    ],
    ids=str,
)
def test_a_record_without_a_rule_must_bear_out_the_runs(
    tmp_path, game, moves, result, suffix, reason
):
    game = azero.make_game(*game)
    write(tmp_path / "good.sgf", [Record.of(Position(game, (n,)), result="black") for n in (0, 1)])
    (tmp_path / f"other{suffix}").write_text(unlabelled(game, moves, result, suffix))
    data = RecordedGames(tmp_path, game)
    assert [reason in each for each in data.unused] == ([True] if reason else [])
    assert games_in(data) == (2 if reason else 3)


# Folders, and the limits

needs_links = pytest.mark.skipif(os.name != "posix", reason="needs links and pipes")


@needs_links
def test_linked_folders_are_read_and_what_cannot_be_followed_is_named(tmp_path):
    records = random_records(9)
    for name, part in [("data", records[:2]), ("far/deep", records[2:5]), (".", records[5:])]:
        (tmp_path / name).mkdir(parents=True, exist_ok=True)
        write(tmp_path / name / "games.sgf", part)
    links = {"far": "../far", "again": "../far/deep", "here": ".", "copy.sgf": "games.sgf"}
    for name, target in (links | {"gone": "nowhere", "self": "self", "up": ".."}).items():
        (tmp_path / "data" / name).symlink_to(target)
    os.mkfifo(tmp_path / "data/pipe")
    data = RecordedGames(tmp_path / "data", GAME)
    assert games_in(data) == 5
    for name, reason in zip(("gone", "pipe", "self", "up"), data.unused, strict=True):
        assert f"data/{name}: " in reason


@needs_links
@settings(max_examples=30)
@given(st.lists(st.tuples(st.integers(0, 4), st.integers(0, 4)), max_size=10))
def test_whatever_the_links_each_file_in_reach_is_read_once(tmp_path_factory, links):
    root, records, reached = tmp_path_factory.mktemp("links"), random_records(10), {0}
    for number in range(5):
        (root / str(number)).mkdir()
        write(root / f"{number}/games.sgf", records[number::5])
    for name, (start, end) in enumerate(links):
        (root / f"{start}/link{name}").symlink_to(f"../{end}")
    for _ in range(5):
        reached |= {end for start, end in links if start in reached}
    data = RecordedGames(root / "0", GAME)
    assert (games_in(data), data.unused) == (2 * len(reached), [])


def test_the_manual_states_the_limits():
    page = (ROOT / "docs/training.md").read_text(encoding="utf-8")
    assert f"{recorded_games.MAX_GAMES:,} games in all" in page
    assert f"{decoding.MAX_GAMES:,} games and {decoding.MAX_BYTES >> 20} MiB in one file" in page


@pytest.mark.parametrize(
    ("limit", "most", "message"),
    [
        ("azero.formats.reading.MAX_GAMES", 5, "b.sgf: the file has more than the limit of 4"),
        ("azero.runs.data.recorded_games.MAX_GAMES", 8, "has more than the limit of 7 games"),
        ("azero.formats.decoding.MAX_BYTES", None, "b.sgf: the file is larger than the limit"),
    ],
)
def test_data_beyond_a_limit_is_refused_before_a_game_is_read(tmp_path, limit, most, message):
    (folder := tmp_path / "games").mkdir()
    write(folder / "a.sgf", random_records(8)[:3])
    larger = write(folder / "b.sgf", random_records(8)[3:])
    most = most or larger.stat().st_size
    with mock.patch(limit, most):
        assert games_in(RecordedGames(folder, GAME)) == 8
    with mock.patch(limit, most - 1), mock.patch.object(reading.RecordFile, "read") as read:
        status, _, err = tiny.attempt(tmp_path / "run", f"data={folder}", "iterations=1")
    assert (status, message in err, read.called) == (2, True, False), err
    assert not (tmp_path / "run").exists()


# Resuming


@pytest.fixture
def stopped(tmp_path, monkeypatch):
    """The records of `d.sgf`, on which `run` has trained for one cycle of two."""
    monkeypatch.chdir(tmp_path)
    write(Path("d.sgf"), records := random_records(8))
    with tiny.after_save(lambda _: 1 / 0), pytest.raises(ZeroDivisionError):
        tiny.train("run", "data=d.sgf", "iterations=2")
    return records


@pytest.mark.parametrize("name", ["./d.sgf", "moved.sgf", "d.sgf.gz", "parts"])
def test_the_same_games_resume_wherever_and_however_they_are_kept(stopped, name, cli):
    tiny.train("whole", "data=d.sgf", "iterations=2")
    Path("parts").mkdir()
    Path("parts/a.txt").write_text("".join(f"{each.position()}\n" for each in stopped[:2:-1]))
    write(Path("parts/b.sgf"), stopped[:3])
    Path("d.sgf.gz").write_bytes(gzip.compress(Path("d.sgf").read_bytes()))
    shutil.copy("d.sgf", "moved.sgf")
    if name != "./d.sgf":
        Path("d.sgf").unlink()
        assert "there is no d.sgf" in tiny.attempt("run").err
    _, out, err = tiny.train("run", f"data={name}")
    assert (f'data was "d.sgf", and is now "{name}"' in out, "digest" in err) == (True, False)
    assert tiny.weights("run") == tiny.weights("whole")

    tiny.train("run", "iterations=3")  # It remembers the new place, and its commands name it.
    for command in tiny.net("run").command.split(" && "):
        assert cli(*shlex.split(command, comments=True)[1:])[0] == 0
    assert tiny.weights("RUN") == tiny.weights("run")


@pytest.mark.parametrize("words", [(), ("data=./d.sgf",)])
@pytest.mark.parametrize("change", ["one more", "one fewer", "a copy", "another"])
def test_changed_games_are_refused(stopped, change, words):
    further = random_records(9)[8]
    last = {"one more": [stopped[7], further], "one fewer": [], "a copy": [stopped[7]] * 2}
    write(Path("d.sgf"), stopped[:7] + last.get(change, [further]))
    before = tiny.contents(Path("run"))
    status, _, err = tiny.attempt("run", *words)
    assert (status, "not the data that it has learned from" in err) == (2, True)
    assert tiny.contents(Path("run")) == before
    tiny.train("new", "init=run", "data=d.sgf", "iterations=1")  # as the message advises


def test_a_result_is_part_of_the_data(tmp_path):
    def digest(result):
        records = [*random_records(2), Record.of(Position(GAME, (0, 1)), result=result)]
        return RecordedGames(write(tmp_path / "d.sgf", records), GAME).digest

    assert digest("black") == digest("black") != digest("white")


def test_a_run_cannot_leave_its_data_for_self_play(stopped):
    assert "with data=None" in tiny.attempt("run", "data=null").err


def test_a_run_as_data_may_move_but_not_train_on(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tiny.train("source", "iterations=2")
    tiny.train("run", "data=source", "iterations=1")
    Path("source").rename("moved")
    tiny.train("run", "data=moved", "iterations=2", "selfplay.further_targets=true")
    tiny.train("moved", "iterations=3")
    assert "not the data that it has learned from" in tiny.attempt("run", "iterations=3").err


def test_a_run_without_a_digest_says_so_once_and_then_knows_its_data(tmp_path, monkeypatch, cli):
    monkeypatch.chdir(shutil.copytree(FIXTURES / "format-3/data", tmp_path / "copy"))
    Path("games.sgf").rename("moved.sgf")
    status, out, err = cli("train", "run=run", "data=moved.sgf", "iterations=2")
    assert (status, "moved.sgf is taken to be unchanged" in err) == (0, True)
    assert "11 recorded games" in out
    status, _, err = cli("train", "run=run", "iterations=3")
    assert (status, "digest" in err) == (0, False)
    write(Path("moved.sgf"), random_records(12))
    assert "not the data that it has learned from" in cli("train", "run=run", "iterations=4")[2]
