"""Writes nets as a user would, around one layer of the test's choosing."""

import textwrap

from paths import ROOT

EXAMPLE = ROOT / "docs/examples/own_net.py"
TEMPLATE = """\
import torch
from torch import nn
from torch.nn import functional as F

class Custom(nn.Module):
    def __init__(self, C):
        super().__init__()
        {setup}
    def forward(self, x):
        {body}

class Net(nn.Module):
    def __init__(self, sizes):
        super().__init__()
        C = sizes.channels
        self.stem, self.middle = nn.Conv2d(sizes.planes, C, 1), {layer}
        self.policy, self.result = nn.LazyLinear(sizes.actions), nn.LazyLinear(3)
    def forward(self, planes):
        x = self.middle(self.stem(planes))
        x = x.reshape(x.size(0), -1)
        return self.policy(x), self.result(x)
"""


def write_net(path, layer="Custom(C)", setup="pass", body="return x", more=""):
    path.write_text(TEMPLATE.format(layer=layer, setup=setup, body=body) + textwrap.dedent(more))
    return path
