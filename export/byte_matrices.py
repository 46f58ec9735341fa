"""The forms of a transformer whose matrices are stored in 8 bits. All of them read the same bytes."""

from collections.abc import Callable
from copy import deepcopy

import numpy as np
from onnx import ModelProto, NodeProto, TensorProto, helper

from edge.runtime.bundle import ZERO_CODE
from export.graphs import GraphIndex, add_constant, replace_nodes

Product = Callable[[ModelProto, NodeProto, str, str], list[NodeProto]]


def widened(source: ModelProto) -> ModelProto:
    """For TensorRT, which folds the matrices back to floats as it builds."""

    def product(model: ModelProto, node: NodeProto, codes: str, scales: str) -> list[NodeProto]:
        zero = add_constant(model, f"{codes}/zero", np.array(ZERO_CODE, np.float32))
        return [
            _step("Cast", [codes], f"{codes}/float", to=TensorProto.FLOAT),
            _step("Sub", [f"{codes}/float", zero], f"{codes}/signed"),
            _step("Mul", [f"{codes}/signed", scales], f"{codes}/matrix"),
            helper.make_node("MatMul", [node.input[0], f"{codes}/matrix"], node.output, node.name),
        ]

    return _rewritten(source, product)


def with_integer_products(source: ModelProto) -> ModelProto:
    """For a CPU, where it is twice as fast. Each product finds its input's range as it runs."""

    def product(model: ModelProto, node: NodeProto, codes: str, scales: str) -> list[NodeProto]:
        zero = add_constant(model, f"{codes}/zero", np.array(ZERO_CODE, np.int32))
        rounded, step, offset = (f"{node.name}/{name}" for name in ("rounded", "step", "offset"))
        return [
            _step("Cast", [codes], f"{codes}/wide", to=TensorProto.INT32),
            _step("Sub", [f"{codes}/wide", zero], f"{codes}/centred"),
            _step("Cast", [f"{codes}/centred"], f"{codes}/signed", to=TensorProto.INT8),
            helper.make_node("DynamicQuantizeLinear", node.input[:1], [rounded, step, offset], rounded),
            _step("MatMulInteger", [rounded, f"{codes}/signed", offset], f"{codes}/sums"),
            _step("Cast", [f"{codes}/sums"], f"{codes}/float", to=TensorProto.FLOAT),
            _step("Mul", [step, scales], f"{codes}/steps"),
            _step("Mul", [f"{codes}/float", f"{codes}/steps"], node.output[0]),
        ]

    return _rewritten(source, product)


def _rewritten(source: ModelProto, product: Product) -> ModelProto:
    model, constants, nodes = deepcopy(source), GraphIndex(source).constants, []
    for node in source.graph.node:
        if node.op_type == "MatMul" and (matrix := constants.get(node.input[1])) is not None:
            scales = np.abs(matrix).max(axis=0) / (ZERO_CODE - 1)
            codes = np.rint(matrix / np.maximum(scales, 1e-30) + ZERO_CODE).astype(np.uint8)
            names = (
                add_constant(model, f"{node.name}/{n}", v) for n, v in (("codes", codes), ("scales", scales))
            )
            nodes += product(model, node, *names)
        else:
            nodes.append(node)
    replace_nodes(model, nodes)
    return model


def _step(op_type: str, inputs: list[str], output: str, **attributes: int) -> NodeProto:
    return helper.make_node(op_type, inputs, [output], output, **attributes)  # type: ignore[arg-type]
