"""A net that also learns the reply, the final board and the moves left, as KataGo and Lc0 do.

Train it with `azero train game=gomoku6 net=further_heads.py`.
"""

from torch import nn
from torch.nn.functional import cross_entropy, mse_loss


class Net(nn.Module):
    def __init__(self, sizes):
        super().__init__()
        channels, cells = sizes.channels, sizes.height * sizes.width
        layers = [nn.Conv2d(sizes.planes, channels, 3, padding=1), nn.ReLU()]
        for _ in range(sizes.blocks):
            layers += [nn.Conv2d(channels, channels, 3, padding=1), nn.ReLU()]
        self.trunk = nn.Sequential(*layers, nn.Conv2d(channels, 4, 1), nn.Flatten())
        self.policy = nn.Linear(4 * cells, sizes.actions)
        self.result = nn.Linear(4 * cells, 3)
        self.reply = nn.Linear(4 * cells, sizes.actions)
        self.owner = nn.Linear(4 * cells, cells)
        self.length = nn.Linear(4 * cells, 1)

    def forward(self, planes):
        x = self.trunk(planes)
        heads = {"reply": self.reply(x), "owner": self.owner(x).tanh(), "length": self.length(x)}
        return self.policy(x), self.result(x), heads


def loss(policy, result, policy_target, result_target, heads, targets):
    """Training lowers the sum of these, and each has a chart."""
    return {
        "policy": cross_entropy(policy, policy_target),
        "result": cross_entropy(result, result_target),
        "reply": 0.15 * cross_entropy(heads["reply"], targets["reply"]),
        "owner": 0.5 * mse_loss(heads["owner"], targets["final_board"]),
        "length": 0.1 * mse_loss(heads["length"], targets["moves_left"].log1p()),
    }
