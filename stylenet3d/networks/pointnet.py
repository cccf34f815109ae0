"""PointNet, the encoder of contents, styles and critics."""

import math
from collections.abc import Callable, Iterator
from typing import Literal

import torch
from torch import Tensor, nn

from stylenet3d.networks.layers import BatchNorm
from stylenet3d.ops import pooled_linear, pooled_pointwise

Norms = Literal["batch", "pooled", "layer"]


class PointNet(nn.Module):
    """Clouds (B, N, 3) to codes (B, width): a pointwise MLP, a max over points, and two more layers.

    Args:
        width: Channels that are pooled, and the size of the code.
        hidden: Channels of the pointwise layer before the widest; the first has half as many.
        octaves: Octaves of sines and cosines added to the coordinates. They let a small network see thin parts.
        norms: Batch norm on every layer, batch norm on the pooled features alone, or layer norm on those alone.
        rectified: Whether the code ends with ReLU. Without it, codes can be Gaussian.
    """

    frequencies: Tensor

    def __init__(
        self,
        width: int,
        hidden: int = 128,
        octaves: int = 0,
        norms: Norms = "batch",
        rectified: bool = True,
    ) -> None:
        super().__init__()
        self.register_buffer("frequencies", math.pi * 2.0 ** torch.arange(octaves), persistent=False)
        self.point_norm = norms == "batch"
        point_norm, pooled_norm = (
            BatchNorm if self.point_norm else None,
            nn.LayerNorm if norms == "layer" else BatchNorm,
        )
        self.pointwise = nn.Sequential(
            *_block(3 + 6 * octaves, hidden // 2, point_norm), *_block(hidden // 2, hidden, point_norm)
        )
        self.widest = nn.Linear(hidden, width, bias=False)
        self.norm = pooled_norm(width)
        last = _block(width, width, pooled_norm)
        self.head = nn.Sequential(*_block(width, width, pooled_norm), *(last if rectified else last[:-1]))

    def forward(self, clouds: Tensor) -> Tensor:
        if self.point_norm:
            return self.head(self._pool(self._features(clouds)))
        return self.head(self.norm(pooled_pointwise(clouds, self._features, self.widest.weight)))

    def activations(self, clouds: Tensor) -> list[Tensor]:
        """Each layer's output: (B, N, channels) before the max over points, and (B, 1, channels) from it on."""
        pointwise = [x.unflatten(0, clouds.shape[:2]) for x in _after_each_relu(self.pointwise, self._inputs(clouds))]
        pooled = self._pool(pointwise[-1])
        return pointwise + [x[:, None] for x in (pooled, *_after_each_relu(self.head, pooled))]

    def _inputs(self, clouds: Tensor) -> Tensor:
        """Coordinates, sines and cosines (B * N, 3 + 6 * octaves)."""
        points = clouds.flatten(0, 1).T.contiguous()  # (3, B * N), so that the sines vectorise
        angles = (self.frequencies[:, None, None] * points).flatten(0, 1)
        return torch.cat([points, angles.sin(), angles.cos()]).T

    def _features(self, clouds: Tensor) -> Tensor:
        return self.pointwise(self._inputs(clouds)).unflatten(0, clouds.shape[:2])

    def _pool(self, features: Tensor) -> Tensor:
        if self.point_norm and isinstance(self.norm, BatchNorm):
            return pooled_linear(features, self.widest.weight, self.norm)
        return self.norm(self.widest(features).amax(1))


def _after_each_relu(layers: nn.Sequential, x: Tensor) -> Iterator[Tensor]:
    for layer in layers:
        x = layer(x)
        if isinstance(layer, nn.ReLU):
            yield x


def _block(inputs: int, outputs: int, norm: Callable[[int], nn.Module] | None) -> list[nn.Module]:
    if norm:
        return [nn.Linear(inputs, outputs, bias=False), norm(outputs), nn.ReLU(inplace=True)]
    return [nn.Linear(inputs, outputs), nn.ReLU(inplace=True)]
