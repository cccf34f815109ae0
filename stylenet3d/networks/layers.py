"""Small parts that several networks use."""

import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise

import torch
from torch import Tensor, nn

from stylenet3d.ops.linear import linear
from stylenet3d.ops.ranks import mean_over_ranks, rank_count, update_running_statistics


class BatchNorm(nn.BatchNorm1d):
    """Batch norm of (B, C, ...) over the batch of all ranks. `nn.SyncBatchNorm` runs on GPUs only."""

    def _check_input_dim(self, x: Tensor) -> None:
        pass

    def forward(self, x: Tensor) -> Tensor:
        if not self.training or rank_count() == 1:
            return super().forward(x)
        values = x.reshape(*x.shape[:2], -1).float()
        mean = mean_over_ranks(values.mean((0, 2)))
        centred = values - mean[:, None]
        variance = mean_over_ranks(centred.square().mean((0, 2)))
        update_running_statistics(self, mean, variance, values[:, 0].numel())
        scale = (variance + self.eps).rsqrt()[:, None]
        normalised = centred * (scale * self.weight[:, None]) + self.bias[:, None] if self.affine else centred * scale
        return normalised.to(x.dtype).view_as(x)


class Linear(nn.Linear):
    """`nn.Linear`, by the quickest route."""

    def forward(self, x: Tensor) -> Tensor:
        return linear(x, self.weight, self.bias)


def mlp(
    widths: Sequence[int], norm: bool = False, slope: float = 0.0, dropout: float = 0.0, ends_plain: bool = True
) -> nn.Sequential:
    """Linear layers on rows (M, C). Each has any batch norm, a leaky ReLU and any dropout, but a last that is plain."""
    network = nn.Sequential()
    for left, (inputs, outputs) in zip(range(len(widths) - 1, 0, -1), pairwise(widths), strict=True):
        is_plain = ends_plain and left == 1
        network.append(Linear(inputs, outputs, bias=is_plain or not norm))
        if not is_plain:
            activation = nn.LeakyReLU(slope, inplace=True) if slope else nn.ReLU(inplace=True)
            network.extend([*[BatchNorm(outputs)] * norm, activation, *[nn.Dropout(dropout)] * bool(dropout)])
    return network


def dropout_mlp(inputs: int, width: int, outputs: int, dropout: float) -> nn.Sequential:
    """Two blocks of linear, dropout and ReLU, then a linear output: 3DSNet's mappings and critic heads."""
    return nn.Sequential(
        *(nn.Linear(inputs, width), nn.Dropout(dropout), nn.ReLU()),
        *(nn.Linear(width, width), nn.Dropout(dropout), nn.ReLU()),
        nn.Linear(width, outputs),
    )


def position_features(clouds: Tensor, octaves: int) -> Tensor:
    """Coordinates, sines and cosines (B * N, 3 + 6 * octaves) of clouds (B, N, 3)."""
    points = clouds.flatten(0, 1).T.contiguous()  # (3, B * N), so that the sines vectorise
    angles = (math.pi * 2.0 ** torch.arange(octaves, device=clouds.device)[:, None, None] * points).flatten(0, 1)
    return torch.cat([points, angles.sin(), angles.cos()]).T


def without_learning(network: nn.Module, inputs: Tensor) -> Tensor:
    """`network(inputs)`, with gradients for `inputs` alone."""
    return torch.func.functional_call(network, {name: p.detach() for name, p in network.named_parameters()}, inputs)


def per_domain(networks: Iterable[nn.Module], inputs: Tensor) -> Tensor:
    """Give each domain's `inputs` (D, B, ...) to that domain's network, and stack the results (D, B, ...)."""
    return torch.stack([network(x) for network, x in zip(networks, inputs, strict=True)])


@contextmanager
def frozen_statistics(network: nn.Module) -> Iterator[None]:
    """Keep the passes inside out of batch norm's running averages. They still use their own batch's statistics.

    It is for passes on generated shapes, which inference never encodes.
    """
    momenta = {norm: norm.momentum for norm in network.modules() if isinstance(norm, nn.BatchNorm1d | nn.SyncBatchNorm)}
    for norm in momenta:
        norm.momentum = 0.0
    try:
        yield
    finally:
        for norm, momentum in momenta.items():
            norm.momentum = momentum
