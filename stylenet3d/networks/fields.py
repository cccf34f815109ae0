"""Networks that give a value at any point of space, given a shape."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from stylenet3d.networks.layers import position_features
from stylenet3d.networks.pointnet import PointNet

_CELLS = 20  # along each side of the cube from -1 to 1
_SURROUNDING_FEATURES = 13
_ENCODED_POINTS = 512


class Field(nn.Module):
    """Values (B, M, outputs) at points (B, M, 3), given clouds (B, N, 3).

    Args:
        width: Channels of the hidden layers, and the size of a cloud's code.
        octaves: Octaves of position features. With few, the field is smooth.
        local: Whether a point also sees the surface round it. Such a field is sharper, and not continuous.
        coded: Whether a point also sees a code of the whole cloud.
    """

    def __init__(self, outputs: int, width: int, octaves: int, local: bool, coded: bool) -> None:
        super().__init__()
        self.octaves, self.local = octaves, local
        self.modulation = None
        if coded:
            self.modulation = nn.Sequential(PointNet(width, 64, octaves=3, norms="layer"), nn.Linear(width, 2 * width))
        self.first = nn.Linear(3 + 6 * octaves + local * _SURROUNDING_FEATURES, width)
        self.rest = nn.Sequential(nn.ReLU(inplace=True), nn.Linear(width, width // 2), nn.LeakyReLU(0.2))
        self.out = nn.Linear(width // 2, outputs)

    def forward(self, points: Tensor, clouds: Tensor) -> Tensor:
        inputs = position_features(points, self.octaves).unflatten(0, points.shape[:2])
        if self.local:
            inputs = torch.cat([inputs, surroundings(points, clouds)], dim=2)
        if self.modulation is None:
            return self.out(self.rest(self.first(inputs))).float()
        scale, shift = self.modulation(clouds[:, :_ENCODED_POINTS])[:, None].chunk(2, dim=2)
        # Scaling the weights is far cheaper than scaling each point's activations.
        hidden = torch.baddbmm(shift + self.first.bias, inputs, self.first.weight.T * (1 + scale))
        return self.out(self.rest(hidden)).float()


@torch.no_grad()
def surroundings(points: Tensor, clouds: Tensor) -> Tensor:
    """What lies round points (B, M, 3) in a coarse grid of clouds (B, N, 3), as (B, M, 13).

    For each axis: the occupied cells before and after the point on its line, and the share of the cloud before it and
    in its slice. Last, how many of the 27 cells round it are occupied.
    """
    batch = len(clouds)
    cells, cloud_cells = (((x + 1) * (_CELLS / 2)).long().clamp(0, _CELLS - 1) for x in (points, clouds))
    strides = torch.tensor([_CELLS**2, _CELLS, 1], device=points.device)
    flat = (cells * strides).sum(2)
    occupied = clouds.new_zeros(batch, _CELLS**3).scatter_(1, (cloud_cells * strides).sum(2), 1.0)
    occupied = occupied.view(batch, _CELLS, _CELLS, _CELLS)

    grids, near = [], F.pad(occupied, (1,) * 6)
    for axis in 1, 2, 3:
        running = occupied.cumsum(axis)
        grids += [running - occupied, running.narrow(axis, -1, 1) - running]
        near = near.narrow(axis, 0, _CELLS) + near.narrow(axis, 1, _CELLS) + near.narrow(axis, 2, _CELLS)
    counts = torch.stack([grid.flatten(1).gather(1, flat) for grid in (*grids, near)], dim=2)

    slices = clouds.new_zeros(batch, _CELLS, 3).scatter_add_(1, cloud_cells, torch.ones_like(clouds)) / clouds.shape[1]
    before, within = (slices.cumsum(1) - slices / 2).gather(1, cells), slices.gather(1, cells)
    return torch.cat([counts.sqrt() / 2 - 0.5, 4 * before - 2, 8 * within - 1], dim=2)
