"""A quick match between two nets without any search. All its games are played side by side."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from azero.arena.results import GameResult, MatchResult
from azero.games.board import Snapshots
from azero.games.game import BLACK, WHITE, Moves
from azero.games.position import Position
from azero.games.snapshots import encode, snapshots_after
from azero.search.evaluator import Evaluator, split_outputs

_LARGEST_BATCH = 64


def move_logits(net: Evaluator, snapshots: Snapshots) -> NDArray[np.float32]:
    """[positions, actions], with minus infinity for each illegal move."""
    starts = range(0, len(snapshots), _LARGEST_BATCH)
    outputs = np.concatenate([net.judge(snapshots[at : at + _LARGEST_BATCH]) for at in starts])
    _, legal = encode(net.game, snapshots, net.game.planes(False))
    return np.where(legal, split_outputs(outputs)[0], -np.inf)


def play_alone(
    net: Evaluator, opponent: Evaluator, openings: Sequence[Position], check: Callable[[], None]
) -> MatchResult:
    """Each net always plays the move that its policy likes best."""
    game, starts = net.game, [opening for opening in openings for _ in (BLACK, WHITE)]
    colours = np.tile([BLACK, WHITE], len(openings))  # of `net`, in each game
    lengths = np.array([len(start.moves) for start in starts], np.int64)
    moves = np.zeros((len(starts), game.max_plies), np.int16)
    for row, start in zip(moves, starts, strict=True):
        row[: len(start.moves)] = start.moves

    def played(number: int) -> Moves:
        return tuple(moves[number, : lengths[number]].tolist())

    unfinished = np.ones(len(starts), np.bool_)
    while unfinished.any():
        check()
        movers = np.array([game.to_move(played(number)) for number in range(len(starts))])
        for mover, sides in ((net, colours), (opponent, 1 - colours)):
            games = np.flatnonzero(unfinished & (movers == sides))
            if len(games):
                logits = move_logits(mover, snapshots_after(game, moves[games], lengths[games]))
                unfinished[games] = has_move = logits.max(1) > -np.inf
                games = games[has_move]
                moves[games, lengths[games]] = logits.argmax(1)[has_move]
                lengths[games] += 1

    results = []
    for number, (start, colour) in enumerate(zip(starts, colours.tolist(), strict=True)):
        final = Position(game, played(number))
        assert final.winner, "a game has no legal move only when it is over"
        results.append(GameResult(start, final, colour, final.winner))
    return MatchResult(zip(results[::2], results[1::2], strict=True))
