"""Connect Four and Othello, and what the searches must get right beyond gomoku."""

import functools
import json

import numpy as np
import pytest
import tiny
from boards import playouts, random_game
from hypothesis import given
from hypothesis import strategies as st
from own_games import NIM, OTHELLO4, write_game
from small_nets import arrays, configure, random_checkpoint, self_play

import azero
from azero.arena.openings import random_openings
from azero.games.from_file.names import Names
from azero.games.game import COLOURS
from azero.games.position import Position
from azero.games.snapshots import encode, snapshots_of
from azero.jit.rng import new_rng
from azero.nets.shape import Shape
from azero.search.analysis import Limits
from azero.search.batched import BatchedEvaluator
from azero.search.forest import Settings
from azero.search.neural import NeuralSearch
from azero.search.plain import result
from azero.search.rollout import RolloutSearch
from azero.search.uct import Ucb1
from azero.terminal.board import render_board
from azero.training.replay import Replay
from azero.training.samples import Samples

CONNECT4, OTHELLO, OTHELLO6 = map(azero.make_game, ("connect4", "othello", "othello6"))
WIPE_OUT = "e6f4e3f6g5d6e7f5c5"  # the shortest game of Othello
NAMES = {1: "win", 0: "draw", -1: "loss"}


def flat_net(game):
    return lambda planes: np.zeros((len(planes), game.actions + 3), np.float32)


@functools.cache
def minimax(position):
    if position.finished:
        return result(position)
    return max(-minimax(position.play(move)) for move in position.legal_moves())


def searches(game, tactics):
    yield RolloutSearch(game, Ucb1(1.4), tactics)
    for gumbel in (False, True):
        evaluator = BatchedEvaluator(game, flat_net(game), game.planes(True), 4)
        yield NeuralSearch(evaluator, Settings(tactics=tactics, gumbel=gumbel))


@given(st.integers(0, 10**6))
def test_connect_four_is_four_in_a_row_with_gravity(seed):
    plain, heights = Position(azero.Game(7, 6, 4)), [0] * 7
    for position in random_game(CONNECT4, seed)[1:]:
        column = position.moves[-1]
        heights[column] += 1
        plain = plain.play((6 - heights[column]) * 7 + column)
        assert position.winner == plain.winner
    assert CONNECT4.view.picture(position.moves) == plain.game.view.picture(plain.moves)
    assert len(position.winning_line) == (0 if position.winner == "draw" else 4)


def test_connect_four_is_drawn_and_written_by_its_columns():
    position = Position.parse(CONNECT4, "4453 2,6 1")
    assert (str(position), position.moves[:2]) == ("4453261", (3, 3))
    assert render_board(Position.parse(CONNECT4, "4455667")).splitlines()[::6] == [
        "    1  2  3  4  5  6  7",
        "    .  .  . [X][X][X][X]",
    ]
    for text, cause in [("4444444", "4 is not legal here"), ("48", "cannot read '8'")]:
        with pytest.raises(azero.InputError, match=cause):
            Position.parse(CONNECT4, text)


def test_othello_starts_turns_and_ends_as_its_rules_say():
    assert [OTHELLO.move_name(m) for m in Position(OTHELLO).legal_moves()] == [
        "d3",
        "c4",
        "f5",
        "e6",
    ]
    end = Position.parse(OTHELLO, WIPE_OUT)
    stones = OTHELLO.view.picture(end.moves)
    assert (end.winner, stones.count(1), stones.count(2)) == ("black", 13, 0)


def test_othello_s_tactics_see_a_wipe_out_without_a_search():
    found = azero.analyse("othello:sims=1", WIPE_OUT[:-2])
    assert (OTHELLO.move_name(found.move), found.proof) == (WIPE_OUT[-2:], "win")


def test_a_search_finds_the_winning_move_that_its_net_rules_out(tmp_path):
    """This net gives the last move of the wipe-out a logit far below any other's."""
    before, winning = WIPE_OUT[:-2], OTHELLO.notation.parse(WIPE_OUT[-2:])[0]
    net = random_checkpoint(OTHELLO, Shape(1, 8, True, "lines"))
    for name, weight in net.weights.items():
        weight *= name == "grid.stone_values"
    net.weights["grid.cells"][winning], net.weights["policy.bias"][:] = 3, -3
    (path := tmp_path / "blind.safetensors").write_bytes(net.to_bytes())
    found = azero.analyse(f"{path}:sims=200,tactics=off", before)
    assert found.move == winning and found.moves[0].prior < 1e-6


def wipes_out(position, move, moves_left):
    """Whether `move` is sure to take every stone within so many moves, by the plain rules."""
    after = position.play(move)
    if after.finished or moves_left == 1:
        return not (after.state == 2 - position.to_move).any()
    return all(
        any(wipes_out(later, each, moves_left - 1) for each in later.legal_moves())
        for later in map(after.play, after.legal_moves())
    )


def test_othello_s_tactics_choose_early_only_what_is_sure_to_wipe_out():
    """Each of these games ends in a wipe-out."""
    depths = set()
    for game in (
        WIPE_OUT,
        "f5f4e3d6f3f2e6f6g6h6c5g4c4b4d3d2g3h2",
        "f5d6c7f3e3f4c5d3f2c6b6c4c3b5a5c2b1",
        "f5d6c4d3e6b4c3c2c6f7f6f4c5b6b3a2c7b8",
        "f5f4g3f6f7g5h5e6d7d6d3h2f3e3h3h4h1c4b4c3b2",
        "f5d6c3f4f3g5h6e3d2c4c5d3d7c6b7",
    ):
        played = Position.parse(OTHELLO, game).moves
        for position in (Position(OTHELLO, played[:ply]) for ply in range(len(played))):
            moves = position.legal_moves()
            chosen = OTHELLO.definition.module.tactics(position.state, position.to_move)
            if len(chosen) < len(moves):
                depths.add(next(n for n in (1, 2, 3) if wipes_out(position, chosen[0], n)))
            elif len(moves) > 1:
                assert not any(wipes_out(position, move, 1) for move in moves)
    assert depths >= {1, 2}


@given(st.integers(0, 10**6))
def test_an_othello_game_reads_back_with_or_without_its_passes(seed):
    end = random_game(OTHELLO6, seed)[-1]
    assert Position.parse(OTHELLO6, str(end)) == end
    assert Position.parse(OTHELLO6, str(end).replace("pass", "").upper()) == end
    black, white = map(OTHELLO6.view.picture(end.moves).count, (1, 2))
    assert end.winner == ("draw" if black == white else COLOURS[white > black])


@given(st.lists(st.text("ab1.(", min_size=1, max_size=3), min_size=1, unique=True), st.data())
def test_any_names_of_moves_read_back(names, data):
    notation = Names(names)
    moves = data.draw(st.lists(st.integers(0, len(names) - 1), min_size=1))
    assert notation.parse(notation.separator.join(map(notation.name, moves))) == moves


def test_long_names_are_written_apart_and_may_be_typed_without_their_sign():
    notation = Names(["b5-a4", "b5xd3", "pass"])
    assert notation.separator == " " and Names(["a1", "h10", "pass"]).separator == ""
    assert notation.parse("b5a4 B5D3 pa b5-a4b5xd3") == [0, 1, 2, 0, 1]
    assert Names(["a1", "b2", "a1-b2"]).parse("a1b2") == [0, 1]
    with pytest.raises(azero.InputError, match="cannot read 'a1b2'"):
        Names(["a1-b2", "a1xb2"]).parse("a1b2")


@pytest.mark.parametrize("game", [CONNECT4, OTHELLO6], ids=str)
def test_every_search_proves_what_minimax_finds_and_shows_it_to_the_end(game):
    positions = [p for seed in range(25) for p in random_game(game, seed)[-6:-1]]
    positions = [p for p in positions if game is OTHELLO6 or len(p.moves) >= 33]
    positions += [Position.parse(game, "443355")] if game is CONNECT4 else []
    for search in searches(game, tactics=True):
        for position in positions:
            found = search.report(position, search.search(position, Limits(sims=20_000)))
            value = 1 if len(position.moves) == 6 else minimax(position)
            assert found.proof == NAMES[value], position
            end = Position.parse(game, game.notation.format(position.moves + found.line))
            assert (
                end.winner
                == {1: COLOURS, 0: ["draw"] * 2, -1: COLOURS[::-1]}[value][position.to_move]
            )


def test_without_tactics_a_search_values_a_last_move_that_loses(tmp_path):
    """In gomoku nobody loses by their own move. With one stick left, here every move does."""
    game = azero.make_game(write_game(tmp_path, NIM, "return -1", "return 1"))
    for search in searches(game, tactics=False):
        for moves, value, best in [("3332", -1, "1"), ("3331", 1, "1"), ("332", 1, "3")]:
            position = Position.parse(game, moves)
            found = search.report(position, search.search(position, Limits(sims=3000)))
            assert game.move_name(found.move) == best
            assert found.moves[0].value == pytest.approx(value, abs=0.2)


def test_a_playout_has_the_chances_of_a_random_game(tmp_path):
    @functools.cache
    def expected(position):
        if position.finished:
            return result(position)
        return -np.mean([expected(position.play(move)) for move in position.legal_moves()])

    game = azero.make_game(write_game(tmp_path, OTHELLO4))
    for position in random_game(game, 0)[5:7]:
        mean = np.mean(playouts(position, 4000, new_rng(0)))
        assert mean == pytest.approx(expected(position), abs=0.05)


def test_self_play_labels_each_position_with_how_its_game_ended():
    words = ("game=othello6", "recipe=alphazero", "selfplay.games=24", "selfplay.opening_stones=0")
    games = self_play(configure(*words), net=flat_net(OTHELLO6))
    steps = [
        (f, Position(OTHELLO6, f.moves[:n])) for f in games.finals for n in range(len(f.moves))
    ]
    assert {result(final) for final in games.finals} >= {1, -1}
    assert (
        games.samples.snapshots == snapshots_of(OTHELLO6, [each.moves for _, each in steps])
    ).all()
    assert games.samples.targets["wdl"].argmax(1).tolist() == [
        1 if final.winner == "draw" else 2 * (final.winner != COLOURS[position.to_move])
        for final, position in steps
    ]
    assert not games.samples.targets["policy"][
        ~encode(OTHELLO6, games.samples.snapshots, 2)[1]
    ].any()


def test_replay_turns_the_columns_with_the_board():
    def sample(moves, best):
        policy = np.eye(7, dtype=np.float16)[[best]]
        return Samples(
            snapshots_of(CONNECT4, [CONNECT4.notation.parse(moves)]),
            {"policy": policy, "wdl": np.ones((1, 3))},
        )

    def drawn(samples):
        replay = Replay(CONNECT4, 1, CONNECT4.planes(True))
        replay.add(samples)
        batch = replay.draw(40, 1, np.random.default_rng(0))
        return {tuple(part.tobytes() for part in row) for row in zip(*arrays(batch), strict=True)}

    assert len(drawn(sample("11111123", 1))) == 2
    assert drawn(sample("11111123", 1)) == drawn(sample("77777765", 5))


@pytest.mark.parametrize("game", [CONNECT4, OTHELLO], ids=str)
def test_match_openings_differ_beyond_their_mirror_images(game):
    openings = random_openings(game, 60, 0)
    assert openings[:10] == random_openings(game, 10, 0) != random_openings(game, 10, 1)
    stones = [np.array(game.view.picture(opening.moves)) for opening in openings]
    shapes = {min(map(bytes, each[game.symmetries().cells])) for each in stones}
    assert len(shapes) == 60


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("train game=connect4 game.width=9", "game.width is a setting of gomoku"),
        ("train game=kalah net=lines", "no board of stones"),
        ("train game=connect4 init=gomoku8", "is a net for gomoku8"),
        ("train game=own", "no file FILE.py"),
        ("analyze rollout - --game othello --rule standard", "only gomoku has a choice"),
        ("analyze perfect - --game othello6", "only tiny gomoku"),
        ("analyze gomoku6 - --game othello6", "cannot play othello6"),
        ("eval random --vs engine:x --game connect4", "five in a row"),
        ("eval random --vs random --game connect4 --save g.sgf", "use .txt"),
    ],
)
def test_what_only_gomoku_has_is_refused(cli, words, cause, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    status, _, err = cli(*words.split())
    assert (status, cause in err) == (2, True), err


def test_a_run_knows_its_game_and_continues_with_no_other(tmp_path, cli):
    tiny.train(tmp_path, "game=connect4", "iterations=1", without=tiny.GOMOKU_KEYS)
    assert json.loads(cli("analyze", tmp_path, "4453", "--json")[1])["move"] in "1234567"
    assert azero.load_samples(tmp_path)["stones"].shape[1:] == (6, 7)
    for other in ("othello6", "gomoku6"):
        status, _, err = tiny.attempt(tmp_path, f"game={other}", without=tiny.GOMOKU_KEYS)
        assert (status, "it has game.kind=connect4" in err) == (2, True)
