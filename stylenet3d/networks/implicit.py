"""UNIST's autoencoder: voxels to a grid of codes, and that grid to the occupancy of any point."""

from collections.abc import Sequence
from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from stylenet3d.networks.layers import BatchNorm, Linear, mlp


def voxel_encoder(widths: Sequence[int], code_size: int, patch: int) -> nn.Module:
    """Voxels (B, 1, R, R, R) to grids (B, code_size, G, G, G). Each width after the first halves the resolution.

    With a `patch` above 1, the first convolution reads separate blocks of that side, and divides the resolution by it.
    """

    def convolution(inputs: int, outputs: int, stride: int = 1) -> list[nn.Module]:
        return [nn.Conv3d(inputs, outputs, 3, stride, padding=1), nn.ReLU(inplace=True)]

    first = widths[0]
    layers = convolution(1, first) if patch == 1 else [nn.Conv3d(1, first, patch, patch), nn.ReLU(inplace=True)]
    layers += [*convolution(first, first), BatchNorm(first)]
    for inputs, outputs in pairwise(widths):
        layers += [*convolution(inputs, outputs, 2), *convolution(outputs, outputs), BatchNorm(outputs)]
    return nn.Sequential(*layers, *convolution(widths[-1], code_size), *convolution(code_size, code_size))


class PositionAwareDecoder(nn.Module):
    """The MLP sees only the grid's code at a point, never the point. So a code means the same wherever it lies."""

    def __init__(self, code_size: int, widths: Sequence[int], logistic: bool) -> None:
        super().__init__()
        self.logistic = logistic
        self.mlp = mlp([code_size, *widths, 1], slope=0.02)
        for layer in self.mlp:
            if isinstance(layer, Linear):
                nn.init.normal_(layer.weight, std=0.02 * (1024 / widths[0]) ** 0.5)  # 0.02 at the published width
                nn.init.zeros_(layer.bias)

    def forward(self, grids: Tensor, points: Tensor) -> Tensor:
        """Occupancy (B, Q), from about 0 to 1, of `points` (B, Q, 3) under `grids` (B, Z, G, G, G)."""
        y = self._raw(grids, points)
        return y.sigmoid() if self.logistic else y.clamp(0, 1).lerp(y, 0.01)

    def error(self, grids: Tensor, points: Tensor, labels: Tensor) -> Tensor:
        """The mean loss against `labels` (B, Q): cross-entropy if the output is `logistic`, and else squared error."""
        if self.logistic:
            return F.binary_cross_entropy_with_logits(self._raw(grids, points), labels)
        return F.mse_loss(self(grids, points), labels)

    def _raw(self, grids: Tensor, points: Tensor) -> Tensor:
        return self.mlp(interpolate(grids, points))[..., 0].float()


def interpolate(grids: Tensor, points: Tensor) -> Tensor:
    """Trilinear values (B, Q, Z) of `grids` (B, Z, G, G, G), whose corners are those of [-0.5, 0.5]³.

    On grids this small, one matrix product is far quicker than `grid_sample`.
    """
    side = grids.shape[2]
    with torch.autocast(grids.device.type, enabled=False):
        places = (points.mT.contiguous().clamp(-0.5, 0.5) + 0.5) * (side - 1)  # (B, 3, Q)
        knots = torch.arange(side, device=grids.device)[:, None]
        x, y, z = (1 - (places[:, :, None] - knots).abs()).relu_().unbind(1)
        weights = (x[:, :, None] * y[:, None]).flatten(1, 2)[:, :, None] * z[:, None]
        return weights.flatten(1, 2).mT @ grids.flatten(2).mT.float()
