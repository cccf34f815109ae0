"""Telling which domain a shape belongs to, and whether it is a copy of a training shape."""

import numpy as np
import torch
from torch import Tensor

from stylenet3d.datamodules import PairDataModule
from stylenet3d.evaluation.trials import INPUT_SEED, as_clouds
from stylenet3d.geometry import Shape
from stylenet3d.geometry.shape import MESH_POINTS
from stylenet3d.metrics import Backbone
from stylenet3d.ops import in_unit_ball

_MOST_SHAPES = 1000  # of each domain
_RIDGE = 1e-4
_NOISE_SHAPES = 32
_NOISE_MARGIN = 3  # times the median distance between two samples of one shape


class Judge:
    """A linear classifier and a nearest-neighbour index, on the backbone's vectors of the training shapes."""

    def __init__(self, data: PairDataModule, backbone: Backbone) -> None:
        self.domains, self.backbone, self.training = data.domains, backbone, data.cloud_sets("train")
        self.members = [np.unique(np.linspace(0, len(s) - 1, _MOST_SHAPES).round().astype(int)) for s in self.training]
        self.vectors, noise, self._found = [], [], dict[tuple[int, int], Shape]()
        for shapes, members in zip(self.training, self.members, strict=True):
            self.vectors.append(self._describe(torch.from_numpy(shapes.take(members, MESH_POINTS))))
            again = torch.from_numpy(shapes.take(members[:_NOISE_SHAPES], 2 * MESH_POINTS)[:, MESH_POINTS:])
            noise.append((self._describe(again) - self.vectors[-1][:_NOISE_SHAPES]).square().sum(1))
        self.copy_radius = _NOISE_MARGIN * torch.cat(noise).median()

        # Linear discriminant analysis, in which the two domains count equally whatever their sizes.
        first, second = (vectors.double() for vectors in self.vectors)
        scatter = sum(x.T.cov(correction=0) for x in (first, second)) / 2 + _RIDGE * torch.eye(first.shape[1])
        self.towards_second = torch.linalg.solve(scatter, second.mean(0) - first.mean(0)).float()
        self.midpoint = (first.mean(0) + second.mean(0)).float() / 2

    def verdicts(self, clouds: Tensor, domain: str) -> tuple[float, float]:
        """The share of `clouds` (B, N, 3) that belong to `domain`, and the share that copy its training shapes."""
        index, vectors = self.domains.index(domain), self._describe(clouds)
        belongs = ((vectors - self.midpoint) @ self.towards_second > 0) == bool(index)
        copies = torch.cdist(vectors, self.vectors[index]).amin(1).square() <= self.copy_radius
        return belongs.float().mean().item(), copies.float().mean().item()

    def nearest(self, shape: Shape, domain: str) -> Shape:
        """The training shape of `domain` with the least 3D-LPIPS to `shape`, as a normalised cloud."""
        index, vector = self.domains.index(domain), self._describe(as_clouds([shape], INPUT_SEED))
        shapes, member = (
            self.training[index],
            self.members[index][int(torch.cdist(vector, self.vectors[index]).argmin())],
        )
        if (index, member) not in self._found:  # one object for each, so that its samples and distances are recalled
            self._found[index, member] = Shape(shapes.clouds[shapes.rows[member], :, :3])
        return self._found[index, member]

    def _describe(self, clouds: Tensor) -> Tensor:
        """Vectors of `clouds` put in the unit ball, so that a result's size says nothing of its domain."""
        return self.backbone.describe(in_unit_ball(clouds))
