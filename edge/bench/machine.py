"""The computer that a benchmark ran on."""

import os
import platform
import re
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

import cv2
import numpy as np

from edge.bench.figures import Machine
from edge.doctor.machine import power_mode


def describe_machine() -> Machine:
    board = _search("/proc/device-tree/model", r"([^\0]+)")
    return Machine(
        name=board or _search("/proc/cpuinfo", r"model name\s*: (.+)") or platform.machine(),
        cores=len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1,
        power_mode=power_mode(),
        versions={
            "Python": platform.python_version(),
            "numpy": np.__version__,
            "OpenCV": cv2.__version__,
            "onnxruntime": version("onnxruntime"),
        },
    )


def peak_memory_mb() -> float | None:
    """This process's. The figure of getrusage would include that of the process which started it."""
    kibibytes = _search("/proc/self/status", r"VmHWM:\s*(\d+)")
    return round(int(kibibytes) * 1024 / 1e6, 1) if kibibytes else None


def _search(path: str, pattern: str) -> str | None:
    with suppress(OSError):
        if match := re.search(pattern, Path(path).read_text()):
            return match[1]
    return None
