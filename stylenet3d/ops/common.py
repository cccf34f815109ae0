"""What the ops share."""

import numba
import torch
from torch import Tensor

# OpenMP's threads are the ones that torch already keeps busy; a pool of TBB's would compete with them.
numba.config.THREADING_LAYER_PRIORITY = ["omp", "tbb", "workqueue"]


def check_clouds(x: Tensor, y: Tensor) -> None:
    """Raise `ValueError` unless these are clouds (B, N, 3) and (B, M, 3), of which the second have points."""
    if x.ndim != 3 or x.shape[2] != 3 or y.ndim != 3 or y.shape[::2] != x.shape[::2]:
        raise ValueError(f"expected (B, N, 3) and (B, M, 3), got {tuple(x.shape)} and {tuple(y.shape)}")
    if y.shape[1] == 0:
        raise ValueError("an empty cloud has no nearest point")


def squared_distances(x: Tensor, y: Tensor) -> Tensor:
    """All pairs' (B, N, M) of clouds (B, N, 3) and (B, M, 3), without gradients.

    It takes differences, since the matrix-product form loses near neighbours to cancellation.
    """
    x, y = x.mT[..., None], y.mT.contiguous()[:, :, None]
    squared = (x[:, 0] - y[:, 0]).square_()
    for axis in 1, 2:
        squared += (x[:, axis] - y[:, axis]).square_()
    return squared


def gather_rows(table: Tensor, index: Tensor) -> Tensor:
    """Rows `index` (B, M) of each `table` (B, N, C), as (B, M, C)."""
    return table.gather(1, index[..., None].expand(-1, -1, table.shape[2]))


def match_torch_threads() -> None:
    """Make Numba's kernels obey `torch.set_num_threads` and OMP_NUM_THREADS."""
    threads = torch.get_num_threads()
    numba.set_num_threads(min(threads, numba.config.NUMBA_NUM_THREADS))
    # Numba's first call starts its pool, which resets the OpenMP thread count that torch shares with it.
    if torch.get_num_threads() != threads:
        torch.set_num_threads(threads)
