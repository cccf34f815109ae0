"""The generator of 3DSNet."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from stylenet3d.networks.decoders import Decoder
from stylenet3d.networks.layers import frozen_statistics, per_domain


class Generated(NamedTuple):
    """Clouds (2, B, N, 3), indexed by the domain of their content."""

    reconstructed: Tensor
    translated: Tensor
    cycled: Tensor | None


class Generator(nn.Module):
    """A shared content encoder and decoder, with a style encoder and a mapping for each domain.

    Tensors lead with the domain, so `flip(0)` swaps source and target, and each direction is written once. Every
    training pass through a shared network holds both domains. A pass of one domain would have that domain's mean
    taken out by batch norm, which evaluation cannot repeat.

    Args:
        encoder_points: How many leading points of a cloud the encoders read.
    """

    def __init__(
        self,
        content_encoder: nn.Module,
        style_encoders: list[nn.Module],
        mappings: list[nn.Module],
        decoder: Decoder,
        encoder_points: int,
    ) -> None:
        super().__init__()
        self.content_encoder = content_encoder
        self.style_encoders = nn.ModuleList(style_encoders)
        self.mappings = nn.ModuleList(mappings)
        self.decoder = decoder
        self.encoder_points = encoder_points

    def content(self, clouds: Tensor) -> Tensor:
        """Content codes (..., C) of clouds (..., N, 3)."""
        codes = self.content_encoder(clouds[..., : self.encoder_points, :].flatten(0, -3))
        return codes.unflatten(0, clouds.shape[:-2])

    def style(self, clouds: Tensor, domain: int) -> Tensor:
        """Style codes (B, S) of one domain's clouds (B, N, 3)."""
        return self.style_encoders[domain](clouds[:, : self.encoder_points])

    def forward(self, clouds: Tensor, styles: Tensor, cycle: bool, detach_cycle: bool) -> Generated:
        """Every training output for `clouds` (2, B, N, 3), whose style codes are `styles` (2, B, S)."""
        count, content, modulation = clouds.shape[2], self.content(clouds), per_domain(self.mappings, styles)
        both = self._decode(torch.stack([content, content]), torch.stack([modulation, modulation.flip(0)]), count)
        reconstructed, translated = both.unbind()
        if not cycle:
            return Generated(reconstructed, translated, None)
        # Inference never encodes a generated shape, so the way back stays out of the running statistics.
        with frozen_statistics(self):
            again = self.content(translated.detach() if detach_cycle else translated)
            return Generated(reconstructed, translated, self._decode(again, modulation, count))

    def _decode(self, content: Tensor, modulation: Tensor, count: int) -> Tensor:
        """Clouds (..., count, 3) from codes (..., C) and modulations (..., M), in one pass."""
        return self.decoder(content.flatten(0, -2), modulation.flatten(0, -2), count).unflatten(0, content.shape[:-1])
