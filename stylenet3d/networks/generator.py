"""The generator of 3DSNet."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from stylenet3d.networks.decoders import Decoder
from stylenet3d.networks.layers import frozen_statistics, per_domain


@dataclass
class Generated:
    """What one training pass makes. Everything is indexed first by the domain of its content.

    Attributes:
        content: The inputs' content codes (2, B, C).
        modulation: Their own styles' scales and shifts (2, B, M).
        reconstructed: Clouds (2, B, N, 3) in their own style.
        translated: Clouds (2, K * B, N, 3) in the other domain, for each of K sets of styles.
    """

    content: Tensor
    modulation: Tensor
    reconstructed: Tensor
    translated: Tensor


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

    def styles(self, clouds: Tensor) -> Tensor:
        """Style codes (2, B, S) of both domains' clouds (2, B, N, 3)."""
        return per_domain(self.style_encoders, clouds[:, :, : self.encoder_points])

    def forward(self, clouds: Tensor, own_styles: Tensor, target_styles: list[Tensor]) -> Generated:
        """Reconstruct `clouds` (2, B, N, 3), and translate them once for each of `target_styles`.

        All styles are (2, B, S), indexed by their own domain.
        """
        batch, count = clouds.shape[1:3]
        content = self.content(clouds)
        styles = torch.cat([own_styles, *target_styles], dim=1).float()
        with torch.autocast(clouds.device.type, enabled=False):  # casting their weights costs more than using them
            own, other = per_domain(self.mappings, styles).tensor_split([batch], dim=1)
        modulations = torch.cat([own, other.flip(0)], dim=1)
        outputs = self._decode(content.repeat(1, 1 + len(target_styles), 1), modulations, count)
        return Generated(content, own, outputs[:, :batch], outputs[:, batch:])

    def cycle(self, translated: Tensor, own_modulation: Tensor) -> Tensor:
        """Translations (2, B, N, 3) taken back to their own domain."""
        with frozen_statistics(self):
            return self._decode(self.content(translated), own_modulation, translated.shape[2])

    def read_back(self, translated: Tensor) -> tuple[Tensor, Tensor]:
        """Content codes (2, B, C) of translations (2, B, N, 3), and their styles (2, B, S) by target domain."""
        with frozen_statistics(self):
            return self.content(translated), self.styles(translated.flip(0))

    def _decode(self, content: Tensor, modulation: Tensor, count: int) -> Tensor:
        """Clouds (..., count, 3) from codes (..., C) and modulations (..., M), in one pass."""
        return self.decoder(content.flatten(0, -2), modulation.flatten(0, -2), count).unflatten(0, content.shape[:-1])
