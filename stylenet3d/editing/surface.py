"""Where a shape's surface is, and which of its parts touch."""

from collections.abc import Sequence

import numpy as np
import trimesh
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from stylenet3d.geometry import Shape

TOUCHING = 0.025  # samples this near are in contact
SAMPLES = 24_000
_CANDIDATES = 6


class Surface:
    """Finds the closest points of a shape. On a mesh, samples propose triangles, which are then tested exactly."""

    def __init__(self, shape: Shape, samples: int = SAMPLES) -> None:
        count = samples if shape.faces is not None else min(len(shape.vertices), 8 * samples)
        points, self.elements = shape.sample_elements(count)
        self.shape, self.tree = shape, KDTree(points, balanced_tree=False)

    def closest(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The step (N, 3) from each of `points` (N, 3) to the surface, and the element (N,) that it ends on."""
        if self.shape.faces is None:
            elements = self.elements[self.tree.query(points)[1]]
            return self.shape.vertices[elements] - points, elements
        faces = self.elements[self.tree.query(points, _CANDIDATES)[1]]
        repeated = np.repeat(points, _CANDIDATES, axis=0)
        triangles = self.shape.vertices[self.shape.faces[faces.ravel()]]
        steps = (trimesh.triangles.closest_point(triangles, repeated) - repeated).reshape(-1, _CANDIDATES, 3)
        best = np.arange(len(points)), np.nan_to_num(np.linalg.norm(steps, axis=2), nan=np.inf).argmin(1)
        return steps[best], faces[best]


def components(count: int, links: Sequence[np.ndarray]) -> np.ndarray:
    """A label (count,) that nodes share if any of the `links` (L, 2) connect them."""
    first, second = np.concatenate(links).T
    return connected_components(coo_array((np.ones(len(first), bool), (first, second)), (count, count)), False)[1]


def contacts(points: np.ndarray, elements: np.ndarray) -> np.ndarray:
    """Pairs (L, 2) of the `elements` (N,) whose samples `points` (N, 3) touch."""
    distances, others = KDTree(points, balanced_tree=False).query(points, 8, distance_upper_bound=TOUCHING)
    rows, columns = np.nonzero(np.isfinite(distances))
    return np.column_stack([elements[rows], elements[others[rows, columns]]])
