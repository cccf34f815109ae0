"""A shape as a part and the rest."""

from functools import cached_property

import numpy as np

from stylenet3d.editing.capping import cut_away
from stylenet3d.editing.selection import Mask, select_faces, select_points
from stylenet3d.editing.struts import with_struts
from stylenet3d.editing.topology import Topology
from stylenet3d.geometry import Shape


class Split:
    """Divides a shape by a `mask` that reads normalised points. Both halves lie in the shape's own coordinates.

    Attributes:
        share: The part's share of the area, or of the points.
    """

    def __init__(self, shape: Shape, mask: Mask) -> None:
        self.shape, self.topology = shape, None if shape.faces is None else Topology(shape)
        if self.topology is None:
            self.goes = select_points(shape.normalised(), mask)
        else:
            self.goes, self.loose = select_faces(shape.normalised(), self.topology, mask)
        self.share = float(np.average(self.goes, weights=shape.face_areas if self.topology else None))

    @cached_property
    def rest(self) -> Shape:
        rest = self._without(self.goes)
        if self.topology is None or not len(self.loose):
            return rest
        largest_share = np.bincount(self.topology.pieces, self.shape.face_areas).max() / self.shape.face_areas.sum()
        return with_struts(rest, (~self.goes).cumsum()[self.loose] - 1, is_one_surface=largest_share > 0.9)

    @cached_property
    def part(self) -> Shape:
        return self._without(~self.goes)

    def _without(self, goes: np.ndarray) -> Shape:
        return self.shape.take(~goes) if self.topology is None else cut_away(self.shape, self.topology, goes)
