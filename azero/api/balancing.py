"""The API's balance of a game."""

import base64
import contextlib
from collections.abc import Sequence
from html import escape

from tabulate import tabulate

from azero.api.arguments import GameLike, PlayerLike, check_counts, game_of, name_of, spec_of
from azero.arena import report
from azero.arena.balance import BALANCE_GAMES, Balance, measure_balance
from azero.arena.match import Arena
from azero.arena.shelf import Shelf
from azero.arena.variants import Variant, variants_of
from azero.games.game import Game


class BalanceRows(list[report.Row]):
    """A list of rows, which a notebook shows as a plot with its tables."""

    def __init__(self, balances: Sequence[Balance]) -> None:
        super().__init__(row for each in balances for row in report.balance_rows(each))
        self._balances = balances

    def _repr_html_(self) -> str:
        from azero.arena import plots

        svg = base64.b64encode(plots.plot_bytes(plots.balance_plot(self._balances), "svg")).decode()
        parts = [f'<img alt="The first player\'s score" src="data:image/svg+xml;base64,{svg}">']
        for each in self._balances:
            parts.append(
                f"<p><b>{escape(each.label)}</b>: {escape(' '.join(each.sentences()))}</p>"
            )
            for rows, columns in report.balance_tables(each):
                parts.append(
                    tabulate(report.cells(rows, columns), columns, "html", disable_numparse=True)
                )
        return "".join(parts)


def balance(
    player: PlayerLike,
    game: GameLike | None = None,
    *,
    games: int = BALANCE_GAMES,
    seed: int = 0,
    workers: int | None = None,
) -> BalanceRows:
    """The rows of `azero eval PLAYER --balance --json`."""
    check_counts(games=games, seed=seed, workers=workers)
    spec, balances = spec_of(player), []
    variants = (
        [Variant("", spec, None)] if isinstance(game, Game) else variants_of(spec, name_of(game))
    )
    with contextlib.closing(Shelf()) as shelf:
        for label, who, name in variants:
            board = game_of([player], [who := shelf.keep(who)], name or game)
            with Arena(board, workers=workers) as arena:
                balances.append(measure_balance(arena, who, games, int(seed), label or str(board)))
    return BalanceRows(balances)
