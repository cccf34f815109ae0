"""Matching two clouds by Bertsekas's auction, with no N x N matrix.

Each point of one cloud bids for the point of the other whose distance plus price is least. Rounds with ever smaller
raises follow until the prices prove the matching good enough: by duality, they bound the best matching's cost.
"""

import numba
import numpy as np
import torch
from torch import Tensor

from stylenet3d.ops.common import match_torch_threads

_FIRST_RAISE, _LEAST_RAISE = 0.02, 1e-6  # for clouds within 1 of the origin; float32 would lose a smaller one
_SHRINK = 3


@torch.no_grad()
def auction_matching(x: Tensor, y: Tensor, tolerance: float) -> Tensor:
    """A permutation (B, N) of `y` whose distances to `x` sum to at most 1 + `tolerance` times the least sum.

    Bids follow one another, so they run on the host whatever the clouds' (B, N, 3) device.
    """
    both = torch.cat([x, y], dim=1).cpu().double()
    both = both - both.mean(1, keepdim=True)
    # Bidding would never end on NaN, which still shows in the distances.
    both = (both / both.abs().amax((1, 2), keepdim=True)).nan_to_num(0, 0, 0).float()
    bidders, lots = both.chunk(2, dim=1)
    match_torch_threads()
    found = _auctions(bidders.contiguous().numpy(), lots.mT.contiguous().numpy(), float(tolerance))
    return torch.from_numpy(found).to(x.device)


@numba.njit(parallel=True, cache=True)
def _auctions(bidders: np.ndarray, lots: np.ndarray, tolerance: float) -> np.ndarray:
    """`bidders` is (B, N, 3), and `lots` (B, 3, N)."""
    found = np.empty(bidders.shape[:2], np.int64)
    for b in numba.prange(len(bidders)):
        _auction(bidders[b], lots[b], tolerance, found[b])
    return found


@numba.njit(cache=True)
def _auction(bidders: np.ndarray, lots: np.ndarray, tolerance: float, won: np.ndarray) -> None:
    count, least_raise = len(bidders), _FIRST_RAISE
    prices, costs = np.zeros(count, np.float32), np.empty(count, np.float32)
    bits = costs.view(np.int32)  # positive floats order as their bits do, and only a minimum of integers vectorises
    owners, waiting, size = np.full(count, -1), np.arange(count), count
    slack = np.empty(count)
    while True:
        while size:
            size -= 1
            bidder = waiting[size]
            _price(bidders[bidder], lots, prices, costs)
            lot = _find(bits, _least(bits))
            cost, costs[lot] = costs[lot], np.inf
            next_cost = np.int32(_least(bits)).view(np.float32) if count > 1 else cost
            prices[lot] += next_cost - cost + least_raise
            if owners[lot] >= 0:
                waiting[size] = owners[lot]
                size += 1
            owners[lot], won[bidder] = bidder, lot

        total = 0.0
        for bidder in range(count):
            _price(bidders[bidder], lots, prices, costs)
            total += costs[won[bidder]] - prices[won[bidder]]
            slack[bidder] = costs[won[bidder]] - np.int32(_least(bits)).view(np.float32)
        if total <= (1 + tolerance) * (total - slack.sum()) or least_raise < _LEAST_RAISE:
            return
        least_raise /= _SHRINK
        prices -= prices.min()
        for bidder in range(count):
            if slack[bidder] > least_raise:
                owners[won[bidder]], waiting[size] = -1, bidder
                size += 1


@numba.njit(cache=True, fastmath={"contract"}, inline="always")
def _price(point: np.ndarray, lots: np.ndarray, prices: np.ndarray, costs: np.ndarray) -> None:
    x, y, z = point[0], point[1], point[2]
    for j in range(len(costs)):
        costs[j] = np.sqrt((lots[0, j] - x) ** 2 + (lots[1, j] - y) ** 2 + (lots[2, j] - z) ** 2) + prices[j]


@numba.njit(cache=True, inline="always")
def _least(bits: np.ndarray) -> int:
    least = bits[0]
    for j in range(len(bits)):
        least = min(least, bits[j])
    return least


@numba.njit(cache=True, inline="always")
def _find(bits: np.ndarray, value: int) -> int:
    last = np.int32(0)
    for j in range(len(bits)):
        last = max(last, np.int32(j) if bits[j] == value else np.int32(0))
    return int(last)
