"""What is kept of each shape in the cache."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from stylenet3d.datamodules import solids
from stylenet3d.editing.topology import Topology
from stylenet3d.geometry import Shape
from stylenet3d.geometry.colours import colours_of_samples


@dataclass(frozen=True)
class SurfaceSampler:
    """Points (count, 3) of the normalised shape, in random order.

    Each may have `extra` values: the number of the mesh's connected piece that it lies on, or its colour.
    """

    count: int = 8192
    extra: Literal["pieces", "colours"] | None = None

    def __call__(self, shape: Shape, seed: int) -> np.ndarray:
        points, elements = shape.normalised().sample_elements(self.count, seed)
        if self.extra == "pieces":
            labels = np.zeros(self.count) if shape.faces is None else Topology(shape).pieces[elements]
            points = np.column_stack([points, np.unique(labels, return_inverse=True)[1]])
        if self.extra == "colours":
            points = np.column_stack([points, colours_of_samples(shape.normalised(), points, elements)])
        return points.astype(np.float32)


@dataclass(frozen=True)
class SolidSampler:
    """The rows of `solids.pack`."""

    def __call__(self, shape: Shape, seed: int) -> np.ndarray:
        return solids.pack(shape, seed)


Sampler = Callable[[Shape, int], np.ndarray]  # its `repr` must name it and its settings
