"""From trained networks and footage to a bundle."""

import logging
import tempfile
from collections.abc import Callable, Iterable
from contextlib import ExitStack, closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from calib.frames import DEFAULT_COUNT, choose_frames
from calib.histogram import Method
from calib.recording import Recording
from edge.errors import HubwatchError
from edge.imaging.picture import Picture, Pixels
from edge.runtime.bundle import HUB_NETWORK, SHIPPED_BUNDLE, Bundle, Graph, Network, read_bundle
from edge.runtime.bundle_writer import bundle_at, write_bundle
from edge.runtime.onnx_runner import OnnxRunner
from edge.runtime.runner import Runner
from edge.scoring.labels import read_split
from edge.video.photo import list_photos, read_photo
from edge.vision.inspection.detector import Detector
from edge.vision.inspection.judge import JUDGE
from edge.vision.inspection.scanner import chances_of
from edge.vision.pipeline import Pipeline
from edge.vision.segmenter import Segmenter
from export.flight_graph import Source
from export.gate import (
    Gate,
    Runners,
    hub_agreement_gate,
    judged_damage,
    labelled_gate,
    mark_agreement_gate,
    photo_and_video,
    video_shortfall,
    with_video,
)
from export.packing import check_rules, pack
from export.search import runners_of, search, transformer_forms

log = logging.getLogger(__name__)

RENDERED_PICTURES = Path(__file__).parent / "rendered"
JUDGED_PHOTOS, JUDGED_WINDOWS = 24, 48
RunPasses = Callable[[Runners, Picture], object]
"""Runs a network's passes on a picture, as they are run in flight."""


@dataclass(frozen=True)
class Options:
    calibration: list[Path]
    labelled: Path | None = None
    frames: int = DEFAULT_COUNT
    method: Method | None = None


def export_bundle(out: Path, hub: Source | None, defects: Source | None, options: Options) -> Bundle:
    """A network that is not given is kept from the bundle at `out`, or else from the shipped one."""
    base = bundle_at(out) or (None if out.resolve() == SHIPPED_BUNDLE else read_bundle())
    samples = read_split(options.labelled) if options.labelled else None
    for source in filter(None, (hub, defects)):
        for graph in source.graphs.values():
            check_rules(graph)
    segmenter = Segmenter(runners_of(hub.graphs), hub.hub_class) if hub else _segmenter_of(base)
    packed: dict[str, tuple[Network, dict[str, bytes]]] = {}

    with ExitStack() as scratch:
        log.info("Choosing calibration frames.")
        folder = Path(scratch.enter_context(tempfile.TemporaryDirectory()))
        photos = [
            choice.path for choice in choose_frames(options.calibration, segmenter, options.frames, folder)
        ]
        # Without labels, every third frame is kept from calibration, to gate on. The last has a hub.
        held_out = [] if samples else photos[::-3]
        calibration = [path for path in photos if path not in held_out] or photos

        def export(source: Source, run_passes: RunPasses, gate: Gate) -> None:
            log.info("Calibrating %s on %d frames.", source.name, len(calibration))
            gated = search(source, _record(source, run_passes, calibration, scratch), gate, options.method)
            packed[source.name] = pack(source, gated, _reference_inputs(source, run_passes))

        if hub:
            exact, hub_class = runners_of(hub.graphs), hub.hub_class
            if samples:
                gate = labelled_gate(exact, hub_class, samples, hub.classes)
            else:
                gate = hub_agreement_gate(exact, hub_class, held_out)
            gate = with_video(gate, video_shortfall(exact, hub_class, photos[::-3]))
            export(
                hub, lambda runners, picture: photo_and_video(Segmenter(runners, hub_class), picture), gate
            )
        if defects:
            inspect = _inspection(segmenter, defects)
            seen = _record(defects, inspect, photos, scratch)
            export(defects, inspect, mark_agreement_gate(runners_of(defects.graphs), seen))
        if defects and (judge := defects.judge):
            log.info("Checking the judge.")
            judged = _record(judge, inspect, photos[-JUDGED_PHOTOS:], scratch)[JUDGE]
            windows = {JUDGE: list(judged.spread(JUDGED_WINDOWS))}
            damage_in = partial(judged_damage, classes=judge.classes)
            gated = transformer_forms(
                judge, mark_agreement_gate(runners_of(judge.graphs), windows, damage_in)
            )
            packed[JUDGE] = pack(judge, gated, _reference_inputs(judge, inspect))
    networks = {name: entry for name, (entry, _) in packed.items()}
    files = {name: content for _, own in packed.values() for name, content in own.items()}
    return write_bundle(out, out.resolve().name, networks, files, base)


def _inspection(segmenter: Segmenter, defects: Source) -> RunPasses:
    classes = {each.name: each.classes for each in (defects, defects.judge) if each}
    scanner = runners_of(defects.graphs)

    def run_passes(runners: Runners, picture: Picture) -> None:
        detector = Detector.running({**scanner, **runners}, classes, defects.settings)
        Pipeline(segmenter, detector).photo(picture)

    return run_passes


def _segmenter_of(bundle: Bundle | None) -> Segmenter:
    if bundle is None:
        raise HubwatchError("A new bundle needs a hub network. Give its checkpoint too.")
    network = bundle.manifest.networks[HUB_NETWORK]
    runners = {name: OnnxRunner(bundle.graph_path(name, Graph.FP32)) for name in network.passes}
    return Segmenter(runners, network.hub_class)


def _recordings(runners: Runners, scratch: ExitStack) -> dict[str, Recording]:
    return {name: scratch.enter_context(closing(Recording(runner))) for name, runner in runners.items()}


def _record(
    source: Source, run_passes: RunPasses, photos: Iterable[Path], scratch: ExitStack
) -> dict[str, Recording]:
    recordings = _recordings(runners_of(source.graphs), scratch)
    for path in photos:
        run_passes(recordings, read_photo(path))
    if not all(recordings.values()):
        raise HubwatchError(f"No frame calibrates the {source.name} network. Add sharp, close views of hubs.")
    return recordings


def _reference_inputs(source: Source, run_passes: RunPasses) -> dict[str, list[Pixels]]:
    """For each rendered picture and each pass, the input in which it saw most.

    An input with nothing to see would let a faulty engine pass.
    """

    def seen(runner: Runner, pixels: Pixels) -> float:
        runner.picture[:] = pixels
        return float(chances_of(runner.infer()[: len(source.classes)])[1:].sum())

    inputs: dict[str, list[Pixels]] = {name: [] for name in source.graphs}
    runners = runners_of(source.graphs)
    for picture in map(read_photo, list_photos(RENDERED_PICTURES)):
        with ExitStack() as scratch:
            recordings = _recordings(runners, scratch)
            run_passes(recordings, picture)
            for name, runner in runners.items():
                picture.cut(picture.box, runner.picture[..., :3])
                whole = runner.picture.copy()
                inputs[name].append(max(recordings[name], key=partial(seen, runner), default=whole))
    return inputs
