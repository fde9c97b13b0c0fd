"""Inference in torch, for a GPU. All of it also runs on the CPU, which is how it is tested."""

import contextlib
import functools
import threading

import numpy as np
import torch
from numpy.typing import NDArray

from azero.nets.module import Net
from azero.support.errors import InputError, warn_once

_thread = threading.local()  # Its stream outlasts each net, as torch keeps memory per stream.


def choose_device(wanted: str) -> str:
    """`cpu` or `cuda`, from either or from `auto`."""
    if wanted == "cpu":
        return "cpu"
    if not torch.cuda.is_available():
        cause = "finds no GPU" if torch.version.cuda else "was built without CUDA"
    elif failure := _try_the_gpu():
        cause = f"cannot compute on this GPU ({failure})"
        if wanted == "auto":
            warn_once(f"torch {torch.__version__} {cause}, so the CPU is used")
    else:
        return "cuda"
    if wanted == "auto":
        return "cpu"
    raise InputError(f"device=cuda, but torch {torch.__version__} {cause}: use device=cpu or auto")


@functools.cache
def _try_the_gpu() -> str | None:
    """Why a small convolution fails, if it does. Torch lists cards that it has no kernels for."""
    try:
        ones = torch.ones(1, 1, 3, 3, device="cuda")
        torch.conv2d(ones, ones).item()
    except RuntimeError as error:
        return str(error).strip().partition("\n")[0]
    return None


class TorchNet:
    """Threads may share it. Each has a stream, so one's tree work overlaps another's batch."""

    def __init__(self, net: Net, device: str) -> None:
        """`net` is on that device already."""
        self._net, self._device = net, torch.device(device)
        self._half = self._device.type == "cuda" and net.half_precision
        if self._device.type == "cuda":  # Other streams must find the weights in place.
            torch.cuda.current_stream(self._device).synchronize()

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
        if not hasattr(_thread, "stream"):
            _thread.stream = torch.cuda.Stream(self._device)
        return torch.cuda.stream(_thread.stream)


def _padded(size: int) -> int:
    """At most an eighth more."""
    step = 1 << max(0, size.bit_length() - 4)
    return -(-size // step) * step
