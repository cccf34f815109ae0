"""The closed solids that generated shapes are built from."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from stylenet3d.geometry import Shape
from stylenet3d.geometry.looks import unit

_ANGLES = np.arange(8) * np.pi / 4 + np.pi / 8
# Cross-sections (K, 2), anticlockwise, from -1 to 1.
SQUARE = np.array([[1.0, 1], [-1, 1], [-1, -1], [1, -1]])
ROUND = np.stack([np.cos(_ANGLES), np.sin(_ANGLES)], axis=1) / np.cos(np.pi / 8)
PADDED = np.sign(ROUND) * np.abs(ROUND) ** 0.4

X, Y, Z = np.eye(3)


def outline(roundness: float) -> np.ndarray:
    """A cross-section (24, 2) between a square, at 0, and a circle, at 1."""
    angles = (np.arange(24) + 0.5) * np.pi / 12
    circle = np.stack([np.cos(angles), np.sin(angles)], axis=1)
    return np.sign(circle) * np.abs(circle) ** roundness


def sweep(path: ArrayLike, width: float, thickness: float, section: np.ndarray = SQUARE, side: np.ndarray = X) -> Shape:
    """A bar along `path` (P, 3): `width` across in the direction `side`, and `thickness` at right angles to both."""
    points = np.asarray(path, float)
    steps = unit(np.diff(points, axis=0))
    before, after = np.concatenate([steps[:1], steps]), np.concatenate([steps, steps[-1:]])
    along = unit(before + after)
    across = unit(side - along * (along @ side)[:, None])
    mitre = 1 / np.maximum((along * after).sum(1, keepdims=True), 0.5)  # keeps the thickness round a corner
    frames = np.stack([across * width, np.cross(along, across) * thickness * mitre], axis=1) / 2  # (P, 2, 3)
    rings = np.arange(len(points) * len(section)).reshape(len(points), -1)
    a, b = rings, np.roll(rings, -1, axis=1)
    walls = np.stack([a[:-1], b[:-1], b[1:], a[:-1], b[1:], a[1:]], axis=-1).reshape(-1, 3)
    fan = np.array([[0, k, k + 1] for k in range(1, len(section) - 1)])
    faces = np.concatenate([walls, rings[0][fan[:, ::-1]], rings[-1][fan]])
    return Shape((points[:, None] + section @ frames).reshape(-1, 3), faces)


def both_sides(parts: Iterable[Shape]) -> list[Shape]:
    """`parts` and their mirror images in X."""
    return [copy for part in parts for copy in (part, Shape(part.vertices * [-1, 1, 1], part.corners[:, ::-1]))]
