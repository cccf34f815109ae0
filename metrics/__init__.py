"""Metrics, as functions and as torchmetrics classes."""

from stylenet3d.metrics.chamfer import ChamferDistance
from stylenet3d.ops import chamfer_distance

__all__ = ["ChamferDistance", "chamfer_distance"]
