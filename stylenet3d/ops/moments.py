"""Batch statistics, for norms that are folded into the layers round them."""

from typing import Any

import torch
from torch import Tensor

from stylenet3d.ops.linear import linear
from stylenet3d.ops.ranks import mean_over_ranks, rank_count

_CACHED_ROWS = 4096


def moments(x: Tensor, plus: Tensor | None = None) -> tuple[Tensor, Tensor]:
    """The float32 mean and variance (P, C) of each set of rows `x` (P, M, C), over the rows of all ranks.

    With `plus` (1, K, C), they are those of the M * K sums of a row of each.
    """
    own_mean, variance = _Moments.apply(x)
    if plus is not None:
        more_mean, more_variance = _Moments.apply(plus)
        own_mean, variance = own_mean + more_mean, variance + more_variance
    if rank_count() == 1:
        return own_mean, variance
    mean = mean_over_ranks(own_mean)
    return mean, mean_over_ranks(variance + (own_mean - mean).square())


def mean_and_covariance(rows: Tensor) -> tuple[Tensor, Tensor]:
    """The float32 mean (K,) and covariance (K, K) of `rows` (M, K), over the rows of all ranks."""
    own_mean, covariance = _Covariance.apply(rows)
    if rank_count() == 1:
        return own_mean, covariance
    mean = mean_over_ranks(own_mean)
    return mean, mean_over_ranks(covariance + torch.outer(own_mean - mean, own_mean - mean))


class _Covariance(torch.autograd.Function):
    """It keeps no float32 copy of the rows, and its gradient is one product."""

    @staticmethod
    def forward(ctx: Any, rows: Tensor) -> tuple[Tensor, Tensor]:
        chunks = rows.split(_CACHED_ROWS if rows.is_cpu else len(rows))
        mean = torch.stack([chunk.sum(0, dtype=torch.float32) for chunk in chunks]).sum(0) / len(rows)
        products = [centred.T @ centred for centred in (chunk - mean for chunk in chunks)]
        ctx.save_for_backward(rows, mean)
        return mean, torch.stack(products).sum(0) / len(rows)

    @staticmethod
    def backward(ctx: Any, mean_gradient: Tensor, covariance_gradient: Tensor) -> Tensor:
        rows, mean = ctx.saved_tensors
        slope = ((covariance_gradient + covariance_gradient.T) / len(rows)).to(rows.dtype)
        offset = mean_gradient / len(rows) - (slope.float() * mean).sum(1)
        return linear(rows, slope, offset.to(rows.dtype))


class _Moments(torch.autograd.Function):
    """`torch.var_mean`, which is not vectorised on processors and whose gradient takes five passes, not one."""

    @staticmethod
    def forward(ctx: Any, x: Tensor) -> tuple[Tensor, Tensor]:
        zeros = torch.zeros(2, x.shape[2], device=x.device)  # float32 running statistics ask for float32 results
        pairs = [torch.batch_norm_update_stats(rows, zeros[0], zeros[1], 0.0) for rows in x]
        mean, variance = map(torch.stack, zip(*pairs, strict=True))
        ctx.save_for_backward(x, mean)
        return mean, variance

    @staticmethod
    def backward(ctx: Any, mean_gradient: Tensor, variance_gradient: Tensor) -> Tensor:
        x, mean = ctx.saved_tensors
        slope = variance_gradient * (2 / x.shape[1])
        offset = mean_gradient / x.shape[1] - slope * mean
        return torch.addcmul(offset.to(x.dtype)[:, None], x, slope.to(x.dtype)[:, None])
