"""A graph in FP16, for TensorRT's strongly typed builder. Its input and output keep their types."""

from copy import deepcopy

import numpy as np
from onnx import ModelProto, TensorProto, helper, numpy_helper

from edge.runtime.runner import LOGITS
from export.graphs import add_constant, replace_nodes

LARGEST_HALF = float(np.finfo(np.float16).max)
SMALLEST_CAST = 256


def to_half(source: ModelProto) -> ModelProto:
    model = deepcopy(source)
    graph = model.graph
    floats = [tensor for tensor in graph.initializer if tensor.data_type == TensorProto.FLOAT]
    halves, casts = {tensor.name: f"{tensor.name}/half" for tensor in floats}, []
    for tensor in floats:
        value, half = numpy_helper.to_array(tensor), halves[tensor.name]
        # Kernels are cast as the engine is built, so a bundle holds them once. Scales must be constants.
        if value.ndim > 1 and value.size >= SMALLEST_CAST and np.abs(value).max() <= LARGEST_HALF:
            casts.append(helper.make_node("Cast", [tensor.name], [half], half, to=TensorProto.FLOAT16))
        else:
            add_constant(model, half, np.asarray(value.clip(-LARGEST_HALF, LARGEST_HALF), np.float16))
    for node in graph.node:
        data = 1 if node.op_type == "Resize" else len(node.input)  # Resize's scales must stay FP32.
        node.input[:data] = [halves.get(name, name) for name in node.input[:data]]
        node.output[:] = ["half_logits" if name == LOGITS else name for name in node.output]
        for entry in node.attribute:
            if node.op_type == "Cast" and entry.name == "to" and entry.i == TensorProto.FLOAT:
                entry.i = TensorProto.FLOAT16
    widen = helper.make_node("Cast", ["half_logits"], [LOGITS], "widen_logits", to=TensorProto.FLOAT)
    replace_nodes(model, [*casts, *graph.node, widen])
    return model


def rounding_in_float(source: ModelProto) -> ModelProto:
    """For onnxruntime, whose QuantizeLinear truncates FP16 in the releases that Python 3.10 gets."""
    model, nodes = deepcopy(source), []
    halves = {tensor.name for tensor in model.graph.initializer if tensor.data_type == TensorProto.FLOAT16}
    for node in model.graph.node:
        if node.op_type == "QuantizeLinear" and node.input[1] in halves:
            for place in 0, 1:
                wide = f"{node.output[0]}/wide{place}"
                nodes.append(helper.make_node("Cast", [node.input[place]], [wide], to=TensorProto.FLOAT))
                node.input[place] = wide
        nodes.append(node)
    replace_nodes(model, nodes)
    return model
