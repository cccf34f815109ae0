"""What the ops share."""

import numba
import torch
from torch import Tensor

# OpenMP's threads are the ones that torch already keeps busy; a pool of TBB's would compete with them.
numba.config.THREADING_LAYER_PRIORITY = ["omp", "tbb", "workqueue"]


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
