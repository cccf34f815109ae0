"""The lean decoder: a shape as a set of closed boxes, all placed by one MLP.

Its cost does not grow with the number of points, since the network runs once a shape and points are sampled from
the boxes' faces. A box cannot crumple, so the meshes stay tidy after little training.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from stylenet3d.networks.decoders import templates
from stylenet3d.networks.decoders.base import Decoder, DecoderSizes
from stylenet3d.ops import sample_faces

_LAYERS = 2
_THINNEST = 0.014  # half an extent: unsure of a leg's place, the Chamfer loss would shrink it to a line
_AREA_POWER = 0.75  # small boxes get more than their share of points, or else they hardly learn
_OVERLAP = 0.04
_BOX_VALUES = 9  # centre, extents and rotation, three each


class LeanDecoder(Decoder):
    """The style scales and shifts the MLP's layer norms, which never mix the shapes of a batch."""

    cube: Tensor
    faces: Tensor

    def __init__(self, sizes: DecoderSizes) -> None:
        super().__init__()
        self.modulation_size = _LAYERS * 2 * sizes.width
        inputs = [sizes.content] + [sizes.width] * (_LAYERS - 1)
        self.layers = nn.ModuleList(nn.Linear(size, sizes.width) for size in inputs)
        self.out = nn.Linear(sizes.width, sizes.parts * _BOX_VALUES, bias=False)
        # Boxes start small, upright and spread through the unit ball, so that each settles on a different part.
        rest = torch.zeros(sizes.parts, 3, 3)
        rest[:, 0] = torch.quasirandom.SobolEngine(3).draw(sizes.parts) - 0.5
        self.rest = nn.Parameter(rest)
        cube, faces = templates.cube()
        self.register_buffer("cube", cube, persistent=False)
        self.register_buffer("faces", templates.repeat_faces(faces, len(cube), sizes.parts), persistent=False)

    def forward(self, content: Tensor, modulation: Tensor, count: int) -> Tensor:
        return sample_faces(self._corners(*self._boxes(content, modulation)), self.faces, count, _AREA_POWER)

    def mesh(self, content: Tensor, modulation: Tensor) -> tuple[Tensor, Tensor]:
        centre, half, turn = self._boxes(content, modulation)
        # Sparse samples cannot see a small gap, so boxes learn to stop short. Each is lengthened to meet the next.
        half = half + _OVERLAP * F.normalize(half**4, p=1, dim=3)
        return self._corners(centre, half, turn), self.faces

    def _corners(self, centre: Tensor, half: Tensor, turn: Tensor) -> Tensor:
        with torch.autocast(centre.device.type, enabled=False):
            return (centre + _rotate(self.cube * half, turn)).flatten(1, 2)

    def _boxes(self, content: Tensor, modulation: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Centres, half extents and rotations, each (B, parts, 1, 3) in float32."""
        h = content
        for layer, affine in zip(self.layers, modulation.chunk(_LAYERS, dim=1), strict=True):
            scale, shift = affine.chunk(2, dim=1)
            h = F.silu(F.layer_norm(layer(h), scale.shape[1:]) * (1 + scale) + shift)
        with torch.autocast(h.device.type, enabled=False):
            centre, extent, turn = (self.rest + 0.1 * self.out(h.float()).view(len(h), -1, 3, 3)).split(1, dim=2)
            return centre, _THINNEST + 0.1 * F.softplus(10 * extent - 1.5), turn


def _rotate(points: Tensor, turn: Tensor) -> Tensor:
    """Rotate `points` (..., 3) by the quaternion (1, turn), which need not have unit length."""
    across = torch.linalg.cross(turn, points)
    return points + 2 * (across + torch.linalg.cross(turn, across)) / (1 + turn.square().sum(-1, keepdim=True))
