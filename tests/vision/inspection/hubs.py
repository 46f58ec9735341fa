"""A drawn hub whose outline is known, and stand-in networks: the hub is not blue, and corrosion is red."""

import cv2
import numpy as np

from edge.imaging.box import Box
from edge.imaging.picture import OUTSIDE_GREY, PackedPicture
from edge.vision.inspection.detector import Detector, from_settings
from edge.vision.inspection.scanner import CELL_PX, CLASSES, KINDS
from edge.vision.mask import HubMask
from edge.vision.pipeline import Pipeline
from edge.vision.segmenter import Segmenter

SKY = (150, 120, 90)
RED = (20, 40, 150)
JUDGE_CLASSES = [
    *(f"mark/{name}" for name in CLASSES),
    *("rotor/sound", "rotor/stain", "rotor/broken_shell", "part/other", "part/hub", "part/blade"),
]


def drawn_hub(side=240, centre=None, size=(640, 360), spots=(), paint=(200, 200, 200), sky=SKY):
    """A round hub with a hatch. `spots` are (x, y, radius) in hub diameters from its centre."""
    x, y = centre or (size[0] // 2, size[1] // 2)
    pixels = np.full((size[1], size[0], 3), sky, np.uint8)
    mask = cv2.circle(np.zeros(pixels.shape[:2], np.uint8), (x, y), side // 2, 255, -1)
    pixels[mask > 0] = paint
    seam = tuple(level * 0.6 for level in paint)
    cv2.rectangle(pixels, (x - side // 8, y - side // 3), (x + side // 6, y - side // 5), seam, 2)
    for dx, dy, radius in spots:
        cv2.circle(pixels, (x + round(dx * side), y + round(dy * side)), round(radius * side), RED, -1)
    box = Box(*cv2.boundingRect(mask))
    confidence = cv2.resize(mask[box.slices], (128, 128), interpolation=cv2.INTER_AREA)
    return PackedPicture(pixels), HubMask(box, confidence, 1.0)


def blurred(picture, sigma):
    return PackedPicture(cv2.GaussianBlur(picture.pixels, (0, 0), sigma))


class RedRunner:
    def __init__(self, batch=1):
        self.picture, self.calls = np.zeros((batch * 256, 256, 3), np.uint8), 0

    def infer(self):
        self.calls += 1
        cells = cv2.resize(self.picture, None, fx=1 / CELL_PX, fy=1 / CELL_PX, interpolation=cv2.INTER_AREA)
        logits = np.full((len(CLASSES), *cells.shape[:2]), -20, np.float32)
        logits[0] = 0
        logits[CLASSES.index("corrosion")] = (cells[..., 2].astype(np.float32) - cells[..., 0] - 15) / 2
        return logits


def red_detector(**settings):
    return Detector(RedRunner(), KINDS, from_settings(settings))


class RoundnessRunner:
    """A format 2 bundle's check, which believes in round spots and not in square ones."""

    def __init__(self):
        self.picture = np.zeros((64, 128, 3), np.uint8)

    def infer(self):
        whole = self.picture[:, :64].astype(int)
        red = np.uint8(whole[..., 2] > whole[..., 0] + 40)
        spot = red[Box(*cv2.boundingRect(red)).slices] if red.any() else 1 - red
        logits = np.full(len(CLASSES), -20.0)
        logits[[0, CLASSES.index("corrosion")]] = 0, 20 if spot.mean() < 0.9 else -20
        shape = cv2.resize(np.float32(spot), (8, 8), interpolation=cv2.INTER_AREA).ravel()
        return np.float32([*logits, *(shape - shape.mean())])[:, None, None]


class JudgeRunner:
    """Red is a mark unless it is square, black is a break, brown a wide stain, and only grey is a rotor.

    Its features are the shape of the red spot in its middle.
    """

    def __init__(self):
        self.picture, self.calls = np.zeros((224, 224, 3), np.uint8), 0

    def infer(self):
        self.calls += 1
        blue, green, red = np.moveaxis(self.picture.astype(int), 2, 0)
        is_red = (red > blue + 40) & (2 * green < red)
        _, labels, boxes, middles = cv2.connectedComponentsWithStats(np.uint8(is_red))
        nearest = 1 + np.linalg.norm(middles[1:] - 112, axis=1).argmin() if is_red.any() else 0
        spot = labels[Box(*boxes[nearest, :4]).slices] == nearest
        is_square = boxes[:, 4] >= 0.9 * boxes[:, 2] * boxes[:, 3]
        answers = {
            "mark/corrosion": cv2.dilate(np.uint8(is_red & ~is_square[labels]), np.ones((15, 15))),
            "rotor/broken_shell": red + green + blue < 60,
            "rotor/stain": (red > blue + 40) & ~is_red,
            "part/hub": (red + 15 > blue) & (red + 15 > green),
        }
        cells = np.zeros((len(JUDGE_CLASSES), 32, 32), np.float32)
        for plane, name in zip(cells, JUDGE_CLASSES, strict=True):
            if name in answers:
                plane[:] = (
                    40 * cv2.resize(np.float32(answers[name]), (32, 32), interpolation=cv2.INTER_AREA) - 20
                )
            elif name.split("/")[1] not in ("sound", "other"):
                plane[:] = -40
        shape = cv2.resize(np.float32(spot), (8, 8), interpolation=cv2.INTER_AREA).reshape(-1, 1, 1)
        packed = cells.reshape(-1, 16, 2, 16, 2).transpose(0, 2, 4, 1, 3).reshape(-1, 16, 16)
        return np.concatenate([packed, np.tile(shape - shape.mean(), (1, 16, 16))])


def checking_detector(batch=1, judge=None, **settings):
    runners = {"inspect": RedRunner(batch), "judge": judge or JudgeRunner()}
    return Detector.running(runners, {"inspect": CLASSES, "judge": JUDGE_CLASSES}, settings)


def format_2_detector():
    return Detector.running({"inspect": RedRunner(), "check": RoundnessRunner()}, {"inspect": CLASSES}, {})


class NotBlueRunner:
    def __init__(self, width, height):
        self.picture = np.zeros((height, width, 3), np.uint8)

    def infer(self):
        cells = cv2.resize(self.picture, None, fx=0.25, fy=0.25, interpolation=cv2.INTER_AREA)
        lead = (15 - cells[..., 0].astype(np.float32) + cells[..., 2]) / 2
        lead[(cells == OUTSIDE_GREY).all(axis=2)] = -8
        return np.stack([np.zeros_like(lead), lead.clip(-8, 8)])


def drawn_pipeline(detector=None):
    runners = {"find": NotBlueRunner(256, 144), "follow": NotBlueRunner(128, 128)}
    return Pipeline(Segmenter(runners), detector or red_detector())
