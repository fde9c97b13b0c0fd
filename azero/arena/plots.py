"""Pictures of results. Shaded bands and whiskers are 95% intervals."""

import io
import itertools
import math
import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, MaxNLocator, StrMethodFormatter

from azero.arena.curves import Stage
from azero.arena.ladder import Climb
from azero.arena.ratings import Ratings
from azero.arena.results import MatchResult
from azero.errors import InputError
from azero.formats.text import counted, printable
from azero.system import write_atomically

SUFFIXES = (".png", ".svg", ".pdf")
PANEL_INCHES = (6.4, 4.2)
LONGEST_LABEL = 48


def check_plot_path(path: Path) -> None:
    """Refuse now a path that `save_plot` would refuse after the games are played."""
    name = printable(str(path))
    if path.suffix.lower() not in SUFFIXES:
        raise InputError(f"cannot draw to {name}: end the name with {' or '.join(SUFFIXES)}")
    if os.path.isdir(path) or not (os.path.isdir(path.parent) and os.access(path.parent, os.W_OK)):
        raise InputError(f"cannot write {name}: name a file in a folder that exists and is yours")


def save_plot(figure: Figure, path: Path) -> None:
    picture = io.BytesIO()
    figure.savefig(picture, format=path.suffix[1:].lower(), dpi=130)
    try:
        write_atomically(path, picture.getvalue())
    except OSError as error:
        raise InputError(f"cannot write {printable(str(path))}: {error.strerror}") from None


def ladder_plot(climbs: Sequence[Climb], title: str) -> Figure:
    """Score against the rollout budget."""
    figure, (axes,) = _figure(title, panels=1)
    for climb in climbs:
        points = [(sims, m.score, m.score_low, m.score_high) for sims, m in climb.rungs.items()]
        _curve(axes, points, climb.label)
    axes.axhline(0.5, color="grey", linestyle="--", linewidth=1)
    axes.set(xscale="log", xlabel="rollout simulations a move", ylabel="score", ylim=(-0.02, 1.02))
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    _legend(figure)
    return figure


def win_rate_plot(scores: Mapping[str, Sequence[float]], title: str) -> Figure:
    """The share of games won so far, against games played, for each named list of scores."""
    figure, (axes,) = _figure(title, panels=1)
    for name, results in scores.items():
        played = range(1, len(results) + 1)
        wins = itertools.accumulate(score == 1 for score in results)
        rates = [won / games for won, games in zip(wins, played, strict=True)]
        axes.plot(played, rates, label=_plain(name))
    axes.set(xlabel="games played", ylabel="cumulative win rate", ylim=(-0.02, 1.02))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
    _legend(figure)
    return figure


def match_plot(matches: Sequence[MatchResult]) -> Figure:
    scores = {f"vs {m.opponent}": [result.score for result in m.results] for m in matches}
    return win_rate_plot(scores, matches[0].player)


def ratings_plot(ratings: Ratings, title: str) -> Figure:
    """Each player's rating, the strongest on top."""
    figure, (axes,) = _figure(title, panels=1)
    figure.set_figheight(max(2.5, 1.2 + 0.35 * len(ratings.names)))
    names = sorted(ratings.names, key=lambda name: ratings.of(name).elo)
    rated = [ratings.of(name) for name in names]
    errors = [rating.high - rating.elo for rating in rated]
    axes.errorbar([r.elo for r in rated], range(len(names)), xerr=errors, fmt="o", capsize=3)
    axes.set_yticks(range(len(names)), [_plain(name) for name in names])
    axes.set(xlabel=_elo_label(ratings), ymargin=0.2)
    return figure


def training_plot(stages: Sequence[Stage], ratings: Ratings, title: str) -> Figure:
    """Strength against training time, and against the net evaluations spent in self-play."""
    figure, (by_time, by_work) = _figure(title, panels=2)
    for setting, group in itertools.groupby(stages, key=lambda stage: stage.setting):
        rated = [(stage, stage.rating(ratings)) for stage in group]
        seeds = len(rated[0][0].nets)
        label = f"{setting} ({counted(seeds, 'seed')})"
        _curve(by_time, [(s.seconds, r.elo, r.low, r.high) for s, r in rated], label)
        _curve(by_work, [(s.evaluations, r.elo, r.low, r.high) for s, r in rated], label)
    for axes in (by_time, by_work):
        axes.axhline(0, color="grey", linestyle="--", linewidth=1)
    by_time.set(xlabel="training time (seconds)", ylabel=_elo_label(ratings))
    by_work.set(xlabel="net evaluations in self-play")
    by_work.xaxis.set_major_formatter(EngFormatter(sep=""))
    _legend(figure)
    return figure


def _figure(title: str, panels: int) -> tuple[Figure, list[Axes]]:
    width, height = PANEL_INCHES
    figure = Figure(figsize=(width * panels**0.75, height), layout="constrained")
    figure.suptitle(_plain(title, longest=64))
    row = list(figure.subplots(1, panels, sharey=True, squeeze=False)[0])
    for axes in row:
        axes.grid(alpha=0.3)
        axes.spines[["top", "right"]].set_visible(False)
    return figure, row


def _legend(figure: Figure) -> None:
    """Below the panels, where it hides no curve. The figure grows to make room."""
    lines, labels = figure.axes[0].get_legend_handles_labels()
    columns = 2 if max(map(len, labels)) <= 28 * len(figure.axes) else 1
    figure.legend(lines, labels, loc="outside lower center", ncols=columns, frameon=False)
    figure.set_figheight(figure.get_figheight() + 0.22 * math.ceil(len(labels) / columns))


def _curve(axes: Axes, points: Sequence[tuple[float, float, float, float]], label: str) -> None:
    x, y, low, high = zip(*points, strict=True)
    (line,) = axes.plot(x, y, marker="o", markersize=4, label=_plain(label))
    axes.fill_between(x, low, high, color=line.get_color(), alpha=0.15, linewidth=0)
    if len(points) == 1:  # a band needs two points
        axes.vlines(x, low, high, color=line.get_color())


def _elo_label(ratings: Ratings) -> str:
    return f"Elo relative to {_plain(ratings.names[0], 36)}"  # it must fit a figure's height


def _plain(text: str, longest: int = LONGEST_LABEL) -> str:
    """`text` as it is written, and not as Matplotlib would read it.

    There `$` starts a formula, a leading `_` hides a label, and what the font lacks is a box.
    """
    glyphs = font_manager.get_font(font_manager.findfont("DejaVu Sans")).get_charmap()
    text = "".join(c if ord(c) in glyphs else ascii(c)[1:-1] for c in printable(text))
    if len(text) > longest:
        text = f"{text[: longest // 3]}…{text[-2 * longest // 3 :]}"
    return (f" {text}" if text.startswith("_") else text).replace("$", r"\$")
