"""Should this run train longer? Its last doubling of training tells, unless something is wrong."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import fmean, median, stdev
from typing import Any, NamedTuple

from azero.arena.results import MatchResult
from azero.arena.statistics import ELO_PER_LOGIT, expected_score, logit
from azero.games.catalog import game_flags
from azero.games.game import Game
from azero.nets.finding import is_whole
from azero.runs.commands import as_argument, training_on
from azero.store.layout import NETS, by_cycle
from azero.support.system import command_line
from azero.support.text import printable

OPTIONS = {"sims": "50", "tactics": "on"}  # of both nets, in the match
SMALL_GAIN = 30  # Elo. A doubling that surely gained less has not paid.
LONGER_MATCH = 2000  # games
_TRAINING = "total/positions"  # Seconds would depend on the machine's load.
_NEAR_HALF = 0.2  # The earlier net has between 0.3 and 0.7 of the run's training.

# For finding faults in a run's metrics.
LOWER_THE_RATE = "Start a new run with a lower learner.rate."
_FEWEST_CYCLES = 8  # to judge by
_GUESSING = math.log(3)  # the value loss of a net that knows nothing
_MARGIN = 0.2  # by which a loss must be too high. A healthy run's `held_out/gap` is below 0.1.
_LEARNED = 0.85  # A policy loss below this share of the first one has clearly fallen.
_FEW_GAMES, _FEW_SHARE = 12, 0.25  # A collapsed cycle's distinct games are below both.

Rows = Sequence[Mapping[str, float]]


class Verdict(NamedTuple):
    finding: str
    remedy: str = ""
    command: str = ""  # that the remedy leads up to
    gain: str = ""  # what the last doubling gained, if that could be measured

    def __str__(self) -> str:
        lines = [self.gain, f"{self.finding} {self.remedy}", f"  {printable(self.command)}"]
        return "\n".join(line.rstrip() for line in lines if line.strip())


class Half(NamedTuple):
    path: Path
    cycle: int


def net_at_half(folder: Path, rows: Rows) -> Half | None:
    """The saved net that had about half of the run's positions, if there is one."""
    nets, counted = by_cycle(folder / NETS), [row for row in rows if _TRAINING in row]
    total = counted[-1][_TRAINING] if counted else 0
    for row in sorted(counted, key=lambda row: abs(row[_TRAINING] - total / 2)):
        path = nets.get(cycle := int(row["cycle"]))
        if abs(row[_TRAINING] - total / 2) <= _NEAR_HALF * total and path and is_whole(path):
            return Half(path, cycle)
    return None


def judge(
    folder: Path, game: Game, record: dict[str, Any], rows: Rows, match: MatchResult | None
) -> Verdict:
    """`match` is that of the last net against `net_at_half`. `record` is the run's run.json."""
    half, fault = net_at_half(folder, rows), trouble(rows)
    doubled = training_on(folder, game, record["config"], _doubled(record["config"], rows))
    if not (match and half):
        finding = "The run is too short to tell whether it is still improving."
        return fault or Verdict(finding, "Try it for longer:", doubled)
    if fault:
        verdict = fault
    elif rows[-1].get("accuracy/optimal_moves") == 1:
        verdict = Verdict("It plays perfectly, so there is nothing left to learn.")
    elif match.score_high < 0.5:
        verdict = Verdict("It has got weaker.", LOWER_THE_RATE)
    elif match.score_high < expected_score(SMALL_GAIN):
        verdict = Verdict(
            "It has stopped improving, or nearly.", "More training is unlikely to pay."
        )
    elif match.score_low > 0.5:
        verdict = Verdict("It is still improving.", "Train on:", doubled)
    else:
        finding = "That cannot tell whether it is still improving."
        verdict = Verdict(finding, "Play a longer match:", _longer_match(folder, half.path, game))
    period = f"Training from cycle {half.cycle:,} to {rows[-1]['cycle']:,}"
    return verdict._replace(gain=f"{period} {_gain(match)}.")


def _gain(match: MatchResult) -> str:
    scores = (match.score, match.score_low, match.score_high)
    elo, low, high = (round(ELO_PER_LOGIT * logit(score)) for score in scores)
    if match.score == 1:
        return f"gained at least {low:+} Elo, winning all {match.games} games"
    if match.score == 0:
        return f"gained at most {high:+} Elo, losing all {match.games} games"
    return f"gained {elo:+} Elo (95% interval {low:+} to {high:+}, {match.games} games)"


def _longer_match(folder: Path, earlier: Path, game: Game) -> str:
    options = ",".join(f"{key}={value}" for key, value in OPTIONS.items())
    new, old = (f"{as_argument(path)}:{options}" for path in (folder, earlier))
    flags = [*game_flags(game), "--games", LONGER_MATCH]
    return command_line("azero", "eval", new, "--vs", old, *flags)


def _doubled(config: dict[str, Any], rows: Rows) -> str:
    """The budget that trains as long again."""
    if config["iterations"]:
        return f"iterations={2 * config['iterations']}"
    minutes, trained = 2 * config["minutes"], rows[-1].get("total/seconds", 0) / 60 if rows else 0
    if minutes < 1.6 * trained:  # A long cycle went far beyond the budget.
        minutes = float(f"{2 * trained:.2g}")
    return f"minutes={minutes:g}"


def trouble(rows: Rows) -> Verdict | None:
    """The worst fault that more training would not mend, if there is any."""
    rows = [row for row in rows if "held_out/gap" in row]  # An older run may lack it.
    if len(rows) < _FEWEST_CYCLES:
        return None
    if _has_diverged(rows):
        return Verdict("The loss has diverged.", LOWER_THE_RATE)
    recent = rows[len(rows) // 2 :]
    share = median(row.get("self_play/distinct_games", 1) for row in recent)
    if share < _FEW_SHARE and share * recent[-1]["sizes/games"] < _FEW_GAMES:
        remedy = "Raise selfplay.opening_stones, unless the game has no more to offer."
        return Verdict("Self-play has collapsed: it repeats a few games.", remedy)
    gaps = [row["held_out/gap"] for row in recent]
    capped = [min(gap, _GUESSING) for gap in gaps]  # or one huge gap would pass all off as noise
    if fmean(capped) > max(_MARGIN, 2 * stdev(capped) / math.sqrt(len(gaps))):
        finding = f"The net is overfitting: its loss is {fmean(gaps):.2f} higher on new games."
        if rows[-1]["total/games"]:
            return Verdict(finding, "Lower learner.reuse, or raise recipe.value_blend.")
        return Verdict(finding, "Train for less time, or on more data.")
    return None


def _has_diverged(rows: Rows) -> bool:
    """A net that has blown up is often left dead, with the losses of one that only guesses."""
    quarters = [rows[len(rows) * n // 4 : len(rows) * (n + 1) // 4] for n in range(4)]
    value, policy, least = (
        [fmean(row[key] for row in quarter) for quarter in quarters]
        for key in ("loss/value", "loss/policy", "loss/target_entropy")
    )
    blown_up = [loss > _GUESSING + _MARGIN for loss in value]
    has_learned = policy[-1] < _LEARNED * rows[0]["held_out/policy"]
    misses = [loss - entropy for loss, entropy in zip(policy, least, strict=True)]
    has_forgotten = misses[-1] > 2 * min(misses) + _MARGIN
    return blown_up[-1] or (any(blown_up) and not has_learned) or has_forgotten
