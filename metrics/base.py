"""What the metric classes share."""

from typing import Any

import torch
from torch import Tensor
from torchmetrics import Metric


class MeanOverShapes(Metric):
    """The mean of a value of each shape. It keeps a sum and a count, so neither batches nor ranks need be equal."""

    is_differentiable = False
    full_state_update = False
    total: Tensor
    count: Tensor

    def __init__(self, value_shape: tuple[int, ...] = (), **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.add_state("total", torch.zeros(value_shape), dist_reduce_fx="sum")
        self.add_state("count", torch.tensor(0), dist_reduce_fx="sum")

    def add(self, values: Tensor) -> None:
        """Count `values` (B, *value_shape)."""
        self.total += values.detach().sum(0)
        self.count += len(values)

    def compute(self) -> Any:
        return self.total / self.count
