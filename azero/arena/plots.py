"""Pictures of results. Shaded bands and whiskers are 95% intervals."""

import io
import itertools
import math
import re
import textwrap
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, MaxNLocator, StrMethodFormatter

from azero.arena.balance import Balance
from azero.arena.curves import Stage
from azero.arena.ladder import Climb
from azero.arena.ratings import Ratings
from azero.arena.results import MatchResult
from azero.support.errors import InputError
from azero.support.outputs import check_output, write_output
from azero.support.text import counted, printable

SUFFIXES = (".png", ".svg", ".pdf")
PANEL_WIDTH, PANEL_HEIGHT = 6.4, 4.2  # inches
LONGEST_LABEL = 48
_SHORT_LABEL = 16  # characters: two such labels fit side by side under a narrow figure
_LEGEND_LINE = 36  # characters, after which a label is wrapped
_RESULT_COLOURS = {"wins": "#2b6cb0", "draws": "#cfcbc4", "losses": "#c8501e"}


def check_plot_path(path: Path, overwrite: bool = False) -> None:
    """Refuse now a path that `save_plot` would refuse after the games are played."""
    if path.suffix.lower() not in SUFFIXES:
        name = printable(str(path))
        raise InputError(f"cannot draw to {name}: end the name with {' or '.join(SUFFIXES)}")
    check_output(path, overwrite)


def save_plot(figure: Figure, path: Path, overwrite: bool = False) -> None:
    write_output(path, plot_bytes(figure, path.suffix[1:].lower()), overwrite)


def plot_bytes(figure: Figure, kind: str) -> bytes:
    picture = io.BytesIO()
    with matplotlib.rc_context({"svg.fonttype": "none"}):  # An SVG's text can then be edited.
        figure.savefig(picture, format=kind, dpi=130, bbox_inches="tight")
    return picture.getvalue()


def ladder_plot(climbs: Sequence[Climb], title: str) -> Figure:
    """Score against the rollout budget."""
    figure, (axes,) = canvas(title)
    for climb in climbs:
        points = [(sims, m.score, m.score_low, m.score_high) for sims, m in climb.rungs.items()]
        _curve(axes, points, climb.label)
    axes.axhline(0.5, color="grey", linestyle="--", linewidth=1)
    axes.set(xscale="log", xlabel="rollout simulations a move", ylabel="score", ylim=(-0.02, 1.02))
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    add_legend(figure)
    return figure


def results_plot(matches: Sequence[MatchResult], title: str) -> Figure:
    """The wins, draws and losses of each match, with each colour."""
    figure, (axes,) = canvas(title, height=1.3 + 0.85 * len(matches))
    tallies = [tally for match in matches for tally in (match.as_black, match.as_white)]
    places, left = [2.8 * (bar // 2) + bar % 2 for bar in range(len(tallies))], [0] * len(tallies)
    for kind, colour in _RESULT_COLOURS.items():
        counts = [tally[kind] for tally in tallies]
        bars = axes.barh(places, counts, 0.85, left, color=colour, label=kind)
        texts = [str(count or "") for count in counts]
        axes.bar_label(bars, texts, label_type="center", color="k" if kind == "draws" else "w")
        left = [before + count for before, count in zip(left, counts, strict=True)]
    labels = [(f"vs {literal(m.opponent, 28)}\nas Black", "as White") for m in matches]
    axes.set_yticks(places, [label for pair in labels for label in pair])
    axes.invert_yaxis()
    axes.grid(False)
    axes.set(xlabel="games", xlim=(0, max(left)))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
    figure.legend(loc="outside lower center", ncols=len(_RESULT_COLOURS), frameon=False)
    return figure


def balance_plot(balances: Sequence[Balance]) -> Figure:
    """The first player's score against strength. One game alone also shows its first moves."""
    is_one = len(balances) == 1
    first_moves = balances[0].first_moves if is_one else []
    title = f"The balance of {balances[0].game}" if is_one else "Balance"
    figure, panels = canvas(title, panels=2 if first_moves else 1)
    labels = list(dict.fromkeys(each.label for one in balances for each in one.strengths[::-1]))
    for balance in balances:
        matches = {labels.index(label): match for label, match in balance.strengths[::-1]}
        points = [(x, m.score, m.score_low, m.score_high) for x, m in matches.items()]
        _curve(panels[0], points, "the first player's score" if is_one else balance.label)
        if is_one:
            draws = [match.draws / match.games for match in matches.values()]
            panels[0].plot(
                list(matches), draws, ":s", color="grey", markersize=4, label="the share of draws"
            )
    panels[0].set_xticks(range(len(labels)), [literal(label, _SHORT_LABEL) for label in labels])
    panels[0].set(
        xlabel="strength of both players", ylabel="the first player's score", ylim=(-0.02, 1.02)
    )
    if first_moves:
        scores = [each.match.score for each in first_moves]
        below = [each.match.score - each.match.score_low for each in first_moves]
        above = [each.match.score_high - each.match.score for each in first_moves]
        panels[1].errorbar(range(len(scores)), scores, [below, above], fmt="o", markersize=4)
        names = [literal(each.names[0], _SHORT_LABEL) for each in first_moves]
        is_crowded = sum(2 + len(name) for name in names) > _LEGEND_LINE * 1.5
        style: dict[str, Any] = {"rotation": 90, "fontsize": 8} if is_crowded else {}
        panels[1].set_xticks(range(len(names)), names, **style)
        panels[1].set(xlabel="first move, with its mirror images")
    for axes in panels:
        axes.axhline(0.5, color="grey", linestyle="--", linewidth=1)
    add_legend(figure)
    return figure


def loss_plot(runs: Mapping[str, Sequence[Mapping[str, float]]], head: str, timed: bool) -> Figure:
    """For each run's metrics. A single run also shows its loss on games not yet trained on."""
    step = "total/seconds" if timed else "cycle"
    figure, (axes,) = canvas(f"The {head}'s loss", height=3.2)
    groups = (
        {"loss": "training batches", "held_out": "new games"} if len(runs) == 1 else {"loss": ""}
    )
    for (name, rows), (group, label) in itertools.product(runs.items(), groups.items()):
        key = f"{group}/{head}"
        rows = [row for row in rows if {key, step} <= row.keys()]
        style: dict[str, Any] = {"alpha": 0.5, "zorder": 1} if group == "held_out" else {}
        x, y = ([row[column] for row in rows] for column in (step, key))
        shape = "-" if len(x) > 1 else "o"  # A line needs two points.
        axes.plot(x, y, shape, label=label or _legend_label(name), linewidth=1.2, **style)
    _label_training(axes, timed)
    add_legend(figure)
    return figure


def ratings_plot(ratings: Ratings, title: str) -> Figure:
    """Each player's rating, the strongest on top."""
    figure, (axes,) = canvas(title, height=max(2.5, 1.2 + 0.35 * len(ratings.names)))
    names = sorted(ratings.names, key=lambda name: ratings.of(name).elo)
    rated = [ratings.of(name) for name in names]
    errors = [rating.high - rating.elo for rating in rated]
    axes.errorbar([r.elo for r in rated], range(len(names)), xerr=errors, fmt="o", capsize=3)
    axes.set_yticks(range(len(names)), [literal(name) for name in names])
    axes.set(xlabel=_elo_label(ratings), ymargin=0.2)
    return figure


def training_plot(stages: Sequence[Stage], ratings: Ratings, title: str) -> Figure:
    """Strength against training, and against the net evaluations spent in self-play."""
    figure, (by_budget, by_work) = canvas(title, panels=2)
    _training_curves(by_budget, stages, ratings)
    _rating_curves(by_work, stages, ratings, lambda stage: stage.evaluations)
    by_budget.set(ylabel=_elo_label(ratings))
    by_work.set(xlabel="net evaluations in self-play")
    by_work.xaxis.set_major_formatter(EngFormatter(sep=""))
    add_legend(figure)
    return figure


def strength_plot(stages: Sequence[Stage], ratings: Ratings) -> Figure:
    """For ratings of nets alone, whose anchor is the earliest of them."""
    figure, (axes,) = canvas("Strength of the net alone")
    _training_curves(axes, stages, ratings)
    axes.set(ylabel="Elo above the earliest net")
    add_legend(figure)
    return figure


def _training_curves(axes: Axes, stages: Sequence[Stage], ratings: Ratings) -> None:
    """In the unit of the runs' budget. The seconds of a cycle depend on the machine's load."""
    timed = any(stage.timed for stage in stages)
    _rating_curves(axes, stages, ratings, lambda stage: stage.seconds if timed else stage.cycles)
    _label_training(axes, timed)


def _label_training(axes: Axes, timed: bool) -> None:
    axes.set(xlabel="training time (seconds)" if timed else "cycles of training")
    if not timed:
        axes.xaxis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10]))


def _rating_curves(
    axes: Axes, stages: Sequence[Stage], ratings: Ratings, cost: Callable[[Stage], float]
) -> None:
    for setting, group in itertools.groupby(stages, key=lambda stage: stage.setting):
        rated = [(stage, stage.rating(ratings)) for stage in group]
        most, fewest = (len(stage.nets) for stage, _ in (rated[0], rated[-1]))
        seeds = counted(most, "seed") + (f", and {fewest} at the end" if fewest < most else "")
        label = f"{setting} ({seeds})"
        _curve(axes, [(cost(stage), r.elo, r.low, r.high) for stage, r in rated], label)
    axes.axhline(0, color="grey", linestyle="--", linewidth=1)


def canvas(title: str, panels: int = 1, height: float = PANEL_HEIGHT) -> tuple[Figure, list[Axes]]:
    figure = Figure(figsize=(PANEL_WIDTH * panels**0.75, height), layout="constrained")
    figure.suptitle(literal(title, longest=64))
    row = list(figure.subplots(1, panels, sharey=True, squeeze=False)[0])
    for axes in row:
        axes.grid(alpha=0.3)
        axes.spines[["top", "right"]].set_visible(False)
    return figure, row


def add_legend(figure: Figure) -> None:
    """Below the panels, where it hides no curve. The figure grows to make room."""
    lines, labels = figure.axes[0].get_legend_handles_labels()
    width = _LEGEND_LINE * len(figure.axes)
    columns = 2 if max(map(len, labels)) <= _SHORT_LABEL * len(figure.axes) else 1
    labels = [textwrap.fill(label, width, break_on_hyphens=False) for label in labels]
    figure.legend(lines, labels, loc="outside lower center", ncols=columns, frameon=False)
    rows = sum(1 + label.count("\n") for label in labels)
    figure.set_figheight(figure.get_figheight() + 0.22 * math.ceil(rows / columns))


def _legend_label(text: str) -> str:
    """It is wrapped and not shortened, since any character may be what tells two settings apart."""
    return literal(re.sub(r",(?=[\w.]+=)", ", ", text), longest=8 * _LEGEND_LINE)


def _curve(axes: Axes, points: Sequence[tuple[float, float, float, float]], label: str) -> None:
    x, y, low, high = zip(*points, strict=True)
    (line,) = axes.plot(x, y, marker="o", markersize=4, label=_legend_label(label))
    axes.fill_between(x, low, high, color=line.get_color(), alpha=0.15, linewidth=0)
    if len(points) == 1:  # a band needs two points
        axes.vlines(x, low, high, color=line.get_color())


def _elo_label(ratings: Ratings) -> str:
    return f"Elo relative to {literal(ratings.names[0], 36)}"  # it must fit a figure's height


def literal(text: str, longest: int = LONGEST_LABEL) -> str:
    """`text` as it is written, and not as Matplotlib would read it.

    There `$` starts a formula, a leading `_` hides a label, and what the font lacks is a box.
    """
    glyphs = font_manager.get_font(font_manager.findfont("DejaVu Sans")).get_charmap()
    text = "".join(c if ord(c) in glyphs else ascii(c)[1:-1] for c in printable(text))
    if len(text) > longest:
        text = f"{text[: longest // 3]}…{text[-2 * longest // 3 :]}"
    return (f" {text}" if text.startswith("_") else text).replace("$", r"\$")
