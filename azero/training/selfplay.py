"""Self-play: a net and a seed go in, and whole games come out, with their samples."""

import time
from collections import Counter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from azero.games.game import Game
from azero.games.position import Position
from azero.search.evaluator import Evaluator
from azero.search.forest import Forest, Settings
from azero.search.simulation import absorb
from azero.training import resources
from azero.training.openings import Openings, choose_openings
from azero.training.playing import PLY, GameBatch, advance, start_game
from azero.training.resources import microseconds_since
from azero.training.samples import Samples, origins_of, samples_of
from azero.training.targets import Played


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

    def new_forest(self, seed: tuple[int, ...]) -> Forest:
        return resources.self_play_forest(self.game, self.search, self.games, self.sims, seed)

    def cache_bytes(self) -> int:
        return resources.cache_bytes(self.game, self.games, self.sims) if self.cache else 0


class Games(NamedTuple):
    """`tally` counts simulations, evaluations, their batches, plies and each result.

    It also holds times, in microseconds. `total_us` is processor time, `net_us` is the part of that
    which the net took, and `wall_us` is the time that passed on the clock.
    """

    samples: Samples
    finals: list[Position]
    tally: Counter[str]
    origins: NDArray[np.int32]  # See `origins_of`. A game's number is its place in `finals`.


def play_games(settings: SelfPlay, evaluator: Evaluator, seed: tuple[int, ...]) -> Games:
    began, net_us, batches = time.thread_time(), 0, 0
    forest, games = settings.new_forest((*seed, 1)), new_game_batch(settings)
    context = evaluator.new_context(settings.games, settings.cache_bytes())
    rng = np.random.default_rng((*seed, 2))
    openings = choose_openings(settings.openings, settings.games, settings.game, rng)
    for number, opening in enumerate(openings):
        start_game(forest, games, number, opening)

    advance(forest, context, games)
    while forest.waiting.size[0]:  # Leaves are waiting for a net that takes them in batches.
        asked = time.thread_time()
        outputs = evaluator.answer(context)
        net_us, batches = net_us + microseconds_since(asked), batches + 1
        absorb(forest, outputs)
        advance(forest, context, games)

    played = finished_games(settings, games, forest.roots["ply"].tolist())
    tally, evaluations = played.tally, int(context.evaluations[0])
    tally.update(simulations=int(games.simulations[0]), evaluations=evaluations, batches=batches)
    if not evaluator.batch:
        net_us = resources.microseconds_for(evaluations, evaluator, played.samples.snapshots)
    total_us = microseconds_since(began)
    tally.update(net_us=min(net_us, total_us), total_us=total_us)
    return played


def finished_games(settings: SelfPlay, games: GameBatch, lengths: list[int]) -> Games:
    finals = [
        Position(settings.game, tuple(row[:length]))
        for row, length in zip(games.plies["move"].tolist(), lengths, strict=True)
    ]
    samples = samples_of(Played(finals, games.plies, games.policies, settings.value_blend))
    tally = Counter(str(final.winner) for final in finals)
    tally["plies"] = sum(lengths)
    return Games(samples, finals, tally, origins_of(games.plies))


def new_game_batch(settings: SelfPlay) -> GameBatch:
    game, count = settings.game, settings.games
    return GameBatch(
        settings.sims,
        float(settings.temperature),
        float(settings.final_temperature),
        game.cells**0.5,  # as in KataGo: the board's width
        np.zeros((count, game.max_plies), PLY),
        np.zeros((count, game.max_plies, game.actions), np.float32),
        np.zeros(count, np.bool_),
        np.zeros(1, np.int64),
    )
