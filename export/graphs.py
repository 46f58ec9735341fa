"""Reading an ONNX graph's structure."""

import math
from collections import defaultdict
from typing import Any

import onnx
from numpy.typing import NDArray
from onnx import ModelProto, NodeProto, helper, numpy_helper


def replace_nodes(model: ModelProto, nodes: list[NodeProto]) -> None:
    """Set the graph's nodes, and drop the weights and inferred types that no longer apply."""
    graph, used = model.graph, {name for node in nodes for name in node.input}
    kept = [tensor for tensor in graph.initializer if tensor.name in used]
    graph.CopyFrom(helper.make_graph(nodes, "hubwatch", list(graph.input), list(graph.output), kept))


def add_constant(model: ModelProto, name: str, value: NDArray[Any]) -> str:
    model.graph.initializer.append(numpy_helper.from_array(value, name))
    return name


def attribute(node: NodeProto, name: str, default: Any = None) -> Any:
    return next(
        (helper.get_attribute_value(entry) for entry in node.attribute if entry.name == name), default
    )


class GraphIndex:
    def __init__(self, model: ModelProto) -> None:
        graph = onnx.shape_inference.infer_shapes(model).graph
        self.nodes = list(graph.node)
        self.constants = {tensor.name: numpy_helper.to_array(tensor) for tensor in graph.initializer}
        self.producers = {name: node for node in self.nodes for name in node.output}
        self.consumers: dict[str, list[NodeProto]] = defaultdict(list)
        for node in self.nodes:
            for name in node.input:
                self.consumers[name].append(node)
        values = {
            value.name: value.type.tensor_type for value in [*graph.value_info, *graph.input, *graph.output]
        }
        self.types = {name: kind.elem_type for name, kind in values.items()}
        self.types |= {tensor.name: tensor.data_type for tensor in graph.initializer}
        self.shapes = {
            name: tuple(axis.dim_value for axis in kind.shape.dim) for name, kind in values.items()
        }
        self.shapes |= {name: value.shape for name, value in self.constants.items()}

    def of_type(self, *op_types: str) -> list[NodeProto]:
        return [node for node in self.nodes if node.op_type in op_types]

    def made_by(self, tensor: str) -> str | None:
        return self.producers[tensor].op_type if tensor in self.producers else None

    def multiply_adds(self) -> dict[str, int]:
        """By node name."""
        counts = {}
        for node in self.of_type("Conv", "ConvTranspose", "MatMul"):
            source, weights, result = (self.shapes[name] for name in (*node.input[:2], node.output[0]))
            each = source[-1] if node.op_type == "MatMul" else math.prod(weights[1:])
            counts[node.name] = each * math.prod(source if node.op_type == "ConvTranspose" else result)
        return counts
