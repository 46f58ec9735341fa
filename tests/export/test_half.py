import onnx

from edge.runtime.bundle import Graph, Precision, read_bundle
from edge.runtime.references import disagreement
from export.search import runners_of


def test_the_shipped_references_allow_for_int8_that_rounds_differently():
    bundle = read_bundle()
    graphs = {
        name: onnx.load(bundle.graph_path(name, Graph.INT8_FP16)) for name in bundle.passes if name != "judge"
    }
    for name, runner in runners_of(graphs).items():
        assert disagreement(runner, bundle, name, Precision.INT8) is None
