"""Paints what a sound hub carries and a detector mistakes for damage. All of it is regular in shape."""

from __future__ import annotations

import string
from collections.abc import Callable

import cv2
import numpy as np
from numpy.random import Generator

from edge.imaging.picture import Pixels, resample
from train.defects.decal import Field, layered, log_uniform, noise
from train.scenes.outlines import superellipse

CANVAS_PX = 256
FIXED_POINT_BITS = 3


def paint_seam(size_px: int, rng: Generator) -> Pixels:
    """A BGRA decal of something long: a joint, a seal, a ring of bolts or a shadow."""
    painters = (_seam,) * 5 + (_hatch, _gap, _flange, _recess) * 2 + (_hatch, _shadow, _glare, _opening)
    return _painted(painters[rng.integers(len(painters))], size_px, rng)


def paint_fitting(size_px: int, rng: Generator) -> Pixels:
    """A BGRA decal of something small."""
    painters = (_bolt, _logo, _sensor, _hook, _gear, _hatch) * 2 + (_bolt_ring, _plate, _label, _opening)
    return _painted(painters[rng.integers(len(painters))], size_px, rng)


def _painted(painter: Callable[[Generator, float], Layers], size_px: int, rng: Generator) -> Pixels:
    """Seen at a random slant, and unevenly lit."""
    slant = cv2.getRotationMatrix2D((0, 0), rng.uniform(0, 360), 1)[:, :2] * [1, rng.uniform(0.45, 1)]
    turn = np.c_[slant, (np.eye(2) - slant) @ (CANVAS_PX / 2, CANVAS_PX / 2)]
    uneven = np.clip(1 + rng.choice([0, 0.1, 0.25]) * noise(size_px, rng, 4, 0.6), 0, 1)
    layers = painter(rng, CANVAS_PX / size_px)
    return layered(
        *((colour, cover * uneven * _placed(shape, turn, size_px)) for colour, cover, shape in layers)
    )


Layers = list[tuple[Field, float, Pixels]]
"""Colour, opacity and shape. A painter's `unit` is the canvas's pixels to one of the decal's."""


def _placed(shape: Pixels, turn: Field, size_px: int) -> Field:
    turned = cv2.warpAffine(shape, turn, shape.shape)
    return resample(turned, (size_px, size_px)).astype(np.float32) / 255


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
    shape = superellipse(np.linspace(0, 2 * np.pi, 97), rng.choice([2, 5, 30]))
    return 0.66 * (shape.real + 1j * rng.uniform(0.5, 1) * shape.imag)


def _seam(rng: Generator, unit: float) -> Layers:
    x = np.linspace(-0.97, 0.97, 97)
    path = x + 1j * rng.normal(0, 0.2) * (x * x - 0.5)
    width = unit * log_uniform(rng, 0.6, rng.choice([2, 5, 12]))
    layers = [(_grey(rng), log_uniform(rng, 0.18, 1), _line(path, width))]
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
            log_uniform(rng, 0.2, 1),
            _line(outline[: rng.choice([30, 50, 97, 97])], unit * rng.uniform(0.7, 3)),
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


def _flange(rng: Generator, unit: float) -> Layers:
    """A row of studs or teeth beside a dark gap."""
    x = np.linspace(-0.95, 0.95, int(np.clip(240 / unit / rng.uniform(5, 22), 5, 60)))
    row, pitch = x + 1j * rng.normal(0, 0.3) * (x * x - 0.5), 240 / len(x)
    length = 1j * pitch / 128 * rng.uniform(0.1, 1.6)
    studs = np.maximum.reduce([_dots(row + step * length, 0.3 * pitch) for step in np.linspace(0, 1, 5)])
    return [
        (
            _grey(rng),
            rng.choice([0, 0.9]) * rng.random(),
            _line(row + length / 2, pitch * rng.uniform(0.5, 2)),
        ),
        (_grey(rng), rng.random(), _line(row + length * rng.uniform(1, 2), unit * rng.uniform(1, 4))),
        (_grey(rng, 10, rng.choice([80, 240])), rng.uniform(0.6, 1), studs),
    ]


def _bolt(rng: Generator, unit: float) -> Layers:
    """One bolt's head, hole or lifting eye, with its shadow and its glint."""
    radius, sun = rng.uniform(0.25, 0.55), np.exp(2j * np.pi * rng.random())
    outline = radius * np.exp(2j * np.pi * np.linspace(0, 1, rng.choice([5, 7, 40, 40])))
    head = _line(outline, 128 * radius * rng.uniform(0.2, 0.6)) if rng.random() < 0.35 else _filled(outline)
    return [
        (
            _grey(rng, 30, 110),
            rng.uniform(0, 0.7),
            _line(np.array([0, -sun * rng.uniform(0, 0.6)]), 200 * radius),
        ),
        (_grey(rng, 10, rng.choice([70, 200])), 1.0, head),
        (_grey(rng, 100, 255), rng.random(), _dots(np.array([0.4 * radius * sun]), 50 * radius)),
    ]


def _label(rng: Generator, unit: float) -> Layers:
    """A type plate or a warning, with lines of print."""
    print_ = _blank()
    for y in range(90, 180, int(rng.integers(18, 50))):
        cv2.putText(print_, "".join(rng.choice(list(string.ascii_letters), 7)), (58, y), 0, 1.1, 255, 3)
    outline = 0.65 * np.array([-1 - 0.8j, 1 - 0.8j, 1 + 0.8j, -1 + 0.8j, -1 - 0.8j])
    return [
        (
            _livery(rng) if rng.random() < 0.4 else _grey(rng, 90, 250),
            rng.choice([0, 1, 1]),
            _filled(outline),
        ),
        (_grey(rng), rng.choice([0, 0.8]), _line(outline, unit * rng.uniform(0.7, 2))),
        (_grey(rng), rng.uniform(0.5, 1), print_),
    ]


def _gear(rng: Generator, unit: float) -> Layers:
    """Hinges, brackets, lamps, cables and climbers: a heap of blocks, bars and discs."""
    layers: Layers = []
    is_bright, square = rng.random() < 0.25, rng.random() < 0.6
    for _ in range(rng.integers(2, 7)):
        centre = rng.normal(0, 0.22, 2) @ [1, 1j]
        turn = 1j ** (rng.integers(4) if square else rng.uniform(0, 4))
        block = _filled(centre + turn * _outline(rng) * rng.uniform(0.15, 0.7))
        bar = _line(centre + turn * np.array([-1, 1]) * rng.uniform(0.2, 0.6), rng.uniform(unit, unit + 25))
        colour = _livery(rng) if is_bright and rng.random() < 0.5 else _grey(rng, 10, 230)
        shape = block if rng.random() < 0.6 else bar
        layers += [(_grey(rng), rng.uniform(0, 0.7), np.roll(shape, (7, 5), (0, 1))), (colour, 1.0, shape)]
    return layers


def _logo(rng: Generator, unit: float) -> Layers:
    word = "".join(rng.choice(list(string.ascii_letters + string.digits), rng.choice([1, 1, 2, 4, 7])))
    scale = min(7.0, 10 / len(word))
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
    rod = 0.8 * along * np.exp(1j * rng.choice([0, 1, 2]) * rng.normal() * along)
    width = max(unit, rng.uniform(2, 12))
    return [
        (_grey(rng), rng.uniform(0, 0.5), _line(rod * np.exp(1j * rng.normal()), width)),
        (_grey(rng, 30, 170), 1.0, _dots(rod[:1], rng.uniform(6, 30))),
        (_grey(rng), 1.0, _line(rod, width)),
    ]


def _hook(rng: Generator, unit: float) -> Layers:
    """A bent rod, a cable or a rope: one width and smooth curves, which no crack has."""
    bends = np.interp(np.linspace(0, 3, 40), range(4), rng.normal(0, 0.12, 4) * rng.choice([0, 1, 2], 4))
    rod = np.cumsum(np.exp(1j * np.cumsum(bends)))
    rod = 0.7 * (rod - rod.mean()) / np.abs(rod - rod.mean()).max()
    width, shadow = unit * rng.uniform(1, 4), rod[0] + (rod - rod[0]) * np.exp(1j * rng.normal(0, 0.6))
    return [
        (_grey(rng), rng.choice([0, 0.4]) * rng.random(), cv2.blur(_line(shadow, width), (7, 7))),
        (_grey(rng, 60, 170), rng.choice([0, 1]), _dots(rod[:1], rng.uniform(8, 30))),
        (_grey(rng), rng.uniform(0.6, 1), _line(rod, width)),
    ]


def _gap(rng: Generator, unit: float) -> Layers:
    """Where two round parts meet: a dark crescent that narrows to nothing. A straight one is a crack."""
    x = np.linspace(-0.9, 0.9, 49)
    edge = x + 1j * rng.uniform(0.3, 0.7) * (x * x - 0.4)
    swell = (0.81 - x * x) * (1 + rng.uniform(-1, 1) * x) * unit * log_uniform(rng, 1.5, 12) / 128
    return [
        (_grey(rng), rng.choice([0, 0.5]) * rng.random(), _line(1.08 * edge, unit)),
        (_grey(rng, 5, 90), rng.uniform(0.5, 1), _filled(np.r_[edge, (edge + 1j * swell)[::-1]])),
    ]


def _opening(rng: Generator, unit: float) -> Layers:
    """An open hatch, with the machinery behind it."""
    hole = _filled(_outline(rng))
    layers = [(_grey(rng, 5, 70), 1.0, hole)]
    for _ in range(4):
        for colour, cover, shape in *_gear(rng, unit), _hook(rng, unit)[-1]:
            layers.append((colour, cover, np.roll(shape, rng.integers(-50, 50, 2), (0, 1)) & hole))
    return layers


def _shadow(rng: Generator, unit: float) -> Layers:
    band = np.array([-1 - 1j, 1 - 1j, 1 + 1j, -1 + 1j])
    band = band.real * 0.9 + 1j * band.imag * rng.uniform(0.03, 0.4, 2)[[0, 1, 1, 0]]
    soft = cv2.blur(_filled(band), (int(rng.integers(1, 12)),) * 2)
    return [(np.array([rng.uniform(60, 110), 65, 55]), rng.uniform(0.2, 0.6), soft)]


def _recess(rng: Generator, unit: float) -> Layers:
    """A black collar, a gap or deep shade: dark and even, with one crisp edge and perhaps a soft one."""
    shape = _filled(_outline(rng) * rng.uniform(0.5, 1.2))
    soft = cv2.blur(shape, (int(log_uniform(rng, 1, 70)),) * 2)
    bite = _filled(_outline(rng) * 1.4 + rng.uniform(0.6, 1.2) * np.exp(2j * np.pi * rng.random()))
    return [(_grey(rng, 2, 45), rng.uniform(0.7, 1), cv2.subtract(soft, bite))]


def _glare(rng: Generator, unit: float) -> Layers:
    spot = cv2.blur(_filled(_outline(rng) * rng.uniform(0.3, 0.9)), (int(rng.integers(5, 50)),) * 2)
    return [(np.full(3, 255.0), 1.0, spot)]
