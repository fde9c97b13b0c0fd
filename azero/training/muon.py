"""Muon (Jordan et al. 2024): momentum, with each layer's step made nearly orthogonal.

A plain gradient is dominated by a few directions; this moves as far along the weak ones. torch's
own Muon takes only matrices, one at a time, which for layers this small is mostly overhead.
"""

from typing import Any

import torch
from torch import Tensor

MOMENTUM = 0.9
_QUINTIC = (3.4445, -4.7750, 2.0315)  # drives every singular value towards 1 in five steps


class Muon(torch.optim.Optimizer):
    """Layers of one shape take their step together. `lr` means what it does for AdamW."""

    def __init__(self, kernels: list[Tensor], weight_decay: float) -> None:
        super().__init__(kernels, {"lr": 0.0, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        (group,) = self.param_groups
        alike: dict[torch.Size, list[Tensor]] = {}
        for kernel in group["params"]:
            alike.setdefault(kernel.shape, []).append(kernel)
        for kernels in alike.values():
            self._step_together(kernels, group["lr"], group["weight_decay"])

    def _step_together(self, kernels: list[Any], rate: float, weight_decay: float) -> None:
        for kernel in kernels:
            if kernel.grad is None:  # a user's net may leave a layer out
                kernel.grad = torch.zeros_like(kernel)
        gradients = torch.stack([kernel.grad.flatten(1) for kernel in kernels])
        momentum = self.state[kernels[0]].setdefault("momentum", torch.zeros_like(gradients))
        momentum.lerp_(gradients, 1 - MOMENTUM)
        steps = orthogonalise(gradients.lerp_(momentum, MOMENTUM))  # Nesterov's look-ahead
        size = 0.2 * max(steps.shape[1:]) ** 0.5  # the root mean square of a typical AdamW step
        for kernel, step in zip(kernels, steps, strict=True):
            kernel.mul_(1 - rate * weight_decay)
            kernel.sub_(step.view(kernel.shape), alpha=rate * size)


def orthogonalise(x: Tensor) -> Tensor:
    """Newton-Schulz iteration on matrices [layers, rows, columns]."""
    a, b, c = _QUINTIC
    x = x / (x.norm(dim=(1, 2), keepdim=True) + 1e-12)
    for _ in range(5):
        gram = x @ x.mT
        x = torch.baddbmm(x, torch.baddbmm(gram, gram, gram, beta=b, alpha=c), x, beta=a)
    return x
