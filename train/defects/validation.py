"""Scores defect networks in training through flight's own Detector."""

from pathlib import Path

import cv2

from edge.imaging.frame import Frame
from edge.scoring.labels import read_split
from edge.vision.inspection.detector import INSPECT, Detector
from edge.vision.inspection.judge import JUDGE
from edge.vision.inspection.looking import HubInView
from edge.vision.inspection.scanner import CLASSES
from edge.vision.inspection.view import views_of_photo
from edge.vision.mask import HubMask
from train.defects.backbone import WINDOW_PX, shipped_backbone
from train.defects.checkpoint import DefectNetworks
from train.defects.judge_network import JUDGE_CLASSES, judge_network
from train.defects.marks import read_marks
from train.defects.network import TILE_PX
from train.defects.scores import DefectScores
from train.sampling.stills import hub_boxes
from train.torch_runner import TorchRunner

MASK_GRID = (128, 128)


def torch_detector(networks: DefectNetworks) -> Detector:
    runners = {
        INSPECT: TorchRunner(networks.proposer, (TILE_PX, TILE_PX, 3)),
        JUDGE: TorchRunner(judge_network(shipped_backbone(), networks.heads), (WINDOW_PX, WINDOW_PX, 3)),
    }
    return Detector.running(runners, {INSPECT: CLASSES, JUDGE: JUDGE_CLASSES}, networks.settings)


def score_on_split(networks: DefectNetworks, split: Path) -> DefectScores:
    """The labelled outlines stand in for the hub network's. A mark on a hub too poorly seen is a miss."""
    detector, marks, scores = torch_detector(networks), read_marks(split), DefectScores()
    for sample in read_split(split):
        picture, mask = sample.read()
        frame = Frame(0, picture, 0.0)
        hubs = [
            HubMask(box, cv2.resize(mask[box.slices], MASK_GRID, interpolation=cv2.INTER_AREA), 1.0)
            for box in hub_boxes(mask)
        ]
        views = [
            HubInView.of(frame, hub, view)
            for hub, view in zip(hubs, views_of_photo(frame, hubs), strict=False)
        ]
        found = [
            mark for seen in views if seen for mark in seen.marks(detector, detector.rotor(picture, seen.hub))
        ]
        if hubs:
            scores.add(marks[sample.name.casefold()], list(filter(detector.is_convincing, found)))
    return scores
