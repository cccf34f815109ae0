"""Differentiable operations on batches of clouds and meshes, for any device, with nothing to compile at install."""

from stylenet3d.ops.chamfer import chamfer_distance, nearest_squared_distances
from stylenet3d.ops.neighbours import nearest_neighbours
from stylenet3d.ops.normalising import in_unit_ball
from stylenet3d.ops.pooling import masked_max, pooled_linear, pooled_pointwise
from stylenet3d.ops.sampling import sample_faces

__all__ = [
    "chamfer_distance",
    "in_unit_ball",
    "masked_max",
    "nearest_neighbours",
    "nearest_squared_distances",
    "pooled_linear",
    "pooled_pointwise",
    "sample_faces",
]
