"""`data=PATH`: training on game records, or on a run's positions."""

import random

import numpy as np
import pytest
import reference
import tiny

import azero
from azero.formats.record import Record
from azero.formats.writing import format_records
from azero.games.position import Position
from azero.games.snapshots import snapshots_of
from azero.runs.data.recorded_games import RecordedGames
from azero.runs.data.run_samples import RunSamples

GAME = azero.make_game("5x5x4")
RNG = np.random.default_rng


def random_games(count):
    rng = random.Random(0)
    return [Position(GAME, tuple(reference.random_game(GAME, rng)[0])) for _ in range(count)]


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
