"""Gives a user's torch module the input and output that azero's own nets have."""

from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from azero.games.game import Outline
from azero.nets.module import Net
from azero.nets.own_loss import OWN_HEAD, OwnLoss
from azero.nets.shape import Shape
from azero.support.errors import InputError
from azero.support.user_code import UserCode, run_code, running

_STORED_TYPES = (torch.float32, torch.int64, torch.int32, torch.uint8, torch.bool)


class Sizes(NamedTuple):
    """What a user's `Net` is built from. docs/own-net.md promises these names."""

    planes: int
    height: int
    width: int
    actions: int
    blocks: int
    channels: int


def sizes_of(shape: Shape, game: Outline) -> Sizes:
    planes = game.planes(shape.threat_planes)
    return Sizes(planes, game.height, game.width, game.actions, shape.blocks, shape.channels)


def net_from_file(shape: Shape, game: Outline, code: UserCode) -> "OwnNet":
    module, sizes = run_code(code), sizes_of(shape, game)
    with running(code):
        if not callable(getattr(module, "Net", None)):
            raise InputError("it defines no Net: add `class Net(torch.nn.Module)`")
        net = OwnNet(sizes, module.Net(sizes))
        if function := getattr(module, "loss", None):
            net.loss = OwnLoss(function)
        if net.has_further_heads and not (net.loss and net.loss.takes_heads):
            raise InputError(
                "nothing would train its further heads: "
                "add `def loss(policy, result, policy_target, result_target, heads, targets)`"
            )
    return net


class OwnNet(Net):
    def __init__(self, sizes: Sizes, net: nn.Module) -> None:
        super().__init__()
        self.sizes, self.net = sizes, net
        self.has_further_heads = bool(self._checked_heads())
        self._check_weights()

    def forward(self, planes: Tensor) -> Tensor:
        """From [batch, height, width, planes] to logits [batch, actions + 3]."""
        return torch.cat(self._outputs(planes)[:2], 1)

    def heads(self, planes: Tensor) -> dict[str, Tensor]:
        policy, wdl, *more = self._outputs(planes)
        further = {f"{OWN_HEAD}{name}": head for name, head in dict(*more).items()}
        return {"policy": policy.float(), "wdl": wdl.float()} | further

    def _outputs(self, planes: Tensor) -> Any:
        return self.net(planes.float().permute(0, 3, 1, 2).contiguous())

    def check_gives_logits(self) -> None:
        """azero applies softmax itself. Applied twice, it lets a net learn only very badly."""
        sizes = self.sizes
        planes = torch.rand(8, sizes.planes, sizes.height, sizes.width).round()
        for is_training in (False, True):
            with torch.no_grad():
                outputs = self.net.train(is_training)(planes)
            for head, output in zip(("policy", "value"), outputs[:2], strict=True):
                if (output >= 0).all() and (output.sum(1) - 1).abs().max() < 1e-4:
                    raise InputError(
                        f"the {head} head gives probabilities, and azero needs logits: "
                        "remove its last softmax"
                    )

    def _checked_heads(self) -> dict[str, Tensor]:
        """Returns the further heads. Running the net once also gives any lazy layer its weights."""
        if not isinstance(self.net, nn.Module):
            raise InputError("Net must be a torch.nn.Module")
        sizes = self.sizes
        outputs = self.net.eval()(torch.zeros(2, sizes.planes, sizes.height, sizes.width))
        self.net.train()
        parts = list(outputs) if isinstance(outputs, tuple | list) else [outputs]
        further = parts.pop() if len(parts) == 3 and isinstance(parts[2], dict) else {}
        found = [list(part.shape) if isinstance(part, Tensor) else part for part in parts]
        if found != [[2, sizes.actions], [2, 3]]:
            raise InputError(
                f"Net.forward must return logits for the moves [batch, {sizes.actions}] and for "
                "the result [batch, 3], and may add a dict of further heads. "
                f"For a batch of 2, it gave {', '.join(map(str, found))}"
            )
        for name, head in further.items():
            if not isinstance(head, Tensor) or head.shape[:1] != (2,):
                raise InputError(f"the head {name!r} must be a tensor of the shape [batch, ...]")
        return further

    def _check_weights(self) -> None:
        if not any(weight.requires_grad for weight in self.parameters()):
            raise InputError("Net has no parameters to train: keep its layers in attributes")
        for name, tensor in self.net.state_dict().items():
            if tensor.dtype not in _STORED_TYPES:
                raise InputError(f"{name} is {tensor.dtype}: use float32")
