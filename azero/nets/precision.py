"""How many bits torch computes a net in."""

from collections.abc import Iterator

import torch

from azero.support.process_wide import shared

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


@shared
def true_float32() -> Iterator[None]:
    """Otherwise cuDNN rounds a float32 convolution's inputs to TF32, which has 10 bits."""
    owner, name, off = _TF32_SWITCH
    before = getattr(owner, name)
    setattr(owner, name, off)
    yield
    setattr(owner, name, before)
