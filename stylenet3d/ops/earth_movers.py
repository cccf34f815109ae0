"""Earth mover's distance (EMD): the mean distance that points travel when one cloud is rearranged into another.

Distances are not squared. Both clouds are (B, N, 3), and each result (B,) is differentiable with the matching held.
"""

import numpy as np
import torch
from torch import Tensor

from stylenet3d.ops.auction import auction_matching
from stylenet3d.ops.common import check_clouds, gather_rows, squared_distances

_SHARPNESSES = [4.0**power for power in range(7, -2, -1)] + [0.0]
_NEGLIGIBLE = 1e-9  # as in the papers' kernel, a point with less affinity than this to all others waits
_SPENT = 1e-6  # what rounding leaves of a point's mass
_LEAST_EXPONENT = -50  # far below that, and far above the denormal numbers on which processors crawl
_CHUNK_PAIRS = {"cpu": 2**22}  # pairs of points held at once, or else 2**27


def emd(x: Tensor, y: Tensor, tolerance: float = 0.01) -> Tensor:
    """EMD that is never below the exact value, and provably at most the share `tolerance` above it."""
    _check(x, y)
    return _mean_distance(x, y, auction_matching(x, y, tolerance))


def exact_emd(x: Tensor, y: Tensor) -> Tensor:
    """EMD under the best matching, from SciPy. It holds an N x N matrix."""
    from scipy.optimize import linear_sum_assignment  # slow to import

    _check(x, y)
    pairs = zip(*(clouds.detach().cpu().double().split(1) for clouds in (x, y)), strict=True)
    matches = [linear_sum_assignment(squared_distances(a, b)[0].sqrt_())[1] for a, b in pairs]
    return _mean_distance(x, y, torch.from_numpy(np.array(matches)).to(x.device))


def papers_emd(x: Tensor, y: Tensor) -> Tensor:
    """The soft matching of Fan, Su and Guibas, which CPT and LOGAN report. It reads about a third too high.

    Its kernels have fixed widths, which suit clouds whose bounding box has a diagonal of 1. It holds N x N matrices.
    """
    _check(x, y)
    size = max(1, _CHUNK_PAIRS.get(x.device.type, 2**27) // x.shape[1] ** 2)
    with torch.autocast(x.device.type, enabled=False):
        costs = [_soft_cost(a, b) for a, b in zip(x.float().split(size), y.float().split(size), strict=True)]
    return torch.cat(costs) / x.shape[1]


def _soft_cost(x: Tensor, y: Tensor) -> Tensor:
    """The cost (B,) of the flows that ever wider kernels give. Each is its kernel, scaled by two vectors."""
    squared, cost = squared_distances(x.detach(), y.detach()), x.new_zeros(len(x))
    supply, demand = x.new_ones(2, len(x), x.shape[1], 1)
    for sharpness in _SHARPNESSES:
        kernel = (squared * -sharpness).clamp_min_(_LEAST_EXPONENT).exp_()
        offers = supply / (kernel @ demand + _NEGLIGIBLE)
        offered = demand * (offers.mT @ kernel).mT
        taken = demand * (demand / (offered + _NEGLIGIBLE)).clamp_max(1)
        supply, demand = (
            torch.threshold(left, _SPENT, 0) for left in (supply - offers * (kernel @ taken), demand - offered)
        )
        distances = squared.sqrt()
        if torch.is_grad_enabled() and (x.requires_grad or y.requires_grad):
            pull = kernel / distances.clamp_min(1e-6)
            cost = cost + _with_slope(x, offers, pull, y, taken) + _with_slope(y, taken, pull.mT, x, offers)
        cost = cost + (offers * (kernel.mul_(distances) @ taken)).sum((1, 2))
        if x.is_cpu:  # most points are soon spent. Dropping them would make a GPU's host wait.
            rows, columns = (left.any(0)[:, 0].nonzero()[:, 0] for left in (supply, demand))
            x, supply, y, demand = x[:, rows], supply[:, rows], y[:, columns], demand[:, columns]
            squared = squared.index_select(1, rows).gather(2, columns.expand(len(x), len(rows), -1))
    return cost


def _with_slope(points: Tensor, weights: Tensor, pull: Tensor, others: Tensor, other_weights: Tensor) -> Tensor:
    """Zeros (B,) that have the cost's gradient in `points`, so that autograd keeps no matrix."""
    sums = pull @ torch.cat([others.detach() * other_weights, other_weights], dim=2)
    slope = weights * (points.detach() * sums[..., 3:] - sums[..., :3])
    return (slope * (points - points.detach())).sum((1, 2))


def _mean_distance(x: Tensor, y: Tensor, match: Tensor) -> Tensor:
    return (x - gather_rows(y, match)).norm(dim=2).mean(1)


def _check(x: Tensor, y: Tensor) -> None:
    check_clouds(x, y)
    if x.shape != y.shape:
        raise ValueError(f"EMD needs clouds of one size, not of {x.shape[1]} and {y.shape[1]} points")
