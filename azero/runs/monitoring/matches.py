"""The matches that a run plays in its own process, to measure its net.

`play_match` is for any two players. `play_alone` gives the same games for two nets that do not
search, and is far quicker, since it puts all the games' positions to a net at once.
"""

import itertools
import math
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from azero.arena.games import play_pair
from azero.arena.results import GameResult, MatchResult, Pair
from azero.games.board import Snapshots
from azero.games.game import BLACK, WHITE, Game, Moves
from azero.games.position import Position
from azero.games.snapshots import encode, snapshots_after
from azero.nets.checkpoint import Checkpoint
from azero.players.built_in import open_player
from azero.players.net_player import NetPlayer
from azero.players.player import Player
from azero.players.spec import PlayerSpec
from azero.search.evaluator import Evaluator, split_outputs

_LARGEST_BATCH = 64

Check = Callable[[], None]  # raises if the run has been asked to stop
Table = tuple[Player, Player]  # the player and its opponent


def play_match(
    tables: Sequence[Table], openings: Sequence[Position], check: Check, deadline: float = math.inf
) -> MatchResult:
    """A pair of games from each opening, or from as many as are begun before the deadline.

    Each table after the first gets a thread, since the nets and the searches release the GIL.
    """
    waiting = iter(list(enumerate(openings)))

    def play(table: Table) -> list[Pair]:
        pairs = []
        for seed, opening in waiting:
            check()
            pairs.append(play_pair(*table, opening, seed))
            if time.perf_counter() > deadline:
                break
        return pairs

    with ThreadPoolExecutor(len(tables)) as threads:
        others = threads.map(play, tables[1:])
        pairs = list(itertools.chain(play(tables[0]), *others))
    return MatchResult(pairs, *(str(player.spec) for player in tables[0]))


def open_net(net: Checkpoint, game: Game, sims: int) -> Player:
    return NetPlayer(PlayerSpec("net", "net", {"sims": str(sims), "tactics": "off"}), game, net)


def open_rollout(sims: int, game: Game, check: Check) -> Player:
    """It calls `check` as it searches, since one move can take minutes."""

    def stop() -> bool:
        check()
        return False

    player = open_player(PlayerSpec("rollout", "rollout", {"sims": str(sims)}), game)
    player.limits = replace(player.limits, stop=stop)
    return player


def move_logits(net: Evaluator, snapshots: Snapshots) -> NDArray[np.float32]:
    """[positions, actions], with minus infinity for each illegal move."""
    starts = range(0, len(snapshots), _LARGEST_BATCH)
    outputs = np.concatenate([net.judge(snapshots[at : at + _LARGEST_BATCH]) for at in starts])
    _, legal = encode(net.game, snapshots, net.game.planes(False))
    return np.where(legal, split_outputs(outputs)[0], -np.inf)


def play_alone(
    net: Evaluator, opponent: Evaluator, openings: Sequence[Position], check: Check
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
