"""Calls the `loss` of a user's file, with the arguments that it names."""

import functools
import inspect
from collections.abc import Callable, Mapping
from typing import Any

import torch
from torch import Tensor

from azero.support.errors import InputError

OWN_HEAD = "own/"  # begins the name of a user's further head, which is then never one of azero's
_USUAL = ("policy", "wdl")
_USUAL_ARGUMENTS = 4  # those two heads, and their targets
_NO_NUMBER = (
    "loss must return one number, as a tensor computed from the logits, or a dict of such numbers"
)


class OwnLoss:
    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function
        further = list(inspect.signature(function).parameters)[_USUAL_ARGUMENTS:]
        self.takes_heads, self.takes_targets = "heads" in further, "targets" in further

    def __call__(
        self, heads: Mapping[str, Tensor], targets: Mapping[str, Tensor]
    ) -> dict[str, Tensor]:
        """The loss as `own`, and each term that the user has named, for the charts."""
        usual = [*(heads[name] for name in _USUAL), *(targets[name].float() for name in _USUAL)]
        found = self._function(*usual, **self._further_arguments(heads, targets))
        terms = list(found.values()) if isinstance(found, dict) else [found]
        if not terms or not all(isinstance(term, Tensor) and term.ndim == 0 for term in terms):
            raise InputError(_NO_NUMBER)
        total = functools.reduce(torch.add, terms)
        if torch.is_grad_enabled() and not total.requires_grad:
            raise InputError(_NO_NUMBER)
        named = found if isinstance(found, dict) else {}
        return {"own": total} | {f"own_{name}": term for name, term in named.items()}

    def _further_arguments(
        self, heads: Mapping[str, Tensor], targets: Mapping[str, Tensor]
    ) -> dict[str, dict[str, Tensor]]:
        own = {
            name.removeprefix(OWN_HEAD): head
            for name, head in heads.items()
            if name.startswith(OWN_HEAD)
        }
        arguments: dict[str, dict[str, Tensor]] = {}
        if self.takes_targets:
            arguments["targets"] = _Targets(
                {name: target.float() for name, target in targets.items() if name not in _USUAL}
            )
            has_targets = targets["moves_left"][:, 0] > 0
            own = {name: _learning_only_in(has_targets, head) for name, head in own.items()}
        if self.takes_heads:
            arguments["heads"] = own
        return arguments


class _Targets(dict[str, Tensor]):
    def __missing__(self, name: str) -> Tensor:
        raise InputError(f"this game has no target {name!r}: use {' or '.join(self)}")


def _learning_only_in(rows: Tensor, head: Tensor) -> Tensor:
    """The same values. No gradient passes through the other rows, whose targets are only zeros."""
    return torch.where(rows.view(-1, *[1] * (head.ndim - 1)), head, head.detach())
