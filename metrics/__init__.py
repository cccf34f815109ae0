"""Metrics, as functions with a value for each shape and as torchmetrics classes with their mean."""

from stylenet3d.metrics.backbone import Backbone, shipped_backbone
from stylenet3d.metrics.distances import ChamferDistance, FScore, f_score
from stylenet3d.metrics.perceptual import (
    LPIPS3D,
    Diversity,
    StyleTransferScore,
    diversity,
    lpips_3d,
    style_transfer_score,
)
from stylenet3d.ops import chamfer_distance

__all__ = [
    "LPIPS3D",
    "Backbone",
    "ChamferDistance",
    "Diversity",
    "FScore",
    "StyleTransferScore",
    "chamfer_distance",
    "diversity",
    "f_score",
    "lpips_3d",
    "shipped_backbone",
    "style_transfer_score",
]
