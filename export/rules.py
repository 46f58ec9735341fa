"""TensorRT 10.3's rules for a graph. Newer builders let several of these faults pass in silence."""

import math
from collections.abc import Callable, Iterator

import numpy as np
from onnx import ModelProto, NodeProto, TensorProto

from export.graphs import GraphIndex, attribute

LARGEST_POOL_WINDOW = 100_000
_PAIR = ("QuantizeLinear", "DequantizeLinear")
Rule = Callable[[GraphIndex], Iterator[NodeProto]]
RULES: dict[str, Rule] = {}


def rule(requirement: str) -> Callable[[Rule], Rule]:
    """Register a function that yields the nodes which break `requirement`."""
    return lambda find: RULES.setdefault(requirement, find)


def violations(model: ModelProto) -> list[str]:
    index = GraphIndex(model)
    return [f"{node.name}: {requirement}" for requirement, find in RULES.items() for node in find(index)]


def is_grouped(conv: NodeProto) -> bool:
    return attribute(conv, "group", 1) > 1


def result_of(index: GraphIndex, conv: NodeProto) -> str:
    """The tensor that a convolution's kernel writes: after its activation, where the two are fused."""
    readers = index.consumers[conv.output[0]]
    fused = len(readers) == 1 and readers[0].op_type in ("Relu", "Clip")
    return (readers[0] if fused else conv).output[0]


def _scales(index: GraphIndex) -> Iterator[tuple[NodeProto, np.ndarray]]:
    for node in index.of_type(*_PAIR):
        if node.input[1] in index.constants:
            yield node, index.constants[node.input[1]]


def _is_weights(index: GraphIndex, node: NodeProto) -> bool:
    source = node.input[0]
    while index.made_by(source) in ("QuantizeLinear", "Cast"):
        source = index.producers[source].input[0]
    return source in index.constants


@rule("a scale must be a constant")
def _computed_scale(index: GraphIndex) -> Iterator[NodeProto]:
    yield from (node for node in index.of_type(*_PAIR) if node.input[1] not in index.constants)


@rule("a scale must be positive and finite")
def _bad_scale(index: GraphIndex) -> Iterator[NodeProto]:
    yield from (node for node, scale in _scales(index) if not np.all((scale > 0) & np.isfinite(scale)))


@rule("a zero point must be zero")
def _asymmetric(index: GraphIndex) -> Iterator[NodeProto]:
    for node in index.of_type(*_PAIR):
        if any(np.any(index.constants.get(name, 1)) for name in node.input[2:] if name):
            yield node


@rule("Q/DQ must be int8, so a bias stays in float")
def _not_int8(index: GraphIndex) -> Iterator[NodeProto]:
    for node in index.of_type("DequantizeLinear"):
        if index.types.get(node.input[0]) != TensorProto.INT8:
            yield node


@rule("an activation has one scale")
def _activation_per_channel(index: GraphIndex) -> Iterator[NodeProto]:
    yield from (node for node, scale in _scales(index) if scale.size > 1 and not _is_weights(index, node))


@rule("weight scales run along axis 0")
def _weight_axis(index: GraphIndex) -> Iterator[NodeProto]:
    for node, scale in _scales(index):
        if scale.size > 1 and _is_weights(index, node) and attribute(node, "axis", 1) != 0:
            yield node


@rule("no Q/DQ may come between a convolution and its ReLU")
def _split_activation(index: GraphIndex) -> Iterator[NodeProto]:
    for node in index.of_type("Relu"):
        if index.made_by(node.input[0]) == "DequantizeLinear":
            quantize = index.producers.get(index.producers[node.input[0]].input[0])
            alone = len(index.consumers[node.input[0]]) == 1
            if alone and quantize and index.made_by(quantize.input[0]) == "Conv":
                yield node


@rule("a quantized depthwise or grouped convolution needs a quantizer on its output, and no other reader")
def _float_from_grouped(index: GraphIndex) -> Iterator[NodeProto]:
    # A dense INT8 convolution can give floats. For this one there is no kernel (NVIDIA/TensorRT#4060).
    for node in filter(is_grouped, index.of_type("Conv")):
        readers = {reader.op_type for reader in index.consumers[result_of(index, node)]}
        if index.made_by(node.input[1]) == "DequantizeLinear" and readers != {"QuantizeLinear"}:
            yield node


@rule("the quantized inputs of a quantized Concat share one scale")
def _concat_scales(index: GraphIndex) -> Iterator[NodeProto]:
    scale_into = {node.output[0]: scale.tobytes() for node, scale in _scales(index)}
    for node in index.of_type("Concat"):
        quantized = any(reader.op_type == "QuantizeLinear" for reader in index.consumers[node.output[0]])
        if quantized and len({scale_into[name] for name in node.input if name in scale_into}) > 1:
            yield node


@rule("uint8 is only for an input, straight into a Cast, or an output, straight from a Cast of floats")
def _uint8_inside(index: GraphIndex) -> Iterator[NodeProto]:
    floats = TensorProto.FLOAT, TensorProto.FLOAT16
    for node in index.nodes:
        reads = [name for name in node.input if index.types.get(name) == TensorProto.UINT8]
        writes = index.types.get(node.output[0]) == TensorProto.UINT8
        cast = node.op_type == "Cast"
        if (reads and not (cast and reads[0] not in index.producers)) or (
            writes and not (cast and index.types.get(node.input[0]) in floats)
        ):
            yield node


@rule("Resize cannot antialias")
def _antialias(index: GraphIndex) -> Iterator[NodeProto]:
    yield from (node for node in index.of_type("Resize") if attribute(node, "antialias"))


@rule("a pooling window this large must be a ReduceMax or ReduceMean")
def _huge_pool(index: GraphIndex) -> Iterator[NodeProto]:
    for node in index.of_type("MaxPool", "AveragePool"):
        if math.prod(attribute(node, "kernel_shape")) >= LARGEST_POOL_WINDOW:
            yield node


@rule("only standard ONNX operators can be built")
def _custom_operator(index: GraphIndex) -> Iterator[NodeProto]:
    yield from (node for node in index.nodes if node.domain not in ("", "ai.onnx"))
