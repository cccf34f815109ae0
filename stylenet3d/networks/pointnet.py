"""PointNet, the encoder of contents, styles and critics."""

from collections.abc import Callable, Iterator
from typing import Literal

from torch import Tensor, nn

from stylenet3d.networks.layers import BatchNorm, Linear, position_features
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

    def __init__(
        self,
        width: int,
        hidden: int = 128,
        octaves: int = 0,
        norms: Norms = "batch",
        rectified: bool = True,
    ) -> None:
        super().__init__()
        self.octaves = octaves
        self.point_norm = norms == "batch"
        point_norm, pooled_norm = (
            BatchNorm if self.point_norm else None,
            nn.LayerNorm if norms == "layer" else BatchNorm,
        )
        self.pointwise = nn.Sequential(
            *_block(3 + 6 * octaves, hidden // 2, point_norm), *_block(hidden // 2, hidden, point_norm)
        )
        self.widest = Linear(hidden, width, bias=False)
        self.norm = pooled_norm(width)
        last = _block(width, width, pooled_norm)
        self.head = nn.Sequential(*_block(width, width, pooled_norm), *(last if rectified else last[:-1]))

    def forward(self, clouds: Tensor) -> Tensor:
        if self.point_norm:
            return self.head(self._pool(self._features(clouds)))
        return self.head(self.norm(pooled_pointwise(clouds, self._features, self.widest.weight)))

    def point_activations(self, clouds: Tensor) -> tuple[list[Tensor], Tensor]:
        """Each pointwise layer's output (B, N, channels), and the pooled features (B, width)."""
        inputs = position_features(clouds, self.octaves)
        pointwise = [x.unflatten(0, clouds.shape[:2]) for x in _after_each_relu(self.pointwise, inputs)]
        return pointwise, self._pool(pointwise[-1])

    def head_activations(self, pooled: Tensor) -> list[Tensor]:
        """Each later layer's output (B, width)."""
        return list(_after_each_relu(self.head, pooled))

    def _features(self, clouds: Tensor) -> Tensor:
        return self.pointwise(position_features(clouds, self.octaves)).unflatten(0, clouds.shape[:2])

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
