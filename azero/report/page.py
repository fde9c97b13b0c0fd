"""Lays a report's findings out as one HTML file, with every figure inside it."""

import base64
import json
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import jinja2
from matplotlib.figure import Figure

from azero import __version__
from azero.arena import plots, report
from azero.games.drawing import board_svg
from azero.games.game import COLOURS
from azero.games.position import Position
from azero.report.findings import Findings, Run
from azero.report.repeating import repeating_commands
from azero.runs.folder.history import Period, periods
from azero.support.errors import InputError
from azero.support.outputs import check_output, write_output
from azero.support.text import printable
from azero.terminal.tables import line_text, outcome

_SUFFIXES = (".html", ".htm")
_MEDIA_TYPES = {"svg": "image/svg+xml", "png": "image/png"}
_LADDER_COLUMNS = ("opponent", "score", "95% interval", "wins", "draws", "losses", "ms a move", "")
_STAGE_COLUMNS = ("cycles", "trained", "evaluations", "games", "Elo", "95% of Elo")
_PLOT_INCHES = 4.4  # so narrow that its text can be read on a phone. A wide screen enlarges it
_LISTED_MOVES = 6  # at most, in the caption of a policy


class Picture(NamedTuple):
    name: str  # of its file, without the suffix
    caption: str
    links: dict[str, str]  # by suffix; the first is shown
    text: str = ""  # in its place, for a game that has no board


class Table(NamedTuple):
    columns: Sequence[str]
    rows: Sequence[Sequence[object]]


def check_page_path(path: Path, overwrite: bool) -> None:
    if path.suffix.lower() not in _SUFFIXES:
        raise InputError(f"cannot write a report to {printable(str(path))}: end it with .html")
    check_output(path, overwrite)


def write_page(found: Findings, path: Path, overwrite: bool) -> None:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("azero.report", "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=lambda value: (
            printable(value) if type(value) is str and "\n" not in value else value
        ),
    )
    sample = found.hardest.results[0]
    page = templates.get_template("page.html").render(
        found=found,
        name=found.choices.folder.resolve().name,
        made=f"azero {__version__}, {time.strftime('%Y-%m-%d')}",
        runs=_runs_table(found.runs),
        settings=_settings_table(found.runs),
        changes=_changes_table(found.runs),
        plots=_plots(found),
        stages=_table(
            found.stage_rows, ("player", "seeds") * (len(found.runs) > 1) + _STAGE_COLUMNS
        ),
        ladders=[_table(rows, _LADDER_COLUMNS) for rows in found.ladder_rows],
        colours=[_table(rows, report.COLOUR_COLUMNS) for rows in found.ladder_rows],
        differences=_differences_table(found.ladder_traits),
        balances=[_table(*each) for each in report.balance_tables(found.balance)],
        policies=[_policy(*each) for each in found.policies],
        sample=_board(
            "sample-game",
            f"The net has {COLOURS[sample.colour].title()}, against {found.hardest.opponent}. "
            f"The first {len(sample.opening.moves)} moves are the opening, and the game is "
            f"{outcome(sample.final)}.",
            sample.final,
            numbered=True,
        ),
        sample_moves=line_text(Position(found.game), sample.final.moves),
        commands=repeating_commands(found),
    )
    write_output(path, page.encode(errors="replace"), overwrite)


def _table(rows: Sequence[report.Row], columns: Sequence[str]) -> Table:
    return Table(columns, report.cells(rows, columns))


def _differences_table(traits: report.Traits) -> Table:
    columns, *rows = report.differences_cells(traits)
    return Table(columns, rows)


def _runs_table(runs: Sequence[Run]) -> Table:
    totals = ("total/seconds", "cycle", "total/games", "total/positions")

    def row(run: Run) -> list[str]:
        last, recorded = run.metrics[-1] if run.metrics else {}, run.record.get("hardware")
        hardware = recorded if isinstance(recorded, dict) else {}
        machine = f"{hardware.get('processor')}, {hardware.get('cores')} cores"
        gpu = f", {hardware['gpu']}" if hardware.get("gpu") else ""
        return [run.name, *(f"{last.get(key, 0):,.0f}" for key in totals), machine + gpu]

    return Table(("run", "seconds", "cycles", "games", "positions", "machine"), [*map(row, runs)])


def _settings_table(runs: Sequence[Run]) -> Table:
    """A key that differs between runs, or within one, lists its values."""
    configs = [period.settings for run in runs for period in _periods(run)]
    keys = dict.fromkeys(key for config in configs for key in config if key != "run")

    def values(key: str) -> str:
        return ", ".join(dict.fromkeys(_as_text(config.get(key)) for config in configs))

    return Table(("key", "value"), [(key, values(key)) for key in keys])


def _periods(run: Run) -> list[Period]:
    return periods(run.record, int(run.metrics[-1]["cycle"]) if run.metrics else None)


def _changes_table(runs: Sequence[Run]) -> Table:
    """For runs whose settings were changed on the way: which cycles had which."""
    rows = []
    for run in runs:
        own = _periods(run)
        last = own[-1].settings
        keys = [key for key in last if any(each.settings[key] != last[key] for each in own)]
        for each in own if keys else []:
            settings = " ".join(f"{key}={_as_text(each.settings[key])}" for key in keys)
            rows.append((run.name, f"{each.first:,} to {each.last or each.first:,}", settings))
    return Table(("run", "cycles", "settings"), rows)


def _as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value)


def _plots(found: Findings) -> dict[str, Picture]:
    metrics, searching = {run.name: run.metrics for run in found.runs}, found.climbs[-1]
    timed = any(stage.timed for stage in found.stages)
    figures = {
        "policy-loss": plots.loss_plot(metrics, "policy", timed),
        "value-loss": plots.loss_plot(metrics, "value", timed),
        "ladder": plots.ladder_plot(found.climbs, f"Against rollout MCTS on {found.game}"),
        "colours": plots.results_plot([*searching.rungs.values()], searching.label),
        "balance": plots.balance_plot([replace(found.balance, first_moves=[])]),
    }
    if found.ratings:
        figures["strength"] = plots.strength_plot(found.stages, found.ratings)
    return {name: _plot(name, figure) for name, figure in figures.items()}


def _plot(name: str, figure: Figure) -> Picture:
    figure.set_figwidth(_PLOT_INCHES)
    links = {kind: _link(plots.plot_bytes(figure, kind), kind) for kind in _MEDIA_TYPES}
    return Picture(name, "", links)


def _link(data: bytes, kind: str) -> str:
    return f"data:{_MEDIA_TYPES[kind]};base64,{base64.b64encode(data).decode()}"


def _board(name: str, caption: str, position: Position, **marks: Any) -> Picture:
    picture = position.game.view.picture(position.moves)
    if isinstance(picture, str):
        return Picture(name, caption, {}, picture)
    svg = board_svg(position.game, position.moves, **marks)
    return Picture(name, caption, {"svg": _link(svg.encode(), "svg")})


def _policy(position: Position, priors: dict[int, float]) -> Picture:
    best = sorted(priors, key=lambda move: -priors[move])[:_LISTED_MOVES]
    name = position.move_name
    listed = ", ".join(f"{name(move)}\N{NO-BREAK SPACE}({priors[move]:.0%})" for move in best)
    number = len(position.moves) + 1
    caption = f"At move {number}, {COLOURS[position.to_move].title()} would play {listed}."
    return _board(f"policy-move-{number}", caption, position, shares=priors)
