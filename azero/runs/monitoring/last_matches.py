"""The matches that end a run. Each has as many games as its time allows."""

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from azero.arena.games import play_pair
from azero.arena.openings import random_openings
from azero.arena.results import MatchResult, Pair
from azero.games.catalog import playable
from azero.games.game import Game
from azero.nets.checkpoint import Checkpoint
from azero.players.built_in import ROLLOUT_SIMS
from azero.players.net_player import NET_SIMS, NetPlayer
from azero.players.player import Player
from azero.players.spec import PlayerSpec
from azero.runs.monitoring.evaluation import ROLLOUT_PAIRS, net_spec, open_rollout
from azero.runs.verdict import OPTIONS
from azero.support.system import allowed_cores

_MOST_PAIRS = 500
_PAIRS_A_SECOND = 30  # at most. Openings that would never be played are not made.
_MOST_THREADS = 8

Check = Callable[[], None]


def against_rollout(net: Checkpoint, seconds: float, check: Check) -> MatchResult:
    game = playable(net.game)

    def seat() -> tuple[Player, Player]:
        return NetPlayer(net_spec(NET_SIMS), game, net), open_rollout(ROLLOUT_SIMS, game, check)

    return _timed_match(game, seat, ROLLOUT_PAIRS, seconds, check)


def against_earlier(
    net: Checkpoint, earlier: Checkpoint, seconds: float, check: Check
) -> MatchResult:
    game, spec = playable(net.game), PlayerSpec("net", "net", OPTIONS)

    def seat() -> tuple[Player, Player]:
        return NetPlayer(spec, game, net), NetPlayer(spec, game, earlier)

    pairs = min(_MOST_PAIRS, 1 + int(_PAIRS_A_SECOND * seconds))
    return _timed_match(game, seat, pairs, seconds, check)


def _timed_match(
    game: Game, seat: Callable[[], tuple[Player, Player]], pairs: int, seconds: float, check: Check
) -> MatchResult:
    """In threads, since the nets and the searches release the GIL. `seat` opens one's players."""
    deadline = time.perf_counter() + seconds
    openings = iter(list(enumerate(random_openings(game, pairs, 0))))
    seats = [seat() for _ in range(min(allowed_cores(), _MOST_THREADS))]

    def play(players: tuple[Player, Player]) -> list[Pair]:
        played = []
        for seed, opening in openings:
            check()
            played.append(play_pair(*players, opening, seed))
            if time.perf_counter() > deadline:
                break
        return played

    with ThreadPoolExecutor(len(seats)) as threads:
        results = [pair for played in threads.map(play, seats) for pair in played]
    return MatchResult(results, *(str(player.spec) for player in seats[0]))
