"""Surfaces from grids of values, and from clouds."""

import os
from pathlib import Path

import numpy as np

from stylenet3d.geometry.shape import Shape, vertex_values, with_vertex_looks

_MESH_SUFFIXES = (".glb", ".obj")
_MOST_POINTS, _MOST_CELLS = 50_000, 200  # along the diagonal
_NEIGHBOUR = 16  # a ball that reaches this neighbour is wider than the widest gap between random points
_JOINED, _LONGEST_JOIN = 4, 2.5  # neighbours, and a length in such gaps
_CELLS_A_RADIUS = 4
_SKIN = 0.35  # the share of the radius that stays, or else a sheet one point thick would vanish


class DrawnCloud(Shape):
    """A cloud that a model drew. Saved as GLB or OBJ, it is written as its `surface`."""

    def save(self, path: str | os.PathLike[str], overwrite: bool = True) -> None:
        Shape.save(surface(self) if Path(path).suffix.lower() in _MESH_SUFFIXES else self, path, overwrite)


def isosurface(field: np.ndarray, level: float) -> Shape:
    """The closed surface, facing outward, round the values of `field` (X, Y, Z) above `level`, in cell indices."""
    from skimage.measure import marching_cubes  # slow to import

    padded = np.pad(field, 1, constant_values=min(field.min(), level - 1))
    vertices, faces, *_ = marching_cubes(padded, level, gradient_direction="ascent")
    return Shape(vertices - 1, faces)


def surface(cloud: Shape) -> Shape:
    """A closed mesh round a cloud: what a ball as wide as the gaps between points cannot reach from outside.

    It needs no normals, which thin parts do not have at a few thousand points.
    """
    from scipy import ndimage
    from scipy.spatial import KDTree

    points = np.unique(cloud.sample(min(len(cloud.vertices), _MOST_POINTS)), axis=0)
    distances, neighbours = KDTree(points).query(points, min(_NEIGHBOUR + 1, len(points)))
    gap = np.median(distances[:, -1])
    # A thin part has few points, which would come out as beads. So each point is first joined to its nearest.
    starts, ranks = np.nonzero(distances[:, : 1 + _JOINED] < _LONGEST_JOIN * gap)
    steps = points[neighbours[starts, ranks]] - points[starts]
    points = np.concatenate([points[starts] + share * steps for share in np.linspace(0, 1, 8, endpoint=False)])
    cell = max(gap / _CELLS_A_RADIUS, cloud.diagonal / _MOST_CELLS)
    origin = points.min(0) - (_CELLS_A_RADIUS + 3) * cell
    cells = ((points - origin) / cell).round().astype(int)
    is_empty = np.ones(cells.max(0) + _CELLS_A_RADIUS + 4, bool)
    is_empty[tuple(cells.T)] = False
    swollen = enclosed(ndimage.distance_transform_edt(is_empty) <= _CELLS_A_RADIUS)
    depth = ndimage.gaussian_filter(ndimage.distance_transform_edt(swollen), 0.8)
    mesh = isosurface(depth, (1 - _SKIN) * _CELLS_A_RADIUS + 0.5)
    vertices, colours = mesh.vertices * cell + origin, vertex_values(cloud, "colours")
    colours = None if colours is None else colours[KDTree(cloud.vertices).query(vertices)[1]]
    return with_vertex_looks(vertices, mesh.faces, colours=colours)


def enclosed(walls: np.ndarray) -> np.ndarray:
    """The mask `walls` (X, Y, Z), and all that it cuts off from its first cell."""
    from scipy import ndimage

    regions = ndimage.label(~walls)[0]
    return regions != regions[0, 0, 0]
