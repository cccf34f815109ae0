"""Which faces of a mesh are neighbours."""

import numpy as np

from stylenet3d.editing.surface import components
from stylenet3d.geometry import Shape
from stylenet3d.geometry.rows import number_rows


class Topology:
    """The connections of a mesh whose coincident vertices count as one, as they must across UV seams.

    Side 3 * f + k of the mesh runs from corner k of face f to its next corner.

    Attributes:
        corners: Each face's welded vertices (F, 3).
        edges: A number (3 * F,) that the sides along one edge share.
        sides: Pairs (L, 2) of sides along one edge. Where more than two faces meet, they form a chain.
        neighbours: The faces (L, 2) of those sides.
        pieces: A label (F,) that connected faces share.
    """

    def __init__(self, mesh: Shape) -> None:
        self.corners = number_rows(mesh.normalised().vertices.round(7))[0][mesh.corners]
        start, end = self.corners.ravel(), np.roll(self.corners, -1, axis=1).ravel()
        keys = np.minimum(start, end) * len(mesh.vertices) + np.maximum(start, end)
        order = np.argsort(keys)
        repeats = keys[order[1:]] == keys[order[:-1]]
        self.edges = np.empty_like(order)
        self.edges[order] = np.concatenate([[0], np.cumsum(~repeats)])
        self.sides = np.column_stack([order[:-1], order[1:]])[repeats]
        self.neighbours = self.sides // 3
        self.pieces = components(len(self.corners), [self.neighbours])

    def regions(self, chosen: np.ndarray) -> np.ndarray:
        """A label (F,) that connected faces share if they agree in the mask `chosen` (F,)."""
        first, second = chosen[self.neighbours.T]
        return components(len(chosen), [self.neighbours[first == second]])
