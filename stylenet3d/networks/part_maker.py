"""The network that draws a missing part."""

import torch
from torch import Tensor, nn

from stylenet3d.networks.decoders import DecoderSizes
from stylenet3d.networks.decoders.lean import LeanDecoder
from stylenet3d.networks.layers import dropout_mlp
from stylenet3d.networks.pointnet import PointNet
from stylenet3d.networks.segmenter import has_part, resample
from stylenet3d.ops import chamfer_distance, in_unit_ball, nearest_squared_distances
from stylenet3d.ops.ranks import mean_over_ranks

REST_POINTS, PART_POINTS = 384, 128
_SYMMETRIC = 1.5  # a part is as near its mirror image as this many times another sample of itself


class PartMaker(nn.Module):
    """A conditional variational autoencoder: a few boxes, from the rest of a shape and a small code of the part.

    Parts lie in the coordinates in which the rest is normalised.

    Attributes:
        mirrored: A mask (3,) of the axis in which parts are symmetric, if any. Only the positive side is drawn.
    """

    mirrored: Tensor

    def __init__(self, width: int, code_size: int, boxes: int) -> None:
        super().__init__()
        self.code_size = code_size
        self.rest_encoder = PointNet(width, hidden=64, octaves=3, norms="layer")
        self.part_encoder = PointNet(width // 2, hidden=64, octaves=3, norms="layer")
        self.posterior = dropout_mlp(width + width // 2, width, 2 * code_size, dropout=0.0)
        self.decoder = LeanDecoder(DecoderSizes(width, 2 * width, boxes))
        self.mapping = dropout_mlp(code_size + 1, width // 2, self.decoder.modulation_size, dropout=0.0)
        self.register_buffer("mirrored", torch.zeros(3, dtype=torch.bool))

    def code(self, rest_code: Tensor, part: Tensor) -> tuple[Tensor, Tensor]:
        """The mean and log-variance (B, S) of the code of clouds `part` (B, PART_POINTS, 3)."""
        features = torch.cat([rest_code, self.part_encoder(self._fold(part))], dim=1)
        mean, log_variance = self.posterior(features).float().chunk(2, dim=1)
        return mean, log_variance - 3

    def boxes(self, rest_code: Tensor, code: Tensor | None) -> Tensor:
        """Corners (B, K, 8, 3) of the part with a `code` (B, S), or of the best guess, for `rest_code` (B, C)."""
        return self.decoder.mesh(rest_code, self._modulation(code, len(rest_code)))[0].unflatten(1, (-1, 8))

    def losses(self, clouds: Tensor, goes: Tensor) -> dict[str, Tensor]:
        """The terms for clouds (B, N, 3) whose part is the points `goes` (B, N)."""
        whole_rest, weights = resample(clouds, ~goes, clouds.shape[1]), has_part(goes)
        rest = in_unit_ball(whole_rest[:, :REST_POINTS], like=whole_rest)
        part = in_unit_ball(resample(clouds, goes, PART_POINTS), like=whole_rest)
        rest_code = self.rest_encoder(rest)
        mean, log_variance = self.code(rest_code, part)
        code = mean + (log_variance / 2).exp() * torch.randn_like(mean)
        modulation = torch.cat([self._modulation(code, len(code)), self._modulation(None, len(code))])
        drawn, wanted = self.decoder(rest_code.repeat(2, 1), modulation, PART_POINTS), self._fold(part).repeat(2, 1, 1)
        # Plain distances, since squared ones would blur a guess into the mean of all parts.
        squared = torch.stack([nearest_squared_distances(drawn, wanted), nearest_squared_distances(wanted, drawn)])
        coded, guessed = (squared + 1e-6).sqrt().mean(2).sum(0).chunk(2)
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

    def _fold(self, points: Tensor) -> Tensor:
        return torch.where(self.mirrored, points.abs(), points)

    def _modulation(self, code: Tensor | None, batch: int) -> Tensor:
        given = torch.full((batch, 1), -1.0 if code is None else 1.0, device=self.mirrored.device)
        return self.mapping(torch.cat([given.new_zeros(batch, self.code_size) if code is None else code, given], dim=1))
