"""Writing that survives a pulled battery."""

import os
from collections.abc import Iterable
from pathlib import Path

PARTIAL_SUFFIX = ".partial"


def sync(path: Path) -> None:
    """Put a file, or a folder's list of names, on the disk."""
    if os.name != "posix":  # A ground station may run Windows, which cannot open a folder.
        return
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def write_atomically(path: Path, content: bytes | Iterable[bytes], mode: int = 0o666) -> None:
    """Leave `path` with all of its old content, or all of the new."""
    partial = path.with_name(f"{path.name}.{os.getpid()}{PARTIAL_SUFFIX}")
    partial.unlink(missing_ok=True)
    try:
        with open(partial, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.writelines([content] if isinstance(content, bytes) else content)
            file.flush()
            os.fsync(file)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
    sync(path.parent)
