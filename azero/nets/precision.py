"""How many bits torch computes a net in."""

import contextlib
import threading

import torch


def half_precision(device: torch.device) -> torch.dtype | None:
    """bfloat16, if this device computes in it natively. Emulating it is slower than float32."""
    if device.type == "cuda":
        return torch.bfloat16 if torch.cuda.is_bf16_supported(including_emulation=False) else None
    # Older versions of torch cannot say.
    features: dict[str, object] = getattr(torch.cpu, "get_capabilities", dict)()
    return torch.bfloat16 if features.get("avx512_bf16") else None


class _TrueFloat32(contextlib.ContextDecorator):
    """Otherwise cuDNN rounds a float32 convolution's inputs to TF32, which has 10 bits.

    All threads share torch's switch, so the first to enter sets it and the last out restores it.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._inside = 0
        self._before = False

    def __enter__(self) -> None:
        with self._lock:
            if self._inside == 0:
                self._before = torch.backends.cudnn.allow_tf32
                torch.backends.cudnn.allow_tf32 = False
            self._inside += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._inside -= 1
            if self._inside == 0:
                torch.backends.cudnn.allow_tf32 = self._before


true_float32 = _TrueFloat32()
