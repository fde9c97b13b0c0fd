"""Sums of rows of a table, with a gradient that is quick on a CPU.

torch's own gradient of an indexing takes longer there than the whole rest of the line net.
"""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from azero.jit.compiled import compiled


def sum_rows(table: Tensor, rows: Tensor) -> Tensor:
    """`table[rows].sum(0)`, for a table [rows, channels] and int32 `rows` [terms, ...]."""
    # A tracer, such as ONNX's exporter, cannot see into compiled code.
    if table.device.type == "cpu" and torch.is_grad_enabled() and not torch.jit.is_tracing():
        return _SumRows.apply(table.float(), rows)
    return torch.nn.functional.embedding(rows, table).sum(0)


class _SumRows(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, table: Tensor, rows: Tensor) -> Tensor:
        context.rows, context.shape = rows.flatten(1).contiguous().numpy(), table.shape
        sums = torch.zeros(*rows.shape[1:], table.shape[1])
        _add_rows(table.detach().numpy(), context.rows, sums.flatten(0, -2).numpy(), False)
        return sums

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, None]:
        table, sums = torch.zeros(context.shape), gradients[0].contiguous().flatten(0, -2)
        _add_rows(table.numpy(), context.rows, sums.numpy(), True)
        return table, None


@compiled
def _add_rows(
    table: NDArray[np.float32], rows: NDArray[np.int32], sums: NDArray[np.float32], backward: bool
) -> None:
    for index in range(len(sums)):
        for term in range(len(rows)):
            source, target = table[rows[term, index]], sums[index]
            if backward:
                source, target = target, source
            for channel in range(len(target)):
                target[channel] += source[channel]
