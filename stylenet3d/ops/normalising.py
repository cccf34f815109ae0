"""Putting clouds in the unit ball."""

from torch import Tensor


def in_unit_ball(clouds: Tensor, like: Tensor | None = None) -> Tensor:
    """Clouds (B, N, 3) moved and scaled by what puts them, or the clouds `like` (B, M, 3), in the unit ball."""
    like = clouds if like is None else like
    centre = (like.amin(1, keepdim=True) + like.amax(1, keepdim=True)) / 2
    return (clouds - centre) / (like - centre).norm(dim=2, keepdim=True).amax(1, keepdim=True).clamp_min(1e-6)
