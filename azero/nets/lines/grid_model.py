"""The layers that a line net has only in a game other than gomoku. See `grids.py`."""

import torch
from torch import Tensor, nn
from torch.nn.functional import hardtanh, pad

from azero.games.game import Game, Outline
from azero.nets.lines import grids
from azero.nets.lines.windows import MINE, TABLE_LIMIT, THEIRS
from azero.nets.shape import Shape


class Grid(nn.Module):
    """Reads a game's own planes, and gives logits for its own moves."""

    stone_values: Tensor

    def __init__(self, shape: Shape, game: Outline) -> None:
        super().__init__()
        self._has_columns, self._other_moves = grids.has_columns(game), game.actions - game.cells
        self.planes = nn.Linear(game.planes(shape.threat_planes), shape.channels, bias=False)
        self.cells = nn.Parameter(torch.zeros(game.cells, shape.channels))
        self.register_buffer("stone_values", torch.zeros(game.planes(False), 2))
        if isinstance(game, Game):  # Otherwise a checkpoint is about to bring them.
            self.stone_values[:] = torch.tensor(grids.stone_values(game))

    def stones(self, planes: Tensor) -> Tensor:
        """[batch, height, width] of EMPTY, MINE or THEIRS."""
        plain = planes[..., : len(self.stone_values)].float()
        mine, theirs = ((plain == each).float().amax(3) for each in self.stone_values.unbind(1))
        return torch.maximum(MINE * mine, THEIRS * theirs).int()

    def features(self, planes: Tensor) -> Tensor:
        """[batch, cells, channels]: what each cell's planes and its place on the board add."""
        features = self.planes(planes.float().flatten(1, 2)) + self.cells
        return hardtanh(features, -TABLE_LIMIT, TABLE_LIMIT)

    def moves(self, logits: Tensor) -> Tensor:
        """From [batch, height, width] to [batch, actions]. A move that has no cell gets 0."""
        if self._has_columns:
            return logits.sum(1)
        return pad(logits.flatten(1), (0, self._other_moves))
