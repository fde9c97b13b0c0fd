"""Three boards (Position, the compiled board, the playout's bitboard) against the plain rules."""

import random
from collections import Counter
from fractions import Fraction
from functools import cache

import numpy as np
import pytest
import reference
from boards import encode_stones, playout_board, stones_of, wins_with

from azero.games.board import load
from azero.games.catalog import make_game
from azero.games.gomoku import board as compiled
from azero.games.gomoku.game import Gomoku
from azero.games.gomoku.planes import PATTERNS
from azero.games.gomoku.rules import RULES, STONE_PLANES, THREAT_PLANES
from azero.games.gomoku.tactics import threats
from azero.games.position import Position
from azero.games.solver import Solver, unfinished_positions
from azero.support.errors import InputError

TICTACTOE = make_game("tictactoe")
SHAPES = "3x3x2 3x3x3 4x3x3 3x7x4 9x4x4 4x9x5 6x6x4 8x8x5 10x10x9 15x15x5 22x3x6 3x22x22 22x22x11"
every_game = pytest.mark.parametrize("game", reference.games_of(SHAPES.split(), RULES), ids=str)


def random_positions(game, count):
    rng = random.Random(0)
    for _ in range(count):
        moves, _ = reference.random_game(game, rng)
        yield Position(game, tuple(moves[: rng.randrange(len(moves) // 2, len(moves))]))


def compiled_board(position):
    empty, board = compiled.new_boards(position.game, 2)
    load(position.moves, empty, board)
    return board


def test_tictactoe_has_the_known_numbers_of_games_and_positions():
    seen = {}

    @cache
    def endings(black, white):
        """For each result, the games that lead to it from here, and its chance in random play."""
        position = seen[black, white]
        if position.finished:
            return Counter([position.winner]), Counter({position.winner: Fraction(1)})
        games, chances, moves = Counter(), Counter(), position.legal_moves()
        for move in moves:
            after = position.play(move)
            key = frozenset(after.moves[::2]), frozenset(after.moves[1::2])
            seen.setdefault(key, after)
            games += endings(*key)[0]
            chances += {result: p / len(moves) for result, p in endings(*key)[1].items()}
        return games, chances

    seen[frozenset(), frozenset()] = Position(TICTACTOE)
    games, chances = endings(frozenset(), frozenset())
    assert games == {"black": 131_184, "white": 77_904, "draw": 46_080}
    assert games.total() == 255_168
    assert chances == {
        "black": Fraction(737, 1260),
        "white": Fraction(121, 420),
        "draw": Fraction(8, 63),
    }
    assert len(seen) == 5478
    images = TICTACTOE.symmetries().cells
    assert len({min(map(bytes, stones_of(p)[images])) for p in seen.values()}) == 765


def test_the_solver_finds_the_known_values_of_tictactoe():
    solver, positions = Solver(TICTACTOE), unfinished_positions(TICTACTOE)
    assert Counter(map(solver.value, positions)) == {1: 2836, 0: 1052, -1: 632}
    assert all(solver.value(p) == reference.minimax(p)[0] for p in positions)
    assert solver.optimal_moves(Position(TICTACTOE)) == list(range(9))


@pytest.mark.parametrize(("name", "value"), [("4x3x3", 1), ("3x4x3", 1), ("4x4x3", 1)])
def test_the_solver_agrees_with_the_literature(name, value):
    game = make_game(name)
    assert Solver(game).value(Position(game)) == value


@pytest.mark.parametrize("rule", ["standard", "caro", "caro-exact"])
def test_the_solver_knows_the_rule(rule):
    game = make_game("5x3x3", rule)
    solver = Solver(game)
    late = [position for position in random_positions(game, 400) if len(position.moves) >= 7]
    assert len(late) > 30
    assert [solver.value(p) for p in late] == [reference.minimax(p)[0] for p in late]


@pytest.mark.parametrize(("name", "lines"), [("tictactoe", 8), ("gomoku8", 96), ("gomoku15", 572)])
def test_line_counts(name, lines):
    assert compiled.new_boards(make_game(name), 1)[0]["line_count"] == lines


@every_game
def test_every_board_ends_a_game_when_the_plain_rules_do(game):
    rng = random.Random(0)
    for _ in range(max(4, 2000 // game.cells)):
        moves, winner = reference.random_game(game, rng)
        position = Position(game)
        board, bits = compiled_board(position), playout_board(position)
        for move in moves:
            assert not position.finished
            position = position.play(move)
            won = move == moves[-1] and winner == ("white", "black")[len(position.moves) % 2]
            assert (wins_with(board, move), wins_with(bits, move)) == (won, won), position
        assert position.winner == winner
        assert position.legal_moves() == []
        free = reference.empty(reference.board_of(position))
        if bits.dtype != board.dtype:
            assert sorted(bits["empties"][: bits["empty_count"]]) == free


@every_game
def test_the_compiled_board_knows_every_threat(game):
    out = np.zeros(game.cells + 1, np.int16)
    for position in random_positions(game, max(2, 1000 // game.cells)):
        board, plain = compiled_board(position), reference.board_of(position)
        lines = [list(reference.open_lines(game, plain, stone)) for stone in (1, 2)]
        assert compiled.is_dead(board) == (lines == [[], []] and not game.fouls), position
        for player in (0, 1):
            found = out[: threats.winning_cells(board, player, out)].tolist()
            assert found == reference.winning_cells(game, plain, 1 + player), position
            gaps = [{cell for cell in line if not plain[cell]} for _, line in lines[player]]
            pairs = [gap for gap in gaps if len(gap) == 2]
            fours = out[: threats.four_cells(board, player, out)].tolist()
            fair = (
                c for c in set().union(*pairs) if not reference.foul(game, plain, c, 1 + player)
            )
            if not found:  # the compiled board asks for fours only then
                assert fours == sorted(fair), position
            for four in fours:
                others = set().union(*(pair for pair in pairs if four in pair)) - {four}
                count, *cells = threats.completions(board, player, four)
                assert count == min(3, len(others)), position
                assert set(cells[:count]) <= others


@every_game
def test_planes_count_the_patterns_that_each_move_would_make(game):
    for position in random_positions(game, max(2, 500 // game.cells)):
        plain = reference.board_of(position)
        expected = np.zeros((game.cells, 2, 1 + len(PATTERNS)), np.uint8)
        for side, stone in enumerate((1 + position.to_move, 2 - position.to_move)):
            expected[:, side, 0] = np.equal(plain, stone)
            lines = Counter(
                (cell, axis, [plain[other] for other in line].count(0))
                for axis, line in reference.open_lines(game, plain, stone)
                for cell in line
            )
            for cell in reference.empty(plain):
                for axis in range(4):
                    fits = [lines[cell, axis, lacks] >= least for lacks, least in PATTERNS]
                    if any(fits):
                        expected[cell, side, 1 + fits.index(True)] += 1
        stones, shape = stones_of(position)[None], (1, game.height, game.width, -1)
        assert (encode_stones(game, stones, THREAT_PLANES) == expected.reshape(shape)).all()
        assert (encode_stones(game, stones, STONE_PLANES) == expected[..., 0].reshape(shape)).all()


@pytest.mark.parametrize(("name", "count"), [("gomoku8", 8), ("gomoku9", 8), ("9x4x4", 4)])
def test_mirrored_planes_are_the_planes_of_the_mirrored_moves(name, count):
    game = make_game(name)
    images = game.symmetries().cells.tolist()
    assert len(images) == count
    assert images[0] == list(range(game.cells))
    assert sorted(images) == sorted(reference.mirrors(game))
    for position in random_positions(game, 5):
        stones = np.stack([stones_of(reference.mirrored(position, image)) for image in images])
        planes = encode_stones(game, stones, THREAT_PLANES).reshape(count, game.cells, -1)
        for mirrored, image in zip(planes, images, strict=True):
            assert (mirrored[image] == planes[0]).all()


def test_notation():
    game = make_game("9x4x4")
    assert Position.parse(game, " A1, i1 a4,I4").moves == (0, 8, 27, 35)
    assert str(Position(game, (0, 8, 27, 35))) == "a1i1a4i4"
    assert Position.parse(game, "-") == Position(game)
    assert str(Position(game)) == "-"


@pytest.mark.parametrize(
    ("moves", "cause"),
    [
        ("j1", "j1 is off the 8x8 board"),
        ("i1", "i1 is off the 8x8 board"),
        ("a9", "a9 is off the 8x8 board"),
        ("d4a0", "a0 is off the 8x8 board"),
        ("d4d4", "d4 is already taken"),
        ("a1a2b1b2c1c2d1d2e1e2", "e2 comes after the end"),
        ("d4x", "cannot read 'x'"),
        ("4d", "cannot read '4d'"),
    ],
)
def test_a_bad_move_is_refused_by_name(moves, cause):
    with pytest.raises(InputError, match=cause):
        Position.parse(make_game("gomoku8"), moves)


@pytest.mark.parametrize("cell", [-1, 9])
def test_a_cell_off_the_board_does_not_wrap_round(cell):
    with pytest.raises(InputError, match="off the 3x3 board"):
        Position(TICTACTOE).play(cell)


@pytest.mark.parametrize(
    ("name", "rule", "cause"),
    [
        ("2x5x3", "freestyle", "from 3 to 22"),
        ("23x5x5", "freestyle", "from 3 to 22"),
        ("4x3x5", "freestyle", "does not fit"),
        ("4x3x1", "freestyle", "does not fit"),
        ("chess", "freestyle", "unknown game 'chess'"),
        ("gomoku9", "pente", "unknown rule 'pente'"),
        ("gomoku6", "renju", "renju is five in a row"),
    ],
)
def test_a_bad_game_is_refused(name, rule, cause):
    with pytest.raises(InputError, match=cause):
        make_game(name, rule)


def test_a_game_is_found_again_by_its_name():
    assert make_game("8X8X5").name == "gomoku8"
    assert make_game(Gomoku(9, 4, 4).name) == Gomoku(9, 4, 4)
