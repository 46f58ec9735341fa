"""The computer that a benchmark ran on."""

import os
import platform
from importlib.metadata import version
from pathlib import Path

import cv2
import numpy as np

from edge.bench.figures import Machine
from edge.doctor.machine import board_name, matches_in, power_mode


def describe_machine() -> Machine:
    processors = matches_in(Path("/proc/cpuinfo"), r"model name\s*: (.+)") or [platform.machine()]
    return Machine(
        name=board_name() or processors[0],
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
    kibibytes = matches_in(Path("/proc/self/status"), r"VmHWM:\s*(\d+)")
    return round(int(kibibytes[0]) * 1024 / 1e6, 1) if kibibytes else None
