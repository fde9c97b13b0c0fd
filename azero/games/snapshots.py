"""Positions in bulk: from moves to snapshots, and from snapshots to what a net sees."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from azero.games.board import (
    NO_MOVE,
    MoveList,
    Snapshots,
    copy_board,
    legal_moves,
    observe,
    outcome,
    play,
    restore,
    snapshot,
)
from azero.games.game import Game, Moves
from azero.games.proof import UNPROVEN
from azero.jit.compiled import Struct, compiled


def snapshots_of(game: Game, games: Sequence[Moves]) -> Snapshots:
    """The position at the end of each list of moves."""
    lengths = np.array([len(moves) for moves in games], np.int64)
    rows = np.zeros((len(games), lengths.max()), np.int16)
    for row, moves in zip(rows, games, strict=True):
        row[: len(moves)] = moves
    return snapshots_after(game, rows, np.arange(len(rows)), lengths)


def snapshots_after(
    game: Game, moves: NDArray[np.int16], rows: NDArray[np.int64], lengths: NDArray[np.int64]
) -> Snapshots:
    """After the first `lengths` [count] moves in those `rows` [count] of `moves` [games, plies].

    A row may end early, with NO_MOVE. It is quickest if each game's positions come in order.
    """
    out = np.empty((len(rows), game.backend.snapshot_size), np.int8)
    places = np.column_stack([rows, lengths]).astype(np.int64)
    _snapshots_after(game.backend.new_boards(2), np.ascontiguousarray(moves), places, out)
    return out


def encode(
    game: Game, snapshots: Snapshots, planes: int
) -> tuple[NDArray[np.uint8], NDArray[np.bool_]]:
    """The net's input [positions, height, width, planes], and which moves are legal."""
    if game.backend.keeps_planes:
        kept, masks = np.split(snapshots.view(np.uint8), [game.cells * game.planes(True)], 1)
        kept = kept.reshape(len(kept), game.height, game.width, game.planes(True))
        return kept[..., :planes].copy(), np.unpackbits(masks, 1, game.actions).view(np.bool_)
    seen = np.empty((len(snapshots), game.cells, planes), np.uint8)
    legal = np.zeros((len(snapshots), game.actions), np.bool_)
    scratch = np.empty(game.actions + 1, np.int16)
    _encode(game.backend.new_boards(2), np.ascontiguousarray(snapshots), seen, legal, scratch)
    return seen.reshape(-1, game.height, game.width, planes), legal


def own_symmetries(game: Game, moves: Moves) -> tuple[NDArray[np.int16], NDArray[np.bool_]]:
    """The rows of `Symmetries.moves` that leave this position as it is, and its legal moves."""
    (planes,), (legal,) = encode(game, snapshots_of(game, [moves]), game.planes(False))
    seen, turns = planes.reshape(game.cells, -1), game.symmetries()
    is_own = (seen[turns.cells] == seen).all((1, 2)) & (legal[turns.moves] == legal).all(1)
    return turns.moves[is_own], legal


@compiled
def _snapshots_after(
    boards: Struct, moves: NDArray[np.int16], places: NDArray[np.int64], out: Snapshots
) -> None:
    empty, board = boards[0], boards[1]
    for index in range(len(places)):
        row, length = places[index, 0], places[index, 1]
        if index == 0 or row != places[index - 1, 0] or length < board.ply:
            copy_board(empty, board)
        for move in moves[row, board.ply : length]:
            if move != NO_MOVE:
                play(board, move)
        snapshot(board, out[index])


@compiled
def _encode(
    boards: Struct,
    snapshots: Snapshots,
    seen: NDArray[np.uint8],
    legal: NDArray[np.bool_],
    moves: MoveList,
) -> None:
    empty, board = boards[0], boards[1]
    for index in range(len(snapshots)):
        copy_board(empty, board)
        restore(board, snapshots[index])
        observe(board, seen[index])
        if outcome(board) == UNPROVEN:
            for move in moves[: legal_moves(board, moves)]:
                legal[index, move] = True
