"""Which voxels a shape fills.

A flood from outside marks what is empty, so flipped, doubled and crossing faces do no harm, and a sheet keeps one
voxel's thickness. Holes are first covered with lids, or the flood would run in.
"""

import numba
import numpy as np

from stylenet3d.editing.surface import components
from stylenet3d.editing.topology import Topology
from stylenet3d.geometry import Shape
from stylenet3d.geometry.rows import number_rows
from stylenet3d.geometry.voxels import enclosed

_WIDEST_LIDS = 0.45  # as a share of a piece's area. Past it, the piece is a sheet or a bowl, and not a broken solid.
_SPACING = 0.45  # voxels between the samples of a face, close enough that no flood passes


def occupancy(shape: Shape, resolution: int) -> np.ndarray:
    """The mask (R, R, R) of the solid over [-0.5, 0.5]³, with the shape's box centred and its diagonal 1."""
    mesh, solid = shape.surface(), np.zeros((resolution,) * 3, bool)
    vertices = (shape.to_unit_box(mesh.vertices) + 0.5) * resolution
    vertices = vertices.clip(1e-3, resolution - 1e-3)
    low, high = vertices.min(0).astype(int), vertices.max(0).astype(int) + 1
    corners = vertices[mesh.corners] - (low - 1)  # the flood needs only the bounding box and a margin
    walls, lids = (_touched(triangles, tuple(high - low + 2)) for triangles in (corners, _lids(mesh, corners)))
    filled = enclosed(walls | lids)
    if lids.any():  # a lid counts only where it shuts something in
        from scipy import ndimage  # slow to import

        inner = filled & ~lids & ~walls
        filled = walls | inner | lids & ndimage.maximum_filter(inner, 3)
    solid[tuple(map(slice, low, high, strict=True))] = filled[1:-1, 1:-1, 1:-1]
    return solid


def _lids(mesh: Shape, corners: np.ndarray) -> np.ndarray:
    """Triangles (L, 3, 3) that join each hole's rim to its middle, given the faces' `corners` (F, 3, 3)."""
    topology = Topology(mesh)
    is_single = np.zeros(len(corners), bool)
    is_single[number_rows(np.sort(topology.corners, axis=1))[1]] = True  # a two-sided face is stored twice
    sides = np.flatnonzero(is_single.repeat(3))
    sides = sides[np.bincount(topology.edges[sides])[topology.edges[sides]] == 1]
    faces, ends = sides[:, None] // 3, (sides[:, None] + np.arange(2)) % 3
    joints, rims = topology.corners[faces, ends], corners[faces, ends]
    if not len(rims):
        return np.zeros((0, 3, 3))
    holes = components(joints.max() + 1, [joints])[joints[:, 0]]
    middles = np.stack([np.bincount(holes, x)[holes] for x in rims.mean(1).T], 1) / np.bincount(holes)[holes, None]
    lids, pieces = np.concatenate([rims, middles[:, None]], axis=1), topology.pieces[faces[:, 0]]
    own_areas = np.bincount(topology.pieces, _areas(corners) * is_single)
    return lids[np.bincount(pieces, _areas(lids))[pieces] <= _WIDEST_LIDS * own_areas[pieces]]


def _areas(corners: np.ndarray) -> np.ndarray:
    return np.linalg.norm(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]), axis=1) / 2


@numba.njit(cache=True)
def _touched(triangles: np.ndarray, size: tuple[int, int, int]) -> np.ndarray:
    """The voxels that `triangles` (F, 3, 3) pass through. Each is sampled in rows along its shortest side."""
    grid = np.zeros(size, np.bool_)
    for corners in triangles:
        lengths = np.array([np.sqrt(((corners[k - 1] - corners[k - 2]) ** 2).sum()) for k in range(3)])
        tip = lengths.argmin()
        a, b, c = corners[tip], corners[tip - 1], corners[tip - 2]
        rows = int(lengths.max() / _SPACING) + 1
        for row in range(rows + 1):
            down = row / rows
            steps = int(down * lengths[tip] / _SPACING) + 1
            for step in range(steps + 1):
                along = step / steps
                x = a[0] + down * (b[0] - a[0] + along * (c[0] - b[0]))
                y = a[1] + down * (b[1] - a[1] + along * (c[1] - b[1]))
                z = a[2] + down * (b[2] - a[2] + along * (c[2] - b[2]))
                grid[int(x), int(y), int(z)] = True
    return grid
