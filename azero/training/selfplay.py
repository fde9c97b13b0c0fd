"""Self-play: a net and a seed go in, and whole games come out, with their samples."""

import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from azero.games.board import Snapshots
from azero.games.game import Game
from azero.games.position import Position
from azero.games.snapshots import encode
from azero.jit.compiled import Struct
from azero.search.evaluator import Evaluator, Outputs
from azero.search.forest import Forest, Settings, interrupted_at, new_forest
from azero.search.own.hooks import Hooks
from azero.search.simulation import absorb
from azero.support.user_code import UserCode
from azero.training.openings import Opening, Openings, choose_openings
from azero.training.playing import PLY, GameBatch, advance, start_game
from azero.training.samples import Samples, origins_of, samples_of
from azero.training.targets import Played

# A cache holds this many searches of each game. A larger one costs more in misses than it saves.
_CACHED_SEARCHES, _MAX_CACHE_BYTES = 12, 256 << 20
_KEPT_SEARCHES = 4  # a tree that is reused has room for this many
_TIMED_POSITIONS = 128


class SelfPlay(NamedTuple):
    """Its settings."""

    game: Game
    games: int  # that are played side by side
    sims: int  # for each move
    search: Settings
    cache: bool  # whether to remember the answers of a net that takes batches
    openings: Openings
    temperature: float  # see `GameBatch` for these two
    final_temperature: float
    value_blend: float  # see `targets.results`
    rules: UserCode | None = None  # a file whose `score` takes the place of the selection rule


class Games(NamedTuple):
    """`tally` counts simulations, evaluations, their batches, plies and each result.

    It also holds times, in microseconds. `total_us` is processor time, `net_us` is the part of that
    which the net took, and `wall_us` is the time that passed on the clock.
    """

    samples: Samples
    finals: list[Position]
    tally: Counter[str]
    origins: NDArray[np.int32]  # See `origins_of`. A game's number is its place in `finals`.


class Finished(NamedTuple):
    """Games that have left a table together, with what the search found at each move."""

    lengths: NDArray[np.int32]  # [games]
    plies: Struct  # [games, the longest game's plies] of `PLY`
    policies: NDArray[np.float32]  # [games, the same, actions]


class Table:
    """The games that one thread plays side by side. Each has a *seat*, with a tree of its own."""

    def __init__(self, settings: SelfPlay, evaluator: Evaluator, seed: tuple[int, ...]) -> None:
        game, seats, sims = settings.game, settings.games, settings.sims
        self._game, self._hooks = game, Hooks(game, settings.rules)
        self.forest = _forest_for(settings, self._hooks.for_a_net(settings.search), seed)
        cache_bytes = min(_CACHED_SEARCHES * seats * sims * 4 * game.cells, _MAX_CACHE_BYTES)
        self.context = evaluator.new_context(seats, cache_bytes if settings.cache else 0)
        self.games = new_game_batch(settings, seats, game.max_plies)
        self._is_taken = np.zeros(seats, np.bool_)
        self.games.over[:] = True  # so that `advance` passes over the empty seats
        self._lengths = self.forest.roots["ply"]  # a view, which follows the boards
        self._empty_board = game.backend.new_boards(1)[0]

    def start(self, seats: Iterable[int], openings: Iterator[Opening]) -> None:
        """Start a game in each of those seats."""
        for seat, opening in zip(seats, openings, strict=False):
            self.games.over[seat], self._is_taken[seat] = False, True
            if length := self._lengths[seat]:  # of the game that was here before
                self.forest.roots[seat] = self._empty_board
                self.games.plies[seat, :length] = self.games.policies[seat, :length] = 0
            start_game(self.forest, self.games, seat, opening)

    def step(self, outputs: Outputs) -> None:
        """Take the net's outputs for the waiting leaves, and play until each game waits again."""
        if len(outputs):
            absorb(self.forest, outputs)
        with self._hooks.in_use(self.forest.rng, int(self.games.simulations[0]), self._leaf):
            advance(self.forest, self.context, self.games)

    def _leaf(self) -> Position:
        seat, line = interrupted_at(self.forest, 0)
        moves = self.games.plies["move"][seat, : self._lengths[seat]].tolist()
        return Position(self._game, (*moves, *line))

    def replace_finished(self, openings: Iterator[Opening] | None) -> Finished | None:
        """Without `openings` nobody needs a seat, so the games stay until all have ended."""
        games, (seats,) = self.games, (self.games.over & self._is_taken).nonzero()
        if not len(seats) or not (openings or games.over.all()):
            return None
        lengths, self._is_taken[seats] = self._lengths[seats], False
        played = seats, slice(lengths.max())
        finished = Finished(lengths, games.plies[played], games.policies[played])
        if openings:
            self.start(seats, openings)
        return finished


def play_games(settings: SelfPlay, evaluator: Evaluator, seed: tuple[int, ...]) -> Games:
    """One game in each seat of a new table, on this thread."""
    began, table = time.thread_time(), Table(settings, evaluator, (*seed, 1))
    rng = np.random.default_rng((*seed, 2))
    openings = iter(choose_openings(settings.openings, settings.games, settings.game, rng))
    table.start(range(settings.games), openings)

    def step(tally: Counter[str]) -> None:
        asked, outputs = time.thread_time(), evaluator.answer(table.context)
        tally["net_us"] += microseconds_since(asked)
        tally["batches"] += len(outputs) > 0
        table.step(outputs)

    played = play_until(settings.games, settings, [table], None, step)
    tally = played.tally
    if not evaluator.batch:
        snapshots = played.samples.snapshots
        tally["net_us"] = _microseconds_for(tally["evaluations"], evaluator, snapshots)
    tally["total_us"] = microseconds_since(began)
    tally["net_us"] = min(tally["net_us"], tally["total_us"])
    return played


def play_until(
    count: int,
    settings: SelfPlay,
    tables: Sequence[Table],
    openings: Iterator[Opening] | None,
    step: Callable[[Counter[str]], None],
) -> Games:
    """The self-play loop. `step` asks the net, steps every table, and tallies what that took."""
    finished: list[Finished] = []
    tally = Counter[str]()
    while count > 0:
        step(tally)
        for table in tables:
            if ended := table.replace_finished(openings):
                finished.append(ended)
                count -= len(ended.lengths)
    for table in tables:
        simulations, evaluations = table.games.simulations, table.context.evaluations
        tally.update(simulations=int(simulations[0]), evaluations=int(evaluations[0]))
        simulations[0] = evaluations[0] = 0
    return _as_games(settings, finished, tally)


def _as_games(settings: SelfPlay, finished: list[Finished], tally: Counter[str]) -> Games:
    lengths = np.concatenate([ended.lengths for ended in finished])
    games, first = new_game_batch(settings, len(lengths), lengths.max()), 0
    for _, plies, policies in finished:
        played = np.s_[first : first + len(plies), : plies.shape[1]]
        games.plies[played], games.policies[played] = plies, policies
        first += len(plies)
    finals = [
        Position(settings.game, tuple(moves[:length]))
        for moves, length in zip(games.plies["move"].tolist(), lengths.tolist(), strict=True)
    ]
    samples = samples_of(Played(finals, games.plies, games.policies, settings.value_blend))
    tally.update(str(final.winner) for final in finals)
    tally["plies"] = int(lengths.sum())
    return Games(samples, finals, tally, origins_of(games.plies))


def new_game_batch(settings: SelfPlay, count: int, plies: int) -> GameBatch:
    game = settings.game
    return GameBatch(
        settings.sims,
        float(settings.temperature),
        float(settings.final_temperature),
        game.cells**0.5,  # as in KataGo: the board's width
        np.zeros((count, plies), PLY),
        np.zeros((count, plies, game.actions), np.float32),
        np.zeros(count, np.bool_),
        np.zeros(1, np.int64),
    )


def _forest_for(settings: SelfPlay, search: Settings, seed: tuple[int, ...]) -> Forest:
    """A tree for each game."""
    game, is_reused = settings.game, search.transpositions
    # A search goes on past its budget while every move tried loses.
    evaluations = (settings.sims + 32) * (_KEPT_SEARCHES if is_reused else 1)
    nodes_a_leaf = 4 if is_reused else 16  # with the forced moves that lead to it
    return new_forest(
        game,
        search,
        trees=settings.games,
        nodes=nodes_a_leaf * evaluations + game.max_plies,
        edges=(evaluations + 2) * max(game.actions, nodes_a_leaf),
        batch=settings.games,
        seed=seed,
    )


def microseconds_since(began: float) -> int:
    return round(1e6 * (time.thread_time() - began))


def _microseconds_for(evaluations: int, evaluator: Evaluator, snapshots: Snapshots) -> int:
    """An estimate from a sample, for a net that spends its time inside the compiled search."""
    game, sample = evaluator.game, snapshots[:_TIMED_POSITIONS]
    if not len(sample):  # Chance alone has ended every game.
        return 0
    began = time.thread_time()
    encode(game, sample, game.planes(False))
    setting_up = microseconds_since(began)  # `judge` sets up each board too, and a search does not
    began = time.thread_time()
    evaluator.judge(sample)
    return max(0, microseconds_since(began) - setting_up) * evaluations // len(sample)
