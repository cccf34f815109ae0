"""The nearest-neighbour kernel for CUDA. Triton comes with PyTorch's CUDA builds, and compiles it on first use."""

import torch
import triton
import triton.language as tl
from torch import Tensor

_QUERIES, _REFERENCES = 128, 8  # a tile, whose running minima stay in registers


def search_in_tiles(queries: Tensor, references: Tensor) -> Tensor:
    """Index (B, N) of the nearest of float32 `references` (B, M, 3) to each of `queries` (B, N, 3)."""
    batch, count, _ = queries.shape
    found = torch.empty(batch, count, dtype=torch.int64, device=queries.device)
    with torch.cuda.device_of(queries):
        grid = (batch * triton.cdiv(count, _QUERIES),)
        _search[grid](
            queries.contiguous(), references.contiguous(), found, count, references.shape[1], _QUERIES, _REFERENCES
        )
    return found


@triton.jit
def _search(
    queries: tl.tensor,
    references: tl.tensor,
    found: tl.tensor,
    count: int,
    reference_count: int,
    rows: tl.constexpr,
    columns: tl.constexpr,
) -> None:
    tiles = tl.cdiv(count, rows)
    cloud = (tl.program_id(0) // tiles).to(tl.int64)
    row = tl.program_id(0) % tiles * rows + tl.arange(0, rows)
    query = queries + 3 * (cloud * count + tl.minimum(row, count - 1))[None, :]
    x, y, z = tl.load(query), tl.load(query + 1), tl.load(query + 2)
    best, nearest = tl.full((columns, rows), float("inf"), tl.float32), tl.zeros((columns, rows), tl.int32)
    for start in range(0, reference_count, columns):
        column = tl.minimum(start + tl.arange(0, columns), reference_count - 1)[
            :, None
        ]  # the last tile repeats a point
        reference = references + 3 * (cloud * reference_count + column)
        dx, dy, dz = x - tl.load(reference), y - tl.load(reference + 1), z - tl.load(reference + 2)
        squared = dx * dx + dy * dy + dz * dz
        closer = squared < best
        best, nearest = tl.where(closer, squared, best), tl.where(closer, column, nearest)
    winner = tl.min(tl.where(best == tl.min(best, 0)[None, :], nearest, reference_count - 1), 0)
    tl.store(found + cloud * count + row, winner, row < count)
