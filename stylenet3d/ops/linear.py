"""Large matrix products, by the quickest route."""

import torch
from torch import Tensor
from torch.nn import functional as F

_CONVOLVES = torch.backends.cpu.get_cpu_capability() == "AVX512"
_CONVOLVE_FROM = 2**26  # multiplications at which oneDNN's set-up pays


def linear(x: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """`F.linear` of `x` (..., K) and `weight` (C, K).

    In float32 on a processor with AVX-512 it runs as a 1 x 1 convolution. That goes to oneDNN, which on AMD's is twice
    as fast as the BLAS behind `F.linear`. Without AVX-512 it is no faster, and its backward pass takes twice as long.
    """
    is_plain_float = x.is_cpu and x.dtype == torch.float32 and not torch.is_autocast_enabled("cpu")
    if not (_CONVOLVES and is_plain_float) or x.numel() * len(weight) < _CONVOLVE_FROM:
        return F.linear(x, weight, bias)
    image = x.reshape(1, -1, 1, x.shape[-1]).permute(0, 3, 1, 2)  # channels last, so nothing is copied
    return F.conv2d(image, weight[:, :, None, None], bias).permute(0, 2, 3, 1).reshape(*x.shape[:-1], -1)


def batched_linear(x: Tensor, weights: Tensor) -> Tensor:
    """Rows (P, M, C) from rows `x` (P, M, K), each set of which has its own `weights` (P, C, K)."""
    return linear(x, weights.squeeze(0)) if len(x) == 1 else torch.bmm(x, weights.mT)
