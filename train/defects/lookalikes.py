"""Paints what a sound hub carries and a detector mistakes for damage. All of it is regular in shape."""

import string

import cv2
import numpy as np
from numpy.random import Generator

from edge.imaging.picture import Pixels
from train.defects.decal import Field, layered

CANVAS_PX = 256
FIXED_POINT_BITS = 3


def paint_lookalike(size_px: int, rng: Generator) -> Pixels:
    """One BGRA decal, seen at a random slant."""
    painters = (_seam, _seam, _seam, _hatch, _hatch, _bolt_ring, _logo, _plate, _sensor, _shadow, _glare)
    unit = CANVAS_PX / size_px
    layers = painters[rng.integers(len(painters))](rng, unit)
    slant = cv2.getRotationMatrix2D((0, 0), rng.uniform(0, 360), 1)[:, :2] * [1, rng.uniform(0.45, 1)]
    turn = np.c_[slant, (np.eye(2) - slant) @ (CANVAS_PX / 2, CANVAS_PX / 2)]
    return layered(*((colour, opacity * _placed(shape, turn, size_px)) for colour, opacity, shape in layers))


Layers = list[tuple[Field, float, Pixels]]
"""Colour, opacity and shape. A painter's `unit` is the canvas's pixels to one of the decal's."""


def _placed(shape: Pixels, turn: Field, size_px: int) -> Field:
    turned = cv2.warpAffine(shape, turn, shape.shape)
    return cv2.resize(turned, (size_px, size_px), interpolation=cv2.INTER_AREA).astype(np.float32) / 255


def _blank() -> Pixels:
    return np.zeros((CANVAS_PX, CANVAS_PX), np.uint8)


def _fixed(path: Field) -> Field:
    """Canvas points from complex ones, on which the unit circle just fits."""
    return ((np.c_[path.real, path.imag] + 1) * (CANVAS_PX << FIXED_POINT_BITS) / 2).astype(np.int32)


def _line(path: Field, width: float) -> Pixels:
    return cv2.polylines(
        _blank(), [_fixed(path)], False, 255, max(1, round(width)), cv2.LINE_AA, FIXED_POINT_BITS
    )


def _filled(path: Field) -> Pixels:
    return cv2.fillPoly(_blank(), [_fixed(path)], 255, cv2.LINE_AA, FIXED_POINT_BITS)


def _dots(path: Field, radius: float) -> Pixels:
    canvas = _blank()
    for point in _fixed(path).tolist():
        cv2.circle(canvas, point, round(radius * 2**FIXED_POINT_BITS), 255, -1, cv2.LINE_AA, FIXED_POINT_BITS)
    return canvas


def _grey(rng: Generator, darkest: float = 15, lightest: float = 130) -> Field:
    return rng.uniform(darkest, lightest) * (1 + 0.05 * rng.normal(size=3))


def _livery(rng: Generator) -> Field:
    colours = [(25, 25, 170), (20, 70, 200), (20, 170, 200), (130, 60, 15), (50, 110, 20), (25, 25, 25)]
    return rng.choice(colours) * rng.uniform(0.7, 1.1, 3)


def _outline(rng: Generator) -> Field:
    """A closed ellipse or rounded rectangle."""
    circle = np.exp(1j * np.linspace(0, 2 * np.pi, 97))
    power = rng.choice([2, 5, 30])
    shape = circle / (abs(circle.real) ** power + abs(circle.imag) ** power) ** (1 / power)
    return 0.66 * (shape.real + 1j * rng.uniform(0.5, 1) * shape.imag)


def _seam(rng: Generator, unit: float) -> Layers:
    x = np.linspace(-0.97, 0.97, 97)
    path = x + 1j * rng.normal(0, 0.2) * (x * x - 0.5)
    width = unit * np.exp(rng.uniform(-0.5, 1.7))
    layers = [(_grey(rng), rng.uniform(0.3, 1), _line(path, width))]
    if rng.random() < 0.3:
        layers.append((_grey(rng, 60, 250), 0.7, _line(path + 1j * width / 100, width)))
    if rng.random() < 0.35:
        joint = path[rng.integers(97)] + np.array([0, np.exp(1j * rng.uniform(1, 2)) * rng.uniform(0.1, 0.9)])
        layers.append((*layers[0][:2], _line(joint, width)))
    if rng.random() < 0.6:
        row = path[rng.integers(8) :: rng.integers(4, 30)]
        offset = 1j * unit * rng.uniform(0, 6) / 128
        bolts = np.r_[row + offset, row - offset * rng.choice([-1, 1])]
        layers.append((_grey(rng), rng.uniform(0.5, 1), _dots(bolts, unit * rng.uniform(0.7, 3))))
    return layers


def _hatch(rng: Generator, unit: float) -> Layers:
    outline = _outline(rng)
    bolts = rng.uniform(0.8, 1.15) * outline[:: rng.choice([6, 8, 12, 24, 48, 96])]
    return [
        (_grey(rng, 150, 210), rng.random(), _filled(outline)),
        (
            _grey(rng),
            rng.uniform(0.3, 1),
            _line(outline[: rng.choice([50, 97, 97])], unit * rng.uniform(0.7, 3)),
        ),
        (_grey(rng), rng.random(), _dots(bolts, unit * rng.uniform(0.7, 2.5))),
    ]


def _bolt_ring(rng: Generator, unit: float) -> Layers:
    count = int(rng.choice([1, 2, 3, 4, 8, 16, 30]))
    ring = rng.uniform(0.1 + count / 60, 0.85) * np.exp(1j * np.linspace(0, rng.uniform(1.5, 6), count))
    radius = rng.uniform(unit, max(2 * unit, 9))
    return [
        (_grey(rng), rng.uniform(0.5, 1), _dots(ring, radius)),
        (_grey(rng, 100, 240), rng.random(), _dots(ring + radius / 300, 0.7 * radius)),
    ]


def _logo(rng: Generator, unit: float) -> Layers:
    word = "".join(rng.choice(list(string.ascii_letters + string.digits), rng.integers(1, 8)))
    scale = min(4.0, 10 / len(word))
    origin = round(128 - 9 * scale * len(word)), round(128 + 10 * scale)
    letters = cv2.putText(_blank(), word, origin, int(rng.choice([0, 2, 3, 4])), scale, 255, 2)
    bold = cv2.dilate(letters, np.ones((rng.integers(1, 8),) * 2, np.uint8))
    return [(_livery(rng), rng.uniform(0.7, 1), bold)]


def _plate(rng: Generator, unit: float) -> Layers:
    """A red tip, a sticker, a vent or an opening."""
    triangle = 0.8 * np.exp(2j * np.pi * np.arange(3) / 3)
    shape = _filled(triangle if rng.random() < 0.15 else _outline(rng))
    if rng.random() < 0.25:
        shape[np.arange(CANVAS_PX) // rng.integers(8, 25) % 2 == 0] = 0
    return [(_livery(rng) if rng.random() < 0.7 else _grey(rng, 10, 170), 1.0, shape)]


def _sensor(rng: Generator, unit: float) -> Layers:
    """A foot with a rod or a bent handle, and its shadow."""
    along = np.linspace(0, 1, 20)
    rod = 0.8 * along * np.exp(1j * rng.choice([0, 1]) * rng.normal() * along)
    width = max(unit, rng.uniform(2, 12))
    return [
        (_grey(rng), rng.uniform(0, 0.5), _line(rod * np.exp(1j * rng.normal()), width)),
        (_grey(rng, 30, 170), 1.0, _dots(rod[:1], rng.uniform(6, 30))),
        (_grey(rng), 1.0, _line(rod, width)),
    ]


def _shadow(rng: Generator, unit: float) -> Layers:
    band = np.array([-1 - 1j, 1 - 1j, 1 + 1j, -1 + 1j])
    band = band.real * 0.9 + 1j * band.imag * rng.uniform(0.03, 0.4, 2)[[0, 1, 1, 0]]
    soft = cv2.blur(_filled(band), (int(rng.integers(1, 12)),) * 2)
    return [(np.array([rng.uniform(60, 110), 65, 55]), rng.uniform(0.2, 0.6), soft)]


def _glare(rng: Generator, unit: float) -> Layers:
    spot = cv2.blur(_filled(_outline(rng) * rng.uniform(0.3, 0.9)), (int(rng.integers(5, 50)),) * 2)
    return [(np.full(3, 255.0), 1.0, spot)]
