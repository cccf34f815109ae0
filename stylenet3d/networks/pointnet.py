"""PointNet, the encoder of contents, styles and critics."""

import math

import torch
from torch import Tensor, nn

from stylenet3d.ops import pooled_linear


class PointNet(nn.Module):
    """Clouds (B, N, 3) to codes (B, width): a pointwise MLP, a max over points, and two more layers.

    Args:
        width: Channels that are pooled, and the size of the code.
        hidden: Channels of the pointwise layer before the widest; the first has half as many.
        octaves: Octaves of sines and cosines added to the coordinates. They let a small network see thin parts.
        point_norm: Whether the pointwise layers have batch norm, or only the pooled features do.
    """

    frequencies: Tensor

    def __init__(self, width: int, hidden: int = 128, octaves: int = 0, point_norm: bool = True) -> None:
        super().__init__()
        self.register_buffer("frequencies", math.pi * 2.0 ** torch.arange(octaves), persistent=False)
        self.pointwise = nn.Sequential(
            *_block(3 + 6 * octaves, hidden // 2, point_norm), *_block(hidden // 2, hidden, point_norm)
        )
        self.widest = nn.Linear(hidden, width, bias=False)
        self.norm = nn.BatchNorm1d(width)
        self.point_norm = point_norm
        self.head = nn.Sequential(*_block(width, width), *_block(width, width))

    def forward(self, clouds: Tensor) -> Tensor:
        points = clouds.flatten(0, 1)
        angles = torch.cat([points * frequency for frequency in self.frequencies] or [points[:, :0]], dim=1)
        features = self.pointwise(torch.cat([points, angles.sin(), angles.cos()], dim=1))
        features = features.unflatten(0, clouds.shape[:2])
        if self.point_norm:
            return self.head(pooled_linear(features, self.widest.weight, self.norm))
        return self.head(self.norm(pooled_linear(features, self.widest.weight)))


def _block(inputs: int, outputs: int, norm: bool = True) -> list[nn.Module]:
    if norm:
        return [nn.Linear(inputs, outputs, bias=False), nn.BatchNorm1d(outputs), nn.ReLU(inplace=True)]
    return [nn.Linear(inputs, outputs), nn.ReLU(inplace=True)]
