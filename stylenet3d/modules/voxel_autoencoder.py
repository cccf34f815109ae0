"""UNIST's autoencoder at work: from packed solids in training, and from and to meshes."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor, nn

from stylenet3d.datamodules import solids
from stylenet3d.geometry import Shape
from stylenet3d.geometry.voxels import isosurface
from stylenet3d.modules.autoencoders import Autoencoder
from stylenet3d.networks.implicit import PositionAwareDecoder

_QUERIES_AT_ONCE = {"cpu": 2**12}  # what stays in the cache, or else 2**18
_MARGIN = 1.1  # the grid's border must be empty, since every point beyond it takes its code


class VoxelAutoencoder(Autoencoder):
    """A batch's codes are grids (B, Z, G, G, G). `UNISTModule` documents the settings.

    A grid spans a box: the unit cube or, with `fills_grid`, the shape's own. So the code of one shape is the logarithms
    of that box's three sides, followed by its flattened grid.
    """

    def __init__(
        self,
        encoder: nn.Module,
        decoder: PositionAwareDecoder,
        grid_size: tuple[int, int, int, int],
        fills_grid: bool,
        queries: int,
        free_queries: int,
        finer_from: Sequence[float],
        mesh_resolutions: Sequence[int],
        surface_level: float,
    ) -> None:
        super().__init__()
        self.encoder, self.decoder, self.grid_size, self.fills_grid = encoder, decoder, grid_size, fills_grid
        self.queries, self.free_queries = queries, free_queries
        self.finer_from, self.mesh_resolutions, self.surface_level = finer_from, mesh_resolutions, surface_level

    def encode(self, batch: Tensor) -> Tensor:
        voxels = solids.unpack_voxels(batch)
        return self._encode(voxels, self._sides(voxels))

    def error(self, codes: Tensor, batch: Tensor, progress: float = 1.0) -> Tensor:
        points, labels = solids.unpack_queries(batch, sum(progress >= at for at in self.finer_from), self.queries)
        sides = self._sides(voxels := solids.unpack_voxels(batch))[:, None]
        free = (torch.rand(len(batch), self.free_queries, 3, device=batch.device) - 0.5) * sides
        x, y, z = _cells_of(free).unbind(2)
        free_labels = voxels[torch.arange(len(batch), device=batch.device)[:, None], x, y, z]
        return self.decoder.error(codes, torch.cat([points, free], 1) / sides, torch.cat([labels, free_labels], 1))

    def code_of(self, shape: Shape) -> Tensor:
        voxels = torch.from_numpy(solids.voxels_of(shape)).to(self.device, torch.uint8)[None]
        sides = self._sides(voxels)
        return torch.cat([sides[0].log(), self._encode(voxels, sides).flatten()])

    def translate(self, code: Tensor, translator: nn.Module) -> Tensor:
        return torch.cat([code[:3], translator(code[3:].view(1, *self.grid_size)).flatten()])

    def draw(self, code: Tensor) -> Shape:
        grid, side = code[3:].view(1, *self.grid_size), self.mesh_resolutions[0]
        field = self._occupancy(grid, np.ones((side,) * 3, bool)).reshape(side, side, side)
        for coarse, side in pairwise(self.mesh_resolutions):
            near = _enlarged(solids.near_surface(field > self._level(field)), side // coarse)
            field = _enlarged(field, side // coarse)
            field[near] = self._occupancy(grid, near)
        mesh = isosurface(field, self._level(field))
        return replace(mesh, vertices=((mesh.vertices + 0.5) / side - 0.5) * code[:3].exp().cpu().numpy())

    def _level(self, field: np.ndarray) -> float:
        """Where the surface lies. A decoder that hardly reaches it yet gets a lower one, so that there is a mesh."""
        if field.max() > self.surface_level + 0.1:
            return self.surface_level
        return min(self.surface_level, float(field.max() + field.min()) / 2 - 1e-4)

    def _sides(self, voxels: Tensor) -> Tensor:
        """The sides (B, 3) of the boxes that the grids span."""
        if not self.fills_grid:
            return torch.ones(len(voxels), 3, device=voxels.device)
        plane = voxels.amax(1)
        is_filled = torch.stack([voxels.flatten(2).amax(2), plane.amax(2), plane.amax(1)], dim=1)
        reach = _centres(voxels.device).abs() + 1 / solids.VOXELS
        return _MARGIN * 2 * (is_filled * reach).amax(2)

    def _encode(self, voxels: Tensor, sides: Tensor) -> Tensor:
        if self.fills_grid:
            pairs = zip(voxels, _cells_of(_centres(voxels.device) * sides[..., None]), strict=True)
            voxels = torch.stack(
                [own.index_select(0, x).index_select(1, y).float() @ _picking(z) for own, (x, y, z) in pairs]
            )
        # With channels last, oneDNN and cuDNN convolve without copying.
        return self.encoder(voxels.float()[..., None].movedim(4, 1)).float()

    def _occupancy(self, grid: Tensor, cells: np.ndarray) -> np.ndarray:
        """The values (Q,) at the centres of the cells in a mask (R, R, R)."""
        centres = (torch.from_numpy(cells).to(grid.device).nonzero() + 0.5) / len(cells) - 0.5
        chunks = centres[None].split(_QUERIES_AT_ONCE.get(grid.device.type, 2**18), dim=1)
        return torch.cat([self.decoder(grid, chunk)[0] for chunk in chunks]).cpu().numpy()


def _centres(device: torch.device) -> Tensor:
    """The coordinates (64,) of the voxels along an axis."""
    return (torch.arange(solids.VOXELS, device=device) + 0.5) / solids.VOXELS - 0.5


def _cells_of(coordinates: Tensor) -> Tensor:
    return ((coordinates + 0.5) * solids.VOXELS).long().clamp(0, solids.VOXELS - 1)


def _picking(cells: Tensor) -> Tensor:
    """The matrix (64, 64) that picks `cells` along a last axis, where indexing is slow."""
    return (torch.arange(solids.VOXELS, device=cells.device)[:, None] == cells).float()


def _enlarged(grid: np.ndarray, factor: int) -> np.ndarray:
    return grid.repeat(factor, 2).repeat(factor, 1).repeat(factor, 0)
