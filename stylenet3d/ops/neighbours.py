"""Nearest-neighbour search that never holds an N x M matrix."""

import shutil
from functools import cache
from importlib.util import find_spec

import numba
import numpy as np
import torch
from torch import Tensor

from stylenet3d.ops.box_tree import search_box_tree
from stylenet3d.ops.common import check_clouds, match_torch_threads, squared_distances

_TILE = 256  # queries whose running minima stay in the L1 cache
_BLOCK = 8  # references between two updates of them
_TREE_FROM = {"cpu": 1500}  # reference points at which the tree overtakes brute force, or else 2**19
_CHUNK_PAIRS = 2**26  # distances held at once by the chunked search


@torch.no_grad()
def nearest_neighbours(queries: Tensor, references: Tensor) -> Tensor:
    """Index (B, N) of the point of `references` (B, M, 3) nearest to each of `queries` (B, N, 3).

    The search runs in float32 on any device.
    """
    check_clouds(queries, references)
    queries, references = queries.float(), references.float()
    if references.shape[1] >= _TREE_FROM.get(queries.device.type, 2**19):
        match_torch_threads()
        found = search_box_tree(*(clouds.detach().cpu().contiguous().numpy() for clouds in (queries, references)))
        return torch.from_numpy(found).to(queries.device)
    if queries.is_cuda and _has_triton():
        from stylenet3d.ops.neighbours_triton import search_in_tiles

        return search_in_tiles(queries, references)
    if not queries.is_cpu:
        return search_in_chunks(queries, references)
    match_torch_threads()
    return torch.from_numpy(
        _search_tiles(queries.detach().mT.contiguous().numpy(), references.detach().contiguous().numpy())
    )


def search_in_chunks(queries: Tensor, references: Tensor, pairs: int = _CHUNK_PAIRS) -> Tensor:
    """The plain PyTorch search for accelerators without Triton, holding about `pairs` distances at a time."""
    rows = max(1, pairs // max(1, references.shape[0] * references.shape[1]))
    return torch.cat([squared_distances(chunk, references).argmin(2) for chunk in queries.split(rows, dim=1)], dim=1)


@cache
def _has_triton() -> bool:
    """Triton builds its launcher with a C compiler, which slim containers lack."""
    return find_spec("triton") is not None and any(map(shutil.which, ("gcc", "clang")))


@numba.njit(fastmath={"contract"})
def _squared_distance(tile: np.ndarray, i: int, block: np.ndarray, k: int) -> float:
    dx, dy, dz = tile[0, i] - block[k, 0], tile[1, i] - block[k, 1], tile[2, i] - block[k, 2]
    return dx * dx + dy * dy + dz * dz


@numba.njit(parallel=True, cache=True, fastmath={"contract"})
def _search_tiles(queries: np.ndarray, references: np.ndarray) -> np.ndarray:
    """Brute force on `queries` (B, 3, N). The loop over queries has no branches, so it vectorises.

    Conditional stores are slow without AVX-512, so it keeps the nearest block of references, and looks into that last.
    """
    (batch, _, count), total = queries.shape, references.shape[1]
    tiles = (count + _TILE - 1) // _TILE
    found = np.empty((batch, count), np.int64)
    for job in numba.prange(batch * tiles):
        b, start = job // tiles, job % tiles * _TILE
        size = min(_TILE, count - start)
        tile, block = np.zeros((3, _TILE), np.float32), np.empty((_BLOCK, 3), np.float32)
        tile[:, :size] = queries[b, :, start : start + size]
        best, nearest = np.full(_TILE, np.inf, np.float32), np.zeros(_TILE, np.int32)
        for first in range(0, total, _BLOCK):
            for k in range(_BLOCK):
                for axis in range(3):
                    block[k, axis] = references[b, min(first + k, total - 1), axis]
            for i in range(_TILE):
                least = best[i]
                for k in range(_BLOCK):
                    squared = _squared_distance(tile, i, block, k)
                    least = squared if squared < least else least
                nearest[i] = max(nearest[i], np.int32(first) if least < best[i] else np.int32(0))
                best[i] = least
        for i in range(size):
            least, winner = np.float32(np.inf), 0
            for j in range(nearest[i], min(nearest[i] + _BLOCK, total)):
                squared = _squared_distance(tile, i, references[b], j)
                winner = j if squared < least else winner
                least = squared if squared < least else least
            found[b, start + i] = winner
    return found
