"""Inference in torch, for a GPU. All of it also runs on the CPU, which is how it is tested."""

import contextlib
import threading

import numpy as np
import torch
from numpy.typing import NDArray

from azero.errors import InputError
from azero.nets.checkpoint import Checkpoint
from azero.nets.model import torch_net


def choose_device(wanted: str) -> str:
    """`cpu` or `cuda`, from either or from `auto`."""
    if wanted == "cpu" or torch.cuda.is_available():
        return "cpu" if wanted == "cpu" else "cuda"
    if wanted == "auto":
        return "cpu"
    cause = "finds no GPU" if torch.version.cuda else "was built without CUDA"
    raise InputError(f"device=cuda, but torch {torch.__version__} {cause}: use device=cpu or auto")


class TorchNet:
    """Threads may share it. Each has a stream, so one's tree work overlaps another's batch."""

    def __init__(self, checkpoint: Checkpoint, device: str) -> None:
        self._device = torch.device(device)
        self._net = torch_net(checkpoint, self._device)
        self._half = self._device.type == "cuda" and not checkpoint.code  # a user's net is exact
        self._thread = threading.local()

    def __call__(self, planes: NDArray[np.uint8]) -> NDArray[np.float32]:
        with self._stream():
            return self.logits(torch.from_numpy(planes)).cpu().numpy()[: len(planes)]

    def logits(self, planes: torch.Tensor) -> torch.Tensor:
        """On the device, with the batch padded to one of a few sizes: cuDNN plans for each."""
        size, device = len(planes), self._device
        with torch.no_grad(), torch.autocast(device.type, torch.float16, self._half):
            padded = torch.zeros(
                (_padded(size), *planes.shape[1:]), dtype=torch.uint8, device=device
            )
            padded[:size] = planes.to(device)
            return self._net(padded).float()

    def _stream(self) -> contextlib.AbstractContextManager[object]:
        if self._device.type != "cuda":
            return contextlib.nullcontext()
        if not hasattr(self._thread, "stream"):
            self._thread.stream = torch.cuda.Stream(self._device)
            self._thread.stream.wait_stream(torch.cuda.default_stream(self._device))
        return torch.cuda.stream(self._thread.stream)


def _padded(size: int) -> int:
    """At most an eighth more."""
    step = 1 << max(0, size.bit_length() - 4)
    return -(-size // step) * step
