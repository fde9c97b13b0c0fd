"""Inference in torch, for a GPU. All of it also runs on the CPU, which is how it is tested."""

import functools

import numpy as np
import torch
from numpy.typing import NDArray

from azero.nets.module import Net
from azero.nets.precision import true_float32
from azero.support.errors import InputError, warn_once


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


def is_out_of_memory(error: Exception) -> bool:
    """On a GPU. Only torch's allocator has a class for that; CUDA and cuBLAS have only words."""
    words = ("CUDA error: out of memory", "CUBLAS_STATUS_ALLOC_FAILED")
    return isinstance(error, torch.OutOfMemoryError) or any(each in str(error) for each in words)


def queued_work() -> torch.cuda.Event:
    """Marks the work so far. Its `synchronize` sleeps, where any other wait would spin."""
    event = torch.cuda.Event(blocking=True)
    event.record()
    return event


def pinned_buffer(shape: tuple[int, ...]) -> NDArray[np.uint8]:
    """Zeros in page-locked memory, which a GPU reads several times faster."""
    return torch.zeros(shape, dtype=torch.uint8, pin_memory=torch.cuda.is_available()).numpy()


class TorchNet:
    """Threads may share it."""

    def __init__(self, net: Net, device: str) -> None:
        """`net` is on that device already. On a GPU, its weights may be converted to 16 bits."""
        self._device = torch.device(device)
        self._half = self._device.type == "cuda" and net.half_precision
        self._net = net.half() if self._half else net

    def __call__(self, planes: NDArray[np.uint8]) -> NDArray[np.float32]:
        logits = self.logits(torch.from_numpy(planes))[: len(planes)]
        is_finite = logits.isfinite().all().to("cpu", non_blocking=True)
        outputs = logits.to("cpu", non_blocking=True)
        if self._device.type == "cuda":
            queued_work().synchronize()
        if not is_finite:
            raise InputError("the net's output is not a finite logit for each move and result")
        return outputs.numpy()

    def logits(self, planes: torch.Tensor) -> torch.Tensor:
        """On the device, with the batch padded to one of a few sizes: cuDNN plans for each."""
        size, device = len(planes), self._device
        padded = torch.zeros((_padded(size), *planes.shape[1:]), dtype=torch.uint8, device=device)
        padded[:size] = planes.to(device, non_blocking=True)
        mixed_precision = torch.autocast(device.type, torch.float16, self._half)
        with torch.no_grad(), mixed_precision, true_float32():
            return self._net(padded).float()


def _padded(size: int) -> int:
    """At most an eighth more."""
    step = 1 << max(0, size.bit_length() - 4)
    return -(-size // step) * step
