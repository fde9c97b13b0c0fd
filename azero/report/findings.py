"""Reads a run or a sweep, and plays the matches that its report shows."""

import contextlib
import os
import sys
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from azero.arena import curves, report
from azero.arena.curves import Stage
from azero.arena.ladder import LADDER_GAMES, Climb, climb_ladder
from azero.arena.match import Arena, Pairing
from azero.arena.ratings import Ratings, rate
from azero.arena.results import MatchResult
from azero.arena.shelf import Shelf
from azero.games.game import Game
from azero.games.position import Position
from azero.players.built_in import choose_game, load_net
from azero.players.net_player import NetPlayer
from azero.players.spec import PlayerSpec
from azero.runs.commands import as_argument
from azero.runs.verdict import OPTIONS, Verdict, judge, net_at_half
from azero.store.layout import is_run, read_metrics, sweep_runs
from azero.store.run_file import read_run_file
from azero.support.errors import InputError
from azero.support.text import printable

CLIMB_SECONDS = 45  # for each of the ladder's two climbs
_RATED_GAMES = 1200  # about, against the anchor in all; a large sweep gets shorter matches
_DOUBLING_FACTOR = 5  # The verdict's match has this many times the games of any other.
_NEW_MATCH = "This report played a new match, so its verdict may differ from training's."
_STEPS = 3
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


@dataclass(frozen=True)
class Findings:
    choices: Choices
    game: Game
    games: int  # in each of the ladder's matches
    rating_games: int
    runs: list[Run]
    stages: list[Stage]
    ratings: Ratings | None  # None if only one net has been saved
    stage_rows: list[report.Row]
    best: PlayerSpec  # the run that climbs the ladder
    climbs: list[Climb]
    ladder_rows: list[list[report.Row]]  # for each climb
    hardest: MatchResult  # against the highest rung. Its first game is shown, however it ended
    policies: list[tuple[Position, dict[int, float]]]
    verdict: Verdict  # on the run of `best`

    @property
    def is_sweep(self) -> bool:
        return not is_run(self.choices.folder)


def gather(choices: Choices, workers: int | None) -> Findings:
    folder, seed = choices.folder, choices.seed
    folders = [folder] if is_run(folder) else sweep_runs(folder) if os.path.isdir(folder) else []
    if not folders:
        raise InputError(f"{printable(str(folder))} is neither a run's folder nor a sweep's")
    runs = [Run(each.name, read_run_file(each), read_metrics(each)) for each in folders]
    games = LADDER_GAMES if choices.games is None else choices.games
    with contextlib.closing(Shelf()) as shelf:
        stages = curves.stages_of(PlayerSpec("net", as_argument(folder), {"sims": "0"}), shelf)
        nets = curves.by_training(stages)
        rating_games = min(games, 2 * max(1, _RATED_GAMES // len(nets) // 2))
        game = choose_game(nets, choices.game, None)
        with Arena(game, workers=workers, progress=True) as arena:
            _announce(1, "strength against training")
            ratings = rate(arena, nets, nets[0], rating_games, seed) if len(nets) > 1 else None
            rows = report.stage_rows(arena, stages, ratings, len(runs) > 1) if ratings else []
            _announce(2, "the ladder against rollout MCTS, and the verdict")
            last = _best_stage(stages, ratings).nets[0].player
            best = replace(last, who=as_argument(Path(last.who).parent.parent), written={})
            climbs = list(climb_ladder(arena, best, games, seed, CLIMB_SECONDS))
            ladder_rows = [report.climb_rows(arena, climb) for climb in climbs]
            verdict = _verdict(arena, best, _DOUBLING_FACTOR * games, seed)
        _announce(3, "the figures")
        hardest = climbs[-1].rungs[max(climbs[-1].rungs)]
        policies = _policies(NetPlayer(best, game, load_net(best)), hardest.results[0].final)
    return Findings(
        choices,
        game,
        games,
        rating_games,
        runs,
        stages,
        ratings,
        rows,
        best,
        climbs,
        ladder_rows,
        hardest,
        policies,
        verdict,
    )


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
    plies = dict.fromkeys(int(share * len(end.moves)) for share in _SHOWN_SHARES)
    positions = [Position(end.game, end.moves[:ply]) for ply in plies]
    return [(position, player.judge(position)[0]) for position in positions]
