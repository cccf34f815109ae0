"""PSNet's classifier, with one branch for positions and one for colours."""

import itertools
from collections.abc import Iterator, Sequence

import torch
from torch import Tensor, nn

from stylenet3d.networks.layers import BatchNorm, Linear, mlp
from stylenet3d.ops import max_pool


class Branch(nn.Module):
    """Pointwise layers, each of which also reads the maximum over points of the one before."""

    def __init__(self, widths: Sequence[int]) -> None:
        super().__init__()
        self.own = nn.ModuleList(Linear(a, b, bias=False) for a, b in zip([3, *widths], widths, strict=False))
        # The maximum is the same at every point, so its half of each layer runs once a cloud.
        self.shared = nn.ModuleList(Linear(a, b, bias=False) for a, b in itertools.pairwise(widths))
        self.norms = nn.ModuleList(map(BatchNorm, widths))

    def activations(self, values: Tensor) -> Iterator[Tensor]:
        """Each layer's output (B, N, C) for `values` (B, N, 3), computed when it is asked for."""
        for depth, (own, norm) in enumerate(zip(self.own, self.norms, strict=True)):
            mixed = own(values) + self.shared[depth - 1](max_pool(values))[:, None] if depth else own(values)
            yield (values := nn.functional.leaky_relu(norm(mixed.flatten(0, 1)), 0.2).view_as(mixed))

    def forward(self, values: Tensor) -> Tensor:
        """The mean and the maximum (B, 2 * C) of the last layer."""
        *_, last = self.activations(values)
        return torch.cat([last.mean(1), max_pool(last)], dim=1)


class TwoBranchClassifier(nn.Module):
    """Logits (B, classes) for positions and colours (B, N, 3), the colours from -1 to 1."""

    def __init__(self, widths: Sequence[int], head_widths: Sequence[int], classes: int, dropout: float) -> None:
        super().__init__()
        self.geometry, self.colour = Branch(widths), Branch(widths)
        self.head = mlp([4 * widths[-1], *head_widths, classes], norm=True, dropout=dropout)

    def forward(self, positions: Tensor, colours: Tensor) -> Tensor:
        return self.head(torch.cat([self.geometry(positions), self.colour(colours)], dim=1)).float()
