"""The critics of both domains."""

from torch import Tensor, nn

from stylenet3d.networks.layers import dropout_mlp, per_domain


class Critics(nn.Module):
    """Scores (D, B) for clouds (D, B, N, 3), each judged as a member of the domain that indexes it.

    Args:
        trunks: One PointNet that the critics share, or one for each.
        width: The size of the PointNets' codes.
        head_width: The width of each critic's own layers.
        dropout: Their dropout rate.
    """

    def __init__(self, trunks: list[nn.Module], width: int, head_width: int, dropout: float) -> None:
        super().__init__()
        self.trunks = nn.ModuleList(trunks)
        self.heads = nn.ModuleList(dropout_mlp(width, head_width, 1, dropout) for _ in range(2))

    def forward(self, clouds: Tensor) -> Tensor:
        codes = per_domain(self.trunks, clouds.reshape(len(self.trunks), -1, *clouds.shape[2:]))
        return per_domain(self.heads, codes.view(*clouds.shape[:2], -1))[..., 0].float()
