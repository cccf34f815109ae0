"""Differentiable sampling of triangle meshes."""

import torch
from torch import Tensor

from stylenet3d.ops.common import gather_rows


def sample_faces(vertices: Tensor, faces: Tensor, count: int, power: float = 1.0) -> Tensor:
    """Points (B, count, 3) drawn by area from meshes with `vertices` (B, V, 3) and shared `faces` (F, 3).

    A face's chance goes with its area to this `power`, so below 1 small faces get more than their share.
    Gradients reach the vertices through the points' positions, not through the choice of faces.
    """
    batch, device = len(vertices), vertices.device
    with torch.no_grad():
        a, b, c = (vertices[:, corner] for corner in faces.T)
        areas = torch.linalg.cross(b - a, c - a).norm(dim=2).pow(power).cumsum(1)
        # One draw from each of `count` equal shares of the area has less variance than independent draws. The
        # shares are shuffled so that any leading part of the cloud is a fair sample too.
        shares = (torch.arange(count, device=device) + torch.rand(batch, count, device=device)) / count
        chosen = torch.searchsorted(areas, shares * areas[:, -1:]).clamp_max(len(faces) - 1)
        chosen = chosen[:, torch.randperm(count, device=device)]
        radius, along = torch.rand(2, batch, count, 1, device=device)
        radius = radius.sqrt()
    weights = (1 - radius, radius * (1 - along), radius * along)
    a, b, c = (weight * gather_rows(vertices, corner[chosen]) for weight, corner in zip(weights, faces.T, strict=True))
    return a + b + c
