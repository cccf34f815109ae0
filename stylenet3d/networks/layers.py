"""Small parts that several networks use."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import torch
from torch import Tensor, nn


def dropout_mlp(inputs: int, width: int, outputs: int, dropout: float) -> nn.Sequential:
    """Two blocks of linear, dropout and ReLU, then a linear output: 3DSNet's mappings and critic heads."""
    return nn.Sequential(
        *(nn.Linear(inputs, width), nn.Dropout(dropout), nn.ReLU()),
        *(nn.Linear(width, width), nn.Dropout(dropout), nn.ReLU()),
        nn.Linear(width, outputs),
    )


def per_domain(networks: Iterable[nn.Module], inputs: Tensor) -> Tensor:
    """Give each domain's `inputs` (D, B, ...) to that domain's network, and stack the results (D, B, ...)."""
    return torch.stack([network(x) for network, x in zip(networks, inputs, strict=True)])


@contextmanager
def frozen_statistics(network: nn.Module) -> Iterator[None]:
    """Keep the passes inside out of batch norm's running averages. They still use their own batch's statistics."""
    momenta = {norm: norm.momentum for norm in network.modules() if isinstance(norm, nn.BatchNorm1d | nn.SyncBatchNorm)}
    for norm in momenta:
        norm.momentum = 0.0
    try:
        yield
    finally:
        for norm, momentum in momenta.items():
            norm.momentum = momentum
