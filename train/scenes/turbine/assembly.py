"""A whole turbine, which can be posed at any rotor angle."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np

from edge.vision.geometry import NOSE_FORWARD
from train.scenes.chance import Chance
from train.scenes.components import Component
from train.scenes.cuts import Cut
from train.scenes.mesh import Mesh, Shell, rotation
from train.scenes.turbine.blade import blade_parts
from train.scenes.turbine.hub import BLADE_ANGLES, build_hub
from train.scenes.turbine.make import random_make
from train.scenes.turbine.nacelle import build_nacelle
from train.scenes.turbine.tower import tower_parts

HUB_SPAN = 2.5  # a typical hub's long side
NOSE_START = 0.5
LAMINATES = ((120, 170, 195), (140, 180, 165), (90, 125, 160), (170, 170, 170), (215, 220, 220), (80, 80, 85))


class TurbineModel:
    def __init__(self, chance: Chance, hub_px: float, clean: bool = False, varied: bool = False) -> None:
        """`hub_px` is the largest that the hub will be seen, and sets the detail."""
        self.make = make = random_make(chance, min(max(hub_px / HUB_SPAN, 5), 150), clean, varied)
        self.blade_length = chance.uniform(16, 24) if make.family == "stall" else chance.uniform(22, 36)
        self.height = self.blade_length * chance.uniform(1.35, 2.1)
        self.hub = build_hub(make, chance)
        blade = _marked(blade_parts(make, chance, self.blade_length, self.hub.seam), Component.BLADE)
        coning = rotation("y", chance.uniform(0, 0.03))
        self.rotor = _marked(self.hub.parts, Component.HUB)
        self.rotor += [part.moved(rotation("x", angle) @ coning) for angle in BLADE_ANGLES for part in blade]
        self.cuts: list[Cut] = []
        aside = chance.aside()
        self.laminate = aside.tint(aside.choice(LAMINATES), 0.06) * aside.uniform(0.7, 1.1)
        self.light_inside = aside.log_uniform(0.015, 0.45)
        self._nacelle = build_nacelle(make, chance)
        radius = chance.uniform(0.58, 0.88)
        if varied:
            radius *= chance.uniform(0.6, 1) if make.family == "egg" else chance.triangular(0.75, 1.25, 1)
        self._tower_x = self._nacelle.front - radius - chance.uniform(0.03, 0.2) * self._nacelle.length
        tower = _marked(tower_parts(make, chance, self.height, radius), Component.TOWER)
        self._tower = [part.moved(offset=(self._tower_x, 0, 0)) for part in tower]
        self.foot = np.array([self._tower_x, 0, -self.height])
        self._tilt = rotation("y", -chance.uniform(0.02, 0.1))

    def turned(self, rotor_angle: float) -> np.ndarray:
        """The matrix that takes the rotor's own axes to the world's."""
        return self._tilt @ rotation("x", rotor_angle)

    def posed(self, rotor_angle: float) -> Mesh:
        turned = self.turned(rotor_angle)
        rotor = [part.moved(turned) for part in self.rotor]
        nacelle = [part.moved(self._tilt) for part in _marked(self._nacelle.parts, Component.NACELLE)]
        return Mesh(rotor + nacelle + self._tower)

    def places(self, points: np.ndarray) -> np.ndarray:
        """Forward, right and up for each point, as `edge.vision.geometry.Place` has them."""
        places = points @ self._tilt
        stretched = NOSE_START + (places[:, 0] - NOSE_START) * (NOSE_FORWARD - NOSE_START) / (
            self.hub.tip - NOSE_START
        )
        places[:, 0] = np.where(places[:, 0] > NOSE_START, stretched, places[:, 0])
        return places

    def is_root(self, blade_points: np.ndarray) -> np.ndarray:
        """Whether each point on a blade is within half a diameter of the seam."""
        radius, (_, right, up) = self.make.root_radius, (blade_points @ self._tilt).T
        return np.hypot(right, up) < math.hypot(self.hub.seam + radius, radius / 2)

    def seam_point(self, rotor_angle: float, blade: int, turn: float) -> np.ndarray:
        radius = self.make.root_radius
        point = np.array([radius * math.cos(turn), radius * math.sin(turn), self.hub.seam], np.float32)
        return self.turned(rotor_angle + BLADE_ANGLES[blade]) @ point

    def bulk(self, rotor_angle: float) -> np.ndarray:
        """Spheres (x, y, z, radius) that stand in for the parts near the hub in soft shadows."""
        spheres = [(0.0, 0.0, 0.0, 0.85)]
        spheres += [(self._nacelle.front - behind, 0, 0, 0.9) for behind in (0.9, 2.2)]
        spheres += [(self._tower_x, 0, -below, 0.6) for below in (1.8, 3)]
        for angle in np.add(BLADE_ANGLES, rotor_angle):
            spheres += [
                (0, -out * math.sin(angle), out * math.cos(angle), self.make.root_radius)
                for out in (1.3, 2.2)
            ]
        return np.array(spheres, np.float32)


def _marked(parts: list[Shell], component: Component) -> list[Shell]:
    return [replace(part, component=component) for part in parts]
