"""The classes of a network with several, from its logits to a subscriber."""

import json

import cv2
import numpy as np

from edge.imaging.box import Box
from edge.imaging.frame import Frame
from edge.imaging.picture import PackedPicture
from edge.link.lines import json_line
from edge.link.messages import MaskMessage, encode
from edge.link.subscriber import Subscriber
from edge.vision.mask import HubMask
from edge.vision.segmenter import Segmenter
from tests.link.rig import HUB, VIEW, collect, frame
from tests.vision.discs import iou

CLASSES = "background", "blue", "green", "red"


class ColourRunner:
    def __init__(self, width, height):
        self.picture = np.zeros((height, width, 3), np.uint8)

    def infer(self):
        leads = cv2.resize(self.picture, None, fx=0.25, fy=0.25, interpolation=cv2.INTER_AREA) / 16 - 8
        return np.stack([np.zeros_like(leads[..., 0]), *leads.transpose(2, 0, 1)]).astype(np.float32)


def parts_of(picture, classes=CLASSES):
    return Segmenter({"find": ColourRunner(512, 288), "follow": ColourRunner(192, 192)}).parts(
        picture, classes
    )


def test_each_class_in_view_arrives_with_all_its_pieces(aircraft, address, coco):
    pixels = np.zeros((900, 1200, 3), np.uint8)
    cv2.line(pixels, (0, 100), (700, 500), (255, 0, 0), 90)
    cv2.circle(pixels, (1000, 200), 120, (255, 0, 0), -1)
    cv2.rectangle(pixels, (850, 500), (1000, 899), (0, 0, 255), -1)
    picture = PackedPicture(pixels)
    parts = parts_of(picture)
    with aircraft() as air, Subscriber(address) as ground:
        [received] = collect(
            ground, MaskMessage, meanwhile=lambda: air.mask(Frame(0, picture, 0), None, VIEW, parts)
        )
    message, lines = received.message, json.loads(json_line(received))["parts"]
    assert [part.name for part in message.parts] == [line["name"] for line in lines] == ["blue", "red"]
    for part, line, channel in zip(message.parts, lines, (0, 2), strict=True):
        assert iou(message.pixels(part), pixels[..., channel]) > 0.9
        assert np.array_equal(coco.decode(line["mask"]) * 255, message.pixels(part))


def test_a_network_of_the_hub_alone_sends_no_parts(aircraft):
    with aircraft() as air:
        message = air.mask(frame(), HUB, VIEW, parts_of(frame().picture, CLASSES[:2]))
    assert b"parts" not in encode(message)


def test_the_most_classes_of_noise_fit_in_the_feed(aircraft, address):
    picture = PackedPicture(np.broadcast_to(np.uint8(0), (8192, 16384, 3)))
    noise = np.random.default_rng(0).integers(0, 256, (32, 12, 12), np.uint8)
    parts = {f"class {n}": HubMask(Box(0, 0, 16384, 8192), grid, 1.0) for n, grid in enumerate(noise)}
    with aircraft() as air, Subscriber(address) as ground:
        hub = parts.pop("class 0")
        [received] = collect(
            ground, MaskMessage, meanwhile=lambda: air.mask(Frame(0, picture, 0), hub, VIEW, parts)
        )
    assert len(received.message.parts) == 31
