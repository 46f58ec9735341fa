"""Inspects one picture on its own."""

from collections.abc import Sequence

from edge.imaging.picture import Picture
from edge.runtime.model import Model
from edge.vision.finding import Finding, View
from edge.vision.inspection.detector import Detector
from edge.vision.inspection.evidence import finding_of
from edge.vision.inspection.quality import measure_quality
from edge.vision.inspection.scanner import Mark, scan
from edge.vision.inspection.thermal import is_thermal
from edge.vision.inspection.view import judge_hub
from edge.vision.mask import HubMask


class PhotoInspector:
    def __init__(self, model: Model | Detector) -> None:
        self.detector = Detector.of(model)

    def inspect(self, picture: Picture, hubs: Sequence[HubMask]) -> tuple[View, list[Finding]]:
        """The view of the first hub that could be inspected, else of the first; findings from them all."""
        view, marks = self.marks(picture, hubs)
        convincing = [
            (mark, hub) for mark, hub in marks if self.detector and self.detector.is_convincing(mark)
        ]
        return view, [finding_of(mark, picture, hub) for mark, hub in convincing]

    def marks(self, picture: Picture, hubs: Sequence[HubMask]) -> tuple[View, list[tuple[Mark, HubMask]]]:
        """As `inspect`, before any threshold."""
        thermal = is_thermal(picture)
        views, marks = [], []
        for hub in hubs:
            quality = measure_quality(picture, hub)
            views.append(judge_hub(picture.box, hub, quality, thermal).inspected_if(self.detector))
            if self.detector and views[-1].smallest_defect_px is not None:
                marks += [(mark, hub) for mark in scan(self.detector.runner, picture, hub, quality.paint_bgr)]
        views.append(judge_hub(picture.box, None, None, thermal))
        return min(views, key=lambda view: view.smallest_defect_px is None), marks
