"""How a game from a file is drawn. What its file does not say is worked out from its states."""

import re

import numpy as np

from azero.games.from_file.definition import Definition, State, text_of
from azero.games.game import BLACK, COLOURS, Game, Moves, View
from azero.games.points import point_name
from azero.support.errors import InputError, warn_once
from azero.support.user_code import UserCode, running

_FROM_AND_TO = re.compile(r"([a-z][0-9]+)[-x:]?([a-z][0-9]+)")  # as in a2a3, a2-a3 or a2xb3


class FileView(View):
    def __init__(self, game: Game, code: UserCode, definition: Definition, has_pits: bool) -> None:
        self._game, self._code, self._definition = game, code, definition
        first_paragraph = (definition.module.__doc__ or "").strip().partition("\n\n")[0]
        self.description = " ".join(filter(str.isprintable, first_paragraph.split()))
        self.hexagonal = bool(getattr(definition.module, "HEXAGONAL", False))
        self.pits = _KalahPits(game) if has_pits else None
        self._points = {point_name(game.width, cell): cell for cell in range(game.cells)}

    def column_moves(self) -> list[str] | None:
        game = self._game
        if not game.actions == game.width < game.cells:
            return None
        moves = game.legal_moves(())
        cells = [self.cell_of((), move) for move in moves]
        columns = [None if cell is None else cell % game.width for cell in cells]
        return list(map(game.move_name, moves)) if columns == list(range(game.width)) else None

    def picture(self, moves: Moves) -> list[int] | str:
        """A state that is a grid of 0, 1, and 2 or -1, draws itself."""
        state = self._game.state(moves)
        if self._definition.has("board"):
            try:
                with running(self._code):
                    return self._definition.board(state)
            except InputError:
                warn_once(f"{self._game} has a wrong board, which is left out: see `azero check`")
        if self._definition.has("draw"):
            with running(self._code):
                return str(self._definition.module.draw(self._definition.lend(state)))
        with running(self._code):
            return self._stones_in(state) or text_of(state)

    def _stones_in(self, state: State) -> list[int] | None:
        rows = state.tolist() if isinstance(state, np.ndarray) else state
        if not (isinstance(rows, list) and all(isinstance(row, list) for row in rows)):
            return None
        cells = [cell for row in rows for cell in row]
        is_grid = len(set(map(len, rows))) == 1 and all(isinstance(c, int | float) for c in cells)
        return self._definition.stones_in(np.array(rows)) if is_grid else None

    def labels(self, moves: Moves) -> list[str] | None:
        if not self._definition.has("stone_labels"):
            return None
        state = self._game.state(moves)
        with running(self._code):
            return self._definition.stone_labels(state)

    def cell_of(self, moves: Moves, move: int) -> int | None:
        """The last point that it is named after, or else the one cell that it fills or captures."""
        if self._game.chances(moves):
            return None
        if named := self._named_cells(move):
            return named[-1]
        changes = self._changes(moves, move)
        taken = [cell for cell, (_, after) in changes.items() if after]
        filled = [cell for cell in taken if not changes[cell][0]] or taken
        return filled[0] if len(filled) == 1 else None

    def origin_of(self, moves: Moves, move: int) -> int | None:
        """The first of two points in its name, or else the one cell that the mover leaves."""
        if named := self._named_cells(move):
            return named[0] if len(named) == 2 else None
        own = 1 + self._game.to_move(moves)
        left = [cell for cell, change in self._changes(moves, move).items() if change == (own, 0)]
        return left[0] if len(left) == 1 else None

    def _named_cells(self, move: int) -> list[int]:
        name = self._game.move_name(move).lower()
        points = found.groups() if (found := _FROM_AND_TO.fullmatch(name)) else (name,)
        return [self._points[each] for each in points] if set(points) <= self._points.keys() else []

    def _changes(self, moves: Moves, move: int) -> dict[int, tuple[int, int]]:
        """The stones before and after `move`, in each cell where they differ."""
        before, after = self.picture(moves), self.picture((*moves, move))
        if isinstance(before, str) or isinstance(after, str):
            return {}
        pairs = enumerate(zip(before, after, strict=True))
        return {cell: (old, new) for cell, (old, new) in pairs if old != new}

    def winning_cells(self, moves: Moves) -> tuple[int, ...]:
        if not self._definition.has("winning_cells") or self._game.winner(moves) not in COLOURS:
            return ()
        state = self._definition.lend(self._game.state(moves))
        with running(self._code):
            cells = self._definition.module.winning_cells(state)
            return tuple(np.intersect1d(cells, np.arange(self._game.cells)).astype(int).tolist())


class _KalahPits:
    """Black sows along the lower row, and White back along the upper."""

    def __init__(self, game: Game) -> None:
        self._game = game

    def cell_of(self, player: int, move: int) -> int:
        return self._game.width + (move if player == BLACK else -1 - move)

    def capture(self, moves: Moves) -> tuple[int, list[int]] | None:
        """It sows again, since a game's last move empties every pit and the state cannot tell."""
        if not moves:
            return None
        game, move, pits = self._game, moves[-1], self._game.width
        before, mover = game.state(moves[:-1]), game.to_move(moves[:-1])
        track = np.concatenate([before[mover], before[1 - mover, :pits]])
        sown = (move + 1 + np.arange(track[move])) % len(track)
        track[move] = 0
        np.add.at(track, sown, 1)
        last = int(sown[-1])
        if last >= pits or track[last] != 1 or not track[-1 - last]:
            return None
        column = self.cell_of(mover, last) % pits
        return 1 + int(track[-1 - last]), [column, pits + column]
