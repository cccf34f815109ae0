"""The two ways in which one domain's shapes can learn to pass for the other's: by losing surface, or by moving it."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from stylenet3d.networks.fields import Field
from stylenet3d.networks.layers import dropout_mlp, position_features, without_learning
from stylenet3d.ops import in_unit_ball, masked_max

_CRITIC_OCTAVES = 3
_MOSTLY_KEPT = 2.0  # the logit at which the mask starts
_TARGET_COST = 6  # removing from a shape that is already in the target domain costs this many times as much
_BOX, _STRETCH, _SHIFT = 1.2, 0.1, 0.04  # the side of the cube that a remover's critic sees, and its jitter
_REACH = 0.2  # the displacement, in the unit ball, for a field value of 1


@dataclass
class Round:
    """One step of an editor against its critic.

    Attributes:
        editor_loss: Has gradients for the editor only.
        critic_loss: Has gradients for the critic only.
        progress: How much more the critic believes in an edited shape than in an unedited one, from 0 to 1.
    """

    editor_loss: Tensor
    critic_loss: Tensor
    progress: Tensor


class Editor(nn.Module, ABC):
    """A field over source shapes, and a critic. Its two logits say "real, not edited", and "target, not source".

    The critic has no norms and non-negative point features, so that a mask can scale them before the max.
    """

    def __init__(self, field: Field, width: int, points: int) -> None:
        super().__init__()
        self.field, self.points = field, points
        self.trunk = nn.Sequential(
            *(nn.Linear(3 + 6 * _CRITIC_OCTAVES, width // 2), nn.ReLU(inplace=True)),
            *(nn.Linear(width // 2, width), nn.ReLU(inplace=True)),
        )
        self.head = dropout_mlp(width, width, 2, dropout=0.0)

    @abstractmethod
    def play(self, source: Tensor, target: Tensor, cost: float) -> Round:
        """Edit clouds `source` (B, N, 3), at a `cost` for each change, and judge them against `target` (B, N, 3)."""

    def _features(self, clouds: Tensor, learn: bool = True) -> Tensor:
        inputs = position_features(clouds, _CRITIC_OCTAVES)
        return (self.trunk(inputs) if learn else without_learning(self.trunk, inputs)).unflatten(0, clouds.shape[:2])

    def _round(self, real: Tensor, fake: Tensor, unedited: Tensor, edited: Tensor, penalty: Tensor) -> Round:
        """The non-saturating GAN on pooled features (B, C). `edited` is `fake` with gradients for the field."""
        reals, fakes, sources = self.head(torch.stack([real, fake, unedited])).float()
        critic_loss = F.softplus(-reals).sum(1) + F.softplus(torch.stack([fakes, sources])[..., 0]).mean(0)
        editor_loss = F.softplus(-without_learning(self.head, edited)[:, 0].float()).mean() + penalty
        progress = (fakes[:, 0].sigmoid() - sources[:, 0].sigmoid()).mean().detach()
        return Round(editor_loss, (critic_loss + F.softplus(sources[:, 1])).mean(), progress)


class Remover(Editor):
    """Learns which points of a source shape may stay.

    Its field has no code of the whole shape. With one, it learns to tell the domains apart, and then eats away at
    whatever else is commoner in the source, such as the thicker backs of armchairs.
    """

    def __init__(self, width: int, points: int) -> None:
        super().__init__(Field(1, width, octaves=4, local=True, coded=False), width, points)

    def keep(self, points: Tensor, clouds: Tensor) -> Tensor:
        """The chance (B, M) that each of `points` (B, M, 3) on `clouds` (B, N, 3) stays."""
        return (self.field(points, clouds)[..., 0] + _MOSTLY_KEPT).sigmoid()

    def play(self, source: Tensor, target: Tensor, cost: float) -> Round:
        both = torch.cat([source, target])
        points = both[:, : self.points]
        keep, target_keep = self.keep(points, both).chunk(2)
        drawn = torch.bernoulli(keep.detach())
        stretch, shift = 2 * torch.rand(2, len(both), 1, 3, device=both.device) - 1
        boxed = _in_cube(points, torch.cat([drawn, torch.ones_like(drawn)]) > 0)
        features, target_features = self._features(boxed * (1 + _STRETCH * stretch) + _SHIFT * shift).chunk(2)
        return self._round(
            real=masked_max(target_features, drawn),  # thinned as much, or the count of points would give edits away
            fake=masked_max(features, drawn),
            unedited=masked_max(features, drawn.roll(1, dims=1)),
            # The hard sample, with the soft mask's gradient. A soft mask would fool the critic by merely dimming.
            edited=masked_max(features.detach(), drawn + keep - keep.detach()),
            penalty=cost * ((1 - keep).mean() + _TARGET_COST * (1 - target_keep).mean()),
        )


class Deformer(Editor):
    """Learns a smooth displacement of a source shape."""

    def __init__(self, width: int, points: int) -> None:
        super().__init__(Field(3, width, octaves=1, local=False, coded=True), width, points)

    def displacement(self, points: Tensor, clouds: Tensor) -> Tensor:
        """How far (B, M, 3) each of `points` (B, M, 3) on `clouds` (B, N, 3) moves."""
        return _REACH * self.field(points, clouds)

    def is_target(self, clouds: Tensor) -> Tensor:
        """The logit (B,) that clouds (B, N, 3) belong to the target domain as they are."""
        return self.head(self._pooled(clouds[:, : self.points]))[:, 1]

    def play(self, source: Tensor, target: Tensor, cost: float) -> Round:
        points = source[:, : self.points]
        moves = self.displacement(points, source)
        judged = torch.cat([target[:, : self.points], points + moves.detach(), points])
        real, fake, unedited = self._pooled(judged).chunk(3)
        edited = self._pooled(points + moves, learn=False)
        return self._round(real, fake, unedited, edited, penalty=cost * moves.square().sum(2).mean())

    def _pooled(self, clouds: Tensor, learn: bool = True) -> Tensor:
        return masked_max(self._features(in_unit_ball(clouds), learn), torch.ones_like(clouds[..., 0]))


def _in_cube(clouds: Tensor, kept: Tensor) -> Tensor:
    """Clouds (B, N, 3) stretched so that their `kept` points (B, N) fill one cube, which hides their proportions."""
    low, high = clouds.where(kept[..., None], 1).amin(1, True), clouds.where(kept[..., None], -1).amax(1, True)
    return (clouds - (low + high) / 2) / (high - low).clamp_min(0.3) * _BOX
