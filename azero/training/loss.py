"""The loss: a weighted sum of cross-entropies, one for each target that the net has a head for."""

from collections.abc import Mapping

from torch import Tensor

from azero.nets.module import Net
from azero.nets.own_loss import OWN_HEAD
from azero.training.targets import TARGETS

_ILLEGAL = -1e4  # a logit that softmax turns into 0


def losses_of(
    net: Net,
    heads: dict[str, Tensor],
    legal: Tensor,
    targets: Mapping[str, Tensor],
    weights: Mapping[str, float],
) -> tuple[Tensor, dict[str, Tensor]]:
    """What training lowers, and its parts for the charts. Each is a mean over the batch.

    A target that `weights` does not name counts once.
    """
    logits = heads | {"policy": heads["policy"].masked_fill(~legal, _ILLEGAL)}
    learned = [name for name in logits if not name.startswith(OWN_HEAD)]
    logs = {name: logits[name].float().log_softmax(1) for name in learned}
    errors = {name: _cross_entropy(targets[name], logs[name]) for name in logs}
    total = sum(weights.get(name, 1) * error for name, error in errors.items())

    policy, prior = targets["policy"].float(), logs["policy"].detach()
    parts = {TARGETS[name].loss or name: error for name, error in errors.items()}
    parts["policy_entropy"] = _cross_entropy(prior.exp(), prior)
    parts["target_entropy"] = _cross_entropy(policy, policy.clamp(1e-9).log())
    if net.loss:
        parts |= net.loss(logits, targets)
        total = parts["own"]
    assert isinstance(total, Tensor)
    return total, {name: part.detach() for name, part in parts.items()}


def _cross_entropy(target: Tensor, log_chances: Tensor) -> Tensor:
    return (target.float() * log_chances).sum() / -len(target)
