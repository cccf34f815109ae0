"""Shapes to codes and back, for the methods that translate codes. Shapes lie in the frame of `ops.in_unit_box`."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Literal

import torch
from torch import Tensor, nn

from stylenet3d import ops
from stylenet3d.errors import InputError
from stylenet3d.geometry import Shape
from stylenet3d.geometry.voxels import DrawnCloud
from stylenet3d.modules.coded import encoder_samples

Matching = Literal["papers", "auction"]

_TRAINING_TOLERANCE = 1.0  # the auction's first round, which in practice is within a few percent


class Autoencoder(nn.Module, ABC):
    """A batch is (B, ...), as the data module gives one domain's."""

    @abstractmethod
    def encode(self, batch: Tensor) -> Tensor:
        """Codes (B, ...)."""

    @abstractmethod
    def error(self, codes: Tensor, batch: Tensor, progress: float = 1.0) -> Tensor:
        """The mean reconstruction loss, when this share of the autoencoder's training is done."""

    @abstractmethod
    def code_of(self, shape: Shape) -> Tensor:
        """The code of a shape in any coordinates."""

    @abstractmethod
    def draw(self, code: Tensor) -> Shape: ...

    def translate(self, code: Tensor, translator: nn.Module) -> Tensor:
        """What `translator`, a network on batches' codes, makes of a result of `code_of`."""
        return translator(code[None])[0]

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device


@dataclass(frozen=True)
class CloudLoss:
    """EMD, and any Chamfer term beside it. `CPTModule` documents the settings."""

    matching: Matching
    emd_points: int | None
    chamfer_weight: float

    def __call__(self, drawn: Tensor, clouds: Tensor) -> Tensor:
        """The mean loss of clouds `drawn` (B, M, 3) against real `clouds` (B, N, 3), whose order is random."""
        count = min(drawn.shape[1], clouds.shape[1], self.emd_points or drawn.shape[1])
        pair = some_points(drawn, count), clouds[:, :count]
        loss = (ops.papers_emd(*pair) if self.matching == "papers" else ops.emd(*pair, _TRAINING_TOLERANCE)).mean()
        for x, y in ((drawn, clouds), (clouds, drawn)) if self.chamfer_weight else ():
            loss = loss + self.chamfer_weight * (ops.nearest_squared_distances(x, y) + 1e-6).sqrt().mean()
        return loss


def some_points(drawn: Tensor, count: int) -> Tensor:
    """At most `count` random points of clouds (B, M, 3). A decoder's leading points would be no fair sample."""
    return drawn if count >= drawn.shape[1] else drawn[:, torch.randperm(drawn.shape[1], device=drawn.device)[:count]]


class CloudAutoencoder(Autoencoder):
    """Codes are (B, Z), and the encoder reads a cloud's first `encoder_points`."""

    def __init__(self, encoder: nn.Module, decoder: nn.Module, encoder_points: int, loss: CloudLoss) -> None:
        super().__init__()
        self.encoder, self.decoder, self.encoder_points, self.loss = encoder, decoder, encoder_points, loss

    def encode(self, batch: Tensor) -> Tensor:
        if batch.shape[1] < self.encoder_points:
            raise InputError(f"data.points ({batch.shape[1]}) is below model.encoder_points ({self.encoder_points})")
        return self.encoder(self.clouds(batch)[:, : self.encoder_points])

    def decode(self, codes: Tensor) -> Tensor:
        """Clouds (B, M, 3)."""
        return self.decoder(codes).float()

    def clouds(self, batch: Tensor) -> Tensor:
        """The batch as clouds (B, N, 3) in the decoder's frame."""
        return ops.in_unit_box(batch[..., :3])

    def error(self, codes: Tensor, batch: Tensor, progress: float = 1.0) -> Tensor:
        return self.loss(self.decode(codes), self.clouds(batch))

    def code_of(self, shape: Shape) -> Tensor:
        samples = encoder_samples(shape, self.encoder_points, self.device)
        return self.encoder(ops.in_unit_box(samples, like=samples.view(1, -1, 3))).mean(0)

    def draw(self, code: Tensor) -> Shape:
        return DrawnCloud(self.decode(code[None])[0].cpu().numpy())
