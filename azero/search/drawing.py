"""An analysis as a notebook shows it."""

from html import escape

from tabulate import tabulate

from azero.games.drawing import position_html
from azero.games.game import COLOURS
from azero.search.analysis import Analysis, signed

_ROWS = 6


def analysis_html(analysis: Analysis) -> str:
    """The board, shaded by visits or else by the prior, beside the best few moves."""
    name, total = analysis.position.game.move_name, sum(each.visits for each in analysis.moves)
    shares = {
        each.move: each.visits / total if total else each.prior or 0 for each in analysis.moves
    }
    rows = [
        (
            name(each.move),
            "" if each.prior is None else f"{each.prior:.1%}",
            f"{each.visits:,}",
            each.proof or ("" if each.value is None else signed(each.value)),
        )
        for each in analysis.moves[:_ROWS]
    ]
    table = tabulate(rows, ("move", "prior", "visits", "value"), "html", disable_numparse=True)
    worth = f"a proven {analysis.proof}" if analysis.proof else signed(analysis.move_value)
    side = COLOURS[analysis.position.to_move].title()
    return (
        '<div style="display: flex; flex-wrap: wrap; gap: 16px">'
        f"<div>{position_html(analysis.position, shares)}</div>"
        f"<div><p><b>{escape(name(analysis.move))}</b> for {side}: {worth}, after "
        f"{analysis.simulations:,} simulations</p>{table}"
        f"<p>Line: {escape(' '.join(map(name, analysis.line)))}</p></div></div>"
    )
