"""A small ResNet. For gomoku it is fully convolutional, so one set of weights plays any board.

It has no normalisation layers. They would slow the training step on a CPU, and a net this shallow
trains well without them. Its activations are ReLU6, whose fixed range of 0 to 6 lets them be
stored in 8 bits without calibration.
"""

import torch
from torch import Tensor, nn
from torch.nn.functional import relu, relu6

from azero.games.game import Outline
from azero.nets.module import Net
from azero.nets.resnet.weights import SPARE_FEATURES, VALUE_HIDDEN
from azero.nets.shape import Shape


class Block(nn.Module):
    def __init__(self, channels: int, kernel: int) -> None:
        super().__init__()
        self.first = nn.Conv2d(channels, channels, kernel, padding=kernel // 2)
        self.second = nn.Conv2d(channels, channels, kernel, padding=kernel // 2)
        nn.init.kaiming_normal_(self.first.weight, nonlinearity="relu")

    def forward(self, x: Tensor) -> Tensor:
        return relu6(x + self.second(relu6(self.first(x))))


class ResNet(Net):
    """Each cell has the same number of moves, as many as fit. Any others are numbered last."""

    half_precision = channels_last = True

    def __init__(self, shape: Shape, game: Outline) -> None:
        super().__init__()
        # The stem's bias gives empty cells a signal, so the zero padding marks the board's edge.
        self.stem = nn.Conv2d(game.planes(shape.threat_planes), shape.channels, 1)
        blocks = (Block(shape.channels, shape.kernel) for _ in range(shape.blocks))
        self.blocks = nn.Sequential(*blocks)
        a_cell, others = divmod(game.actions, game.cells)
        self.policy = nn.Linear(shape.channels, a_cell, bias=False) if a_cell else None
        self.other_moves = None
        if others:
            self.spare = nn.Linear(shape.channels, SPARE_FEATURES, bias=False)
            self.other_moves = nn.Linear(SPARE_FEATURES * game.cells, others)
        self.hidden = nn.Linear(2 * shape.channels, VALUE_HIDDEN)
        self.result = nn.Linear(VALUE_HIDDEN, 3)
        # With many planes, larger weights would push most sums out of ReLU6's range.
        nn.init.normal_(self.stem.weight, std=min(0.5, 4 / self.stem.in_channels**0.5))

    def forward(self, planes: Tensor) -> Tensor:
        x = self.blocks(relu6(self.stem(planes.float().permute(0, 3, 1, 2))))
        cells = x.permute(0, 2, 3, 1)  # [batch, height, width, channels]
        pooled = torch.cat([cells.mean((1, 2)), cells.amax((1, 2))], 1)
        moves = [self.policy(cells).flatten(1)] if self.policy else []
        if self.other_moves:
            moves.append(self.other_moves(self.spare(cells).flatten(1)))
        return torch.cat([*moves, self.result(relu(self.hidden(pooled)))], 1)

    def matrices(self) -> list[Tensor]:
        """The weights that Muon suits: those between two hidden layers."""
        return [weight for weight in self.blocks.parameters() if weight.ndim == 4]
