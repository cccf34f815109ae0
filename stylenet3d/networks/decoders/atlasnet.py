"""AtlasNet with adaptive batch norm: square patches, each folded by an MLP of its own."""

import math
from collections.abc import Callable
from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional as F
from torch.utils.checkpoint import checkpoint

from stylenet3d.networks.decoders import templates
from stylenet3d.networks.decoders.base import Decoder, DecoderSizes
from stylenet3d.ops.linear import batched_linear
from stylenet3d.ops.moments import moments
from stylenet3d.ops.ranks import update_running_statistics

_GRID_SIDE = 10
_CACHED_VALUES = 2**21  # on a processor, patches go through all layers in groups whose activations stay in the cache

Moments = tuple[Tensor, Tensor]


class PatchLinear(nn.Module):
    """The weights (P, outputs, inputs) of a linear layer for each patch."""

    def __init__(self, patches: int, inputs: int, outputs: int) -> None:
        super().__init__()
        bound = 1 / math.sqrt(inputs)
        self.weight = nn.Parameter(torch.empty(patches, outputs, inputs).uniform_(-bound, bound))


class AtlasNet(Decoder):
    """Hidden layers have no bias, which their batch norm would remove.

    `norms` only hold running statistics: each norm is folded into the style's scale and shift.
    """

    grid: Tensor
    faces: Tensor

    def __init__(self, sizes: DecoderSizes) -> None:
        super().__init__()
        self.patches = sizes.parts
        self.widths = [sizes.content, sizes.width, sizes.width, sizes.width]
        self.modulation_size = 2 * self.patches * sum(self.widths)
        self.lift = PatchLinear(self.patches, 2, sizes.content)
        self.layers = nn.ModuleList(PatchLinear(self.patches, *pair) for pair in pairwise([*self.widths, 3]))
        self.norms = nn.ModuleList(nn.BatchNorm1d(self.patches * width, affine=False) for width in self.widths)
        self.offsets = nn.Parameter(torch.zeros(self.patches, 3))
        grid, faces = templates.square(_GRID_SIDE)
        self.register_buffer("grid", grid.expand(self.patches, -1, -1).contiguous(), persistent=False)
        self.register_buffer("faces", templates.repeat_faces(faces, len(grid), self.patches), persistent=False)

    def forward(self, content: Tensor, modulation: Tensor, count: int) -> Tensor:
        uv = torch.rand(self.patches, math.ceil(count / self.patches), 2, device=content.device)
        # Patches take turns, so that a leading part of the cloud covers them all.
        return self.fold(uv, content, modulation).transpose(1, 2).flatten(1, 2)[:, :count]

    def mesh(self, content: Tensor, modulation: Tensor) -> tuple[Tensor, Tensor]:
        return self.fold(self.grid, content, modulation).flatten(1, 2), self.faces

    def fold(self, uv: Tensor, content: Tensor, modulation: Tensor) -> Tensor:
        """Patch coordinates (P, N, 2) to points (B, P, N, 3)."""
        rows = len(content) * uv.shape[1]
        size = max(1, _CACHED_VALUES // (rows * self.widths[1])) if uv.is_cpu else self.patches
        styles = modulation.view(len(content), 2, self.patches, -1).permute(2, 1, 0, 3)
        weights = [layer.weight for layer in (self.lift, *self.layers)]
        running = [x.view(self.patches, -1) for norm in self.norms for x in norm.buffers() if x.ndim]
        groups = zip(*(x.split(size) for x in (uv, styles, *weights, *running)), strict=True)
        points, seen = zip(*(self._fold_group(content.float(), *group) for group in groups), strict=True)
        if self.training:
            for norm, own in zip(self.norms, zip(*seen, strict=True), strict=True):
                assert isinstance(norm, nn.BatchNorm1d)
                mean, variance = (torch.cat(parts).flatten() for parts in zip(*own, strict=True))
                update_running_statistics(norm, mean, variance, rows)
        return torch.cat(points).float().unflatten(1, (len(content), -1)).transpose(0, 1) + self.offsets[:, None]

    def _fold_group(
        self, content: Tensor, uv: Tensor, styles: Tensor, lift: Tensor, *rest: Tensor
    ) -> tuple[Tensor, list[Moments]]:
        """Points (G, B * N, 3) of G patches with `styles` (G, 2, B, all channels), and each norm's moments (G, C)."""
        weights, running = rest[: len(self.widths)], rest[len(self.widths) :]
        x, seen = uv, list[Moments]()
        for depth, style in enumerate(styles.float().split(self.widths, dim=3)):
            if not self.training:
                seen.append((running[2 * depth], running[2 * depth + 1]))
            elif depth:
                seen.append(moments(x))
            else:  # every shape has the same patch coordinates
                with torch.autocast(uv.device.type, enabled=False):
                    seen.append(moments(uv @ lift.mT, plus=content[None]))
            mean, variance = seen[-1]
            scale = (1 + style[:, 0]) * (variance[:, None] + 1e-5).rsqrt()
            shift = style[:, 1] - mean[:, None] * scale
            step: Callable[[Tensor, Tensor, Tensor, Tensor], Tensor]
            if depth:
                step, inputs = _modulated_layer, (x, scale, shift)
            else:
                step, inputs = _first_layer, (uv, lift.mT[:, None] * scale[:, :, None], shift + content * scale)
            # Activations are cheap to compute again, and would take gigabytes.
            x = checkpoint(step, *inputs, weights[depth], use_reentrant=False, preserve_rng_state=False)
        return x, seen


def _first_layer(uv: Tensor, slopes: Tensor, shift: Tensor, weights: Tensor) -> Tensor:
    """From `uv` (G, N, 2), each shape's `slopes` (G, B, 2, C) and `shift` (G, B, C), to (G, B * N, outputs)."""
    affine = torch.cat([slopes, shift[:, :, None]], dim=2)
    return batched_linear((F.pad(uv, (0, 1), value=1.0)[:, None] @ affine).relu_().flatten(1, 2), weights)


def _modulated_layer(x: Tensor, scale: Tensor, shift: Tensor, weights: Tensor) -> Tensor:
    """From `x` (G, B * N, C) and each shape's `scale` and `shift` (G, B, C), to (G, B * N, outputs)."""
    scale, shift = scale.to(x.dtype)[:, :, None], shift.to(x.dtype)[:, :, None]
    return batched_linear(
        torch.addcmul(shift, x.unflatten(1, (scale.shape[1], -1)), scale).relu_().flatten(1, 2), weights
    )
