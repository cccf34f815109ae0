"""Random changes of proportion, which let a few hundred shapes train a model that generalises."""

import numpy as np


def warp(clouds: np.ndarray, strength: float, random: np.random.Generator) -> np.ndarray:
    """Clouds (..., N, 3) with each axis stretched unevenly, and then put back in the unit ball.

    Each coordinate is remapped on its own, so flat and upright parts stay so. `strength` is the most by which an
    axis is scaled, as a share, and also the most by which its middle is scaled against its ends.
    """
    axes = np.ascontiguousarray(clouds.swapaxes(-1, -2))  # (..., 3, N), along which NumPy is many times faster
    stretch, bulge, lean = random.uniform(-strength, strength, (3, *axes.shape[:-1], 1)).astype(np.float32)
    # Only the height is warped to one side, so that left and right stay mirror images.
    lean[..., ::2, :] = 0
    axes = (1 + stretch) * (axes + bulge / np.pi * np.sin(np.pi * axes) + lean / 2 * axes * axes)
    axes -= (axes.min(-1, keepdims=True) + axes.max(-1, keepdims=True)) / 2
    axes /= np.sqrt((axes * axes).sum(-2, keepdims=True).max(-1, keepdims=True))
    return axes.swapaxes(-1, -2)
