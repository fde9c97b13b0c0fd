"""Takes the learner's steps on a GPU, and leaves the cores to self-play.

A step is hundreds of small kernels, and Python takes longer to launch them than a GPU takes to run
them. So the step is recorded once, as a CUDA graph, and one call then launches all of it.
"""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from azero.nets.cuda import queued_work
from azero.training.samples import Batch

STEPS_BEFORE_RECORDING = 2  # in which cuDNN makes its plans, and the optimisers their state

Losses = dict[str, Tensor]
# From a batch, the learning rate and the share by which the average moves, to the losses.
Update = Callable[[Batch, Any, Any], Losses]


class GpuSteps:
    def __init__(self, optimisers: list[torch.optim.Optimizer], can_record: bool) -> None:
        self._optimisers, self._can_record = optimisers, can_record
        self._last_step = queued_work()
        self._batch_size = self._steps_at_that_size = 0
        self._recording: _Recording | None = None

    def take(self, update: Update, batch: Batch, rate: float, share: float) -> Losses:
        """Queue this step, and sleep until the one before it has ended.

        If steps piled up instead, CUDA would spin on a core whenever its queue was full.
        """
        if len(batch.planes) != self._batch_size:
            self._batch_size, self._steps_at_that_size, self._recording = len(batch.planes), 0, None
        if self._can_record and self._steps_at_that_size == STEPS_BEFORE_RECORDING:
            self._recording = _Recording(update, batch, self._optimisers)
        self._steps_at_that_size += 1

        losses = (self._recording or update)(batch, rate, share)
        step_before, self._last_step = self._last_step, queued_work()
        step_before.synchronize()
        return losses


class _Recording:
    """A graph always reads and writes the same memory, so inputs are copied in, and losses out."""

    def __init__(self, update: Update, batch: Batch, optimisers: list[torch.optim.Optimizer]):
        self._inputs = [torch.empty_like(part, device="cuda") for part in _parts(batch)]
        self._rate, self._share = (torch.zeros((), device="cuda") for _ in range(2))
        planes, legal, *targets = self._inputs
        fixed = Batch(planes, legal, dict(zip(batch.targets, targets, strict=True)))  # type: ignore[arg-type]

        self._graph = torch.cuda.CUDAGraph()
        _allow_recording(optimisers, True)
        # Meanwhile, the replay's thread may go on drawing batches.
        with torch.cuda.graph(self._graph, capture_error_mode="thread_local"):
            losses = update(fixed, self._rate, self._share)
            self._names, self._losses = list(losses), torch.stack(list(losses.values()))
        _allow_recording(optimisers, False)

    def __call__(self, batch: Batch, rate: float, share: float) -> Losses:
        for fixed, part in zip(self._inputs, _parts(batch), strict=True):
            fixed.copy_(part, non_blocking=True)
        self._rate.fill_(rate)
        self._share.fill_(share)
        self._graph.replay()
        return dict(zip(self._names, self._losses.clone(), strict=True))


def _parts(batch: Batch) -> list[Tensor]:
    return [torch.as_tensor(part) for part in (batch.planes, batch.legal, *batch.targets.values())]


def _allow_recording(optimisers: list[torch.optim.Optimizer], allowed: bool) -> None:
    """AdamW refuses to be recorded without this flag, and warns if it is set at any other time."""
    for optimiser in optimisers:
        optimiser.param_groups[0]["capturable"] = allowed
