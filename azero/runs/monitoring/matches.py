"""The matches that a run plays in its own process, to measure its net.

`play_match` is for any two players. `play_alone` gives the same games for two nets that do not
search, and is far quicker, since it puts all the games' positions to a net at once.
"""

import contextlib
import itertools
import math
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from azero.arena.games import Dice, play_pair
from azero.arena.results import GameResult, MatchResult, Pair
from azero.games.board import NO_MOVE, Snapshots
from azero.games.game import BLACK, WHITE, Game
from azero.games.position import Position
from azero.games.snapshots import encode, snapshots_of
from azero.nets.checkpoint import Checkpoint
from azero.players.built_in import open_player
from azero.players.net_player import NetPlayer
from azero.players.player import Player
from azero.players.spec import PlayerSpec
from azero.search.evaluator import Evaluator, split_outputs

_LARGEST_BATCH = 64

Check = Callable[[], None]  # raises if the run has been asked to stop
Table = tuple[Player, Player]  # the player and its opponent


class OutOfTime(Exception):
    """From a `Check`, it ends a match. Only the pairs that are finished count."""


def until(deadline: float, check: Check) -> Check:
    def check_both() -> None:
        check()
        if time.perf_counter() > deadline:
            raise OutOfTime

    return check_both


def play_match(
    tables: Sequence[Table], openings: Sequence[Position], check: Check, deadline: float = math.inf
) -> MatchResult:
    """A pair of games from each opening, or from as many as are begun before the deadline.

    Each table after the first gets a thread, since the nets and the searches release the GIL.
    It raises `OutOfTime` if `check` did so before any pair was finished.
    """
    waiting = iter(list(enumerate(openings)))

    def play(table: Table) -> list[Pair]:
        pairs = []
        with contextlib.suppress(OutOfTime):
            for seed, opening in waiting:
                pairs.append(play_pair(*table, opening, seed, check))
                if time.perf_counter() > deadline:
                    break
        return pairs

    with ThreadPoolExecutor(len(tables)) as threads:
        others = threads.map(play, tables[1:])
        pairs = list(itertools.chain(play(tables[0]), *others))
    if not pairs:
        raise OutOfTime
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
    games = [start.moves for start in starts]  # `net` has the colour `number % 2` in each
    dice = [Dice(number // 2) for number in range(len(games))]
    unfinished = set(range(len(games)))
    while unfinished:
        check()
        for number in unfinished if game.has_chance else ():
            games[number] = dice[number].rolled(Position(game, games[number])).moves
        own = {number for number in unfinished if game.to_move(games[number]) == number % 2}
        for mover, numbers in ((net, sorted(own)), (opponent, sorted(unfinished - own))):
            if numbers:
                logits = move_logits(mover, snapshots_of(game, [games[n] for n in numbers]))
                moves = np.where(logits.max(1) > -np.inf, logits.argmax(1), NO_MOVE)
                for number, move in zip(numbers, moves.tolist(), strict=True):
                    if move == NO_MOVE:
                        unfinished.remove(number)
                    else:
                        games[number] += (move,)

    results = []
    for number, start in enumerate(starts):
        final = Position(game, games[number])
        assert final.winner, "a game has no legal move only when it is over"
        results.append(GameResult(start, final, number % 2, final.winner, luck=dice[number].luck))
    return MatchResult(zip(results[::2], results[1::2], strict=True))
