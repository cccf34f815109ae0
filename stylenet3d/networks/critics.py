"""The critics of both domains."""

import math

from torch import Tensor, nn

from stylenet3d.networks.layers import dropout_mlp, per_domain
from stylenet3d.ops.ranks import mean_over_ranks


class Critics(nn.Module):
    """Scores (D, B) for clouds (D, B, N, 3), each judged as a member of the domain that indexes it.

    Args:
        trunks: One PointNet that the critics share, or one for each.
        width: The size of the PointNets' codes.
        head_width: The width of each critic's own layers.
        dropout: Their dropout rate.
        proportion_slack: The share by which each axis of a cloud may be rescaled towards the batch's mean.
    """

    def __init__(
        self, trunks: list[nn.Module], width: int, head_width: int, dropout: float, proportion_slack: float
    ) -> None:
        super().__init__()
        self.most_rescaling = math.log1p(proportion_slack)
        self.trunks = nn.ModuleList(trunks)
        self.heads = nn.ModuleList(dropout_mlp(width, head_width, 1, dropout) for _ in range(2))

    def forward(self, clouds: Tensor) -> Tensor:
        if self.most_rescaling:
            sizes = clouds.square().mean(2, keepdim=True).log() / 2  # (D, B, 1, 3), as logarithms
            usual = mean_over_ranks(sizes.detach().mean((0, 1)))
            clouds = clouds * (usual - sizes).clamp(-self.most_rescaling, self.most_rescaling).exp()
        codes = per_domain(self.trunks, clouds.reshape(len(self.trunks), -1, *clouds.shape[2:]))
        return per_domain(self.heads, codes.view(*clouds.shape[:2], -1))[..., 0].float()
