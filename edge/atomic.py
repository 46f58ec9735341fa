"""Writing that survives a pulled battery."""

import errno
import os
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

PARTIAL_SUFFIX = ".partial"
BUSY_WAITS_S = (0.05, 0.2, 0.75) if os.name == "nt" else ()


def sync(path: Path) -> None:
    """Put a file, or a folder's list of names, on the disk."""
    if os.name != "posix":  # A ground station may run Windows, which cannot open a folder.
        return
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def replace_file(new: Path, path: Path) -> None:
    """Windows refuses while either is open. A virus scanner or our own page soon lets go; Excel does not."""
    for wait_s in BUSY_WAITS_S:
        with suppress(PermissionError):
            new.replace(path)
            return
        time.sleep(wait_s)
    try:
        new.replace(path)
    except PermissionError:
        words = f"{path} cannot be replaced. If another program has it open, close it there"
        raise PermissionError(errno.EACCES, words) from None


def write_atomically(path: Path, content: bytes | Iterable[bytes], mode: int = 0o666) -> None:
    """Leave `path` with all of its old content, or all of the new."""
    partial = path.with_name(f"{path.name}.{os.getpid()}{PARTIAL_SUFFIX}")
    partial.unlink(missing_ok=True)
    try:
        with open(partial, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.writelines([content] if isinstance(content, bytes) else content)
            file.flush()
            os.fsync(file)
        replace_file(partial, path)
    finally:
        partial.unlink(missing_ok=True)
    sync(path.parent)
