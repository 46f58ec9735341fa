"""Turns a posed turbine into pixels, with numpy shading what the rays hit."""

from __future__ import annotations

import math
from typing import NamedTuple

import cv2
import numpy as np

from edge.vision.geometry import Viewpoint
from edge.vision.inspection.scanner import PAINT_LEVEL
from train.scenes.camera import Camera
from train.scenes.components import PLACE_LEVELS, SURVEYED, Component
from train.scenes.light import Light
from train.scenes.mesh import unit
from train.scenes.rays import Hits, RayScene
from train.scenes.turbine.assembly import TurbineModel

_SUBPIXELS = np.array([(-1, -3), (3, -1), (1, 3), (-3, 1)], np.float32) / 8
_EDGE_CONTRAST = 28
_SHADOW_LIFT = 0.02  # smooth normals lean away from their flat triangles, which would shadow themselves
_STUMP = 0.3  # so much of a snapped blade counts as part of the break
_HOLLOW_RADIUS = 1.0
_AS_SURVEYED = np.array([*SURVEYED, Component.HUB, Component.BLADE])
_BATCH = 16_384  # rays shaded at once: their arrays stay in cache, and cv2.remap takes under 32,768 rows


class Layer(NamedTuple):
    """8-bit planes. `bgra` is premultiplied; `marks` holds the cover of the hub, and of decals and breaks."""

    bgra: np.ndarray
    marks: np.ndarray

    def over(self, behind: Layer) -> Layer:
        clear = 255 - self.bgra[..., 3]
        planes = [
            cv2.add(near, cv2.multiply(far, cv2.merge([clear] * far.shape[2]), scale=1 / 255))
            for near, far in zip(self, behind, strict=True)
        ]
        return Layer(*planes)


class Decal(NamedTuple):
    """A BGRA patch pressed onto the hub; `axes` takes an offset from `centre` to its pixels."""

    bgra: np.ndarray
    centre: np.ndarray
    axes: np.ndarray
    reach: float


class LitTurbine:
    """A turbine at one rotor angle in one light, ready to be seen from anywhere."""

    def __init__(self, turbine: TurbineModel, rotor_angle: float, light: Light) -> None:
        self.mesh = mesh = turbine.posed(rotor_angle)
        self.turbine, self.rotor_angle, self.light = turbine, rotor_angle, light
        self.decals: list[Decal] = []
        self._scene = RayScene(mesh, [cut.turned(turbine.turned(rotor_angle)) for cut in turbine.cuts])
        ambient = light.ambient(mesh.normals) * _openness(
            mesh.points, mesh.normals, turbine.bulk(rotor_angle)
        )
        self._vertices = np.concatenate([mesh.normals, mesh.texels, ambient], axis=1, dtype=np.float32)

    def stick(self, bgra: np.ndarray, viewpoint: np.ndarray, width: float) -> None:
        """Put a decal on the part of the hub that best faces `viewpoint` and is not hidden from it."""
        camera = Camera.aimed(viewpoint, np.zeros(3), 48 * float(np.linalg.norm(viewpoint)), (256, 256))
        room = cv2.distanceTransform(
            (self.render(camera).marks[..., 0] > 127).astype(np.uint8), cv2.DIST_L2, 3
        )
        self._stick_along(
            camera.position, camera.rays(np.array([cv2.minMaxLoc(room)[3]], np.float32))[0], bgra, width
        )

    def stick_at(self, bgra: np.ndarray, outward: np.ndarray, width: float) -> None:
        """Put a decal where a direction from the hub's centre, which turns with the rotor, leaves the hub."""
        outward = self.turbine.turned(self.rotor_angle) @ outward
        self._stick_along(5 * outward, -outward, bgra, width)

    def distance(self, origin: np.ndarray, towards: np.ndarray) -> float:
        """To the first surface along a direction."""
        points = self._scene.cast(origin[None], unit(towards)[None]).points
        return float(np.linalg.norm(points[0] - origin)) if len(points) else math.inf

    def _stick_along(self, origin: np.ndarray, ray: np.ndarray, bgra: np.ndarray, width: float) -> None:
        hits = self._scene.cast(origin[None], ray[None])
        normal = unit(self.mesh.normals[self.mesh.triangles[hits.triangles[0]]].sum(axis=0))
        centre = hits.points[0]
        axes = Camera.aimed(centre + normal, centre, 1, (1, 1)).axes[:2] * (bgra.shape[1] / width)
        self.decals.append(Decal(bgra, centre, axes, width * max(1, bgra.shape[0] / bgra.shape[1])))

    def render(self, camera: Camera) -> Layer:
        width, height = camera.size
        bgra, marks = np.zeros((height, width, 4), np.uint8), np.zeros((height, width, 2), np.uint8)
        self._fill(Layer(bgra, marks), camera, self._footprint(camera), np.zeros((1, 2), np.float32))
        outline = cv2.merge(
            [cv2.extractChannel(bgra, 1), cv2.extractChannel(bgra, 3), cv2.extractChannel(marks, 0)]
        )
        steps = cv2.morphologyEx(
            outline, cv2.MORPH_GRADIENT, cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))
        )
        edges = cv2.bitwise_not(cv2.inRange(steps, np.zeros(3), np.full(3, float(_EDGE_CONTRAST))))
        self._fill(Layer(bgra, marks), camera, edges, _SUBPIXELS)
        return Layer(bgra, marks)

    def survey(self, camera: Camera) -> np.ndarray:
        """For each pixel, four bytes: the Component that it shows, and its place."""
        width, height = camera.size
        rays = camera.rays(np.indices((height, width), np.float32)[::-1].reshape(2, -1).T)
        struck, triangles, _, _, points, _ = self._scene.cast(np.tile(camera.position, (len(rays), 1)), rays)
        components = _AS_SURVEYED[self.mesh.components[triangles]]
        components[(components == Component.BLADE) & self.turbine.is_root(points)] = Component.ROOT
        survey = np.zeros((height * width, 4), np.uint8)
        survey[struck, 0] = components
        places = (128.5 + PLACE_LEVELS * self.turbine.places(points)).clip(0, 255)
        survey[struck, 1:] = places * (components <= Component.ROOT)[:, None]
        return survey.reshape(height, width, 4)

    def viewpoint(self, camera: Camera) -> Viewpoint:
        x, y, z = unit(camera.position).tolist()
        yaw, pitch = -math.degrees(math.atan2(y, x)), math.degrees(math.asin(z))
        return Viewpoint(yaw, pitch, 1.0, -math.degrees(self.rotor_angle) % 120)

    def _footprint(self, camera: Camera) -> np.ndarray:
        """The pixels inside any part's convex outline; no other ray can hit."""
        footprint = np.zeros(camera.size[::-1], np.uint8)
        pixels, depths = camera.project(self.mesh.points)
        if depths.max() <= 0:
            return footprint
        if depths.min() <= 0 or np.abs(pixels).max() > 1e5:
            return footprint + 1
        ends = np.cumsum([len(part.points) for part in self.mesh.parts])
        for outline in np.split(pixels.round().astype(np.int32), ends[:-1]):
            cv2.fillConvexPoly(footprint, cv2.convexHull(outline), 1)
        return cv2.dilate(footprint, np.ones((3, 3), np.uint8))

    def _fill(self, layer: Layer, camera: Camera, where: np.ndarray, offsets: np.ndarray) -> None:
        found = cv2.findNonZero(where)
        if found is None:
            return
        found, step = found.reshape(-1, 2), _BATCH // len(offsets)
        for start in range(0, len(found), step):
            pixels = found[start : start + step]
            samples = self._sample(camera, (pixels.astype(np.float32) + offsets[:, None]).reshape(-1, 2))
            values = (samples.reshape(6, len(offsets), -1).mean(axis=1) + 0.5).astype(np.uint8)
            index = pixels[:, 1] * camera.size[0] + pixels[:, 0]
            for plane, value in zip(
                (*layer.bgra.reshape(-1, 4).T, *layer.marks.reshape(-1, 2).T), values, strict=True
            ):
                plane[index] = value

    def _sample(self, camera: Camera, pixels: np.ndarray) -> np.ndarray:
        """Blue, green, red, alpha, hub and decal. A row each, since numpy is fastest along rows."""
        samples = np.zeros((6, len(pixels)), np.float32)
        rays = camera.rays(pixels)
        hits = self._scene.cast(np.tile(camera.position, (len(rays), 1)), rays)
        struck, triangle, u, v, *_ = hits
        if not len(struck):
            return samples
        corners = self._vertices.take(self.mesh.triangles.take(triangle, axis=0), axis=0)
        surface = np.ascontiguousarray(
            np.einsum("nc,nca->na", np.stack([1 - u - v, u, v], axis=1), corners).T
        )
        normals = surface[:3] / np.sqrt((surface[:3] ** 2).sum(axis=0) + 1e-12)
        rays = np.ascontiguousarray(rays.take(struck, axis=0).T)
        points = np.ascontiguousarray(hits.points.T)
        paint = cv2.remap(self.mesh.atlas, surface[3:4], surface[4:5], cv2.INTER_LINEAR)[0].T.astype(
            np.float32, order="C"
        )
        is_hub = _AS_SURVEYED[self.mesh.components[triangle]] == Component.HUB
        openness = np.ones(len(struck), np.float32)
        if self._scene.cuts:
            samples[5, struck] = 255 * self._lay_open(hits, paint, openness, normals, rays)
        for decal in self.decals:
            samples[5, struck] = np.maximum(samples[5, struck], _press(decal, paint, points, is_hub))
        colour = self.light.develop(
            self._radiance((paint / 255) ** 2, surface[5:] * openness, points, normals, rays, openness)
        )
        for row, value in zip(samples, (*colour, 255, is_hub * np.float32(255)), strict=False):
            row[struck] = value
        return samples

    def _lay_open(
        self, hits: Hits, paint: np.ndarray, openness: np.ndarray, normals: np.ndarray, rays: np.ndarray
    ) -> np.ndarray:
        """Shades what shows through the cuts and along their edges, in place. Returns where it is a break."""
        cuts, components = self._scene.cuts, self.mesh.components[hits.triangles]
        is_back = (normals * rays).sum(axis=0) > 0.1
        is_deep = (np.linalg.norm(hits.points, axis=1) < _HOLLOW_RADIUS) | (components == Component.INSIDE)
        into_hub = np.array([cut.component is Component.HUB for cut in cuts])[hits.passed]
        is_inside = (hits.passed >= 0) & (is_back | (is_deep & into_hub))
        normals *= np.where(is_back, -1, 1)
        openness[is_inside] = self.turbine.light_inside
        is_bare = is_inside & (components != Component.INSIDE)
        is_broken = components == Component.DEBRIS
        fraying = 1 + np.sin(hits.points @ (23, 31, 17)) * np.sin(hits.points @ (-7, 5, 11))
        for number, depth in enumerate(self._scene.depths(hits.points, hits.triangles)):
            if rim := cuts[number].rim:
                is_bare |= depth > -rim * fraying
                is_broken |= is_inside & (hits.passed == number)
                is_broken |= (depth > -_STUMP) & (components == Component.BLADE)
        paint[:, is_bare] = self.turbine.laminate[:, None]
        return is_broken

    def _radiance(
        self,
        albedo: np.ndarray,
        ambient: np.ndarray,
        points: np.ndarray,
        normals: np.ndarray,
        rays: np.ndarray,
        openness: np.ndarray,
    ) -> np.ndarray:
        light = self.light
        sunlit = np.maximum(light.to_sun @ normals, 0) * light.sun.any()
        facing = np.flatnonzero(sunlit)
        if len(facing):
            origins = (points + normals * _SHADOW_LIFT).T[facing]
            sunlit[facing[self._scene.blocked(origins, light.to_sun)]] = 0
        incidence = (rays * normals).sum(axis=0)
        mirrored = rays - 2 * incidence * normals
        glint = np.exp((light.to_sun @ mirrored - 1) * light.shininess) * light.gloss
        grazing = (1 - np.minimum(np.abs(incidence), 1)) ** 2
        sheen = light.gloss * (0.1 + 0.9 * grazing * grazing) * openness
        horizon = np.clip(0.5 + 3 * mirrored[2], 0, 1)
        sun, sky, ground = light.sun[:, None], light.sky[:, None], light.ground[:, None]
        radiance = albedo * (ambient + sun * sunlit) + sun * (glint * np.minimum(4 * sunlit, 1))
        radiance += (ground + (1.4 * sky - ground) * horizon - radiance) * sheen
        return radiance + (sky + 0.25 * sun - radiance) * light.haze


def _openness(points: np.ndarray, normals: np.ndarray, spheres: np.ndarray) -> np.ndarray:
    """The share of the sky that each vertex sees past the spheres."""
    centres, radii = spheres[:, :3], spheres[:, 3:]
    squared = np.maximum(
        (centres**2).sum(axis=1)[:, None] - 2 * centres @ points.T + np.einsum("ni,ni->n", points, points),
        radii**2,
    )
    cosine = (centres @ normals.T - np.einsum("ni,ni->n", points, normals)) / np.sqrt(squared)
    return np.exp(-0.8 * (np.maximum(cosine, 0) * radii**2 / squared).sum(axis=0))[:, None]


def _press(decal: Decal, paint: np.ndarray, points: np.ndarray, is_hub: np.ndarray) -> np.ndarray:
    """Tint `paint` with the decal, and return its cover, 0..255."""
    offsets = points - decal.centre[:, None]
    x, y = decal.axes @ offsets + np.array(decal.bgra.shape[1::-1], np.float32)[:, None] / 2
    patch = cv2.remap(decal.bgra, x[None], y[None], cv2.INTER_LINEAR)[0].T.astype(np.float32)
    cover = patch[3] * (is_hub & ((offsets**2).sum(axis=0) < decal.reach**2))
    paint *= 1 + (patch[:3] / PAINT_LEVEL - 1) * (cover / 255)
    return cover
