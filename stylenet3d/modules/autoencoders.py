"""Shapes to codes and back, for the methods that translate codes. Shapes lie in the frame of `ops.in_unit_box`."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal

import numpy as np
import torch
from torch import Tensor, nn

from stylenet3d import ops
from stylenet3d.datamodules import solids
from stylenet3d.errors import InputError
from stylenet3d.geometry import Shape
from stylenet3d.geometry.voxels import DrawnCloud, isosurface
from stylenet3d.modules.coded import encoder_samples
from stylenet3d.networks.implicit import PositionAwareDecoder

Matching = Literal["papers", "auction"]

_TRAINING_TOLERANCE = 1.0  # the auction's first round, which in practice is within a few percent
_QUERIES_AT_ONCE = {"cpu": 2**12}  # what stays in the cache, or else 2**18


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


class VoxelAutoencoder(Autoencoder):
    """Codes are grids (B, Z, G, G, G), and batches are packed solids. `UNISTModule` documents the settings."""

    def __init__(
        self,
        encoder: nn.Module,
        decoder: PositionAwareDecoder,
        queries: int,
        finer_from: Sequence[float],
        mesh_resolutions: Sequence[int],
    ) -> None:
        super().__init__()
        self.encoder, self.decoder, self.queries, self.finer_from = encoder, decoder, queries, finer_from
        self.mesh_resolutions = mesh_resolutions

    def encode(self, batch: Tensor) -> Tensor:
        return self._encode(solids.unpack_voxels(batch))

    def error(self, codes: Tensor, batch: Tensor, progress: float = 1.0) -> Tensor:
        points, labels = solids.unpack_queries(batch, sum(progress >= at for at in self.finer_from), self.queries)
        return self.decoder.error(codes, points, labels)

    def code_of(self, shape: Shape) -> Tensor:
        return self._encode(torch.from_numpy(solids.voxels_of(shape)).to(self.device, torch.float32)[None])[0]

    def draw(self, code: Tensor) -> Shape:
        side = self.mesh_resolutions[0]
        field = self._occupancy(code, np.ones((side,) * 3, bool)).reshape(side, side, side)
        for coarse, side in pairwise(self.mesh_resolutions):
            near = _enlarged(solids.near_surface(field > _level(field)), side // coarse)
            field = _enlarged(field, side // coarse)
            field[near] = self._occupancy(code, near)
        mesh = isosurface(field, _level(field))
        return replace(mesh, vertices=(mesh.vertices + 0.5) / side - 0.5)

    def _encode(self, voxels: Tensor) -> Tensor:
        # With channels last, oneDNN and cuDNN convolve without copying.
        return self.encoder(voxels[..., None].movedim(4, 1)).float()

    def _occupancy(self, code: Tensor, cells: np.ndarray) -> np.ndarray:
        """The values (Q,) at the centres of the cells in a mask (R, R, R)."""
        centres = (torch.from_numpy(cells).to(code.device).nonzero() + 0.5) / len(cells) - 0.5
        chunks = centres[None].split(_QUERIES_AT_ONCE.get(code.device.type, 2**18), dim=1)
        return torch.cat([self.decoder(code[None], chunk)[0] for chunk in chunks]).cpu().numpy()


def _level(field: np.ndarray) -> float:
    """A half, or less for a decoder that has not yet learned to reach 1, so that there is always a surface."""
    return min(0.5, float(field.max() + field.min()) / 2 - 1e-4) if field.max() < 0.6 else 0.5


def _enlarged(grid: np.ndarray, factor: int) -> np.ndarray:
    return grid.repeat(factor, 2).repeat(factor, 1).repeat(factor, 0)
