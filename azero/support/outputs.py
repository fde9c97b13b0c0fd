"""Writes the files that a user names. A user's own file is never replaced unasked.

A page, plot, tree or export carries a seal, which is a digest of the rest of the file. So azero
knows its own earlier output, unless somebody has edited that since.
"""

import errno
import hashlib
import os
import zlib
from collections.abc import Callable
from pathlib import Path

from azero.support.errors import InputError, RunError
from azero.support.system import write_atomically
from azero.support.text import printable

_LARGEST_OUTPUT = 2 << 30
_FAULTS_OF_THE_DISK = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EIO)
_AFTER_THE_SEAL = {
    ".png": b"\0\0\0\0IEND",
    ".pdf": b"startxref",
    ".json": b"}",
}  # Other formats end with it.


def is_sealed(path: Path) -> bool:
    data, suffix = path.read_bytes(), path.suffix.lower()
    end = _place_of_seal(data, suffix)
    unsealed = data[: end - len(_seal(b"", suffix))] + data[end:]
    return _sealed(unsealed, suffix) == data


def check_output(
    path: Path,
    overwrite: bool,
    is_earlier_output: Callable[[Path], bool] = is_sealed,
    how_to_ask: str = "--overwrite",
) -> None:
    """Call it before the work whose result the file is to hold."""
    check_writable(path)
    if overwrite or not path.exists():
        return
    is_readable = path.is_file() and os.access(path, os.R_OK)
    size = path.stat().st_size
    if not (is_readable and size <= _LARGEST_OUTPUT and (size == 0 or is_earlier_output(path))):
        raise InputError(
            f"{printable(str(path))} already exists, and may be your own work: "
            f"choose another name, or add {how_to_ask}"
        )


def write_output(path: Path, data: bytes, overwrite: bool) -> None:
    """For a page, a plot, a tree or an export."""
    check_output(path, overwrite)  # again, since a file may have appeared during the work
    write_file(path, _sealed(data, path.suffix.lower()))


def write_file(path: Path, data: bytes) -> None:
    try:
        write_atomically(path, data)
    except OSError as error:
        if error.errno in _FAULTS_OF_THE_DISK:
            raise RunError(f"cannot write {printable(str(path))}: {error.strerror}") from None
        raise _unwritable(path, error.strerror or str(error)) from None


def check_writable(path: Path) -> None:
    try:
        if path.is_dir():
            raise _unwritable(path, "it is a folder")
        if not path.parent.is_dir():
            raise _unwritable(path, "its folder does not exist")
        if path.exists() and not os.access(path, os.W_OK):
            raise _unwritable(path, "it is read-only")
    except OSError as error:  # such as a name that is too long
        raise _unwritable(path, error.strerror or str(error)) from None
    if not os.access(path.parent, os.W_OK | os.X_OK):
        raise _unwritable(path, "its folder is read-only")


def _unwritable(path: Path, reason: str) -> InputError:
    return InputError(f"cannot write {printable(str(path))}: {reason}; choose another path")


def _sealed(data: bytes, suffix: str) -> bytes:
    place = _place_of_seal(data, suffix)
    return data[:place] + _seal(data, suffix) + data[place:]


def _place_of_seal(data: bytes, suffix: str) -> int:
    return data.rfind(_AFTER_THE_SEAL[suffix]) if suffix in _AFTER_THE_SEAL else len(data)


def _seal(data: bytes, suffix: str) -> bytes:
    """The digest of `data`, as a remark in that format. Its length depends on the format alone."""
    text = b"azero " + hashlib.sha256(data).hexdigest()[:16].encode()
    match suffix:
        case ".png":  # a chunk of text, between its length and its checksum
            content = b"Comment\0" + text
            chunk = b"tEXt" + content
            return len(content).to_bytes(4) + chunk + zlib.crc32(chunk).to_bytes(4)
        case ".pdf":
            return b"%" + text + b"\n"
        case ".onnx":  # one more of the model's `metadata_props`, with its key and its value
            return _protobuf_field(14, _protobuf_field(1, b"seal") + _protobuf_field(2, text))
        case ".json":  # one more key of the outermost object
            return b', "seal": "' + text + b'"'
        case ".dot":
            return b"// " + text + b"\n"
        case _:  # HTML or SVG
            return b"<!-- " + text + b" -->\n"


def _protobuf_field(number: int, content: bytes) -> bytes:
    """For a number below 16, and fewer than 128 bytes."""
    return bytes([number << 3 | 2, len(content)]) + content
