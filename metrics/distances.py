"""Metrics on the distances between two clouds' points."""

from collections.abc import Callable
from typing import Any, Literal

from torch import Tensor

from stylenet3d.metrics.base import MeanOverShapes
from stylenet3d.ops import chamfer_distance, emd, exact_emd, nearest_squared_distances, papers_emd

_THRESHOLD = 0.05
_EMDS: dict[str, Callable[[Tensor, Tensor], Tensor]] = {"auction": emd, "exact": exact_emd, "papers": papers_emd}


def f_score(outputs: Tensor, targets: Tensor, threshold: float = _THRESHOLD) -> Tensor:
    """The F-score (B,), from 0 to 1, of clouds (B, N, 3) against their targets (B, M, 3).

    It is the harmonic mean of each cloud's share of points that lie within `threshold` of the other. The threshold is
    a plain distance, not a squared one, in the clouds' own units. The default suits 2,500 points in the unit ball.
    """
    return f_score_from(
        nearest_squared_distances(outputs, targets), nearest_squared_distances(targets, outputs), threshold
    )


def f_score_from(there: Tensor, back: Tensor, threshold: float = _THRESHOLD) -> Tensor:
    """`f_score`, from the squared nearest distances (B, N) and (B, M) in both directions."""
    precision, recall = ((squared <= threshold**2).float().mean(1) for squared in (there, back))
    return 2 * precision * recall / (precision + recall).clamp_min(1e-12)


class ChamferDistance(MeanOverShapes):
    """The mean of `chamfer_distance`: squared, averaged over points, with both directions added."""

    higher_is_better = False

    def update(self, outputs: Tensor, targets: Tensor) -> None:
        """Add clouds (B, N, 3) and their targets (B, M, 3)."""
        self.add(chamfer_distance(outputs, targets))


class EarthMoversDistance(MeanOverShapes):
    """The mean EMD: not squared, and averaged over points.

    Args:
        kind: `auction` is `emd`, within 1% of `exact`. `papers` is their approximation, which reads far higher.
    """

    higher_is_better = False

    def __init__(self, kind: Literal["auction", "exact", "papers"] = "auction", **kwargs: Any) -> None:
        super().__init__(**kwargs)
        if kind not in _EMDS:
            raise ValueError(f"unknown kind {kind!r}: choose from {', '.join(_EMDS)}")
        self.kind = kind

    def update(self, outputs: Tensor, targets: Tensor) -> None:
        """Add clouds (B, N, 3) and their targets (B, N, 3)."""
        self.add(_EMDS[self.kind](outputs, targets))


class FScore(MeanOverShapes):
    """The mean of `f_score`."""

    higher_is_better = True

    def __init__(self, threshold: float = _THRESHOLD, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.threshold = threshold

    def update(self, outputs: Tensor, targets: Tensor) -> None:
        """Add clouds (B, N, 3) and their targets (B, M, 3)."""
        self.add(f_score(outputs, targets, self.threshold))
