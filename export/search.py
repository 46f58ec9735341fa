"""Looking for INT8 graphs that pass the gate: each range method, then ever more layers in FP16."""

import logging
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping

import numpy as np
from onnx import ModelProto

from calib.histogram import Method
from calib.ranges import observe
from calib.recording import Recording
from edge.errors import HubwatchError
from edge.imaging.picture import Pixels
from edge.runtime.batching import infer_each
from edge.runtime.bundle import Graph
from edge.runtime.onnx_runner import OnnxRunner
from edge.runtime.runner import Logits, Runner
from edge.vision.inspection.scanner import chances_of
from export.byte_matrices import widened, with_integer_products
from export.flight_graph import Source
from export.gate import Gate
from export.half import rounding_in_float, to_half
from export.quantize import Quantizer

log = logging.getLogger(__name__)

INT8_SHARES = (0.98, 0.95, 0.91, 0.75, 0.5)
"""Of the multiply-adds, in each attempt that moves layers to FP16."""
PROBES = 12
Graphs = dict[str, ModelProto]


def runners_of(graphs: Mapping[str, ModelProto]) -> dict[str, Runner]:
    return {name: OnnxRunner(rounding_in_float(graph).SerializeToString()) for name, graph in graphs.items()}


def outputs_of(graph: ModelProto, pictures: Iterable[Pixels]) -> Logits:
    runner = OnnxRunner(graph.SerializeToString())
    return np.stack([logits.copy() for _, logits in infer_each(runner, enumerate(pictures))])


class CalibratedPass:
    def __init__(self, graph: ModelProto, inputs: Recording, classes: int) -> None:
        self._classes = classes
        self.quantizer = Quantizer(graph)
        if not self.quantizer.layers:
            raise HubwatchError("The network has no convolution to run in INT8. Export a convolutional one.")
        histograms = observe(graph, self.quantizer.tensors, inputs)
        self._ranges = {
            method: {tensor: histogram.range(method) for tensor, histogram in histograms.items()}
            for method in Method
        }
        self._probes = list(inputs.spread(PROBES))
        self._exact = self._outputs(graph)

    def quantize(self, method: Method, layers: Collection[str] | None = None) -> ModelProto:
        return self.quantizer.quantize(
            self._ranges[method], self.quantizer.layers if layers is None else layers
        )

    def error(self, method: Method, layers: Collection[str] | None = None) -> float:
        """In probabilities rather than logits, so that it counts where a decision could change."""
        return float(np.abs(self._outputs(self.quantize(method, layers)) - self._exact).mean())

    def share(self, layers: Collection[str]) -> float:
        counts = self.quantizer.multiply_adds
        return sum(counts[name] for name in layers) / sum(counts.values())

    def by_sensitivity(self, method: Method) -> list[str]:
        """First the layers that do the most harm for the work they save."""
        return sorted(
            self.quantizer.layers, key=lambda name: -self.error(method, [name]) / self.share([name])
        )

    def spare(self, ranking: list[str], least_share: float) -> list[str]:
        """The layers that stay in INT8."""
        kept = ranking
        for name in ranking:
            fewer = [other for other in kept if other != name]
            if self.share(fewer) >= least_share:
                kept = fewer
        return kept

    def _outputs(self, graph: ModelProto) -> Logits:
        return np.stack([chances_of(logits[: self._classes]) for logits in outputs_of(graph, self._probes)])


class GatedGraphs:
    """The latest graphs of each form, and how they did at the gate."""

    def __init__(self, exact: Graphs, gate: Gate) -> None:
        self._gate, self.graphs = gate, {Graph.FP32: exact}
        self.figures: dict[str, float] = {}
        self.notes: list[str] = []

    def passes(self, form: Graph, graphs: Graphs, how: str = "") -> bool:
        metric, floor, score = self._gate.metric, self._gate.floor, self._gate.score(runners_of(graphs))
        self.graphs[form], self.figures[f"{metric}_{form.value}"] = graphs, round(score, 4)
        verdict = "passes" if score >= floor else "fails"
        self.notes.append(f"{form.value}{how}: {metric} {score:.4f} {verdict} the floor of {floor:.4f}")
        log.info("  %s", self.notes[-1])
        return score >= floor


def _attempts(passes: dict[str, CalibratedPass], first: Method | None) -> Iterator[tuple[Method, dict]]:
    """(range method, each pass's INT8 layers). The order comes from the calibration frames alone."""
    errors = {method: sum(entry.error(method) for entry in passes.values()) for method in Method}
    methods = sorted(Method, key=lambda method: (method is not first, errors[method]))
    tried = {name: entry.quantizer.layers for name, entry in passes.items()}
    yield from ((method, tried) for method in methods)

    log.info("Measuring each layer's sensitivity.")
    best = min(Method, key=errors.__getitem__)
    rankings = {name: entry.by_sensitivity(best) for name, entry in passes.items()}
    for share in INT8_SHARES:
        layers = {name: entry.spare(rankings[name], share) for name, entry in passes.items()}
        if any(set(layers[name]) != set(tried[name]) for name in passes):
            tried = layers
            yield best, layers


def search(source: Source, inputs: Mapping[str, Recording], gate: Gate, first: Method | None) -> GatedGraphs:
    """Every form of the graphs, each of which has passed the gate."""
    exact, gated = source.graphs, GatedGraphs(source.graphs, gate)
    gated.figures[f"{gate.metric}_{Graph.FP32.value}"] = round(gate.baseline, 4)
    log.info("  fp32: %s %.4f", gate.metric, gate.baseline)
    if not gated.passes(Graph.FP16, _each(to_half, exact)):
        raise HubwatchError(
            f"Nothing was written, because {gated.notes[-1]}. Look for values beyond FP16's 65504."
        )

    passes = {name: CalibratedPass(graph, inputs[name], len(source.classes)) for name, graph in exact.items()}
    for method, layers in _attempts(passes, first):
        shares = {name: entry.share(layers[name]) for name, entry in passes.items()}
        moved = sum(len(entry.quantizer.layers) - len(layers[name]) for name, entry in passes.items())
        how = f" ({method.value}, {moved} layers moved to FP16, {min(shares.values()):.1%} in INT8)"
        quantized = {name: entry.quantize(method, layers[name]) for name, entry in passes.items()}
        halved = _each(to_half, quantized)
        if gated.passes(Graph.INT8, quantized, how) and gated.passes(Graph.INT8_FP16, halved, how):
            for name, entry in passes.items():
                gated.figures[f"{name}_multiply_adds"] = sum(entry.quantizer.multiply_adds.values())
                gated.figures[f"{name}_int8_share"] = round(shares[name], 4)
            return gated
    raise HubwatchError(
        f"Nothing was written, because INT8 loses too much. The last attempt: {gated.notes[-1]}. "
        "Calibrate on more frames that are like your flights, or train for longer."
    )


def transformer_forms(source: Source, gate: Gate) -> GatedGraphs:
    """It needs no ranges: TensorRT runs it in FP16, and a CPU finds its own."""
    exact, on_cpu = _each(widened, source.graphs), _each(with_integer_products, source.graphs)
    gated = GatedGraphs(exact, gate)
    if not (gated.passes(Graph.FP16, _each(to_half, exact)) and gated.passes(Graph.CPU, on_cpu)):
        raise HubwatchError(
            f"Nothing was written, because the judge's {gated.notes[-1]}. Train it on more --examples."
        )
    return gated


def _each(convert: Callable[[ModelProto], ModelProto], graphs: Graphs) -> Graphs:
    return {name: convert(graph) for name, graph in graphs.items()}
