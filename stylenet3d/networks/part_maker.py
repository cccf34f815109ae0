"""The network that draws a missing part."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from stylenet3d.networks.decoders import templates
from stylenet3d.networks.layers import dropout_mlp
from stylenet3d.networks.pointnet import PointNet
from stylenet3d.networks.segmenter import has_part, resample
from stylenet3d.ops import chamfer_distance, in_unit_ball, nearest_squared_distances, sample_faces
from stylenet3d.ops.ranks import mean_over_ranks

REST_POINTS, PART_POINTS = 384, 128
_SYMMETRIC = 1.5  # a part is as near its mirror image as this many times another sample of itself
_THINNEST = 0.014  # half an extent
_NEAR = 0.05  # distances count as squares below this, and plainly above
_AREA_SCALE = 8.0  # times a part's share of its shape, the drawn area at which a stray point costs as a missed one does


class PartMaker(nn.Module):
    """A conditional variational autoencoder: upright boxes, from the rest of a shape and a small code of the part.

    Boxes that could turn would settle on slanted compromises between parts. Parts lie in the coordinates in which the
    rest is normalised.

    Attributes:
        mirrored: A mask (3,) of the axis in which parts are symmetric, if any. Only the positive side is drawn.
    """

    mirrored: Tensor
    cube: Tensor
    faces: Tensor

    def __init__(self, width: int, code_size: int, boxes: int) -> None:
        super().__init__()
        self.code_size = code_size
        self.rest_encoder = PointNet(width, hidden=64, octaves=3, norms="layer")
        self.part_encoder = PointNet(width // 2, hidden=64, octaves=3, norms="layer")
        self.posterior = dropout_mlp(width + width // 2, width, 2 * code_size, dropout=0.0)
        self.mapping = dropout_mlp(code_size + 1, width // 2, 2 * width, dropout=0.0)
        self.decoder = dropout_mlp(width, 2 * width, 6 * boxes, dropout=0.0)
        cube, faces = templates.cube()
        self.register_buffer("cube", cube, persistent=False)
        self.register_buffer("faces", templates.repeat_faces(faces, len(cube), boxes), persistent=False)
        self.register_buffer("mirrored", torch.zeros(3, dtype=torch.bool))

    def code(self, rest_code: Tensor, part: Tensor) -> tuple[Tensor, Tensor]:
        """The mean and log-variance (B, S) of the code of clouds `part` (B, PART_POINTS, 3)."""
        features = torch.cat([rest_code, self.part_encoder(self.fold(part))], dim=1)
        mean, log_variance = self.posterior(features).float().chunk(2, dim=1)
        return mean, log_variance - 3

    def boxes(self, rest_code: Tensor, code: Tensor | None) -> Tensor:
        """Corners (B, K, 8, 3) of the part with a `code` (B, S), or of the best guess, for `rest_code` (B, C)."""
        given = torch.full_like(rest_code[:, :1], -1.0 if code is None else 1.0)
        code = given.new_zeros(len(given), self.code_size) if code is None else code
        with torch.autocast(code.device.type, enabled=False):
            scale, shift = self.mapping(torch.cat([code, given], dim=1).float()).chunk(2, dim=1)
            centre, extent = self.decoder(rest_code * (1 + scale) + shift).unflatten(1, (-1, 2, 3)).split(1, dim=2)
        return 0.3 * centre + self.cube * (_THINNEST + 0.1 * F.softplus(3 * extent - 1))

    def losses(self, clouds: Tensor, goes: Tensor) -> dict[str, Tensor]:
        """The terms for clouds (B, N, 3) whose part is the points `goes` (B, N)."""
        whole_rest, weights = resample(clouds, ~goes, clouds.shape[1]), has_part(goes)
        rest = in_unit_ball(whole_rest[:, :REST_POINTS], like=whole_rest)
        part = in_unit_ball(resample(clouds, goes, PART_POINTS), like=whole_rest)
        rest_code = self.rest_encoder(rest)
        mean, log_variance = self.code(rest_code, part)
        code = mean + (log_variance / 2).exp() * torch.randn_like(mean)
        boxes = torch.cat([self.boxes(rest_code, code), self.boxes(rest_code, None)])
        drawn, sizes = sample_faces(boxes.flatten(1, 2), self.faces, PART_POINTS), boxes.amax(2) - boxes.amin(2)
        wanted, body = (self.fold(x).repeat(2, 1, 1) for x in (part, rest))
        strayed, missed = (
            (nearest_squared_distances(*pair) + _NEAR**2).sqrt().mean(1) - _NEAR
            for pair in ((drawn, wanted), (wanted, torch.cat([drawn, body], dim=1)))
        )
        # Stray surface costs by its area. Otherwise the safest answer to any doubt is a slab.
        area, share = 2 * (sizes * sizes.roll(1, dims=2)).sum((1, 2)), goes.float().mean(1).clamp_min(0.04).repeat(2)
        coded, guessed = (strayed * area / (_AREA_SCALE * share) + missed).chunk(2)
        divergence = (mean.square() + log_variance.exp() - log_variance - 1).sum(1) / 2
        terms = {"part": coded, "guess": guessed, "divergence": divergence}
        return {name: (weights * term).mean() for name, term in terms.items()}

    def find_symmetry(self, clouds: Tensor, goes: Tensor) -> None:
        """Set `mirrored` from one batch."""
        part, again = (
            resample(x, chosen, PART_POINTS) for x, chosen in zip(clouds.chunk(2, 1), goes.chunk(2, 1), strict=False)
        )
        noise = chamfer_distance(part, again).sqrt()
        mirrors = 1 - 2 * torch.eye(3, device=clouds.device)
        distances = torch.stack([chamfer_distance(part * sides, again).sqrt() for sides in mirrors])
        ratios = mean_over_ranks((distances / noise.clamp_min(1e-6)).median(1).values)
        self.mirrored.copy_((ratios == ratios.min()) & (ratios < _SYMMETRIC))

    def fold(self, points: Tensor) -> Tensor:
        """`points` (..., 3) on the side that is drawn."""
        return torch.where(self.mirrored, points.abs(), points)

    def mirror_some(self, clouds: Tensor) -> Tensor:
        """Clouds (B, N, 3) with every second one mirrored, if parts are symmetric."""
        is_odd = torch.arange(len(clouds), device=clouds.device)[:, None, None] % 2 == 1
        return torch.where(self.mirrored & is_odd, -clouds, clouds)
