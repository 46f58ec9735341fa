"""The real builder function on NVIDIA's TensorRT for RTX, which builds without a GPU but cannot run."""

import importlib.util
import re

import pytest

from edge.errors import HubwatchError
from edge.runtime import builder
from edge.runtime.bundle import Graph, read_bundle
from tests.needs import need
from tests.runtime.fake_gpu import TINY_BUNDLE

need(importlib.util.find_spec("tensorrt_rtx"), "tensorrt-rtx")
import onnx  # noqa: E402
import tensorrt_rtx as trt  # noqa: E402

from export.graphs import GraphIndex  # noqa: E402
from export.half import to_half  # noqa: E402

SHIPPED = read_bundle()
QUANTIZED = [name for name in SHIPPED.passes if name != "judge"]
# TensorRT for RTX deprecates the timing cache that a Jetson needs.
pytestmark = pytest.mark.filterwarnings("ignore:Use .* instead:DeprecationWarning")


class Log(trt.ILogger):
    lines = []  # noqa: RUF012

    def log(self, severity, message):
        self.lines.append(message)


LOG = Log()


class AmpereBuilder(trt.Builder):
    def create_builder_config(self):
        """With no GPU to ask, name the nearest target to an Orin's 8.7."""
        config = super().create_builder_config()
        config.num_compute_capabilities = 1
        config.set_compute_capability(trt.ComputeCapability.SM86, 0)
        return config


@pytest.fixture
def build(monkeypatch, tmp_path):
    monkeypatch.setattr(trt, "Builder", AmpereBuilder)
    monkeypatch.setattr(builder, "shared_logger", lambda _: LOG)
    LOG.lines.clear()
    return lambda graph: builder.build_plan(trt, graph, (), tmp_path / "timings")


def int8_share(graph):
    """By the builder's own list of layers, in which a convolution is a "correlation"."""
    (layers,) = (line for line in LOG.lines if line.startswith("Layers:"))
    convolutions = re.findall(r"LayerType: correlation, Inputs: .*?Datatype: (\w+).*Metadata: (.*)", layers)
    assert convolutions
    in_int8 = re.findall(
        r"ONNX Layer: (Conv_\d+)\]", "".join(names for kind, names in convolutions if kind == "Int8")
    )
    counts = GraphIndex(onnx.load(graph)).multiply_adds()
    return sum(counts[name] for name in set(in_int8)) / sum(counts.values())


@pytest.mark.parametrize("form", [Graph.INT8, Graph.INT8_FP16])
@pytest.mark.parametrize("pass_name", QUANTIZED)
def test_nine_tenths_of_the_shipped_multiply_adds_are_built_in_int8(build, pass_name, form):
    graph = SHIPPED.graph_path(pass_name, form)
    assert build(graph)
    print(f"{graph.name}: {int8_share(graph):.1%} of the multiply-adds take INT8")
    assert int8_share(graph) >= 0.9


def test_kernels_that_are_cast_to_fp16_are_still_built_in_int8(build, tmp_path):
    onnx.save(to_half(onnx.load(SHIPPED.graph_path("track", Graph.INT8))), tmp_path / "cast.onnx")
    assert build(tmp_path / "cast.onnx")
    assert int8_share(tmp_path / "cast.onnx") > 0.99


@pytest.mark.parametrize("pass_name", QUANTIZED)
def test_the_shipped_fallback_builds_without_int8(build, pass_name):
    graph = SHIPPED.graph_path(pass_name, Graph.FP16)
    assert build(graph)
    assert int8_share(graph) == 0


@pytest.mark.parametrize(("form", "bytes_a_weight"), [(Graph.FP16, 2), (Graph.FP32, 4)])
def test_the_judge_s_8_bit_matrices_are_built_as_floats(build, form, bytes_a_weight):
    assert len(build(SHIPPED.graph_path("judge", form))) == pytest.approx(22e6 * bytes_a_weight, rel=0.1)


@pytest.mark.parametrize("form", read_bundle(TINY_BUNDLE).graphs_of("whole"))
def test_a_network_of_another_make_builds(build, form):
    assert build(read_bundle(TINY_BUNDLE).graph_path("whole", form))


def test_the_parser_s_complaint_reaches_the_user(build, tmp_path):
    model = onnx.load(TINY_BUNDLE / "whole.fp32.onnx")
    next(node for node in model.graph.node if node.op_type == "Relu").op_type = "Unheard"
    onnx.save(model, tmp_path / "odd.onnx")
    with pytest.raises(HubwatchError, match=r"cannot read odd\.onnx: .*[Pp]lugin"):
        build(tmp_path / "odd.onnx")
