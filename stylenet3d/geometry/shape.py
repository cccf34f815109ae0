"""A mesh or a cloud in memory."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from stylenet3d.errors import InputError
from stylenet3d.geometry.looks import Group, Looks, join_looks, unit

MESH_POINTS = 2500


@dataclass(frozen=True, eq=False, repr=False)
class Shape:
    """A triangle mesh or, without faces, a point cloud. Its elements are its faces, or its points.

    Attributes:
        vertices: Coordinates (V, 3), held in float64 so that far offsets keep their precision.
        faces: Triangles (F, 3) as indices into `vertices`, or None for a cloud.
        looks: The elements' materials, texture coordinates, normals and colours, if they have any.
        file: The file that it was read from, by which messages name it.
    """

    vertices: np.ndarray
    faces: np.ndarray | None = None
    looks: Looks | None = None
    file: Path | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "vertices", np.array(self.vertices, np.float64))
        if self.faces is not None:
            object.__setattr__(self, "faces", np.array(self.faces, np.int64))

    def __repr__(self) -> str:
        return f"Shape({self.kind}, {len(self.vertices)} vertices)"

    @property
    def name(self) -> str:
        """What messages call it."""
        return str(self.file or "the given shape")

    @property
    def kind(self) -> str:
        """Either "mesh" or "cloud"."""
        return "cloud" if self.faces is None else "mesh"

    @property
    def corners(self) -> np.ndarray:
        """Each element's vertices, as indices: (F, 3), or (V, 1) for a cloud."""
        return np.arange(len(self.vertices))[:, None] if self.faces is None else self.faces

    @property
    def looks_or_plain(self) -> Looks:
        """`looks`, or else one group with no material."""
        return self.looks or Looks(np.zeros(len(self.corners), int))

    @cached_property
    def points(self) -> np.ndarray:
        """A cloud's own points (N, 3), or a fixed sample of 2,500 from a mesh's surface."""
        return self.vertices if self.faces is None else self.sample(MESH_POINTS)

    @cached_property
    def _face_vectors(self) -> np.ndarray:
        if self.faces is None:
            return np.zeros((0, 3))
        a, b, c = self.vertices[self.faces.T]
        return np.cross(b - a, c - a)

    @cached_property
    def face_areas(self) -> np.ndarray:
        """The area (F,) of each triangle. A cloud has none."""
        return np.linalg.norm(self._face_vectors, axis=1) / 2

    @cached_property
    def face_normals(self) -> np.ndarray:
        """Each triangle's unit normal (F, 3)."""
        return unit(self._face_vectors)

    @cached_property
    def bounding_ball(self) -> tuple[np.ndarray, float]:
        """The centre (3,) of the bounding box, and the farthest vertex's distance from it."""
        centre = (self.vertices.min(0) + self.vertices.max(0)) / 2
        return centre, float(np.linalg.norm(self.vertices - centre, axis=1).max())

    @cached_property
    def diagonal(self) -> float:
        """The length of the bounding box's diagonal."""
        return float(np.linalg.norm(np.ptp(self.vertices, axis=0)))

    def normalised(self, like: Shape | None = None) -> Shape:
        """This shape moved and scaled so that its bounding ball, or that of `like`, is the unit ball."""
        if like is None:
            return self._in_unit_ball
        centre, radius = like.bounding_ball
        return replace(self, vertices=(self.vertices - centre) / radius)

    @cached_property
    def _in_unit_ball(self) -> Shape:
        return self.normalised(like=self)

    @cached_property
    def _along_a_slant(self) -> np.ndarray:
        """The vertices' order (V,) along one direction, which makes a cloud's samples independent of its own order."""
        return np.argsort(self.vertices @ np.sqrt([2, 3, 5]))

    def placed_like(self, original: Shape) -> Shape:
        """This shape taken from the unit ball to the coordinates of `original`: the inverse of its `normalised`."""
        centre, radius = original.bounding_ball
        return replace(self, vertices=self.vertices * radius + centre)

    def to_unit_box(self, points: np.ndarray) -> np.ndarray:
        """`points` (N, 3) in the frame where this shape's bounding box is centred and has a diagonal of 1."""
        return (points - self.bounding_ball[0]) / self.diagonal

    def from_unit_box(self, points: np.ndarray) -> np.ndarray:
        """The inverse of `to_unit_box`."""
        return points * self.diagonal + self.bounding_ball[0]

    def take(self, elements: np.ndarray) -> Shape:
        """Some `elements`, given as indices or as a mask, with the vertices that they use, in their order."""
        looks = self.looks and self.looks.take(elements)
        if self.faces is None:
            return Shape(self.vertices[elements], None, looks)
        faces, used = self.faces[elements], np.zeros(len(self.vertices), bool)
        used[faces] = True
        return Shape(self.vertices[used], (used.cumsum() - 1)[faces], looks)

    def sample(self, count: int, seed: int = 0, like: Shape | None = None) -> np.ndarray:
        """Points (count, 3) in random order: by area from a mesh, and from a cloud without repeats while it lasts.

        With `like`, a mesh with the same faces, they lie at the spots where that mesh's own sample does.
        """
        return self.sample_elements(count, seed, like)[0]

    def sample_elements(self, count: int, seed: int = 0, like: Shape | None = None) -> tuple[np.ndarray, np.ndarray]:
        """The points (count, 3) of `sample`, and the element (count,) that each lies on."""
        random = np.random.default_rng(seed)
        if self.faces is None:
            chosen = np.resize(random.choice(len(self.vertices), min(count, len(self.vertices)), replace=False), count)
            return self.vertices[self._along_a_slant[chosen]], self._along_a_slant[chosen]
        areas = (like or self).face_areas.cumsum()
        chosen = areas.searchsorted(random.random(count) * areas[-1])
        a, b, c = self.vertices.take(self.faces.take(chosen, axis=0).T, axis=0)  # far quicker than indexing
        radius, along = random.random((2, count, 1))
        return a + np.sqrt(radius) * (b - a + along * (c - b)), chosen

    def save(self, path: str | os.PathLike[str], overwrite: bool = True) -> None:
        """Write the format that the suffix names: GLB, OBJ, PLY, or NPY for `points` alone."""
        from stylenet3d.geometry.writing import write_shape

        if not overwrite and Path(path).exists():
            raise InputError(f"{path}: already exists")
        write_shape(self, Path(path))

    def surface(self) -> Shape:
        """A mesh as it is, and for a cloud a closed mesh that wraps it."""
        from stylenet3d.geometry.voxels import surface

        return surface(self) if self.faces is None else self

    def show(self) -> None:
        """Show the shape in a view that can be turned: inline in a notebook, and else in a window."""
        from stylenet3d.geometry.viewer import show

        show(self)

    def _repr_html_(self) -> str:
        from stylenet3d.geometry.viewer import to_html

        return to_html(self)


def join(parts: Sequence[Shape]) -> Shape:
    """One shape of all `parts`, which are all meshes or all clouds."""
    starts = np.cumsum([0] + [len(part.vertices) for part in parts[:-1]])
    faces = np.concatenate([part.corners + start for part, start in zip(parts, starts, strict=True)])
    looks = join_looks([part.looks_or_plain for part in parts]) if any(part.looks for part in parts) else None
    return Shape(np.concatenate([part.vertices for part in parts]), None if parts[0].faces is None else faces, looks)


def with_vertex_looks(
    vertices: np.ndarray, faces: np.ndarray | None, group: Group | None = None, **channels: np.ndarray | None
) -> Shape:
    """A shape of one `group`, from channels that have a row for each vertex. Those that are None are left out."""
    shape = Shape(vertices, faces)
    given = {name: np.asarray(x, float)[shape.corners] for name, x in channels.items() if x is not None}
    if not given and group is None:
        return shape
    return replace(shape, looks=Looks(np.zeros(len(shape.corners), int), (group or Group(),), given))


def box_projection(mesh: Shape) -> np.ndarray:
    """Each face's corners (F, 3, 2) as seen along the axis that it faces most, from the mesh's centre."""
    plane = (np.abs(mesh.face_normals).argmax(1)[:, None, None] + np.array([1, 2])) % 3
    return np.take_along_axis(mesh.vertices[mesh.corners] - mesh.bounding_ball[0], plane, axis=2)


def vertex_values(shape: Shape, channel: str) -> np.ndarray | None:
    """A row (V, C) of a channel for each vertex, with 1 where it is lacking, if the shape has that channel."""
    if shape.looks is None or (values := shape.looks.channels.get(channel)) is None:
        return None
    rows = np.ones((len(shape.vertices), values.shape[2]))
    rows[shape.corners] = np.nan_to_num(values, nan=1.0)
    return rows
