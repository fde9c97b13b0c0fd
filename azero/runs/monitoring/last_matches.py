"""The matches that end a run. Each has as many games as its time allows."""

import time
from collections.abc import Callable
from pathlib import Path

from azero.arena.ladder import BUDGETS
from azero.arena.openings import random_openings
from azero.arena.pace import affordable
from azero.arena.results import MatchResult
from azero.games.game import Game
from azero.nets.checkpoint import Checkpoint
from azero.nets.loading import load_checkpoint
from azero.players.net_player import NET_SIMS, NetPlayer
from azero.players.rollout_player import ROLLOUT_SIMS
from azero.players.spec import PlayerSpec
from azero.runs.monitoring.evaluation import ROLLOUT_PAIRS
from azero.runs.monitoring.matches import (
    Check,
    OutOfTime,
    Table,
    open_net,
    open_rollout,
    play_match,
    until,
)
from azero.runs.monitoring.monitor import LAST_DOUBLING_PART, LAST_ROLLOUT_PART
from azero.runs.verdict import OPTIONS, Verdict, judge, net_at_half
from azero.store.layout import read_metrics
from azero.store.run_file import read_run_file
from azero.support.system import allowed_cores

SHORTEST_MONITORING = 6.0  # seconds. The last matches get their part of at least this.
# In a short run, that leaves the verdict too few games to tell whether the net improves. So its
# match gets at least a sixth of the training time, or ten seconds if that is less.
_VERDICT_SHARE, _VERDICT_SECONDS = 1 / 6, 10.0
_MOST_PAIRS = 500
_PAIRS_A_SECOND = 30  # at most. Openings that would never be played are not made.
_MOST_THREADS = 8
_FEWEST_GAMES = 10  # that a slow game's rollout budget must leave time for


def last_matches(folder: Path, game: Game, net: Checkpoint, share: float, check: Check) -> Verdict:
    """Print the net's result against rollout MCTS. Its earlier self then decides the verdict.

    `share` is the run's `monitor.share`.
    """
    monitoring = max(SHORTEST_MONITORING, share * net.progress.seconds)
    if match := _against_rollout(game, net, LAST_ROLLOUT_PART * monitoring, check):
        heading = f"{match.player} against {match.opponent}, {match.games} games"
        print(f"{heading}:\n  {match}", flush=True)
    else:
        print("This game is too slow for a match against rollout MCTS here.", flush=True)

    rows = [row for row in read_metrics(folder) if row["cycle"] <= net.progress.cycle]
    doubling = None
    if half := net_at_half(folder, rows):
        earlier, spec = load_checkpoint(half.path), PlayerSpec("net", "net", OPTIONS)
        least = min(_VERDICT_SHARE * net.progress.seconds, _VERDICT_SECONDS)
        seconds = max(least, LAST_DOUBLING_PART * monitoring)
        pairs = min(_MOST_PAIRS, 1 + int(_PAIRS_A_SECOND * seconds))
        doubling = _timed_match(
            game,
            lambda: (NetPlayer(spec, game, net), NetPlayer(spec, game, earlier)),
            pairs,
            seconds,
            check,
        )
    return judge(folder, game, read_run_file(folder), rows, doubling)


def _against_rollout(
    game: Game, net: Checkpoint, seconds: float, check: Check
) -> MatchResult | None:
    """In a game that is not compiled, the net plays alone, against what the time allows."""
    own, theirs = NET_SIMS, ROLLOUT_SIMS
    if not game.backend.is_compiled:
        own, theirs = 0, max(affordable(game, BUDGETS, _FEWEST_GAMES, seconds), default=0)

    def new_table() -> Table:
        return open_net(net, game, own), open_rollout(theirs, game, check)

    return _timed_match(game, new_table, ROLLOUT_PAIRS, seconds, check) if theirs else None


def _timed_match(
    game: Game, new_table: Callable[[], Table], pairs: int, seconds: float, check: Check
) -> MatchResult | None:
    """Rules that are not compiled hold the GIL, and one of their games may outlast `seconds`."""
    deadline, threads = time.perf_counter() + seconds, min(allowed_cores(), _MOST_THREADS)
    if not game.backend.is_compiled:
        threads, check = 1, until(deadline, check)
    tables = [new_table() for _ in range(threads)]
    try:
        return play_match(tables, random_openings(game, pairs, 0), check, deadline)
    except OutOfTime:
        return None
