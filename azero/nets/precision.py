"""How many bits torch computes a net in."""

import contextlib
import threading

import torch

# Since torch 2.9, the older switch raises an error when read, if anyone has set the newer one.
_TF32_SWITCH: tuple[object, str, object] = (
    (torch.backends.cudnn.conv, "fp32_precision", "ieee")
    if hasattr(torch.backends.cudnn, "conv")
    else (torch.backends.cudnn, "allow_tf32", False)
)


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
        self._owner, self._name, self._off = _TF32_SWITCH
        self._before = self._off

    def __enter__(self) -> None:
        with self._lock:
            if self._inside == 0:
                self._before = getattr(self._owner, self._name)
                setattr(self._owner, self._name, self._off)
            self._inside += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._inside -= 1
            if self._inside == 0:
                setattr(self._owner, self._name, self._before)


true_float32 = _TrueFloat32()
