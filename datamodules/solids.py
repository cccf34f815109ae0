"""What UNIST trains on, as IM-NET prepares it: a shape's voxels, and labelled points at three resolutions.

A shape is packed as rows of four bytes, so that it is cached and batched as a cloud is. Each query is a row: a fine
voxel's three indices, and its label. The voxels follow, as bits.
"""

import numpy as np
import torch
from torch import Tensor

from stylenet3d.editing.occupancy import occupancy
from stylenet3d.geometry import Shape

VOXELS, _FINE = 64, 256
_QUERIES = {16: 4096, 32: 4096, 64: 16384}
_STARTS = np.cumsum([0, *_QUERIES.values()]).tolist()


def voxels_of(shape: Shape) -> np.ndarray:
    """The encoder's input (64, 64, 64): whether any of a cell is filled."""
    return _halved(_halved(occupancy(shape, _FINE)))


def pack(shape: Shape, seed: int) -> np.ndarray:
    """The shape's rows (P, 4)."""
    random, grids = np.random.default_rng(seed), {_FINE: occupancy(shape, _FINE)}
    while (side := min(grids)) > min(_QUERIES):
        grids[side // 2] = _halved(grids[side])
    queries = [_queries(grids, side, count, random) for side, count in _QUERIES.items()]
    return np.concatenate([*queries, np.packbits(grids[VOXELS]).reshape(-1, 4)])


def unpack_voxels(rows: Tensor) -> Tensor:
    """Voxels (B, 64, 64, 64), as bytes of 0 or 1, of packed shapes (B, P, 4)."""
    bits = (torch.arange(256, device=rows.device)[:, None] >> torch.arange(7, -1, -1, device=rows.device)) & 1
    return bits.byte().index_select(0, rows[:, _STARTS[-1] :].flatten().int()).view(-1, VOXELS, VOXELS, VOXELS)


def unpack_queries(rows: Tensor, level: int, count: int) -> tuple[Tensor, Tensor]:
    """`count` random points (B, Q, 3) of one of the levels, at most all, and their labels (B, Q)."""
    queries = rows[:, _STARTS[level] : _STARTS[level + 1]]
    queries = queries[:, torch.randperm(queries.shape[1], device=rows.device)[:count]].float()
    return (queries[..., :3] + 0.5) / _FINE - 0.5, queries[..., 3]


def near_surface(filled: np.ndarray) -> np.ndarray:
    """The cells of a mask (R, R, R) among whose 27 neighbours some are filled and some are not."""
    from scipy import ndimage  # slow to import

    return ndimage.maximum_filter(filled, 3) != ndimage.minimum_filter(filled, 3, mode="constant")


def _queries(grids: dict[int, np.ndarray], side: int, count: int, random: np.random.Generator) -> np.ndarray:
    """Rows (count, 4) in cells near the surface and then in others, each at a fine voxel with its cell's label."""
    order = random.permutation(side**3)
    chosen = order[np.argsort(~near_surface(grids[side]).ravel()[order], kind="stable")[:count]]
    cells, labels = np.column_stack(np.unravel_index(chosen, (side,) * 3)), grids[side].ravel()[chosen]
    scale = _FINE // side
    places = cells * scale + random.integers(scale, size=cells.shape)
    x, y, z = cells[labels].T
    blocks = grids[_FINE].reshape(side, scale, side, scale, side, scale)[x, :, y, :, z].reshape(len(x), -1)
    filled, counts = np.flatnonzero(blocks), blocks.sum(1)
    inside = filled[counts.cumsum() - 1 - random.integers(counts)] % scale**3
    places[labels] = cells[labels] * scale + np.column_stack(np.unravel_index(inside, (scale,) * 3))
    return np.column_stack([places, labels]).astype(np.uint8)


def _halved(filled: np.ndarray) -> np.ndarray:
    filled = filled[::2] | filled[1::2]
    filled = filled[:, ::2] | filled[:, 1::2]
    return filled[:, :, ::2] | filled[:, :, 1::2]
