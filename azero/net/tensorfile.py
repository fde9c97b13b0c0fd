"""azero's one binary format: a safetensors file with a kind, a format version and a checksum.

Checkpoints, saves and replay chunks all use it. Nothing in it is ever unpickled.
"""

import json
import zlib
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray

from azero.errors import InputError

FORMAT_VERSION = 2  # 1 knew only the ResNet, and so names no kind of net
MAX_BYTES = 2 << 30

Tensors = dict[str, NDArray[Any]]


class DamagedFile(InputError):
    """As opposed to one from a later version, which must be left alone."""


def pack(kind: str, tensors: Tensors, facts: dict[str, Any]) -> bytes:
    tensors = {name: np.array(tensor, order="C", copy=None) for name, tensor in tensors.items()}
    text = json.dumps(facts)
    metadata = {"format": f"azero {kind}", "format_version": str(FORMAT_VERSION), "facts": text}
    return safetensors.numpy.save(tensors, metadata | {"crc32": _checksum(tensors, text)})


def unpack(path: Path, kind: str) -> tuple[Tensors, dict[str, Any]]:
    try:
        if not path.is_file():
            raise InputError(f"{path} is missing, or is not an ordinary file")
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path} is too large for an azero {kind}: the limit is 2 GB")
        data = path.read_bytes()
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    metadata = _metadata(data)
    if metadata.get("format") != f"azero {kind}":
        raise DamagedFile(f"{path} is not an azero {kind}: {_diagnosis(data, metadata)}")
    check_version(metadata.get("format_version"), path)
    try:
        tensors = safetensors.numpy.load(data)
        if metadata["crc32"] == _checksum(tensors, metadata["facts"]):
            return tensors, json.loads(metadata["facts"])
    except (safetensors.SafetensorError, KeyError, TypeError, ValueError):
        pass
    raise DamagedFile(f"{path} is truncated or damaged: use another copy of this {kind}")


def check_version(version: object, path: Path) -> None:
    if not (str(version).isascii() and str(version).isdigit()):
        raise DamagedFile(f"{path} is damaged: it has no format version")
    if str(version) not in map(str, range(1, FORMAT_VERSION + 1)):
        raise InputError(
            f"{path} has format version {version}, and this azero reads versions up to "
            f"{FORMAT_VERSION}: upgrade azero"
        )


def _metadata(data: bytes) -> dict[str, str]:
    """From the header, which is eight bytes of length and then JSON. The library needs a file."""
    length = int.from_bytes(data[:8], "little")
    try:
        return dict(json.loads(data[8 : 8 + length])["__metadata__"])
    except (ValueError, KeyError, TypeError, RecursionError):
        return {}


def _diagnosis(data: bytes, metadata: dict[str, str]) -> str:
    if str(metadata.get("format")).startswith("azero "):
        return f"it is an {metadata['format']!r}; a run's checkpoints are in its nets folder"
    if data.startswith(b"version https://git-lfs"):
        return "it is a Git LFS pointer; fetch the file itself"
    if data.startswith((b"PK", b"\x80")):
        return "it is a zip or a pickle, which azero never opens"
    if len(data) < 9 or (data[8:9] == b"{" and int.from_bytes(data[:8], "little") > len(data) - 8):
        return "it is empty or truncated"
    return "it is damaged, or another program wrote it"


def _checksum(tensors: Tensors, facts: str) -> str:
    crc = zlib.crc32(facts.encode())
    for name, tensor in sorted(tensors.items()):
        crc = zlib.crc32(f"{name}{tensor.dtype.name}{tensor.shape}".encode(), crc)
        crc = zlib.crc32(tensor.tobytes(), crc)
    return str(crc)
