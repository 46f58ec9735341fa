"""Keeps glibc from holding on to memory that has been freed. Other systems need neither call."""

import ctypes
import sys

M_ARENA_MAX = -8


def share_one_heap() -> None:
    """Call before threads start, or each keeps its own high-water mark of frames."""
    if sys.platform == "linux":
        ctypes.CDLL(None).mallopt(M_ARENA_MAX, 1)


def trim_heap() -> None:
    if sys.platform == "linux":
        ctypes.CDLL(None).malloc_trim(0)
