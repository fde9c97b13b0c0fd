"""Brings the tensors of a file that an earlier release wrote up to today's format."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

_Tensors = dict[str, NDArray[Any]]
_NETS = ("", "net/", "average/", "previous/")  # a checkpoint's one net, and a save's three
_FIRST_MOMENTA = ("optimiser1/0/momentum", "optimiser1/1/momentum")  # of stem.mix and stem.out


def migrate(tensors: _Tensors, version: int) -> _Tensors:
    return _add_gates(tensors) if version < 3 else tensors


def _add_gates(tensors: _Tensors) -> _Tensors:
    """A line net of format 2 is today's with every gain at zero, which shuts the gates.

    The gates themselves start from a constant. If they were zero too, neither they nor the gains
    would ever get a gradient.
    """
    added: _Tensors = {}
    for net in _NETS:
        if f"{net}stem.half_features.weight" not in tensors:
            continue
        if f"{net}gates.weight" in tensors:  # The checksum does not cover the version.
            raise ValueError("the file's version is damaged, and migrating would erase its gates")
        out = tensors[f"{net}stem.out.weight"]
        blocks = sum(key.startswith(net) and key.endswith(".spread.bias") for key in tensors)
        added[f"{net}gates.weight"] = np.zeros_like(out)
        added[f"{net}gates.bias"] = np.ones(len(out), np.float32)
        added[f"{net}gains.weight"] = np.zeros((blocks, len(out) // 2), np.float32)
        # Muon stacks the momenta of all layers of one shape, and the gates have `stem.out`'s.
        for key in _FIRST_MOMENTA:
            if key in tensors and tensors[key].shape[1:] == out.shape:
                added[key] = np.pad(tensors[key], ((0, 1), (0, 0), (0, 0)))
    return tensors | added
