"""The proportions of a chair."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from stylenet3d.geometry import Shape
from stylenet3d.synthetic.solids import ROUND, SQUARE, X, sweep

# The ranges of: half the seat's width and depth, its top and thickness, the back's height, and its recline.
KINDS = {
    "dining": ((0.18, 0.28), (0.19, 0.27), (0.36, 0.5), (0.012, 0.07), (0.3, 0.68), (0, 0.28)),
    "padded": ((0.2, 0.3), (0.21, 0.29), (0.4, 0.52), (0.06, 0.16), (0.32, 0.75), (0, 0.3)),
    "lounge": ((0.24, 0.36), (0.25, 0.38), (0.28, 0.42), (0.02, 0.16), (0.35, 0.7), (0.15, 0.6)),
    "club": ((0.23, 0.38), (0.3, 0.44), (0.36, 0.48), (0.18, 0.36), (0.26, 0.68), (0, 0.3)),
    "high": ((0.17, 0.23), (0.17, 0.22), (0.55, 0.78), (0.02, 0.08), (0.26, 0.45), (0, 0.2)),
    "floor": ((0.2, 0.3), (0.22, 0.32), (0.06, 0.22), (0.02, 0.12), (0.35, 0.55), (0, 0.35)),
    "lounger": ((0.25, 0.35), (0.4, 0.7), (0.2, 0.38), (0.015, 0.12), (0.35, 0.65), (0.3, 1.0)),
}


@dataclass(frozen=True)
class Frame:
    """The proportions that a chair's parts share. `x` and `z` are half the seat's width and depth."""

    x: float
    z: float
    seat_top: float
    seat_thickness: float
    back_height: float
    recline: float
    bar_width: float
    section: np.ndarray
    roundness: float  # of the seat's corners, from 0 to 1

    @property
    def seat_bottom(self) -> float:
        return self.seat_top - self.seat_thickness

    @property
    def is_padded(self) -> bool:
        return self.seat_thickness > 0.07

    def on_back(self, x: float, height: float) -> np.ndarray:
        """The point of the back's plane that lies `height` above the seat."""
        return np.array([x, self.seat_top + height, self.bar_width / 2 - self.z - self.recline * height])

    def bar(self, *path: object, scale: float = 1.0, side: np.ndarray = X) -> Shape:
        return sweep(np.array(path), self.bar_width * scale, self.bar_width * scale, self.section, side)


def draw_frame(kind: str, random: Generator) -> Frame:
    """Random proportions of one of `KINDS`."""
    x, z, top, thickness, back, recline = (random.uniform(*limits) for limits in KINDS[kind])
    roundness = random.uniform(0.2, 1) * (random.random() < 0.45 and kind != "club")
    section = ROUND if random.random() < 0.5 else SQUARE
    return Frame(x, z, top, min(thickness, top - 0.03), back, recline, random.uniform(0.016, 0.055), section, roundness)
