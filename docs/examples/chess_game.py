"""Chess, by the rules of python-chess. azero calls the first player Black, so Black has the white
pieces. A position that occurs three times is a draw, and so is a game of 200 moves by each side.

It needs `pip install chess`.
"""

import chess
import numpy as np

COMPILE = False
MAX_PLIES = 400

# A move is one of 76 for the square that it leaves, as the ResNet likes them numbered.
LINES = [(dx, dy) for dx in (-1, 0, 1) for dy in (-1, 0, 1) if dx or dy]
KINDS = [(dx * length, dy * length, None) for dx, dy in LINES for length in range(1, 8)]
KINDS += [(dx, dy, None) for dx in (-2, -1, 1, 2) for dy in (-2, -1, 1, 2) if abs(dx) != abs(dy)]
KINDS += [(dx, 0, piece) for dx in (-1, 0, 1) for piece in range(chess.KNIGHT, chess.KING)]


def move_of(square, dx, dy, promotion):
    file, rank = chess.square_file(square), chess.square_rank(square)
    if promotion:
        dy = {1: -1, 6: 1}.get(rank, 0)
    if 0 <= file + dx < 8 and 0 <= rank + dy < 8 and (dy or not promotion):
        return chess.Move(square, chess.square(file + dx, rank + dy), promotion)
    return None


CHESS_MOVES = [move_of(square, *kind) for square in chess.SQUARES for kind in KINDS]
NUMBERS = {
    (move.from_square, move.to_square, move.promotion): number
    for number, move in enumerate(CHESS_MOVES)
    if move
}
MOVES = [move.uci() if move else None for move in CHESS_MOVES]


class State:
    def __init__(self, position, earlier):
        self.position = position
        self.earlier = earlier  # the positions since the last capture or pawn's move

    def __deepcopy__(self, memo):
        """A chess.Board would copy every move of its game too, which is slow."""
        return State(self.position.copy(stack=False), self.earlier)


def masks(position):
    pieces = (position.pawns, position.knights, position.bishops, position.rooks, position.queens)
    return (*pieces, position.kings, *position.occupied_co, position.castling_rights)


def key(position):
    return (*masks(position), position.turn, position.has_legal_en_passant())


def start():
    return State(chess.Board(), ())


def legal_moves(state, player):
    moves = state.position.legal_moves
    return [NUMBERS[move.from_square, move.to_square, move.promotion] for move in moves]


def play(state, move, player):
    state.earlier += (key(state.position),)
    state.position.push(CHESS_MOVES[move])
    if state.position.halfmove_clock == 0:
        state.earlier = ()


def outcome(state, player):
    position = state.position
    if not any(position.legal_moves):
        return -1 if position.is_check() else 0
    is_long = position.halfmove_clock >= 100 or position.ply() >= MAX_PLIES
    if is_long or position.is_insufficient_material() or state.earlier.count(key(position)) >= 2:
        return 0
    return None


def observe(state, player):
    position = state.position
    *pieces, _, _, castling = masks(position)
    mine, theirs = position.occupied_co[position.turn], position.occupied_co[not position.turn]
    en_passant = chess.BB_SQUARES[position.ep_square] if position.ep_square else 0
    flags = (player, key(position) in state.earlier, position.halfmove_clock >= 80)
    planes = [side & kind for side in (mine, theirs) for kind in pieces]
    planes += [castling, en_passant, *(chess.BB_ALL * flag for flag in flags)]
    bits = np.unpackbits(np.array(planes, "<u8").view(np.uint8), bitorder="little")
    return bits.reshape(-1, 8, 8).transpose(1, 2, 0)


def board(state):
    """The first rank is at the top, as row 1 is in every game."""
    stones = {chess.WHITE: 1, chess.BLACK: 2, None: 0}
    return np.reshape([stones[state.position.color_at(square)] for square in chess.SQUARES], (8, 8))


def stone_labels(state):
    pieces = map(state.position.piece_at, chess.SQUARES)
    return np.reshape([piece.symbol().upper() if piece else "" for piece in pieces], (8, 8))
