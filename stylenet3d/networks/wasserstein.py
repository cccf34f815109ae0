"""The critics of CPT and UNIST. LOGAN's is a plain MLP."""

from collections.abc import Sequence
from itertools import pairwise

from torch import Tensor, nn
from torch.nn import functional as F

from stylenet3d.networks.layers import Linear, mlp
from stylenet3d.ops import pooled_pointwise

_SLOPE = 0.2


class CloudCritic(nn.Module):
    """CPT's: a score (B, 1) and the two domains' logits (B, 2) for clouds (B, N, 3). `width` channels are pooled."""

    def __init__(self, width: int) -> None:
        super().__init__()
        half = width // 2
        self.pointwise = mlp([3, width // 8, width // 4, half], slope=_SLOPE, ends_plain=False)
        self.widest = nn.Linear(half, width)

        def chain(*widths: int) -> nn.Module:  # as published, with no activations
            return nn.Sequential(*(Linear(*sizes) for sizes in pairwise(widths)))

        self.trunk, self.score, self.domain = (
            chain(width, width, half, half),
            chain(half, half, 1),
            chain(half, half, 2),
        )

    def forward(self, clouds: Tensor) -> tuple[Tensor, Tensor]:
        pooled = pooled_pointwise(clouds, self.pointwise, self.widest.weight) + self.widest.bias
        features = self.trunk(F.leaky_relu(pooled, _SLOPE))
        return self.score(features).float(), self.domain(features).float()


def grid_critic(size: int, widths: Sequence[int]) -> nn.Module:
    """UNIST's: a score (B, G³) for each place of grids (B, Z, G, G, G)."""
    layers = [x for sizes in pairwise([size, *widths, 1]) for x in (nn.Conv3d(*sizes, 3, padding=1), nn.ReLU())]
    return nn.Sequential(*layers[:-1], nn.Flatten())
