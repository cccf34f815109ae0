"""The interface that every decoder meets."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

from torch import Tensor, nn


@dataclass(frozen=True)
class DecoderSizes:
    """Each decoder reads the sizes that apply to it. `StyleTransferModule` documents them."""

    content: int
    width: int
    parts: int
    sphere_subdivisions: int = 0
    flow_steps: int = 0
    flow_order: int = 0


class Decoder(nn.Module, ABC):
    """Turns content codes (B, C) and style modulations (B, modulation_size) into float32 shapes."""

    modulation_size: int

    @abstractmethod
    def forward(self, content: Tensor, modulation: Tensor, count: int) -> Tensor:
        """Random surface points (B, count, 3), of which any leading part is a fair sample too."""

    @abstractmethod
    def mesh(self, content: Tensor, modulation: Tensor) -> tuple[Tensor, Tensor]:
        """Vertices (B, V, 3) and the triangles (F, 3) that they share. Nothing is random."""
