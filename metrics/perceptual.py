"""3D-LPIPS, and the two metrics of the 3DSNet paper that are built on it.

Clouds are taken as they are: put them in the unit ball first, with Y up, as the backbone's training shapes were.
A `backbone` of None is the shipped one.
"""

from typing import Any, NamedTuple

import torch
from torch import Tensor

from stylenet3d.metrics.backbone import Backbone, shipped_backbone
from stylenet3d.metrics.base import MeanOverShapes


class StyleScores(NamedTuple):
    """STS and its two parts. A good translation has a positive `delta_source` and a negative `delta_target`."""

    sts: Tensor
    delta_source: Tensor
    delta_target: Tensor


def lpips_3d(x: Tensor, y: Tensor, backbone: Backbone | None = None) -> Tensor:
    """3D-LPIPS (B,) between clouds (B, N, 3) and (B, M, 3).

    Each layer's activations are scaled to unit length along channels and averaged over points. The value is the
    squared L2 distance between those averages, averaged over layers: from 0 to 4, whatever the points' order.
    """
    describe = (backbone or shipped_backbone()).describe
    return _distance(describe(x), describe(y))


def style_transfer_score(
    content: Tensor, style: Tensor, reconstruction: Tensor, translation: Tensor, backbone: Backbone | None = None
) -> StyleScores:
    """STS = Δs - Δt, each (B,), from clouds (B, any N, 3), with d as `lpips_3d`.

    Δs = d(content, translation) - d(content, reconstruction), and Δt = d(translation, style) - d(reconstruction,
    style). Returning the style example scores best of all, so report STS beside a measure of what was kept.
    """
    x1, x2, x11, x12 = map((backbone or shipped_backbone()).describe, (content, style, reconstruction, translation))
    source, target = _distance(x1, x12) - _distance(x1, x11), _distance(x12, x2) - _distance(x11, x2)
    return StyleScores(source - target, source, target)


def diversity(variants: Tensor, backbone: Backbone | None = None) -> Tensor:
    """Average `lpips_3d` (B,) over all pairs among each shape's K `variants` (B, K, N, 3).

    Sample the variants at the same places of their surfaces, or else sampling noise counts as diversity.
    """
    if variants.ndim != 4 or variants.shape[1] < 2:
        raise ValueError(f"expected (B, K, N, 3) with K of 2 or more, got {tuple(variants.shape)}")
    # The mean squared distance between pairs is twice the unbiased variance.
    return 2 * (backbone or shipped_backbone()).describe(variants).var(1).sum(1)


def _distance(a: Tensor, b: Tensor) -> Tensor:
    return (a - b).square().sum(-1)


class _OnBackbone(MeanOverShapes):
    def __init__(self, backbone: Backbone | None = None, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.backbone = backbone or shipped_backbone()


class LPIPS3D(_OnBackbone):
    """The mean of `lpips_3d`. Report `backbone.name` with it."""

    higher_is_better = False

    def update(self, x: Tensor, y: Tensor) -> None:
        """Add pairs of clouds (B, N, 3) and (B, M, 3)."""
        self.add(lpips_3d(x, y, self.backbone))


class StyleTransferScore(_OnBackbone):
    """The means of `style_transfer_score`, under the keys of `StyleScores`. Report `backbone.name` with them."""

    higher_is_better = True

    def __init__(self, backbone: Backbone | None = None, **kwargs: Any) -> None:
        super().__init__(backbone, value_shape=(3,), **kwargs)

    def update(self, content: Tensor, style: Tensor, reconstruction: Tensor, translation: Tensor) -> None:
        """Add clouds (B, any N, 3)."""
        self.add(torch.stack(style_transfer_score(content, style, reconstruction, translation, self.backbone), dim=1))

    def compute(self) -> dict[str, Tensor]:
        return StyleScores(*(self.total / self.count))._asdict()


class Diversity(_OnBackbone):
    """The mean of `diversity`. Report `backbone.name` with it."""

    higher_is_better = True

    def update(self, variants: Tensor) -> None:
        """Add K variants of each of B shapes (B, K, N, 3)."""
        self.add(diversity(variants, self.backbone))
