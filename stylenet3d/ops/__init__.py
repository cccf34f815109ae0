"""Differentiable operations on batches of clouds and meshes, for any device, with nothing to compile at install."""

from stylenet3d.ops.chamfer import chamfer_distance, nearest_squared_distances
from stylenet3d.ops.neighbours import nearest_neighbours
from stylenet3d.ops.pooling import pooled_linear, pooled_pointwise
from stylenet3d.ops.sampling import sample_faces

__all__ = [
    "chamfer_distance",
    "nearest_neighbours",
    "nearest_squared_distances",
    "pooled_linear",
    "pooled_pointwise",
    "sample_faces",
]
