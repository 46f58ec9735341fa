"""One process at a time in a folder. The lock ends with its process, however that ends."""

import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from edge.errors import HubwatchError

if sys.platform == "win32":
    import msvcrt

    def _open(folder: Path) -> int:
        """Windows cannot open a folder. This file goes when it is closed."""
        return os.open(folder / ".lock", os.O_RDWR | os.O_CREAT | os.O_TEMPORARY)

    def _lock(descriptor: int) -> None:
        msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)

else:
    import fcntl

    def _open(folder: Path) -> int:
        return os.open(folder, os.O_RDONLY)

    def _lock(descriptor: int) -> None:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)


@contextmanager
def only_one(folder: Path, refusal: str) -> Iterator[None]:
    """Raises `refusal` if another process holds the folder."""
    with ExitStack() as held:
        held.callback(os.close, descriptor := _open(folder))
        with suppress(OSError):  # Some network drives have no locks.
            try:
                _lock(descriptor)
            except (BlockingIOError, PermissionError):
                raise HubwatchError(refusal) from None
        yield
