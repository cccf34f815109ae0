"""Loss terms. Each is a mean over shapes and over both domains."""

from collections.abc import Callable

import torch
from torch import Tensor

from stylenet3d.networks.translators import Translators
from stylenet3d.ops import nearest_squared_distances

_CHANGED = 0.01  # the squared distance, in the unit ball, at which a point counts as half changed


def chamfer_loss(outputs: Tensor, clouds: Tensor, unsquared_weight: float = 0.0) -> Tensor:
    """Chamfer distance between clouds (2, B, N, 3): the reconstruction and cycle terms.

    Squared distances hardly pull once a point is near, which blurs thin parts. `unsquared_weight` adds plain ones.
    """
    squared = _both_ways(outputs, clouds)
    return (squared + unsquared_weight * (squared + 1e-6).sqrt()).mean((1, 2)).sum()


def least_change_loss(translated: Tensor, clouds: Tensor) -> Tensor:
    """Roughly the share of points (2, B, N, 3) that a translation adds, plus the share that it removes.

    It saturates, so changing one part a lot is cheap, and moving everything a little is dear.
    """
    squared = _both_ways(translated, clouds)
    return (squared / (squared + _CHANGED)).mean((1, 2)).sum()


def code_loss(read_back: Tensor, code: Tensor) -> Tensor:
    """3DSNet-M's content and style terms."""
    return (read_back.float() - code.float()).abs().mean()


def adversarial_loss(fake_scores: Tensor) -> Tensor:
    """The generator's side of the least-squares GAN."""
    return (fake_scores - 1).square().mean()


def critic_loss(real_scores: Tensor, fake_scores: Tensor) -> Tensor:
    """The critics' side of the least-squares GAN."""
    return (real_scores - 1).square().mean() + fake_scores.square().mean()


def gradient_penalty(critic: Callable[[Tensor], Tensor], real: Tensor, fake: Tensor) -> Tensor:
    """WGAN-GP's: how far from 1 the slope of the summed scores is, at random blends of samples (D, B, ...)."""
    shares = torch.rand(*real.shape[:2], *[1] * (real.ndim - 2), device=real.device)
    blends = real.lerp(fake, shares).requires_grad_()
    (slopes,) = torch.autograd.grad(critic(blends).sum(), blends, create_graph=True)
    return (slopes.flatten(2).norm(dim=2) - 1).square().mean()


def translate_with_losses(
    translators: Translators, codes: Tensor, distance: Callable[[Tensor, Tensor], Tensor]
) -> tuple[Tensor, dict[str, Tensor]]:
    """The translations of `codes` (2, B, ...), by target domain, with the cycle and feature-preservation terms."""
    translated, kept = translators(codes)
    returned = translators.across(translated, codes)
    return translated, {"cycle": distance(returned, codes), "feature": distance(kept, codes)}


def _both_ways(x: Tensor, y: Tensor) -> Tensor:
    """Squared nearest-neighbour distances (2, 2 * B, N), from `x` to `y` and back, of clouds (2, B, N, 3)."""
    x, y = x.flatten(0, 1), y.flatten(0, 1)
    return torch.stack([nearest_squared_distances(x, y), nearest_squared_distances(y, x)])
