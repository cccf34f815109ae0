"""Putting clouds in a standard frame."""

from torch import Tensor


def in_unit_ball(clouds: Tensor, like: Tensor | None = None) -> Tensor:
    """Clouds (B, N, 3) moved and scaled by what puts them, or the clouds `like` (B, M, 3), in the unit ball."""
    like = clouds if like is None else like
    centre = (like.amin(1, keepdim=True) + like.amax(1, keepdim=True)) / 2
    return (clouds - centre) / (like - centre).norm(dim=2, keepdim=True).amax(1, keepdim=True).clamp_min(1e-6)


def in_unit_box(clouds: Tensor, like: Tensor | None = None) -> Tensor:
    """The same for the frame of CPT, LOGAN and UNIST, in which the bounding box is centred and its diagonal is 1."""
    like = clouds if like is None else like
    low, high = like.amin(1, keepdim=True), like.amax(1, keepdim=True)
    return (clouds - (low + high) / 2) / (high - low).norm(dim=2, keepdim=True).clamp_min(1e-6)
