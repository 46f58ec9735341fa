"""A bundle, opened on a backend."""

from __future__ import annotations

import logging
from contextlib import ExitStack
from os import PathLike
from pathlib import Path
from threading import Event

from edge.errors import HubwatchError
from edge.options import Backend
from edge.runtime.build_job import Interrupted
from edge.runtime.bundle import HUB_NETWORK, Bundle, Graph, Precision, read_bundle
from edge.runtime.engines import open_engines
from edge.runtime.gpu import find_gpu, on_jetson
from edge.runtime.installed import default_bundle
from edge.runtime.runner import Runner

__all__ = ["Interrupted", "Model", "open_model"]

log = logging.getLogger(__name__)

NVIDIA_DEVICE = Path("/dev/nvidiactl")


class Model(ExitStack):
    """A runner for each of a bundle's passes. Closing it frees them."""

    precision: Precision

    def __init__(self, bundle: Bundle, backend: Backend, notice: str | None) -> None:
        super().__init__()
        self.bundle, self.backend = bundle, backend
        self.runners: dict[str, Runner] = {}
        self.precisions: dict[str, Precision] = {}
        """Of each pass on onnxruntime."""
        self.notice = notice
        """Why this is not the backend or precision that was wanted, for the ground station."""
        self.name = bundle.name
        self.networks = bundle.manifest.networks
        self.classes = self.networks[HUB_NETWORK].classes
        self.hub_class = self.networks[HUB_NETWORK].hub_class


def choose_backend() -> tuple[Backend, str | None]:
    """The default backend, with a notice if it leaves a GPU unused. A Jetson never defaults to its CPU."""
    if on_jetson():
        return Backend.TENSORRT, None
    try:
        find_gpu()
    except HubwatchError as error:
        return Backend.ONNXRUNTIME, f"Running on the CPU. {error}" if NVIDIA_DEVICE.exists() else None
    return Backend.TENSORRT, None


def open_model(
    bundle_dir: str | PathLike[str] | None = None,
    backend: Backend | str | None = None,
    precision: Precision | str | None = None,
    threads: int = 1,
    stop: Event | None = None,
) -> Model:
    """Open a bundle: by default the installed one, or else the shipped one.

    The default precision is INT8 on TensorRT and FP32 on onnxruntime, which alone uses `threads`.
    By default the judge runs in FP16 on TensorRT, and with 8-bit products on onnxruntime.
    Building engines takes minutes, during which other threads run; setting `stop` raises Interrupted.
    """
    bundle = read_bundle(Path(bundle_dir).expanduser() if bundle_dir else default_bundle())
    precision = Precision(precision) if precision else None
    model = Model(bundle, *((Backend(backend), None) if backend else choose_backend()))
    if model.backend == Backend.TENSORRT:
        model.runners, model.precision, model.notice = open_engines(
            bundle, precision or Precision.INT8, stop or Event(), model
        )
    else:
        # Not at the top: on a Jetson with cores turned off, importing onnxruntime can abort the process.
        from edge.runtime.onnx_runner import OnnxRunner

        model.precision = precision or Precision.FP32
        for name in bundle.passes_on(gpu=False):
            graph, model.precisions[name] = Graph(model.precision.value), model.precision
            if Graph.CPU in bundle.graphs_of(name) and precision in (None, Precision.INT8):
                graph, model.precisions[name] = Graph.CPU, Precision.INT8
            model.runners[name] = OnnxRunner(bundle.graph_path(name, graph), threads)
    if model.notice:
        log.warning("%s", model.notice)
    return model
