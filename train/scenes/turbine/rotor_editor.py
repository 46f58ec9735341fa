"""Fits a sound rotor with hardware and neat openings, or breaks it. All is in the rotor's own frame."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np

from train.scenes.chance import Chance
from train.scenes.components import Component
from train.scenes.cuts import Cut
from train.scenes.mesh import X_TO_Z, Mesh, Shell, bars, circle, lathe, rotation, tube, unit
from train.scenes.outlines import lost_panel, neat_hole, neat_outline, torn_across, torn_hole
from train.scenes.rays import RayScene
from train.scenes.skin import Skin
from train.scenes.turbine.assembly import TurbineModel
from train.scenes.turbine.climber import climber, rope
from train.scenes.turbine.fittings import FITTINGS, at_height, bolts, gear, plate, rail, steel
from train.scenes.turbine.hub import BLADE_ANGLES

BREAKS = {"hole": 42, "panel": 14, "nose": 10, "hatch": 10, "blade": 24}
_ABOVE = 0.4
_MOST_STEP = 0.025


class RotorEditor:
    """`outward` points at the camera, so that what is added shows."""

    def __init__(
        self, turbine: TurbineModel, rotor_angle: float, outward: np.ndarray, chance: Chance
    ) -> None:
        self._turbine, self._chance, self._paint = turbine, chance, turbine.make.paint
        turned = turbine.turned(rotor_angle)
        self._outward, self._up = outward @ turned, turned[2]
        self._bare = RayScene(Mesh(turbine.rotor))

    def add_hardware(self) -> None:
        chance = self._chance
        for _ in range(chance.choice((0, 2, 4, 6, 9, 14))):
            point, axes, component = self._spot(1.5)
            flat = chance.pick(FITTINGS)(chance, self._paint)
            if all(self._lies_smoothly(part, point, axes) for part in flat):
                self._add([self._draped(part, point, axes) for part in flat], component, chance.odds(0.5))
        if chance.odds(0.25):
            self._add_opening()
        if chance.aside().odds(0.5) and self._outward[0] < 0.15:
            self._open_back()
        if chance.odds(0.14):
            point, axes, _ = self._spot(1.8)
            hips = point + 0.17 * axes[2]
            ropes = [rope(hips, self._up, chance) for _ in range(chance.randint(0, 3))]
            self._add(
                ropes + (climber(hips, self._up, chance) if chance.odds(0.75) else []), Component.NACELLE
            )

    def add_break(self, kind: str) -> None:
        chance, rim = self._chance, self._chance.log_uniform(0.004, 0.06)
        point, axes, _ = self._spot(0.7, Component.HUB)
        if kind == "blade":
            return self._snap_blade(rim)
        if kind == "nose":
            start = self._turbine.make.root_radius
            point = np.array([start + chance.uniform(0.05, 0.45) * (self._turbine.hub.tip - start), 0, 0])
            axes = rotation("x", chance.uniform(0, math.tau))
            gone, width, reach = torn_across(chance, chance.log_uniform(0.08, 0.5)), 2.2, 3.0
        elif kind == "hatch":
            outline, width, reach = neat_outline(chance), chance.uniform(0.5, 1), 0.45
            gone = neat_hole(outline) | (torn_hole(chance) * chance.odds(0.6))
            self._hang_flap(0.45 * width * outline, point, axes)
        else:
            gone = lost_panel(chance) if kind == "panel" else torn_hole(chance)
            width = chance.uniform(1, 2.2) if kind == "panel" else chance.log_uniform(0.4, 2.2)
            reach = 0.3 + 0.25 * width
            if chance.odds(0.2):
                shard = np.exp(1j * np.linspace(0, math.tau, 7)) * np.resize(
                    chance.arrays().uniform(0.4, 1, 6), 7
                )
                self._hang_flap(0.35 * width * shard, point, axes)
        self._cut(Cut.through(gone, point, axes, width, reach, rim, component=Component.HUB))

    def _add_opening(self) -> None:
        """A manhole between the blades, or an open nose, with a frame round it."""
        chance = self._chance
        point, axes, _ = self._spot(0.8, Component.HUB)
        outline, half, is_nose = neat_outline(chance), chance.uniform(0.12, 0.33), chance.odds(0.45)
        if is_nose:
            point, axes = np.array([self._turbine.hub.tip, 0, 0]), np.roll(np.eye(3), -1, axis=0)
            outline, half = np.exp(1j * np.linspace(0, math.tau, 49)), chance.uniform(0.18, 0.6)
        frame = [
            tube(at_height(half * outline, 0), chance.log_uniform(0.006, 0.035), steel(chance, self._paint))
        ]
        if chance.odds(0.4):
            frame.append(bolts(1.15 * half * outline[::3], chance, steel(chance, self._paint)))
        if not (is_nose or self._lies_smoothly(frame[0], point, axes)):
            return
        is_threefold = not is_nose and chance.odds(0.6)
        self._add([self._draped(part, point, axes) for part in frame], Component.INSIDE, is_threefold)
        for angle in BLADE_ANGLES[: 3 if is_threefold else 1]:
            turn = rotation("x", angle)
            place = turn @ point, axes @ turn.T, half / 0.45, 0.7 if is_nose else 0.35, 0.0
            self._cut(Cut.through(neat_hole(outline), *place, component=Component.HUB))

    def _open_back(self) -> None:
        """Many a spinner ends short of the nacelle, and shows the shaft and the pitch gear."""
        chance, make = self._chance, self._turbine.make
        end = make.hub_back - chance.uniform(0.02, max(0.03, make.hub_back - make.root_radius - 0.08))
        axes = np.diag([-1.0, 1, 1])
        self._cut(
            Cut.through(torn_across(chance, 0), np.array([-end, 0, 0]), axes, 2.2, 3.0, 0.0, Component.HUB)
        )
        parts = [lathe([(-make.hub_back - 0.3, 0.4), (-0.3, 0.4)], steel(chance, self._paint))]
        for place in circle(-end, chance.uniform(0.5, 0.7), chance.randint(3, 12)):
            parts += [part.moved(offset=place) for part in gear(chance, self._paint)]
        self._add(parts, Component.INSIDE)

    def _snap_blade(self, rim: float) -> None:
        chance = self._chance
        turn = max(
            (rotation("x", angle) for angle in BLADE_ANGLES),
            key=lambda turn: turn[:, 2] @ self._outward + chance.gauss(0, 0.5),
        )
        span = self._turbine.hub.seam + chance.uniform(0.25, 1.9)
        axes = np.roll(rotation("z", chance.uniform(0, math.tau)), 1, axis=0) @ turn.T
        gone = torn_across(chance, chance.uniform(0.25, 0.9))
        self._turbine.cuts.append(
            Cut.through(gone, span * turn[:, 2], axes, 2.0, 9.0, 2.5 * rim, component=Component.BLADE)
        )
        starts = circle(span - 0.2, 0.8 * self._turbine.make.root_radius, chance.randint(1, 24)) @ X_TO_Z.T
        ends = starts + chance.arrays().normal((0, 0, 0.45), (0.1, 0.1, 0.25), starts.shape)
        half = chance.log_uniform(0.006, 0.05), 0.006
        splinters = bars(starts, ends, half, Skin(self._turbine.laminate * chance.uniform(0.6, 1.3)))
        self._add([splinters.moved(turn)], Component.DEBRIS)

    def _hang_flap(self, outline: np.ndarray, point: np.ndarray, axes: np.ndarray) -> None:
        chance, hinge = self._chance, np.array([outline.real.max(), 0, 0])
        swing = rotation("z", chance.gauss(0, 0.5)) @ rotation("y", chance.uniform(0.5, 2.6))
        skin = Skin(chance.choice((self._paint, self._paint, self._turbine.laminate)))
        flap = plate(outline, 0.01, skin).moved(offset=-hinge).moved(swing, hinge)
        self._add([flap.moved(axes.T, point)], Component.DEBRIS)

    def _cut(self, cut: Cut) -> None:
        if not self._turbine.cuts:
            self._add(self._machinery(), Component.INSIDE)
        self._turbine.cuts.append(cut)

    def _machinery(self) -> list[Shell]:
        """The casting, the pitch bearings with their bolts, the spinner's struts, drives and cables."""
        chance, make = self._chance, self._turbine.make
        iron = steel(chance, self._paint * 0.8)
        radius = chance.uniform(0.35, 0.55)
        front = min(0.65 * self._turbine.hub.tip, chance.uniform(0.5, 0.9))
        profile = [(-make.hub_back, 0.7 * radius), (-0.3, radius), (0.3, radius), (front, 0.6 * radius)]
        parts = [lathe([*profile, (front, 0.3 * radius), (0, 0.3 * radius)], iron)]
        studs = circle(front, 0.47 * radius, 16)
        parts.append(bars(studs, studs + np.array([0.05, 0, 0]), (0.015, 0.015), steel(chance, self._paint)))
        ring = circle(0.42, 0.8 * make.root_radius, 25)
        third = [tube(np.r_[ring, ring[:1]], 0.05, steel(chance, self._paint)).moved(X_TO_Z)]
        ends = unit(chance.arrays().normal((0.5, 0, 0), 0.6, (chance.randint(1, 5), 3))) * 0.72
        third.append(bars(ends * 0.4 + 0.1, ends, (0.03, 0.015), steel(chance, self._paint)))
        for end in ends:
            for part in chance.choice((gear, gear, rail))(chance, self._paint * 0.8):
                third.append(part.moved(0.7 * _frame(unit(end), chance).T, 0.75 * end))
        return parts + [part.moved(rotation("x", angle)) for angle in BLADE_ANGLES for part in third]

    def _spot(self, spread: float, only: Component | None = None) -> tuple[np.ndarray, np.ndarray, Component]:
        """A place that the camera sees, the axes of the surface there, and what it is on."""
        aims = self._chance.arrays().normal((0.3 * self._turbine.hub.tip, 0, 0), spread / 2, (64, 3))
        hits = self._bare.cast(aims + 8 * self._outward, np.tile(-self._outward, (len(aims), 1)))
        mesh = self._bare.mesh
        normals = unit(mesh.normals[mesh.triangles[hits.triangles]].sum(axis=1))
        suits = (normals @ self._outward > 0.35) & (mesh.components[hits.triangles] == only if only else True)
        if not suits.any():
            return self._outward, _frame(self._outward, self._chance), Component.HUB
        first = int(suits.argmax())
        component = Component(mesh.components[hits.triangles[first]])
        return hits.points[first], _frame(normals[first], self._chance), component

    def _lies_smoothly(self, part: Shell, point: np.ndarray, axes: np.ndarray) -> bool:
        """Draped over a step, it would look mangled."""
        x, y, heights = *part.points.T[:2], self._heights(part, point, axes)
        terms = np.stack([x**0, x, y, x * x, x * y, y * y], axis=1)
        return bool(
            np.abs(terms @ np.linalg.lstsq(terms, heights, rcond=None)[0] - heights).max() < _MOST_STEP
        )

    def _draped(self, part: Shell, point: np.ndarray, axes: np.ndarray) -> Shell:
        points = part.points + self._heights(part, point, axes)[:, None] * np.array([0, 0, 1], np.float32)
        return replace(part, points=points).moved(axes.T, point)

    def _heights(self, part: Shell, point: np.ndarray, axes: np.ndarray) -> np.ndarray:
        above = point + (part.points * (1, 1, 0) + (0, 0, _ABOVE)) @ axes
        hits = self._bare.cast(above, np.tile(-axes[2], (len(above), 1)))
        heights = np.full(len(above), -_ABOVE, np.float32)
        heights[hits.struck] = np.maximum((hits.points - point) @ axes[2], -_ABOVE)
        return heights

    def _add(self, parts: list[Shell], component: Component, threefold: bool = False) -> None:
        self._turbine.rotor += [
            replace(part, component=component).moved(rotation("x", angle))
            for angle in BLADE_ANGLES[: 3 if threefold else 1]
            for part in parts
        ]


def _frame(normal: np.ndarray, chance: Chance) -> np.ndarray:
    """Rows: two along the surface, mostly square to the rotor's axis, and the normal."""
    lean = np.array([1, 0.01, 0.01]) if chance.odds(0.7) else chance.arrays().normal(size=3)
    across = unit(np.cross(lean, normal))
    axes = np.stack([across, np.cross(normal, across), normal]).astype(np.float32)
    return rotation("z", chance.randrange(4) * math.pi / 2) @ axes
