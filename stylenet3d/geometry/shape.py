"""A mesh or a cloud in memory."""

from __future__ import annotations

import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from stylenet3d.errors import InputError
from stylenet3d.geometry import viewer, writing

MESH_POINTS = 2500


@dataclass(frozen=True, eq=False, repr=False)
class Shape:
    """A triangle mesh or, without faces, a point cloud.

    Attributes:
        vertices: Coordinates (V, 3), held in float64 so that far offsets keep their precision.
        faces: Triangles (F, 3) as indices into `vertices`, or None for a cloud.
    """

    vertices: np.ndarray
    faces: np.ndarray | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "vertices", np.array(self.vertices, np.float64))
        if self.faces is not None:
            object.__setattr__(self, "faces", np.array(self.faces, np.int64))

    def __repr__(self) -> str:
        return f"Shape({self.kind}, {len(self.vertices)} vertices)"

    @property
    def kind(self) -> str:
        """Either "mesh" or "cloud"."""
        return "cloud" if self.faces is None else "mesh"

    @cached_property
    def points(self) -> np.ndarray:
        """A cloud's own points (N, 3), or a fixed sample of 2,500 from a mesh's surface."""
        return self.vertices if self.faces is None else self.sample(MESH_POINTS)

    @cached_property
    def face_areas(self) -> np.ndarray:
        """The area (F,) of each triangle. A cloud has none."""
        if self.faces is None:
            return np.zeros(0)
        a, b, c = self.vertices[self.faces.T]
        return np.linalg.norm(np.cross(b - a, c - a), axis=1) / 2

    @cached_property
    def bounding_ball(self) -> tuple[np.ndarray, float]:
        """The centre (3,) of the bounding box, and the farthest vertex's distance from it."""
        centre = (self.vertices.min(0) + self.vertices.max(0)) / 2
        return centre, float(np.linalg.norm(self.vertices - centre, axis=1).max())

    def normalised(self, like: Shape | None = None) -> Shape:
        """This shape moved and scaled so that its bounding ball, or that of `like`, is the unit ball."""
        centre, radius = (like or self).bounding_ball
        return Shape((self.vertices - centre) / radius, self.faces)

    def placed_like(self, original: Shape) -> Shape:
        """This shape taken from the unit ball to the coordinates of `original`: the inverse of its `normalised`."""
        centre, radius = original.bounding_ball
        return Shape(self.vertices * radius + centre, self.faces)

    def sample(self, count: int, seed: int = 0, like: Shape | None = None) -> np.ndarray:
        """Points (count, 3) in random order: by area from a mesh, and from a cloud without repeats while it lasts.

        With `like`, a mesh with the same faces, they lie at the spots where that mesh's own sample does.
        """
        random = np.random.default_rng(seed)
        if self.faces is None:
            chosen = random.choice(len(self.vertices), min(count, len(self.vertices)), replace=False)
            return self.vertices[np.resize(chosen, count)]
        areas = (like or self).face_areas.cumsum()
        a, b, c = self.vertices[self.faces[areas.searchsorted(random.random(count) * areas[-1])].T]
        radius, along = random.random((2, count, 1))
        return a + np.sqrt(radius) * (b - a + along * (c - b))

    def save(self, path: str | os.PathLike[str], overwrite: bool = True) -> None:
        """Write the format that the suffix names: GLB, OBJ, PLY, or NPY for `points` alone."""
        if not overwrite and Path(path).exists():
            raise InputError(f"{path}: already exists")
        writing.write_shape(self, Path(path))

    def show(self) -> None:
        """Show the shape in a view that can be turned: inline in a notebook, and else in a window."""
        viewer.show(self)

    def _repr_html_(self) -> str:
        return viewer.to_html(self)
