"""AtlasNet with adaptive batch norm: square patches, each folded by an MLP of its own."""

import math
from itertools import pairwise

import torch
from torch import Tensor, nn

from stylenet3d.networks.decoders import templates
from stylenet3d.networks.decoders.base import Decoder, DecoderSizes
from stylenet3d.networks.layers import BatchNorm

_GRID_SIDE = 10


class PatchLinear(nn.Module):
    """A linear layer for each patch, as one batched product: (P, inputs, M) to (P, outputs, M)."""

    def __init__(self, patches: int, inputs: int, outputs: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.empty(patches, outputs, inputs).uniform_(-1, 1) / math.sqrt(inputs))

    def forward(self, x: Tensor) -> Tensor:
        return torch.bmm(self.weight, x)


class AtlasNet(Decoder):
    """Hidden layers have no bias, which their batch norm would remove."""

    grid: Tensor
    faces: Tensor

    def __init__(self, sizes: DecoderSizes) -> None:
        super().__init__()
        self.patches = sizes.parts
        self.widths = [sizes.content, sizes.width, sizes.width, sizes.width]
        self.modulation_size = 2 * self.patches * sum(self.widths)
        self.lift = PatchLinear(self.patches, 2, sizes.content)
        self.layers = nn.ModuleList(PatchLinear(self.patches, *pair) for pair in pairwise([*self.widths, 3]))
        self.norms = nn.ModuleList(BatchNorm(self.patches * width, affine=False) for width in self.widths)
        self.offsets = nn.Parameter(torch.zeros(self.patches, 3))
        grid, faces = templates.square(_GRID_SIDE)
        self.register_buffer("grid", grid.T.expand(self.patches, -1, -1).contiguous(), persistent=False)
        self.register_buffer("faces", templates.repeat_faces(faces, len(grid), self.patches), persistent=False)

    def forward(self, content: Tensor, modulation: Tensor, count: int) -> Tensor:
        uv = torch.rand(self.patches, 2, math.ceil(count / self.patches), device=content.device)
        # Patches take turns, so that a leading part of the cloud covers them all.
        return self._fold(uv, content, modulation).transpose(1, 2).flatten(1, 2)[:, :count]

    def mesh(self, content: Tensor, modulation: Tensor) -> tuple[Tensor, Tensor]:
        return self._fold(self.grid, content, modulation).flatten(1, 2), self.faces

    def _fold(self, uv: Tensor, content: Tensor, modulation: Tensor) -> Tensor:
        """Patch coordinates (P, 2, N) to points (B, P, N, 3). Activations are laid out as (P, channels, B, N)."""
        batch, count = len(content), uv.shape[2]
        affines = modulation.T.reshape(2, self.patches, -1, batch, 1).split(self.widths, dim=2)
        x = (self.lift(uv)[:, :, None] + content.T[None, :, :, None]).contiguous()
        for norm, (scale, shift), layer in zip(self.norms, affines, self.layers, strict=True):
            x = norm(x.view(1, -1, batch * count)).view_as(x)
            x = (x * (1 + scale)).add_(shift).relu_()
            x = layer(x.flatten(2)).unflatten(2, (batch, count))
        return x.float().permute(2, 0, 3, 1) + self.offsets[:, None]
