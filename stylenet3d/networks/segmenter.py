"""The network that finds the part, and the labels that it learns from."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from stylenet3d.networks.fields import Field
from stylenet3d.ops import in_unit_ball
from stylenet3d.ops.common import gather_rows

_LEAST_PART = 0.02  # the share of a shape below which the mask has found nothing to learn from
_STAYS, _GOES = 0.3, 0.4  # a piece's mean chance of going below which all of it stays, and above which all goes
_WHOLE_SHAPE = 0.6  # a piece with this share of the points is the shape itself, and takes no vote


def vote(chances: Tensor, pieces: Tensor) -> Tensor:
    """Which points (B, N) go, from their `chances` (B, N) and their mesh's `pieces` (B, N), numbered from 0.

    A remover's mask bleeds over joints. A mesh's own pieces say where those are.
    """
    totals, pieces = torch.zeros_like(chances), pieces % chances.shape[1]  # counting them would stall a GPU
    counts = totals.scatter_add(1, pieces, torch.ones_like(chances)).gather(1, pieces)
    mean = totals.scatter_add(1, pieces, chances).gather(1, pieces) / counts
    is_decided = ((mean < _STAYS) | (mean > _GOES)) & (counts < _WHOLE_SHAPE * chances.shape[1])
    return torch.where(is_decided, mean > _GOES, chances > 0.5)


def has_part(goes: Tensor) -> Tensor:
    """A weight (B,) of 1 for each shape in which enough points `goes` (B, N), and else 0."""
    return (goes.float().mean(1) > _LEAST_PART).float()


def resample(clouds: Tensor, chosen: Tensor, count: int) -> Tensor:
    """`count` points (B, count, 3) of the `chosen` ones (B, N) of clouds (B, N, 3), repeated only if they run out."""
    order = chosen.byte().argsort(dim=1, descending=True, stable=True)
    places = torch.arange(count, device=clouds.device) % chosen.sum(1, keepdim=True).clamp_min(1)
    return gather_rows(clouds, order.gather(1, places))


class Segmenter(nn.Module):
    """Says which points belong to the part. It sees the whole shape, and is sharper than its teacher."""

    def __init__(self, width: int, points: int) -> None:
        super().__init__()
        self.field, self.points = Field(1, width, octaves=4, local=True, coded=True), points

    def forward(self, points: Tensor, clouds: Tensor) -> Tensor:
        """The logit (B, M) that each of `points` (B, M, 3) on `clouds` (B, N, 3) belongs to the part."""
        return self.field(points, clouds)[..., 0]

    def loss(self, richer: Tensor, goes: Tensor, poorer: Tensor) -> Tensor:
        """Cross-entropy on clouds `richer` (B, N, 3) whose points `goes` (B, N), and on clouds with no part.

        Half of those are from `poorer` (B, N, 3), and half are what stays of `richer`.
        """
        half, count = len(richer) // 2, richer.shape[1]
        clouds = torch.cat([richer, poorer[half:], in_unit_ball(resample(richer[:half], ~goes[:half], count))])
        labels = torch.cat([goes, torch.zeros_like(goes)])[:, : self.points].float()
        weights = torch.cat([has_part(goes), torch.full_like(labels[: len(goes), 0], 0.5)])
        return F.binary_cross_entropy_with_logits(self(clouds[:, : self.points], clouds), labels, weights[:, None])
