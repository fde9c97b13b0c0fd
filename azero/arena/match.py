"""Matches: every opening is played twice, once with each colour, on all cores."""

import contextlib
import functools
import sys
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import wait
from typing import NamedTuple, Self

from azero.arena.games import derive_seed, play_pair, play_swap2_pair
from azero.arena.openings import draw_openings, random_openings
from azero.arena.results import Evidence, MatchResult, Pair
from azero.arena.shelf import Shelf
from azero.arena.statistics import sequential_verdict
from azero.games.game import Game
from azero.games.position import Position
from azero.jit import compiled
from azero.players.built_in import open_player
from azero.players.player import Player
from azero.players.spec import PlayerSpec
from azero.players.swap2 import check_game
from azero.search.analysis import Limits
from azero.support.errors import InputError
from azero.support.progress_bar import ProgressBar
from azero.support.system import allowed_cores
from azero.support.text import printable
from azero.workers.pool import Pool

USUAL_GAMES = 100
MAX_GAMES = 100_000  # in one match; every game is kept in memory
MAX_WORKERS = 256
LOG_SECONDS = 10.0  # between two lines of progress in a log
_FEWEST_REPEATS = 20  # pairs in a row with no new game, before a sequential test gives up
_GRACE_SECONDS = 5.0  # for the workers to close their engines
_WORKER_DIED = "a worker process died: if memory ran out, use fewer workers or simulations"


def play_match(
    player: PlayerSpec,
    opponent: PlayerSpec,
    game: Game,
    games: int = USUAL_GAMES,
    seed: int = 0,
    *,
    openings: Sequence[Position] = (),
    workers: int | None = None,
    progress: bool = False,
) -> MatchResult:
    """A match as `azero eval` plays it. See `Arena` for the arguments."""
    with Arena(game, openings, workers, progress) as arena:
        return arena.play(Pairing(player, opponent, seed), games)


class Pairing(NamedTuple):
    player: PlayerSpec
    opponent: PlayerSpec
    seed: int
    openings: Sequence[Position] = ()  # in place of the arena's


class Entrant(NamedTuple):
    """What opening a player showed."""

    spec: PlayerSpec  # with nothing left to default or to look up
    tactics: bool | None
    limits: Limits
    traits: dict[str, str]


class Arena:
    """Plays matches of one game, and keeps its workers between them.

    A net's tactics are off unless its options say otherwise, as rollout MCTS's are. An odd number
    of games is rounded up. With budgets in simulations, a result depends on the seed and not on
    `workers`, which defaults to one for each core; 1 plays in this process, as guests always do.
    Without `openings`, random ones are made, unless the players make their own by `swap2`.
    `progress` is shown on stderr.
    """

    def __init__(
        self,
        game: Game,
        openings: Sequence[Position] = (),
        workers: int | None = None,
        progress: bool = False,
        swap2: bool = False,
    ) -> None:
        if swap2:
            check_game(game)
        if workers is not None and not 1 <= workers <= MAX_WORKERS:
            raise InputError(f"cannot use {workers} workers: choose from 1 to {MAX_WORKERS}")
        for opening in openings:
            if opening.game != game or opening.finished:
                raise InputError(f"the opening {opening} is not an unfinished game of {game}")
        self.game, self.swap2 = game, swap2
        self.matches: list[MatchResult] = []  # all that were played, in order
        self.entrants: dict[str, Entrant] = {}  # by the player's name as the user wrote it
        self._openings, self._progress = openings, progress
        self._logged_at = time.monotonic()  # kept between matches, as each of many may be short
        self._shelf = Shelf()
        self._workers = workers or allowed_cores()
        self._pool: Pool | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        try:
            self._close_pool()
        finally:
            self._shelf.close()

    def admit(self, spec: PlayerSpec) -> Entrant:
        """Open the player once, here.

        A mistake then shows before any game is played, and the workers find the compiled code
        in the cache.
        """
        if spec.kind == "guest":  # it is open already, and two lambdas have the same name
            return Entrant(spec, None, Limits(), {})
        name = str(spec)
        if name not in self.entrants:
            spec = self._shelf.keep(spec)
            if spec.kind == "net" and not spec.written.keys() & {"tactics", "level"}:
                spec = spec.with_options(tactics="off")
            with open_player(spec, self.game) as player:
                self.entrants[name] = Entrant(spec, player.tactics, player.limits, player.traits())
        return self.entrants[name]

    def play(self, pairing: Pairing, games: int) -> MatchResult:
        return self.play_all([pairing], games)[0]

    def play_all(self, pairings: Sequence[Pairing], games: int) -> list[MatchResult]:
        """A match of `games` for each pairing. No core idles between them."""
        with contextlib.closing(self._pairs(pairings, games)) as played:
            pairs = list(played)
        each = len(pairs) // len(pairings)
        return [
            self._record(pairing, pairs[number * each : (number + 1) * each])
            for number, pairing in enumerate(pairings)
        ]

    def play_until_decided(
        self, pairing: Pairing, max_games: int, margin: float
    ) -> tuple[MatchResult, str]:
        """The match so far and the sequential test's verdict.

        That is `undecided` if the games ran out, or if the players only repeat their games.
        """
        pairs, evidence, verdict = [], Evidence(), None
        openings, repeats = set(), 0
        with contextlib.closing(self._pairs([pairing], max_games)) as played:
            for pair in played:  # in the order they began: short games must not count first
                pairs.append(pair)
                openings.add(pair[0].opening.moves)
                repeats = 0 if evidence.add(pair) else repeats + 1
                if not repeats:
                    verdict = sequential_verdict(evidence.counts, margin)
                if verdict or repeats >= max(len(openings), _FEWEST_REPEATS):
                    break
        return self._record(pairing, pairs), verdict or "undecided"

    def _record(self, pairing: Pairing, pairs: list[Pair]) -> MatchResult:
        self.matches.append(MatchResult(pairs, str(pairing.player), str(pairing.opponent)))
        return self.matches[-1]

    def _pairs(self, pairings: Sequence[Pairing], games: int) -> Generator[Pair, None, None]:
        if not 1 <= games <= MAX_GAMES:
            raise InputError(f"cannot play {games} games: choose from 2 to {MAX_GAMES:,}")
        tasks = []
        for player, opponent, seed, given in pairings:
            specs = self.admit(player).spec, self.admit(opponent).spec
            openings = self._choose_openings(given or self._openings, (games + 1) // 2, seed)
            for number, opening in enumerate(openings):
                tasks.append(_Task(specs, opening, derive_seed(seed, number)))
        title = f"{len(pairings)} matches" if pairings[1:] else f"vs {pairings[0].opponent}"
        with contextlib.ExitStack() as stack:
            played: Iterator[Pair]
            has_guest = any(spec.kind == "guest" for task in tasks for spec in task.specs)
            if self._workers > 1 and not has_guest:
                played = stack.enter_context(contextlib.closing(self._in_parallel(tasks)))
            else:
                played = map(stack.enter_context(_table(self.game)), tasks)
            yield from self._counted(played, printable(title), 2 * len(tasks))

    def _counted(self, pairs: Iterator[Pair], title: str, games: int) -> Iterator[Pair]:
        """Shows how far they have come: by a bar in a terminal, or a line now and then in a log."""
        in_terminal = self._progress and sys.stderr.isatty()
        in_log = self._progress and not in_terminal
        with ProgressBar(
            total=games, desc=title, unit="game", leave=False, disable=not in_terminal
        ) as bar:
            for count, pair in enumerate(pairs, 1):
                bar.update(2)
                if in_log and time.monotonic() >= self._logged_at + LOG_SECONDS:
                    self._logged_at = time.monotonic()
                    print(f"{title}: {2 * count} of {games} games", file=sys.stderr, flush=True)
                yield pair

    def _in_parallel(self, tasks: list["_Task"]) -> Generator[Pair, None, None]:
        """The answers, in the tasks' order. Closing the generator drops the rest."""
        self._pool = self._pool or Pool(functools.partial(_worker, self.game), _WORKER_DIED)
        self._pool.grow(min(self._workers, len(tasks)))
        futures = [self._pool.submit(task) for task in tasks]
        try:
            for future in futures:
                while wait([future], timeout=0.1).not_done:  # Windows cannot interrupt a wait
                    pass
                yield future.result()
        finally:
            if not all(future.done() for future in futures):
                self._close_pool()

    def _close_pool(self) -> None:
        pool, self._pool = self._pool, None
        if pool:
            pool.close(_GRACE_SECONDS)

    def _choose_openings(
        self, given: Sequence[Position], count: int, seed: int
    ) -> Sequence[Position | None]:
        if self.swap2:
            return [None] * count
        if given:
            return draw_openings(given, count, seed)
        return random_openings(self.game, count, seed)


class _Task(NamedTuple):
    specs: tuple[PlayerSpec, PlayerSpec]
    opening: Position | None  # None for swap2
    seed: int


@contextlib.contextmanager
def _table(game: Game) -> Iterator[Callable[[_Task], Pair]]:
    """Gives a function that plays pairs. A player keeps its seat until another needs it."""
    seats: dict[int, Player] = {}

    def play(task: _Task) -> Pair:
        for seat, spec in enumerate(task.specs):
            if seat in seats and seats[seat].spec != spec:
                seats.pop(seat).close()
            if seat not in seats:
                seats[seat] = open_player(spec, game)
        if task.opening is None:
            return play_swap2_pair(seats[0], seats[1], task.seed)
        return play_pair(seats[0], seats[1], task.opening, task.seed)

    try:
        yield play
    finally:
        for player in seats.values():
            player.close()


def _worker(game: Game) -> contextlib.AbstractContextManager[Callable[[_Task], Pair]]:
    compiled.silence()
    return _table(game)
