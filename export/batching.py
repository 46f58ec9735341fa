"""A gated graph, for several pictures at once. They lie one above the other, to suit any runner."""

from copy import deepcopy

import numpy as np
import onnx
from onnx import ModelProto, TensorProto, helper

from edge.runtime.runner import LOGITS, PICTURE
from export.graphs import GraphIndex, add_constant, replace_nodes


def batched(source: ModelProto, count: int) -> ModelProto:
    """The same weights and INT8 ranges. No layer of `source` may fix the batch's size."""
    model, index = deepcopy(source), GraphIndex(source)
    (_, height, width, channels), (_, outputs, rows, columns) = index.shapes[PICTURE], index.shapes[LOGITS]
    (cast,) = (node for node in model.graph.node if PICTURE in node.input)
    apart, cast.output[0] = cast.output[0], "batch/stacked"
    for node in model.graph.node:
        node.output[:] = ["batch/logits" if name == LOGITS else name for name in node.output]
    shape_in = add_constant(model, "batch/shape_in", np.array([count, height, width, channels], np.int64))
    shape_out = add_constant(
        model, "batch/shape_out", np.array([1, outputs, count * rows, columns], np.int64)
    )
    nodes = [
        cast,
        helper.make_node("Reshape", ["batch/stacked", shape_in], [apart], "batch/split"),
        *(node for node in model.graph.node if node.name != cast.name),
        helper.make_node("Transpose", ["batch/logits"], ["batch/by_class"], "batch/order", perm=[1, 0, 2, 3]),
        helper.make_node("Reshape", ["batch/by_class", shape_out], [LOGITS], "batch/stack"),
    ]
    del model.graph.input[:], model.graph.output[:]
    model.graph.input.append(
        helper.make_tensor_value_info(PICTURE, TensorProto.UINT8, [1, count * height, width, channels])
    )
    model.graph.output.append(helper.make_tensor_value_info(LOGITS, TensorProto.FLOAT, None))
    replace_nodes(model, nodes)
    return onnx.shape_inference.infer_shapes(model, strict_mode=True)
