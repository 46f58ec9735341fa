"""The runtime's part of `edge doctor`. Each check says what it found, or raises the fault and its fix."""

from __future__ import annotations

import re
from pathlib import Path

from edge.errors import HubwatchError
from edge.runtime import gpu
from edge.runtime.build_job import open_verified
from edge.runtime.bundle import Precision, read_bundle
from edge.runtime.engines import slots_by_pass
from edge.runtime.gpu import describe_cuda, import_tensorrt, on_jetson
from edge.runtime.installed import default_bundle
from edge.runtime.tensorrt_runner import BadEngine

__all__ = ["check_bundle", "check_cuda", "check_engine", "check_jetpack", "check_tensorrt", "on_jetson"]

OLDEST_L4T = (36, 4)
OLDEST_TENSORRT = (10, 3)
_FLASH = "Flash JetPack 6.1, 6.2 or 7.2."


def check_jetpack() -> str:
    text = gpu.L4T_RELEASE.read_text() if gpu.L4T_RELEASE.exists() else ""
    release = re.search(r"R(\d+) \(release\), REVISION: ((\d+)[\d.]*)", text)
    if not release:
        raise HubwatchError(
            f"{gpu.L4T_RELEASE} names no Jetson Linux release. {_FLASH} A container needs --runtime nvidia."
        )
    name = f"Jetson Linux {release[1]}.{release[2]}"
    if (int(release[1]), int(release[3])) < OLDEST_L4T:
        raise HubwatchError(f"{name} is too old. {_FLASH}")
    return name


def check_tensorrt() -> str:
    version = import_tensorrt().__version__
    if tuple(map(int, version.split(".")[:2])) < OLDEST_TENSORRT:
        raise HubwatchError(f"TensorRT {version} is too old. {_FLASH}")
    return f"TensorRT {version}"


def check_cuda() -> str:
    name, capability, _, version = describe_cuda()
    return f"CUDA {version} on {name}, compute capability {capability}"


def check_bundle(folder: Path | None = None) -> str:
    bundle = read_bundle(folder or default_bundle())
    return f"{bundle.name} in {bundle.folder}, with passes {', '.join(bundle.passes)}; checksums match"


def check_engine(folder: Path | None = None, precision: Precision | None = None) -> str:
    """Runs the cached engines on the references, and builds nothing."""
    bundle, wanted = read_bundle(folder or default_bundle()), precision or Precision.INT8
    remedy = "Run edge-export engine as the service's user."
    for name, slots in slots_by_pass(bundle, wanted).items():
        built = next((slot for slot in slots if slot.plan()), None)
        if built is None:
            raise HubwatchError(f"{bundle.name} has no engine for this GPU and TensorRT yet. {remedy}")
        if built.recipe.precision is not slots[0].recipe.precision:
            cause = slots[0].record().reason or "it has not been built"
            raise HubwatchError(f"The {name} pass has an FP16 engine, but no INT8 one: {cause}. {remedy}")
        try:
            open_verified(built, built.path.read_bytes()).close()
        except BadEngine as error:
            raise HubwatchError(f"The cached engine is unfit: {error}. {remedy}") from error
    return f"{wanted.name} engines for {bundle.name} reproduce the reference outputs"
