"""Remesh each mesh in a folder as one watertight surface, in which its separate pieces can no longer be told apart.

usage: python benchmarks/fuse.py IN OUT [CELLS]
"""

import sys
from pathlib import Path

import numpy as np
import open3d as o3d
from scipy import ndimage

from stylenet3d.geometry import Shape, find_shapes, read_shape


def fused(mesh: Shape, cells: int = 96) -> Shape:
    """The outer surface at a little over half a cell from `mesh`, on a grid of `cells` across its bounding ball."""
    unit, cell = mesh.normalised(), 2 / cells
    corner = unit.vertices.min(0) - 3.3 * cell
    near = np.zeros(np.ceil((unit.vertices.max(0) - corner) / cell).astype(int) + 4, bool)
    near[tuple(np.round((unit.sample(20 * cells**2) - corner) / cell).astype(int).T)] = True
    near = ndimage.maximum_filter(near, 5)
    scene = o3d.t.geometry.RaycastingScene()
    scene.add_triangles(unit.vertices.astype(np.float32), unit.corners.astype(np.uint32))
    heights = np.full(near.shape, 2.0, np.float32)
    heights[near] = scene.compute_distance((corner + cell * np.argwhere(near)).astype(np.float32)).numpy() / cell - 0.55
    regions = ndimage.label(heights > 0)[0]
    heights = np.maximum(np.abs(heights), 0.02) * np.where(regions == regions[0, 0, 0], 1, -1).astype(np.float32)
    surface = o3d.t.geometry.TriangleMesh.create_isosurfaces(np.ascontiguousarray(-heights.T))
    vertices = corner + cell * surface.vertex.positions.numpy()
    return Shape(vertices, surface.triangle.indices.numpy()).placed_like(mesh)


if __name__ == "__main__":
    source, out = map(Path, sys.argv[1:3])
    for path in find_shapes(source):
        fused(read_shape(path), *map(int, sys.argv[3:])).save(out / path.relative_to(source).with_suffix(".ply"))
