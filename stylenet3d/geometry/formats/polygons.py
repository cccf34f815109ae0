"""Polygons to triangles. Mesh libraries fan them, which fills the hollow of a concave one."""

import mapbox_earcut
import numpy as np

from stylenet3d.geometry.formats.limits import check_size


def triangulate(vertices: np.ndarray, corners: np.ndarray, sizes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Triangles (T, 3) as positions in `corners`, and the polygon (T,) that each comes from, in the polygons' order.

    `corners` lists the vertices of one polygon after another, and `sizes` (P,) says how many each has.
    """
    if len(corners) and (corners.min() < 0 or corners.max() >= len(vertices)):
        raise ValueError("a face uses a vertex that does not exist")
    counts, starts = np.maximum(sizes - 2, 0), sizes.cumsum() - sizes
    check_size(triangles=counts.sum())
    polygons, firsts = np.repeat(np.arange(len(sizes)), counts), counts.cumsum() - counts
    triangles = starts[polygons, None] + [0, 1, 2] + (np.arange(len(polygons)) - firsts[polygons])[:, None] * [0, 1, 1]
    if sizes.max(initial=0) <= 3:
        return triangles, polygons

    # A fan is right unless one of its triangles faces backwards.
    a, b, c = vertices[corners[triangles.T]]
    areas = np.cross(b - a, c - a)
    normals = np.column_stack([np.bincount(polygons, axis, len(sizes)) for axis in areas.T])
    is_used = np.ones(len(triangles), bool)
    for polygon in np.unique(polygons[(areas * normals[polygons]).sum(1) < 0]):
        points, axis = vertices[corners[starts[polygon] :][: sizes[polygon]]], np.abs(normals[polygon]).argmax()
        flat = np.ascontiguousarray((points - points[0])[:, [(axis + 1) % 3, (axis + 2) % 3]])
        ears = mapbox_earcut.triangulate_float64(flat, np.array([len(flat)], np.uint32)).reshape(-1, 3).astype(int)
        own = slice(firsts[polygon], firsts[polygon] + counts[polygon])
        triangles[own][: len(ears)] = starts[polygon] + ears[:, :: 1 if normals[polygon, axis] > 0 else -1]
        is_used[own][len(ears) :] = False
    return triangles[is_used], polygons[is_used]
