"""Metrics, as functions with a value for each shape and as torchmetrics classes with their mean."""

from stylenet3d.metrics.backbone import Backbone, shipped_backbone
from stylenet3d.metrics.distances import ChamferDistance, EarthMoversDistance, FScore, f_score
from stylenet3d.metrics.perceptual import (
    LPIPS3D,
    Diversity,
    StyleTransferScore,
    diversity,
    lpips_3d,
    style_transfer_score,
)
from stylenet3d.ops import chamfer_distance, emd, exact_emd, papers_emd

__all__ = [
    "LPIPS3D",
    "Backbone",
    "ChamferDistance",
    "Diversity",
    "EarthMoversDistance",
    "FScore",
    "StyleTransferScore",
    "chamfer_distance",
    "diversity",
    "emd",
    "exact_emd",
    "f_score",
    "lpips_3d",
    "papers_emd",
    "shipped_backbone",
    "style_transfer_score",
]
