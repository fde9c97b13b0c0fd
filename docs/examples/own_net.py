"""A net of your own: a ResNet with BatchNorm and squeeze-excitation, and a loss to go with it.

Train it with `azero train game=gomoku6 net=own_net.py`.
"""

import torch
from torch import nn
from torch.nn.functional import cross_entropy


class SqueezeExcitation(nn.Module):
    """Scales each channel by what the whole board looks like (Hu et al. 2018)."""

    def __init__(self, channels):
        super().__init__()
        narrow = max(1, channels // 4)
        self.gate = nn.Sequential(
            nn.Linear(channels, narrow), nn.ReLU(), nn.Linear(narrow, channels), nn.Sigmoid()
        )

    def forward(self, x):
        return x * self.gate(x.mean((2, 3)))[:, :, None, None]


def convolution(inputs, outputs):
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, 3, padding=1, bias=False), nn.BatchNorm2d(outputs)
    )


class Block(nn.Module):
    def __init__(self, channels):
        super().__init__()
        self.layers = nn.Sequential(
            convolution(channels, channels),
            nn.ReLU(),
            convolution(channels, channels),
            SqueezeExcitation(channels),
        )

    def forward(self, x):
        return torch.relu(x + self.layers(x))


class Net(nn.Module):
    def __init__(self, sizes):
        super().__init__()
        channels = sizes.channels
        blocks = [Block(channels) for _ in range(sizes.blocks)]
        self.trunk = nn.Sequential(convolution(sizes.planes, channels), nn.ReLU(), *blocks)
        self.policy = nn.Sequential(nn.Conv2d(channels, 1, 1), nn.Flatten())
        self.result = nn.Sequential(nn.Linear(2 * channels, 64), nn.ReLU(), nn.Linear(64, 3))

    def forward(self, planes):
        """From [batch, planes, height, width] to logits: for the moves, and for the result."""
        x = self.trunk(planes)
        pooled = torch.cat([x.mean((2, 3)), x.amax((2, 3))], 1)
        return self.policy(x), self.result(pooled)


def loss(policy, result, policy_target, result_target):
    """Optional. This is azero's own loss, with the result's target smoothed a little."""
    return cross_entropy(policy, policy_target) + cross_entropy(
        result, result_target, label_smoothing=0.01
    )
