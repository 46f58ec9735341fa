"""Watching a graph's activations."""

from collections.abc import Iterable
from copy import deepcopy

from onnx import ModelProto, TensorProto, helper

from calib.histogram import Histogram
from edge.imaging.picture import Pixels
from edge.runtime.onnx_runner import open_session
from edge.runtime.runner import PICTURE


def observe(graph: ModelProto, tensors: list[str], pictures: Iterable[Pixels]) -> dict[str, Histogram]:
    """Only one picture's activations are in memory at a time."""
    watched = deepcopy(graph)
    watched.graph.output.extend(
        helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in tensors
    )
    session = open_session(watched.SerializeToString())
    histograms = {name: Histogram() for name in tensors}
    for picture in pictures:
        for name, values in zip(tensors, session.run(tensors, {PICTURE: picture[None]}), strict=True):
            histograms[name].add(values)
    return histograms
