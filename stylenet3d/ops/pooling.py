"""PointNet's widest layer and its max-pool, without the (B, N, C) activation.

Only the winning point of each channel carries gradient, so the winners are found outside autograd and evaluated
again. Batch statistics follow from the mean and covariance of the layer's narrow input.
"""

from collections.abc import Callable, Iterator

import numba
import numpy as np
import torch
from torch import Tensor, nn

from stylenet3d.ops.common import gather_rows, match_torch_threads
from stylenet3d.ops.linear import linear
from stylenet3d.ops.moments import mean_and_covariance
from stylenet3d.ops.ranks import update_running_statistics

_CHUNK_VALUES = {"cpu": 2**21}  # activations held at once: a processor's cache, or else 2**27


def pooled_linear(features: Tensor, weight: Tensor, norm: nn.BatchNorm1d) -> Tensor:
    """Max over points of `norm(features @ weight.T)`, as (B, C), from features (B, N, K) and weight (C, K).

    `norm` acts as it would on all B * N points, running statistics included. Under autocast only the search for
    the winners has reduced precision.
    """
    # A channel that the norm scales by a negative number is won by its smallest value.
    winners = _find_winners(features, weight * norm.weight.sign()[:, None])
    with torch.autocast(features.device.type, enabled=False):
        pooled = (gather_rows(features, winners).to(weight.dtype) * weight).sum(2)
        mean, variance = _statistics(features.flatten(0, 1), weight, norm)
        return (pooled - mean) * (variance + norm.eps).rsqrt() * norm.weight + norm.bias


def pooled_pointwise(points: Tensor, network: Callable[[Tensor], Tensor], weight: Tensor) -> Tensor:
    """Max over points of `network(points) @ weight.T`, as (B, C), from points (B, N, 3) and weight (C, K).

    `network` must treat each point on its own, as batch norm does not. Then it too needs gradients at the winners only.
    """
    if not torch.is_grad_enabled():
        return torch.cat([chunk.amax(1) for chunk in _responses(network(points), weight)]).to(weight.dtype)
    with torch.no_grad():
        winners = _find_winners(network(points), weight)
    return (network(gather_rows(points, winners)) * weight).sum(2)


def max_pool(features: Tensor) -> Tensor:
    """Max over the middle axis of `features` (B, N, C), as (B, C). Only its winners are kept for the backward pass."""
    if not features.requires_grad:
        return features.amax(1)
    return features.gather(1, _argmax(features.detach().contiguous())[:, None])[:, 0]


def masked_max(features: Tensor, mask: Tensor) -> Tensor:
    """Max over points of `features * mask`, as (B, C), from non-negative features (B, N, C) and a mask (B, N)."""
    with torch.no_grad():
        winners = _argmax(features * mask[..., None].to(features.dtype))
    return features.gather(1, winners[:, None])[:, 0] * mask.gather(1, winners)


def _statistics(rows: Tensor, weight: Tensor, norm: nn.BatchNorm1d) -> tuple[Tensor, Tensor]:
    """The mean and variance (C,) that `norm` would use for `rows @ weight.T`."""
    assert norm.running_mean is not None and norm.running_var is not None
    if not norm.training:
        return norm.running_mean, norm.running_var
    centre, covariance = mean_and_covariance(rows)
    mean, variance = weight @ centre, (weight @ covariance * weight).sum(1).clamp_min(0)
    update_running_statistics(norm, mean, variance, len(rows))
    return mean, variance


@torch.no_grad()
def _find_winners(features: Tensor, weight: Tensor) -> Tensor:
    """Index (B, C) of the point with the largest response in each channel."""
    return torch.cat([_argmax(chunk) for chunk in _responses(features.detach(), weight.detach())])


def _responses(features: Tensor, weight: Tensor) -> Iterator[Tensor]:
    """`features @ weight.T`, a few shapes (b, N, C) at a time."""
    shapes = max(1, _CHUNK_VALUES.get(features.device.type, 2**27) // (features.shape[1] * len(weight)))
    return (linear(chunk, weight) for chunk in features.split(shapes))


def _argmax(responses: Tensor) -> Tensor:
    """`responses.argmax(1)`, which PyTorch does not vectorise on processors."""
    if responses.device.type != "cpu" or responses.dtype not in (torch.float32, torch.bfloat16):
        return responses.argmax(1)
    match_torch_threads()
    bits = responses.view(torch.int32 if responses.dtype == torch.float32 else torch.int16)
    return torch.from_numpy(_argmax_of_bits(bits.numpy(), 32 - 8 * bits.element_size()))


@numba.njit(parallel=True, cache=True)
def _argmax_of_bits(bits: np.ndarray, shift: int) -> np.ndarray:
    """Floats (B, N, C) are compared as integers, since Numba has no bfloat16; `shift` widens them to 32 bits."""
    batch, count, channels = bits.shape
    found = np.empty((batch, channels), np.int64)
    for b in numba.prange(batch):
        best, winner = np.full(channels, -(2**31), np.int32), np.zeros(channels, np.int32)
        for n in range(count):
            for c in range(channels):
                word = np.int32(np.int32(bits[b, n, c]) << (shift & 16))
                # Negative floats order backwards as integers; flipping their magnitude mends that.
                rank = np.int32(word ^ ((word >> 31) & 0x7FFFFFFF))
                # Maxima, since conditional stores are slow without AVX-512.
                winner[c] = max(winner[c], np.int32(n) if rank > best[c] else np.int32(0))
                best[c] = max(best[c], rank)
        found[b] = winner
    return found
