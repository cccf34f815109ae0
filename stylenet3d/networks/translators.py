"""Networks that take a code of one domain to the other: what CPT, LOGAN and UNIST have in common."""

from collections.abc import Callable

import torch
from torch import Tensor, nn

from stylenet3d.networks.layers import BatchNorm, frozen_statistics, mlp, per_domain

_HIDDEN_LAYERS = 4


class Translators(nn.Module):
    """A network into each domain. Codes are (2, B, ...), indexed by the domain that they belong to.

    Args:
        make: Builds a network.
        residual: Whether a network's output is added to its input. It then starts as the identity, and has no norms.
    """

    def __init__(self, make: Callable[[], nn.Module], residual: bool) -> None:
        super().__init__()
        self.residual = residual
        self.networks = nn.ModuleList(_Residual(make()) if residual else make() for _ in range(2))

    def forward(self, codes: Tensor) -> tuple[Tensor, Tensor]:
        """The translations of `codes`, and what becomes of codes that are in their translator's domain already."""
        translated, kept = self._into(torch.cat([codes.flip(0), codes], dim=1)).chunk(2, dim=1)
        return translated, kept

    def across(self, codes: Tensor, residents: Tensor) -> Tensor:
        """The translations of `codes` alone, which leave batch norm's running averages as they are.

        Batch norm sees them beside real `residents` of the target, as in `forward`, so that all passes are alike.
        """
        if self.residual:
            return self._into(codes.flip(0))
        with frozen_statistics(self):
            return self._into(torch.cat([codes.flip(0), residents], dim=1))[:, : codes.shape[1]]

    def _into(self, codes: Tensor) -> Tensor:
        with torch.autocast(codes.device.type, enabled=False):  # the losses compare codes closely
            return per_domain(self.networks, codes)


class PrefixTranslator(nn.Module):
    """CPT's: each of `parts` equal parts of a code (B, Z) is made from that part and the finer ones."""

    def __init__(self, size: int, parts: int, width: int, norm: bool) -> None:
        super().__init__()
        self.ends = [size * (part + 1) // parts for part in range(parts)]
        hidden = [width] * _HIDDEN_LAYERS
        self.parts = nn.ModuleList(mlp([end, *hidden, size // parts], norm=norm, slope=0.01) for end in self.ends)

    def forward(self, codes: Tensor) -> Tensor:
        return torch.cat([part(codes[:, :end]) for part, end in zip(self.parts, self.ends, strict=True)], dim=1)


def logan_translator(size: int, width: int, norm: bool, dropout: float) -> nn.Module:
    """An MLP on codes (B, Z)."""
    return mlp([size, *[width] * _HIDDEN_LAYERS, size], norm=norm, dropout=dropout)


def grid_translator(size: int, width: int, residual: bool) -> nn.Module:
    """UNIST's: six convolutions on grids (B, Z, G, G, G)."""
    layers: list[nn.Module] = []
    for inputs in size, *[width] * _HIDDEN_LAYERS:
        layers += [nn.Conv3d(inputs, width, 3, padding=1), nn.ReLU(), *[BatchNorm(width)] * (not residual)]
    return nn.Sequential(*layers, nn.Conv3d(width, size, 3, padding=1), *[nn.ReLU()] * (not residual))


class _Residual(nn.Module):
    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.network = network
        for chain in (chain for chain in network.modules() if isinstance(chain, nn.Sequential)):
            for layer in chain:
                if isinstance(layer, nn.Linear | nn.Conv3d):  # with no norms, the default scale would fade
                    nn.init.kaiming_normal_(layer.weight)
            for values in chain[-1].parameters():
                nn.init.zeros_(values)

    def forward(self, codes: Tensor) -> Tensor:
        return codes + self.network(codes)
