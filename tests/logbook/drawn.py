"""Cards with real pixels: a hub from the front, whose seams, bolts and blots turn with its rotor."""

import math
from typing import NamedTuple

import cv2
import numpy as np
from msgspec.structs import replace

from benchmarks.made_up.cards import HEIGHT, HUB, WIDTH, card, found, photo
from edge.imaging.box import Box
from edge.vision.inspection.evidence import evidence_region

OUT_RADII = 0.6


class Blot(NamedTuple):
    angle: float
    """On the rotor, clockwise."""
    size: int = 60
    pattern: int = 1
    score: float = 0.9
    """0: it is there, and the detector misses it."""
    box_size: int = 0
    """Where the detector's box is not the blot's."""
    kind: str = "corrosion"
    colour: tuple = (70, 70, 70)


def pixel(angle, radii=OUT_RADII):
    turn, radius = math.radians(angle), radii * HUB.width / 2
    return round(HUB.centre[0] + radius * math.sin(turn)), round(HUB.centre[1] - radius * math.cos(turn))


def picture(blots, turn, make, light):
    pixels = np.full((HEIGHT, WIDTH, 3), 120, np.uint8)
    cv2.circle(pixels, pixel(0, 0), HUB.width // 2, (225, 225, 225), -1)
    for third in range(3):
        for angle, inner, outer in np.random.default_rng(make).uniform(
            (0, 0.1, 0.75), (120, 0.4, 0.95), (9, 3)
        ):
            at = angle + turn + 120 * third
            cv2.line(pixels, pixel(at, outer), pixel(at + 9 * make, 1), (90, 90, 90), 4)
            cv2.circle(pixels, pixel(at, inner), 5, (90, 90, 90), -1)
    for blot in blots:
        rng = np.random.default_rng(blot.pattern)
        for angle, out in rng.uniform((0, 0), (360, 0.38), (14, 2)):
            way = math.radians(angle + turn + blot.angle)
            x, y = np.add(
                pixel(blot.angle + turn), blot.size * out * np.array([math.sin(way), -math.cos(way)])
            )
            cv2.circle(pixels, (round(x), round(y)), round(blot.size / 8), blot.colour, -1)
    return cv2.convertScaleAbs(pixels, alpha=light)


def drawn_card(folder, shots):
    """Each shot names some of `_shot`'s arguments."""
    jpegs = {}
    card(folder, [_shot(folder, jpegs, index, **shot) for index, shot in enumerate(shots)])
    for name, pixels in jpegs.items():
        cv2.imwrite(str(folder / name), pixels)
    return folder


def _shot(folder, jpegs, index, blots=(), turn=0, make=0, light=1.0, **fields):
    pixels, findings = picture(blots, turn, make, light), []
    for number, blot in enumerate(one for one in blots if one.score):
        box = Box.around(pixel(blot.angle + turn), *(blot.box_size or blot.size,) * 2)
        evidence = f"{index}-{number}.jpg"
        jpegs[evidence] = pixels[evidence_region(box, Box(0, 0, WIDTH, HEIGHT)).slices]
        way = math.radians(blot.angle + turn)
        place = 1.28, OUT_RADII * math.sin(way), OUT_RADII * math.cos(way)
        findings.append(replace(found(place, blot.kind, score=blot.score), box=box, evidence=evidence))
    jpegs[view := f"view-{index}.jpg"] = cv2.resize(pixels, (1000, 750), interpolation=cv2.INTER_AREA)
    fields = {"yaw": 0, "rotor": float(turn % 120)} | fields
    entry, (line,) = photo(f"{folder.name}-{index}.jpg", fields.pop("yaw"), *findings, **fields)
    return entry, [replace(line, view=view)]
