"""Fitting one cloud over another, by iterating closest points."""

import torch
from torch import Tensor

from stylenet3d.ops.common import gather_rows
from stylenet3d.ops.neighbours import nearest_neighbours

_ROUNDS = 16


@torch.no_grad()
def stretch_onto(clouds: Tensor, targets: Tensor, limit: float) -> tuple[Tensor, Tensor]:
    """The scales and shifts (B, 1, 3) with which `clouds` (B, N, 3) lie nearest to `targets` (B, M, 3), both ways.

    Each axis is scaled on its own, by a factor of at most 1 + `limit`, and nothing is turned.
    """
    scales, shifts = torch.ones_like(clouds[:, :1]), torch.zeros_like(clouds[:, :1])
    for _ in range(_ROUNDS):
        moved = clouds * scales + shifts
        own = torch.cat([clouds, gather_rows(clouds, nearest_neighbours(targets, moved))], dim=1).mT.contiguous()
        other = torch.cat([gather_rows(targets, nearest_neighbours(moved, targets)), targets], dim=1).mT.contiguous()
        # Matching spreads, since a regression on loose pairs would shrink the cloud.
        ratios = (other.std(2) + 1e-6) / (own.std(2) + 1e-6)
        scales = ratios.clamp(1 / (1 + limit), 1 + limit)[:, None]
        shifts = other.mean(2)[:, None] - scales * own.mean(2)[:, None]
    return scales, shifts
