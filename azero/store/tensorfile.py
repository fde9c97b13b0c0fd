"""azero's one binary format: a safetensors file with a kind, a format version and a checksum.

Checkpoints, saves and replay chunks all use it. Nothing in it is ever unpickled.
"""

import json
import re
import zlib
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray

from azero.store.migration import migrate
from azero.support.errors import InputError

SUFFIX = ".safetensors"
FORMAT_VERSION = 3  # `migration.py` reads the earlier ones
MAX_BYTES = 2 << 30
# From a missing key, a type of number that NumPy lacks, or facts that are not JSON.
_BAD_CONTENT = (AttributeError, KeyError, RecursionError, TypeError, ValueError)

Tensors = dict[str, NDArray[Any]]


class DamagedFile(InputError):
    """As opposed to one from a later version, which must be left alone."""


def pack(kind: str, tensors: Tensors, facts: dict[str, Any]) -> bytes:
    tensors = {name: np.array(tensor, order="C", copy=None) for name, tensor in tensors.items()}
    text = json.dumps(facts)
    metadata = {"format": f"azero {kind}", "format_version": str(FORMAT_VERSION), "facts": text}
    return safetensors.numpy.save(tensors, metadata | {"crc32": _checksum(tensors, text)})


def unpack(path: Path, kind: str) -> tuple[Tensors, Any]:
    """The tensors and the facts, which are whole but otherwise unchecked."""
    try:
        if not path.is_file():
            raise InputError(f"{path} is missing, or is not an ordinary file")
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path} is too large for an azero {kind}: the limit is 2 GB")
        with path.open("rb") as start:
            first_bytes = start.read(32)
        with safetensors.safe_open(path, "numpy") as file:
            metadata = file.metadata() or {}
            if metadata.get("format") != f"azero {kind}":
                raise DamagedFile(f"{path} is not an azero {kind}: {_other_format(metadata)}")
            check_version(metadata.get("format_version"), path)
            names = file.keys()
            tensors = {name: file.get_tensor(name) for name in names}
        if metadata["crc32"] == _checksum(tensors, metadata["facts"]):
            return migrate(tensors, int(metadata["format_version"])), json.loads(metadata["facts"])
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror or error}") from None
    except (safetensors.SafetensorError, *_BAD_CONTENT):
        pass
    raise DamagedFile(f"{path} is not a whole azero {kind}: {_diagnosis(first_bytes)}")


def check_version(version: object, path: Path) -> None:
    if not re.fullmatch("[0-9]{1,9}", str(version)):
        raise DamagedFile(f"{path} is damaged: it has no format version")
    if str(version) not in map(str, range(1, FORMAT_VERSION + 1)):
        raise InputError(
            f"{path} has format version {version}, and this azero reads versions up to "
            f"{FORMAT_VERSION}: upgrade azero"
        )


def _other_format(metadata: dict[str, str]) -> str:
    if metadata.get("format", "").startswith("azero "):
        return f"it is an {metadata['format'][:40]!r}; a run's checkpoints are in its nets folder"
    return "another program wrote it"


def _diagnosis(first_bytes: bytes) -> str:
    """A safetensors file begins with eight bytes of length, and then JSON."""
    if len(first_bytes) < 9 or first_bytes[4:9] == b"\0\0\0\0{":
        return "it is truncated or damaged; use another copy"
    if first_bytes.startswith(b"version https://git-lfs"):
        return "it is a Git LFS pointer; fetch the file itself"
    if first_bytes.startswith((b"PK", b"\x80")):
        return "it is a zip or a pickle, which azero never opens"
    return "it is damaged, or another program wrote it"


def _checksum(tensors: Tensors, facts: str) -> str:
    crc = zlib.crc32(facts.encode())
    for name, tensor in sorted(tensors.items()):
        crc = zlib.crc32(f"{name}{tensor.dtype.name}{tensor.shape}".encode(), crc)
        crc = zlib.crc32(tensor.tobytes(), crc)
    return str(crc)
