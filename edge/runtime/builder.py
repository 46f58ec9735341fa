"""ONNX to a TensorRT engine, on TensorRT 10.3 to 11."""

from __future__ import annotations

from pathlib import Path
from typing import Any, NamedTuple

from edge.atomic import write_atomically
from edge.errors import HubwatchError
from edge.runtime.bundle import Graph, Precision
from edge.runtime.gpu import shared_logger

WORKSPACE_BYTES = 1 << 30
"""An Orin's GPU shares its memory with everything else; by default TensorRT may take it all."""


class EngineRecipe(NamedTuple):
    """One way to build a precision."""

    precision: Precision
    graph: Graph
    flags: tuple[str, ...] = ()
    """Builder flags, which make the build weakly typed. TensorRT 11 has none of them."""

    @property
    def name(self) -> str:
        return f"{self.precision.value}-{'weak' if self.flags else 'strong'}"


# Weak typing comes first where it exists: strongly typed INT8 with FP16 is reported to fail on
# an Orin with TensorRT 10.16 (NVIDIA/TensorRT#4832).
RECIPES = (
    EngineRecipe(Precision.INT8, Graph.INT8, ("INT8", "FP16")),
    EngineRecipe(Precision.INT8, Graph.INT8_FP16),
    EngineRecipe(Precision.FP16, Graph.FP32, ("FP16",)),
    EngineRecipe(Precision.FP16, Graph.FP16),
    EngineRecipe(Precision.FP32, Graph.FP32),
)


def recipes_for(trt: Any, wanted: Precision) -> list[EngineRecipe]:
    """What to try with this TensorRT, best first. Only INT8 has a fallback, FP16."""
    precisions = {wanted, Precision.FP16} if wanted is Precision.INT8 else {wanted}
    return [
        recipe
        for recipe in RECIPES
        if recipe.precision in precisions and all(hasattr(trt.BuilderFlag, flag) for flag in recipe.flags)
    ]


def build_plan(trt: Any, graph: Path, flags: tuple[str, ...], timing_cache: Path) -> bytes:
    logger = shared_logger(trt)
    try:
        builder = trt.Builder(logger)
    except TypeError as error:  # how the bindings report a constructor that returned null
        raise HubwatchError("TensorRT's builder could not start on this GPU") from error
    strongly_typed = 1 << int(trt.NetworkDefinitionCreationFlag.STRONGLY_TYPED)
    network = builder.create_network(0 if flags else strongly_typed)
    parser = trt.OnnxParser(network, logger)
    if not parser.parse_from_file(str(graph)):
        errors = " ".join(parser.get_error(index).desc() for index in range(parser.num_errors))
        raise HubwatchError(f"TensorRT cannot read {graph.name}: {' '.join(errors.split())}")

    config = builder.create_builder_config()
    config.set_memory_pool_limit(trt.MemoryPoolType.WORKSPACE, WORKSPACE_BYTES)
    config.profiling_verbosity = trt.ProfilingVerbosity.DETAILED
    for flag in flags:
        config.set_flag(getattr(trt.BuilderFlag, flag))
    timings = config.create_timing_cache(timing_cache.read_bytes() if timing_cache.exists() else b"")
    if timings is None or not config.set_timing_cache(timings, False):
        timings = config.create_timing_cache(b"")
        config.set_timing_cache(timings, False)

    plan = builder.build_serialized_network(network, config)
    if plan is None:
        raise HubwatchError(f"TensorRT could not build {graph.name}")
    write_atomically(timing_cache, bytes(config.get_timing_cache().serialize()))
    return bytes(plan)
