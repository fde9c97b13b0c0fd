"""The learner as a save's tensors: all that a resumed run needs to take the very same steps."""

import numpy as np
import torch

from azero.nets.module import get_weights
from azero.store.tensorfile import Tensors
from azero.training.learner import Learner


def state_of(learner: Learner) -> Tensors:
    state: Tensors = {"steps": np.array(learner.steps)}
    state |= prefixed("net", get_weights(learner.net))
    state |= prefixed("average", get_weights(learner.average))
    for number, optimiser in enumerate(learner.optimisers):
        for index, values in optimiser.state_dict()["state"].items():
            for name, value in values.items():
                state[f"optimiser{number}/{index}/{name}"] = value.cpu().numpy()
    return state


def restore(learner: Learner, state: Tensors) -> None:
    learner.steps = int(state["steps"])
    learner.net.set_weights(under("net", state))
    learner.average.set_weights(under("average", state))
    for number, optimiser in enumerate(learner.optimisers):
        saved, weights = optimiser.state_dict(), optimiser.param_groups[0]["params"]
        for key, value in under(f"optimiser{number}", state).items():
            index, name = key.split("/")
            tensor, weight = torch.tensor(value), weights[int(index)]
            if tensor.shape == weight.shape:  # fused AdamW needs the weight's memory layout
                tensor = torch.empty_like(weight).copy_(tensor)
            saved["state"].setdefault(int(index), {})[name] = tensor
        optimiser.load_state_dict(saved)


def prefixed(prefix: str, tensors: Tensors) -> Tensors:
    return {f"{prefix}/{name}": tensor for name, tensor in tensors.items()}


def under(prefix: str, tensors: Tensors) -> Tensors:
    """The reverse of `prefixed`. It leaves out the tensors with another prefix."""
    start = f"{prefix}/"
    return {key.removeprefix(start): v for key, v in tensors.items() if key.startswith(start)}
