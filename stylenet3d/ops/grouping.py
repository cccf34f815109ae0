"""Choosing centres in a cloud, and the neighbours round each."""

import numba
import numpy as np
import torch
from torch import Tensor

from stylenet3d.ops.common import check_clouds, match_torch_threads, squared_distances

_CHUNK_PAIRS = 2**26  # distances held at once on an accelerator


@torch.no_grad()
def farthest_points(clouds: Tensor, count: int) -> Tensor:
    """Index (B, count) of points of `clouds` (B, N, 3): the first, and then each the farthest from those before it.

    So a leading part of the result is itself such a sample, both of the cloud and of the result.
    """
    check_clouds(clouds, clouds)
    if not 1 <= count <= clouds.shape[1]:
        raise ValueError(f"cannot choose {count} of {clouds.shape[1]} points")
    if not clouds.is_cpu:
        return farthest_points_in_torch(clouds.float(), count)
    match_torch_threads()
    return torch.from_numpy(_farthest_points(clouds.detach().float().mT.contiguous().numpy(), count))


@torch.no_grad()
def ball_query(centres: Tensor, clouds: Tensor, radius: float, count: int) -> Tensor:
    """Index (B, M, count) of the first points of `clouds` (B, N, 3) that lie within `radius` of `centres` (B, M, 3).

    As in PointNet++, a ball with too few points repeats its first, and one with none is given point 0.
    """
    check_clouds(centres, clouds)
    centres, clouds = centres.detach().float(), clouds.detach().float()
    if not clouds.is_cpu:
        return ball_query_in_torch(centres, clouds, radius, count)
    match_torch_threads()
    axes = clouds.mT.contiguous().numpy()
    return torch.from_numpy(_ball_query(centres.contiguous().numpy(), axes, np.float32(radius**2), count))


def farthest_points_in_torch(clouds: Tensor, count: int) -> Tensor:
    """The route for accelerators. The host never waits."""
    chosen = [torch.zeros(len(clouds), 1, dtype=torch.int64, device=clouds.device)]
    gaps = torch.full_like(clouds[..., 0], torch.inf)
    for _ in range(count - 1):
        gaps = gaps.minimum((clouds - clouds.take_along_dim(chosen[-1][..., None], 1)).square().sum(2))
        chosen.append(gaps.argmax(1, keepdim=True))
    return torch.cat(chosen, dim=1)


def ball_query_in_torch(centres: Tensor, clouds: Tensor, radius: float, count: int) -> Tensor:
    """The route for accelerators. A ball's k-th member is where its running count first reaches k."""
    found, total = [], clouds.shape[1]
    for chunk in centres.split(max(1, _CHUNK_PAIRS // (len(clouds) * total)), dim=1):
        members = (squared_distances(chunk, clouds) < radius**2).cumsum(2, dtype=torch.int32)
        ranks = torch.arange(1, count + 1, dtype=torch.int32, device=clouds.device).repeat(*chunk.shape[:2], 1)
        index = torch.searchsorted(members, ranks)
        found.append(index.where(index < total, index[..., :1] % total))
    return torch.cat(found, dim=1)


@numba.njit(parallel=True, cache=True)
def _farthest_points(clouds: np.ndarray, count: int) -> np.ndarray:
    """`clouds` is (B, 3, N). Positive floats order as their bits do, and only a maximum of integers vectorises."""
    batch, _, total = clouds.shape
    chosen = np.zeros((batch, count), np.int64)
    for b in numba.prange(batch):
        x, y, z = clouds[b, 0], clouds[b, 1], clouds[b, 2]
        gaps = np.full(total, np.inf, np.float32)
        bits = gaps.view(np.int32)
        for k in range(1, count):
            last = chosen[b, k - 1]
            px, py, pz = x[last], y[last], z[last]
            for j in range(total):
                gaps[j] = min(gaps[j], (x[j] - px) ** 2 + (y[j] - py) ** 2 + (z[j] - pz) ** 2)
            widest, first = np.int32(0), np.int32(total - 1)
            for j in range(total):
                widest = max(widest, bits[j])
            for j in range(total):
                first = min(first, np.int32(j) if bits[j] == widest else np.int32(total))
            chosen[b, k] = first
    return chosen


@numba.njit(parallel=True, cache=True)
def _ball_query(centres: np.ndarray, clouds: np.ndarray, squared_radius: float, count: int) -> np.ndarray:
    """`clouds` is (B, 3, N)."""
    batch, _, total = clouds.shape
    found = np.zeros((batch, centres.shape[1], count), np.int64)
    for b in numba.prange(batch):
        x, y, z = clouds[b, 0], clouds[b, 1], clouds[b, 2]
        is_inside = np.empty(total, np.uint8)
        for m in range(centres.shape[1]):
            (px, py, pz), ball, size = centres[b, m], found[b, m], 0
            for j in range(total):
                is_inside[j] = (x[j] - px) ** 2 + (y[j] - py) ** 2 + (z[j] - pz) ** 2 < squared_radius
            for j in range(total):
                ball[size] = j  # stored either way, since a branch on it would be mispredicted
                size += int(is_inside[j])
                if size == count:
                    break
            ball[size:] = ball[0] if size else 0
    return found
