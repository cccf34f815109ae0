"""Chamfer distance."""

from torch import Tensor

from stylenet3d.ops.common import gather_rows
from stylenet3d.ops.neighbours import nearest_neighbours


def nearest_squared_distances(points: Tensor, cloud: Tensor) -> Tensor:
    """Squared distance (B, N) from each of `points` (B, N, 3) to `cloud` (B, M, 3), differentiable in both."""
    offsets = points - gather_rows(cloud, nearest_neighbours(points, cloud))
    return (offsets * offsets).sum(2)


def chamfer_distance(x: Tensor, y: Tensor) -> Tensor:
    """Chamfer distance (B,) between clouds (B, N, 3) and (B, M, 3).

    Distances are squared and averaged over points, and the two directions are added.
    """
    return nearest_squared_distances(x, y).mean(1) + nearest_squared_distances(y, x).mean(1)
