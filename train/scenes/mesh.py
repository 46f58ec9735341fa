"""Surfaces made of rings of points, and the triangle mesh that a set of them becomes."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.typing import ArrayLike

from train.scenes.components import Component
from train.scenes.skin import Skin

X_TO_Z = np.array([[0, 0, -1], [0, 1, 0], [1, 0, 0]], np.float32)


def rotation(axis: str, radians: float) -> np.ndarray:
    vector = np.eye(3)["xyz".index(axis)] * radians
    return cv2.Rodrigues(vector)[0].astype(np.float32)


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.sqrt(np.einsum("...i,...i", vectors, vectors) + 1e-20)[..., None]


def turns(sides: int) -> np.ndarray:
    """Angles round a ring, from straight down; the last repeats the first, so that a skin can wrap."""
    return np.linspace(0, math.tau, sides + 1)


def circle(x: float, radius: float, count: int) -> np.ndarray:
    """Points spread evenly round the x axis, such as a ring of bolts."""
    angles = turns(count)[:-1]
    return np.stack([np.full(count, x), radius * np.sin(angles), radius * np.cos(angles)], axis=1)


def rounded_polygon(angles: np.ndarray, faces: list[tuple[float, float]], sharpness: float) -> np.ndarray:
    """The radius at each angle of a polygon given as (angle, distance) of its faces."""
    nearness = [np.maximum(np.cos(angles - angle) / distance, 0) ** sharpness for angle, distance in faces]
    return np.sum(nearness, axis=0) ** (-1 / sharpness)


@dataclass(frozen=True)
class Shell:
    points: np.ndarray
    normals: np.ndarray
    places: np.ndarray  # of each point on the skin
    triangles: np.ndarray
    skin: Skin
    component: Component = Component.NONE

    def moved(self, matrix: np.ndarray | None = None, offset: ArrayLike = (0, 0, 0)) -> Shell:
        matrix = np.eye(3, dtype=np.float32) if matrix is None else matrix
        points = self.points @ matrix.T + np.asarray(offset, np.float32)
        return replace(self, points=points, normals=self.normals @ matrix.T)


def loft(
    rings: np.ndarray, skin: Skin, along: np.ndarray | None = None, facing: ArrayLike | None = None
) -> Shell:
    """The surface through rings x points x 3. A ring given twice makes a sharp crease.

    It faces away from the rings' middles, unless it is flat and `facing` says which way.
    """
    count, around = rings.shape[:2]
    rings = rings.astype(np.float32)
    padded = np.concatenate([rings[:1], rings, rings[-1:]])
    lengthwise = unit(padded[1:] - padded[:-1])
    crosswise = np.concatenate([rings[:, 1:], rings[:, 1:2]], 1) - np.concatenate(
        [rings[:, -2:-1], rings[:, :-1]], 1
    )
    normals = unit(np.cross(crosswise, lengthwise[1:] + lengthwise[:-1]))
    outward = rings - rings.mean(axis=1, keepdims=True) if facing is None else np.asarray(facing)
    if (normals * outward).sum() < 0:
        normals = -normals
    if along is None:
        along = np.linalg.norm(padded[1:-1, 0] - padded[:-2, 0], axis=1).cumsum()
        along /= along[-1]
    places = np.empty((count, around, 2), np.float32)
    places[..., 0], places[..., 1] = np.arange(around) / (around - 1), along[:, None]
    corner = np.arange(count * around, dtype=np.int32).reshape(count, around)[:-1, :-1].reshape(-1, 1)
    triangles = corner + np.array([0, 1, around + 1, 0, around + 1, around], np.int32)
    return Shell(
        rings.reshape(-1, 3),
        normals.reshape(-1, 3),
        places.reshape(-1, 2),
        triangles.reshape(-1, 3),
        skin,
    )


def rings_along_x(x: np.ndarray, radii: np.ndarray) -> np.ndarray:
    """Rings from a table of radii, with a row for each x and a column for each of `turns`."""
    angles = turns(radii.shape[1] - 1)
    return np.stack([x[:, None] + 0 * radii, radii * np.sin(angles), -radii * np.cos(angles)], axis=-1)


def lathe(profile: list[tuple[float, float]], skin: Skin, sides: int = 28) -> Shell:
    """A profile of (x, radius) turned about x, creased at each corner."""
    x, radius = np.repeat(profile, 2, axis=0)[1:-1].T
    return loft(rings_along_x(x, np.maximum(radius, 1e-3)[:, None] * np.ones(sides + 1)), skin)


def tube(path: ArrayLike, radius: float | np.ndarray, skin: Skin) -> Shell:
    """A rod or a rope along a path, with one radius or one for each point."""
    points = np.asarray(path, np.float32)
    along = unit(np.gradient(points, axis=0))
    across = unit(np.cross(along, np.linalg.svd(along)[2][2]))
    angles = turns(8)[:, None, None]
    rings = np.cos(angles) * across + np.sin(angles) * np.cross(along, across)
    return loft((points + rings * np.reshape(radius, (-1, 1))).swapaxes(0, 1), skin)


def bars(starts: ArrayLike, ends: ArrayLike, half: tuple[float, float], skin: Skin) -> Shell:
    """Any number of boxes as one part. For an upright one, `half` is its half-size in x and y."""
    starts, ends = (np.asarray(points, np.float32).reshape(-1, 3) for points in (starts, ends))
    third = (ends - starts) / 2
    second = unit(np.cross(third, np.array([1, 1e-3, 0], np.float32)))
    axes = np.stack([unit(np.cross(second, third)) * half[0], second * half[1], third], axis=1)
    faces = np.concatenate([np.eye(3), -np.eye(3)]).astype(np.float32)
    across, up = np.roll(faces, 1, axis=1), np.roll(faces, 2, axis=1)
    cube = np.stack(
        [faces - across - up, faces + across - up, faces + across + up, faces - across + up], axis=1
    )
    points = (cube.reshape(-1, 3) @ axes + (starts + third)[:, None]).reshape(-1, 3)
    normals = unit(np.repeat(faces, 4, axis=0) @ axes).reshape(-1, 3)
    triangles = np.arange(0, len(points), 4, dtype=np.int32)[:, None] + np.array([0, 1, 2, 0, 2, 3], np.int32)
    return Shell(points, normals, np.full((len(points), 2), 0.5, np.float32), triangles.reshape(-1, 3), skin)


class Mesh:
    """Parts joined into single arrays, with their skins stacked into one atlas."""

    def __init__(self, parts: list[Shell]) -> None:
        self.parts = parts
        skins = list(dict.fromkeys(part.skin for part in parts))
        tops = dict(zip(skins, np.cumsum([0] + [skin.size[1] for skin in skins[:-1]]), strict=True))
        self.atlas = np.zeros(
            (sum(skin.size[1] for skin in skins), max(skin.size[0] for skin in skins), 3), np.uint8
        )
        for skin, top in tops.items():
            self.atlas[top : top + skin.size[1], : skin.size[0]] = skin.bgr
        firsts = np.cumsum([0] + [len(part.points) for part in parts[:-1]], dtype=np.int32)
        self.points = np.concatenate([part.points for part in parts])
        self.normals = np.concatenate([part.normals for part in parts])
        self.texels = np.concatenate(
            [part.places * np.subtract(part.skin.size, 1) + (0, tops[part.skin]) for part in parts],
            dtype=np.float32,
        )
        self.triangles = np.concatenate(
            [part.triangles + first for part, first in zip(parts, firsts, strict=True)]
        )
        self.components = np.repeat(
            [part.component for part in parts], [len(part.triangles) for part in parts]
        )
        self.hub_points = np.concatenate([part.points for part in parts if part.component is Component.HUB])
