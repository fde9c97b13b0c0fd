"""The matches that end a run. Each has as many games as its time allows."""

import time
from collections.abc import Callable
from pathlib import Path

from azero.arena.openings import random_openings
from azero.arena.results import MatchResult
from azero.games.game import Game
from azero.nets.checkpoint import Checkpoint
from azero.nets.loading import load_checkpoint
from azero.players.built_in import ROLLOUT_SIMS
from azero.players.net_player import NET_SIMS, NetPlayer
from azero.players.spec import PlayerSpec
from azero.runs.monitoring.evaluation import ROLLOUT_PAIRS
from azero.runs.monitoring.matches import Check, Table, open_net, open_rollout, play_match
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


def last_matches(folder: Path, game: Game, net: Checkpoint, share: float, check: Check) -> Verdict:
    """Print the net's result against rollout MCTS. Its earlier self then decides the verdict.

    `share` is the run's `monitor.share`.
    """

    def timed_match(new_table: Callable[[], Table], pairs: int, seconds: float) -> MatchResult:
        deadline = time.perf_counter() + seconds
        tables = [new_table() for _ in range(min(allowed_cores(), _MOST_THREADS))]
        return play_match(tables, random_openings(game, pairs, 0), check, deadline)

    def against_rollout() -> Table:
        return open_net(net, game, NET_SIMS), open_rollout(ROLLOUT_SIMS, game, check)

    monitoring = max(SHORTEST_MONITORING, share * net.progress.seconds)
    match = timed_match(against_rollout, ROLLOUT_PAIRS, LAST_ROLLOUT_PART * monitoring)
    print(f"{match.player} against {match.opponent}, {match.games} games:\n  {match}", flush=True)

    rows = [row for row in read_metrics(folder) if row["cycle"] <= net.progress.cycle]
    doubling = None
    if half := net_at_half(folder, rows):
        earlier, spec = load_checkpoint(half.path), PlayerSpec("net", "net", OPTIONS)
        least = min(_VERDICT_SHARE * net.progress.seconds, _VERDICT_SECONDS)
        seconds = max(least, LAST_DOUBLING_PART * monitoring)
        pairs = min(_MOST_PAIRS, 1 + int(_PAIRS_A_SECOND * seconds))
        doubling = timed_match(
            lambda: (NetPlayer(spec, game, net), NetPlayer(spec, game, earlier)), pairs, seconds
        )
    return judge(folder, game, read_run_file(folder), rows, doubling)
