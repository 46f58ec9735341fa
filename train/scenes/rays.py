"""Casts rays at a mesh with Embree, and on through whatever has been cut from it."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from embreex import mesh_construction, rtcore, rtcore_scene

from train.scenes.cuts import Cut
from train.scenes.mesh import Mesh

_MOST_SHELLS = 6
_STEP_PAST = 1e-3


class Hits(NamedTuple):
    struck: np.ndarray
    """The numbers of the rays that hit. The rest has a row for each."""
    triangles: np.ndarray
    u: np.ndarray
    v: np.ndarray
    points: np.ndarray
    passed: np.ndarray
    """The number of the first cut that the ray went through, or -1."""


@cache
def _device() -> Any:
    return rtcore.EmbreeDevice()


class RayScene:
    def __init__(self, mesh: Mesh, cuts: Sequence[Cut] = ()) -> None:
        self.mesh, self.cuts = mesh, cuts
        self._scene = rtcore_scene.EmbreeScene(_device())
        mesh_construction.TriangleMesh(self._scene, mesh.points, mesh.triangles)

    def cast(self, origins: np.ndarray, rays: np.ndarray) -> Hits:
        origins, rays = origins.astype(np.float32), rays.astype(np.float32, copy=False)
        found = self._scene.run(origins, rays, output=1)
        passed, going = np.full(len(rays), -1), np.flatnonzero(found["primID"] >= 0)
        for _ in range(_MOST_SHELLS if self.cuts else 0):
            points = origins[going] + rays[going] * (found["tfar"][going, None] + _STEP_PAST)
            depths = self.depths(points, found["primID"][going])
            is_gone = depths.max(axis=0) > 0
            going = going[is_gone]
            if not len(going):
                break
            origins[going] = points[is_gone]
            passed[going] = np.where(passed[going] < 0, depths.argmax(axis=0)[is_gone], passed[going])
            further = self._scene.run(origins[going], rays[going], output=1)
            for name in "primID", "u", "v", "tfar":
                found[name][going] = further[name]
            going = going[further["primID"] >= 0]
        struck = np.flatnonzero(found["primID"] >= 0)
        triangles, u, v, distances = (found[name][struck] for name in ("primID", "u", "v", "tfar"))
        points = origins.take(struck, axis=0) + rays.take(struck, axis=0) * distances[:, None]
        return Hits(struck, triangles, u, v, points, passed[struck])

    def blocked(self, origins: np.ndarray, towards: np.ndarray) -> np.ndarray:
        """The numbers of the points that something hides from one direction."""
        rays = np.repeat(towards[None], len(origins), axis=0)
        if self.cuts:
            return self.cast(origins, rays).struck
        return np.flatnonzero(self._scene.run(origins, rays, query="OCCLUDED") >= 0)

    def depths(self, points: np.ndarray, triangles: np.ndarray) -> np.ndarray:
        """A row for each cut."""
        return np.stack([cut.depth(points, self.mesh.components[triangles]) for cut in self.cuts])
