"""The loss terms of 3DSNet. Each is a mean over shapes and over both domains."""

from torch import Tensor

from stylenet3d.ops import chamfer_distance, nearest_squared_distances

_CHANGED = 0.01  # the squared distance, in the unit ball, at which a point counts as half changed


def chamfer_loss(outputs: Tensor, clouds: Tensor) -> Tensor:
    """Chamfer distance between clouds (2, B, N, 3): the reconstruction and cycle terms."""
    return chamfer_distance(outputs.flatten(0, 1), clouds.flatten(0, 1)).mean()


def least_change_loss(translated: Tensor, clouds: Tensor) -> Tensor:
    """Roughly the share of points (2, B, N, 3) that a translation adds, plus the share that it removes.

    It saturates, so changing one part a lot is cheap, and moving everything a little is dear.
    """
    x, y = translated.flatten(0, 1), clouds.flatten(0, 1)
    added, removed = ((d / (d + _CHANGED)).mean() for d in map(nearest_squared_distances, (x, y), (y, x)))
    return added + removed


def adversarial_loss(fake_scores: Tensor) -> Tensor:
    """The generator's side of the least-squares GAN."""
    return (fake_scores - 1).square().mean()


def critic_loss(real_scores: Tensor, fake_scores: Tensor) -> Tensor:
    """The critics' side of the least-squares GAN."""
    return (real_scores - 1).square().mean() + fake_scores.square().mean()
