"""Reads a run or a sweep, and plays the matches that its report shows."""

import contextlib
import os
import sys
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from azero.arena import curves, report
from azero.arena.balance import measure_balance
from azero.arena.curves import Stage
from azero.arena.ladder import LADDER_GAMES, climb_ladder
from azero.arena.match import Arena, Pairing
from azero.arena.ratings import Ratings, rate
from azero.arena.shelf import Shelf
from azero.games.position import Position
from azero.players.built_in import choose_game, load_net
from azero.players.net_player import NetPlayer
from azero.players.spec import PlayerSpec
from azero.runs.commands import as_argument
from azero.runs.verdict import OPTIONS, Verdict, judge, net_at_half
from azero.store.layout import is_run, read_metrics, sweep_runs
from azero.store.run_file import read_run_file
from azero.study.steps import positions_along
from azero.support.errors import InputError
from azero.support.text import printable

CLIMB_SECONDS = 45  # for each of the ladder's two climbs
_RATED_GAMES = 1200  # about, against the anchor in all; a large sweep gets shorter matches
_DOUBLING_FACTOR = 5  # The verdict's match has this many times the games of any other.
_NEW_MATCH = "This report played a new match, so its verdict may differ from training's."
_BALANCE_SIMS, _FIRST_MOVES_SECONDS = 100, 30
_STEPS = 4
_SHOWN_SHARES = (0.05, 0.15, 0.3, 0.6)  # of the sample game: the positions whose policy is drawn


class Choices(NamedTuple):
    folder: Path
    out: Path
    game: str | None
    games: int | None
    seed: int


class Run(NamedTuple):
    name: str
    record: dict[str, Any]  # its run.json
    metrics: list[dict[str, float]]


class Findings:
    """All that a report shows. Making one plays the matches, which takes a minute or two."""

    def __init__(self, choices: Choices, workers: int | None) -> None:
        folder = choices.folder
        self.choices, self.is_sweep, self.runs = choices, not is_run(folder), _read_runs(folder)
        self.games = LADDER_GAMES if choices.games is None else choices.games  # for each rung
        with contextlib.closing(Shelf()) as shelf:
            alone = PlayerSpec("net", as_argument(folder), {"sims": "0"})
            self.stages = curves.stages_of(alone, shelf)
            nets = curves.by_training(self.stages)
            self.game = choose_game(nets, choices.game, None)
            with Arena(self.game, workers=workers, progress=True) as arena:
                _announce(1, "strength against training")
                self._rate(arena, nets)
                _announce(2, "the ladder against rollout MCTS, and the verdict")
                self._test_the_best(arena)
                _announce(3, "the game's balance")
                self._balance(arena)
            _announce(4, "the figures")
            # The first game against the highest rung is shown, however it ended.
            self.hardest = self.climbs[-1].rungs[max(self.climbs[-1].rungs)]
            player = NetPlayer(self.best, self.game, load_net(self.best))
            self.policies = _policies(player, self.hardest.results[0].final)

    def _rate(self, arena: Arena, nets: list[PlayerSpec]) -> None:
        """There are no ratings if only one net has been saved."""
        self.rating_games = min(self.games, 2 * max(1, _RATED_GAMES // len(nets) // 2))
        self.ratings: Ratings | None = None
        self.stage_rows: list[report.Row] = []
        if len(nets) > 1:
            self.ratings = rate(arena, nets, nets[0], self.rating_games, self.choices.seed)
            pooled = len(self.runs) > 1
            self.stage_rows = report.stage_rows(arena, self.stages, self.ratings, pooled)

    def _test_the_best(self, arena: Arena) -> None:
        """The best run climbs the ladder, and gets the verdict."""
        last, seed = _best_stage(self.stages, self.ratings).nets[0].player, self.choices.seed
        self.best = replace(last, who=as_argument(Path(last.who).parent.parent), written={})
        self.climbs = list(climb_ladder(arena, self.best, self.games, seed, CLIMB_SECONDS))
        self.ladder_rows = [report.climb_rows(arena, climb) for climb in self.climbs]
        self.ladder_traits = report.ladder_traits(arena, self.climbs[-1])
        self.verdict = _verdict(arena, self.best, _DOUBLING_FACTOR * self.games, seed)

    def _balance(self, arena: Arena) -> None:
        self.balanced_by = self.best.with_options(sims=_BALANCE_SIMS)
        name, seed = str(self.game), self.choices.seed
        self.balance = measure_balance(
            arena, self.balanced_by, self.games, seed, name, _FIRST_MOVES_SECONDS
        )


def _read_runs(folder: Path) -> list[Run]:
    folders = [folder] if is_run(folder) else sweep_runs(folder) if os.path.isdir(folder) else []
    if not folders:
        raise InputError(f"{printable(str(folder))} is neither a run's folder nor a sweep's")
    return [Run(each.name, read_run_file(each), read_metrics(each)) for each in folders]


def _announce(step: int, what: str) -> None:
    print(f"Step {step} of {_STEPS}: {what}", file=sys.stderr, flush=True)


def _best_stage(stages: list[Stage], ratings: Ratings | None) -> Stage:
    """The last of the setting that ends highest. Its first seed is used, and not its luckiest."""
    ends = {stage.setting: stage for stage in stages}.values()
    return max(ends, key=lambda stage: stage.rating(ratings).elo if ratings else 0)


def _verdict(arena: Arena, run: PlayerSpec, games: int, seed: int) -> Verdict:
    folder, match = Path(run.who), None
    rows = read_metrics(folder)
    if half := net_at_half(folder, rows):
        earlier = PlayerSpec("net", str(half.path), OPTIONS)
        match = arena.play(Pairing(run.with_options(**OPTIONS), earlier, seed), games)
    verdict = judge(folder, arena.game, read_run_file(folder), rows, match)
    return verdict._replace(gain=f"{_NEW_MATCH} {verdict.gain}") if match else verdict


def _policies(player: NetPlayer, end: Position) -> list[tuple[Position, dict[int, float]]]:
    choices = [each for each in positions_along(Position(end.game), end.moves) if not each.chances]
    shares = _SHOWN_SHARES if choices else ()
    positions = dict.fromkeys(choices[int(share * len(choices))] for share in shares)
    return [(position, player.judge(position)[0]) for position in positions]
