"""Statistics of a batch that is spread, in equal shares, over the processes of a distributed run."""

from typing import Any

import torch
from torch import Tensor, distributed, nn


def rank_count() -> int:
    """The number of processes that share each batch."""
    return distributed.get_world_size() if distributed.is_available() and distributed.is_initialized() else 1


def mean_over_ranks(values: Tensor) -> Tensor:
    """The mean of every rank's `values`, differentiable. All ranks must call it, in the same order."""
    return values if rank_count() == 1 else _MeanOverRanks.apply(values)


@torch.no_grad()
def update_running_statistics(norm: nn.BatchNorm1d, mean: Tensor, variance: Tensor, count: int) -> None:
    """Do to `norm` what a training pass does. Each rank gave `count` values to the moments (C,)."""
    assert norm.running_mean is not None and norm.running_var is not None and norm.momentum is not None
    count *= rank_count()
    norm.running_mean.lerp_(mean, norm.momentum)
    norm.running_var.lerp_(variance * count / (count - 1), norm.momentum)


class _MeanOverRanks(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, values: Tensor) -> Tensor:
        total = values.clone(memory_format=torch.contiguous_format)
        distributed.all_reduce(total)
        return total / rank_count()

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> Tensor:
        return mean_over_ranks(gradient)
