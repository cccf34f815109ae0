"""Chamfer distance as a metric."""

import torch
from torch import Tensor
from torchmetrics import Metric

from stylenet3d.ops import chamfer_distance


class ChamferDistance(Metric):
    """The mean of `chamfer_distance` over all pairs of clouds seen: squared, with both directions added."""

    is_differentiable = False
    higher_is_better = False
    full_state_update = False
    total: Tensor
    count: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.add_state("total", torch.tensor(0.0), dist_reduce_fx="sum")
        self.add_state("count", torch.tensor(0), dist_reduce_fx="sum")

    def update(self, outputs: Tensor, targets: Tensor) -> None:
        """Add clouds (B, N, 3) and their targets (B, M, 3)."""
        self.total += chamfer_distance(outputs, targets).detach().sum()
        self.count += len(outputs)

    def compute(self) -> Tensor:
        return self.total / self.count
