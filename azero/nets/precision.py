"""How many bits torch computes a net in."""

import contextlib
from collections.abc import Iterator

import torch


def half_precision(device: torch.device) -> torch.dtype | None:
    """bfloat16, if this device computes in it natively. Emulating it is slower than float32."""
    if device.type == "cuda":
        return torch.bfloat16 if torch.cuda.is_bf16_supported(including_emulation=False) else None
    # Older versions of torch cannot say.
    features: dict[str, object] = getattr(torch.cpu, "get_capabilities", dict)()
    return torch.bfloat16 if features.get("avx512_bf16") else None


@contextlib.contextmanager
def true_float32() -> Iterator[None]:
    """Otherwise cuDNN rounds a float32 convolution's inputs to TF32, which has 10 bits."""
    before, torch.backends.cudnn.allow_tf32 = torch.backends.cudnn.allow_tf32, False
    try:
        yield
    finally:
        torch.backends.cudnn.allow_tf32 = before
