"""A trained network as it flies: a fixed size, uint8 BGR pixels in, and normalisation in the graph."""

from __future__ import annotations

import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np
import onnx
import onnxruntime
from onnx import ModelProto, TensorProto, helper

from edge.runtime.runner import LOGITS, PICTURE
from export.graphs import add_constant, replace_nodes

OPSET = 19
"""The first with FP16 Q/DQ scales, and within what TensorRT 10.3 reads."""


class Normalisation(NamedTuple):
    """The network takes (pixel - mean) / std, for pixels of 0 to 255, in its own colour order.

    A fourth value is for the last mask.
    """

    mean: tuple[float, ...]
    std: tuple[float, ...]
    rgb: bool = True
    channels_last: bool = False


@dataclass(frozen=True)
class Source:
    """One network, ready to be quantized."""

    name: str
    classes: tuple[str, ...]
    graphs: dict[str, ModelProto]
    """FP32 flight graphs, by pass."""
    hub_class: int = 1
    attachments: dict[str, bytes] = field(default_factory=dict)
    """More files for the bundle, by name."""
    settings: dict[str, float] = field(default_factory=dict)
    batches: dict[str, int] = field(default_factory=dict)
    """For some passes, how many pictures a GPU is to take at once."""
    judge: Source | None = None
    """It goes with a defect network. Its attachment holds its matrices."""


def simplified(model: ModelProto) -> ModelProto:
    """Fold constants, shape arithmetic and batch norms, leaving standard operators only."""
    opset = max(entry.version for entry in model.opset_import if entry.domain in ("", "ai.onnx"))
    if opset < OPSET:
        model = onnx.version_converter.convert_version(model, OPSET)
    with tempfile.TemporaryDirectory() as folder:
        options = onnxruntime.SessionOptions()
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
        options.optimized_model_filepath = str(Path(folder) / "simplified.onnx")
        options.log_severity_level = 4
        # A transformer's products must stay as they are, to be given their 8-bit matrices.
        options.add_session_config_entry("optimization.disable_specified_optimizers", "MatMulAddFusion")
        onnxruntime.InferenceSession(model.SerializeToString(), options, providers=["CPUExecutionProvider"])
        graph = onnx.load(options.optimized_model_filepath).graph
    # The oldest IR version that fits, since JetPack 6's Python gets no onnxruntime after 1.23.
    opsets = [helper.make_opsetid("", max(opset, OPSET))]
    return helper.make_model_gen_version(graph, opset_imports=opsets, producer_name="hubwatch")


def flight_graph(network: ModelProto, size: tuple[int, int], normalisation: Normalisation) -> ModelProto:
    """`network` has one float input, of (width, height) `size`, and one output, of logits."""
    model = onnx.compose.add_prefix(simplified(network), "net/")
    graph = model.graph
    channels = len(normalisation.mean)
    order = ([2, 1, 0, 3] if normalisation.rgb else [0, 1, 2, 3])[:channels]
    mean, std = (np.array(values, np.float32)[order].reshape(1, -1, 1, 1) for values in normalisation[:2])
    # TensorRT takes uint8 only straight into a Cast.
    steps: list[tuple[str, list[str], dict]] = [
        ("Cast", [], {"to": TensorProto.FLOAT}),
        ("Transpose", [], {"perm": [0, 3, 1, 2]}),
        ("Sub", [add_constant(model, "mean", mean)], {}),
        ("Mul", [add_constant(model, "inverse_std", 1 / std)], {}),
    ]
    if normalisation.rgb:
        steps.append(("Gather", [add_constant(model, "rgb", np.array(order, np.int32))], {"axis": 1}))
    if normalisation.channels_last:
        steps.append(("Transpose", [], {"perm": [0, 2, 3, 1]}))
    tensors = [PICTURE, *(f"input/{index}" for index in range(1, len(steps))), graph.input[0].name]
    nodes = [
        helper.make_node(op_type, [tensors[index], *constants], [tensors[index + 1]], **attributes)
        for index, (op_type, constants, attributes) in enumerate(steps)
    ]
    nodes += graph.node
    for index, node in enumerate(nodes):
        node.name = f"{node.op_type}_{index}"
        node.output[:] = [LOGITS if name == graph.output[0].name else name for name in node.output]

    del graph.input[:], graph.output[:]
    graph.input.append(
        helper.make_tensor_value_info(PICTURE, TensorProto.UINT8, [1, size[1], size[0], channels])
    )
    graph.output.append(helper.make_tensor_value_info(LOGITS, TensorProto.FLOAT, None))
    replace_nodes(model, nodes)
    return onnx.shape_inference.infer_shapes(model, strict_mode=True)
