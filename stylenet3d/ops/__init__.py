"""Differentiable operations on batches of clouds and meshes, for any device, with nothing to compile at install."""

from stylenet3d.ops.chamfer import chamfer_distance, nearest_squared_distances
from stylenet3d.ops.earth_movers import emd, exact_emd, papers_emd
from stylenet3d.ops.grouping import ball_query, farthest_points
from stylenet3d.ops.neighbours import nearest_neighbours
from stylenet3d.ops.normalising import in_unit_ball, in_unit_box
from stylenet3d.ops.pooling import masked_max, max_pool, pooled_linear, pooled_pointwise
from stylenet3d.ops.sampling import sample_faces
from stylenet3d.ops.stretching import stretch_onto

__all__ = [
    "ball_query",
    "chamfer_distance",
    "emd",
    "exact_emd",
    "farthest_points",
    "in_unit_ball",
    "in_unit_box",
    "masked_max",
    "max_pool",
    "nearest_neighbours",
    "nearest_squared_distances",
    "papers_emd",
    "pooled_linear",
    "pooled_pointwise",
    "sample_faces",
    "stretch_onto",
]
