"""The encoders of LOGAN and CPT: a chain of ever wider neighbourhoods, each of which gives a part of the code."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import torch
from torch import Tensor, nn

from stylenet3d.errors import InputError
from stylenet3d.networks.layers import BatchNorm, Linear, mlp, position_features
from stylenet3d.ops import ball_query, farthest_points, max_pool
from stylenet3d.ops.common import gather_rows

_LIFTED = 16


@dataclass(frozen=True)
class Scales:
    """The sizes of an encoder, with a value for each level. `CPTModule` documents them."""

    centres: Sequence[int]
    radii: Sequence[float]
    widths: Sequence[int]
    neighbours: int
    code_size: int
    octaves: int | None
    points: int

    def __post_init__(self) -> None:
        if not len(self.centres) == len(self.radii) == len(self.widths) > 0 or self.code_size % len(self.centres):
            raise InputError("model.centres, radii and encoder_widths need one length, which divides model.code_size")
        if any(fewer > more for more, fewer in pairwise([self.points, *self.centres])):
            raise InputError("model.centres must not grow from level to level, or exceed model.encoder_points")

    @property
    def inputs(self) -> list[int]:
        """The features of each level's points."""
        return [0 if self.octaves is None else 3 + 6 * self.octaves, *self.widths[:-1]]


class MultiScaleEncoder(nn.Module):
    """Clouds (B, N, 3) to codes (B, code_size), finest part first.

    Args:
        levels: Each gives its centres' features from (points, their features, centres, each centre's neighbours).
        heads: Pointwise networks, whose maxima over the centres are the parts. They read the last levels.
        adds_centre: Whether a centre is always among its own neighbours.
    """

    def __init__(self, scales: Scales, levels: list[nn.Module], heads: list[nn.Module], adds_centre: bool) -> None:
        super().__init__()
        self.scales, self.adds_centre = scales, adds_centre
        self.levels, self.heads = nn.ModuleList(levels), nn.ModuleList(heads)

    def forward(self, points: Tensor) -> Tensor:
        scales, outputs, features = self.scales, [], points[..., :0]
        if scales.octaves is not None:
            features = position_features(points, scales.octaves).unflatten(0, points.shape[:2])
        chosen = farthest_points(points, scales.centres[0])
        for level, count, radius in zip(self.levels, scales.centres, scales.radii, strict=True):
            centres = gather_rows(points, chosen[:, :count])
            neighbours = ball_query(centres, points, radius, scales.neighbours)
            if self.adds_centre:
                neighbours = torch.cat([chosen[:, :count, None], neighbours], dim=2)
            outputs.append(features := level(points, features, centres, neighbours))
            # The centres are in farthest-point order, so the next level's are the first of them.
            points, chosen = centres, torch.arange(count, device=points.device).expand(len(points), -1)
        pairs = zip(self.heads, outputs[-len(self.heads) :], strict=True)
        return torch.cat([max_pool(head(x.flatten(0, 1)).unflatten(0, x.shape[:2])) for head, x in pairs], 1).float()


class SetAbstraction(nn.Module):
    """A level of PointNet++: an MLP of each neighbour's offset and features, and a maximum over the neighbours."""

    def __init__(self, inputs: int, hidden: int, outputs: int) -> None:
        super().__init__()
        self.first, self.rest = Linear(3 + inputs, hidden), mlp([hidden, hidden, outputs])
        for layer in self.modules():  # with no norms, the default scale would fade over a dozen layers
            if isinstance(layer, Linear):
                nn.init.kaiming_normal_(layer.weight)
                nn.init.zeros_(layer.bias)

    def forward(self, points: Tensor, features: Tensor, centres: Tensor, neighbours: Tensor) -> Tensor:
        """Features (B, M, C) from (B, N, 3), (B, N, F), (B, M, 3) and the index (B, M, K)."""
        # The first layer is linear, so it runs once a point, and not once for each ball that the point is in.
        with torch.autocast(points.device.type, enabled=False):
            hidden = _grouped(self.first(torch.cat([points, features.float()], dim=2)), neighbours)
            hidden = (hidden - (centres @ self.first.weight[:, :3].T)[:, :, None]).relu_()
        return max_pool(self.rest(hidden.flatten(0, 1))).relu().unflatten(0, centres.shape[:2])


class RelationShapeConvolution(nn.Module):
    """A level of RS-CNN: each neighbour's features are weighted by an MLP of its place, and pooled."""

    def __init__(self, inputs: int, outputs: int, is_first: bool) -> None:
        super().__init__()
        width = max(_LIFTED, inputs) if is_first else 3 + inputs
        self.lift = mlp([3 + inputs, width], norm=True, ends_plain=False) if is_first else nn.Identity()
        self.weights = mlp([10, outputs // (2 if is_first else 4), width], norm=True)
        self.norm, self.out = BatchNorm(width), mlp([width, outputs], norm=True, ends_plain=False)

    def forward(self, points: Tensor, features: Tensor, centres: Tensor, neighbours: Tensor) -> Tensor:
        """Features (B, M, C) from (B, N, 3), (B, N, F), (B, M, 3) and the index (B, M, K)."""
        around = _grouped(points, neighbours)
        offsets = around - centres[:, :, None]
        places = [offsets.norm(dim=3, keepdim=True), centres[:, :, None].expand_as(around), around, offsets]
        values = torch.cat([offsets.to(features.dtype), _grouped(features, neighbours)], dim=3)
        weighted = self.norm(self.weights(torch.cat(places, dim=3).flatten(0, 2)) * self.lift(values.flatten(0, 2)))
        pooled = max_pool(weighted.unflatten(0, (-1, neighbours.shape[2]))).relu()
        return self.out(pooled).unflatten(0, centres.shape[:2])


def logan_encoder(scales: Scales) -> MultiScaleEncoder:
    """Four levels of PointNet++, whose parts of the code are not negative."""
    sizes = enumerate(zip(scales.inputs, scales.widths, strict=True))
    levels: list[nn.Module] = [SetAbstraction(inputs, c // 2 if n < 2 else c, c) for n, (inputs, c) in sizes]
    part = scales.code_size // len(levels)
    heads: list[nn.Module] = [mlp([c, c, c, part], norm=True, ends_plain=False) for c in scales.widths]
    return MultiScaleEncoder(scales, levels, heads, adds_centre=False)


def cpt_encoder(scales: Scales, multiscale: bool) -> MultiScaleEncoder:
    """Four relation-shape convolutions. Unless it is `multiscale`, the code is the last one's maximum."""
    widths = [*scales.widths[:-1], scales.widths[-1] if multiscale else scales.code_size]
    sizes = enumerate(zip(scales.inputs, widths, strict=True))
    levels: list[nn.Module] = [RelationShapeConvolution(inputs, c, is_first=n == 0) for n, (inputs, c) in sizes]
    hidden, part = max(widths), scales.code_size // len(levels)
    heads: list[nn.Module] = [mlp([c, hidden, hidden, part], norm=True) for c in widths if multiscale]
    return MultiScaleEncoder(scales, levels, heads or [nn.Identity()], adds_centre=True)


def _grouped(table: Tensor, neighbours: Tensor) -> Tensor:
    """Rows (B, M, K, C) of `table` (B, N, C). Selecting whole rows is several times as fast as `gather`."""
    rows = neighbours + table.shape[1] * torch.arange(len(table), device=table.device)[:, None, None]
    return table.flatten(0, 1).index_select(0, rows.flatten()).view(*neighbours.shape, table.shape[2])
