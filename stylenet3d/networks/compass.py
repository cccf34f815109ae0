"""Telling which way a shape stands."""

from functools import cache

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from stylenet3d.geometry.turns import TURNS

_CELLS, _WIDTH = 10, 48
_STEPS, _BATCH, _STRETCH, _RATE = 300, 32, 0.3, 3e-3
_UPRIGHT_ODDS = 3.0  # the lead in log-odds that another turn needs over leaving a shape as it is
_RELIABLE = 0.9  # the share of held-out shapes that must be left as they are, or the data has no one orientation


def occupancy(clouds: Tensor) -> Tensor:
    """Coarse grids (B, G) of unit length, of clouds (B, N, 3). Turning a cloud only permutes its grid's cells."""
    axes = clouds.mT.contiguous()
    axes = axes - (axes.amin(2, keepdim=True) + axes.amax(2, keepdim=True)) / 2
    x, y, z = ((axes / axes.amax((1, 2), keepdim=True) + 1) * (_CELLS / 2)).long().clamp(0, _CELLS - 1).unbind(1)
    counts = torch.zeros(len(clouds), _CELLS**3).scatter_add_(1, (x * _CELLS + y) * _CELLS + z, torch.ones(x.shape))
    return (counts / clouds.shape[1]).sqrt()


def every_turn(grids: Tensor) -> Tensor:
    """The grids (..., 24, G) that shapes with `grids` (..., G) have after each of `TURNS`."""
    return grids.index_select(-1, _permutations()).unflatten(-1, (len(TURNS), -1))


@cache
def _permutations() -> Tensor:
    centres = np.indices([_CELLS] * 3).reshape(3, -1).T - (_CELLS - 1) / 2
    return torch.from_numpy((centres @ TURNS + (_CELLS - 1) / 2) @ [_CELLS**2, _CELLS, 1]).long().flatten()


def relative_turn(upright: Tensor, others: Tensor, expected: int) -> tuple[int, float]:
    """The turn that makes clouds `others` (B, N, 3) most like `upright` (A, N, 3) on average.

    Also gives the share of the difference after the `expected` turn that it leaves, or 1 if chance explains its gain.
    """
    first, second = occupancy(upright), occupancy(others)
    chance = sum((grids - grids.mean(0)).square().sum() / len(grids) / (len(grids) - 1) for grids in (first, second))
    distances = (every_turn(second.mean(0)) - first.mean(0)).square().sum(1) - chance
    is_real = distances[expected] - distances.min() > chance  # false for a single shape, whose `chance` is NaN
    return int(distances.argmin()), float(distances.min() / distances[expected]) if is_real else 1.0


class Compass(nn.Module):
    """Scores how upright a shape looks after each turn."""

    def __init__(self) -> None:
        super().__init__()
        self.hidden, self.out = nn.Linear(_CELLS**3, _WIDTH), nn.Linear(_WIDTH, 1)

    def forward(self, clouds: Tensor) -> Tensor:
        """The logits (B, 24) of the turn that stands each of `clouds` (B, N, 3) upright."""
        return self.out(self.hidden(every_turn(occupancy(clouds) * _CELLS**1.5 - 0.5)).relu())[..., 0]

    @torch.no_grad()
    def odds(self, clouds: Tensor) -> Tensor:
        """The logits, with the benefit of the doubt for leaving a shape as it is."""
        return self(clouds) + _UPRIGHT_ODDS * torch.eye(len(TURNS))[0]

    def learn(self, clouds: Tensor, held_out: Tensor) -> None:
        """Train on upright clouds (S, N, 3), in a few seconds. If it then turns `held_out` ones, it will turn none."""
        optimiser, steps = torch.optim.AdamW(self.parameters(), fused=True), min(_STEPS, 4 * len(clouds))
        for step in range(steps):
            batch = clouds[torch.randint(len(clouds), (_BATCH,))] * (1 + _STRETCH * (2 * torch.rand(_BATCH, 1, 3) - 1))
            optimiser.param_groups[0]["lr"] = _RATE * (1 - step / steps)
            F.cross_entropy(self(batch), torch.zeros(_BATCH, dtype=torch.long)).backward()
            optimiser.step()
            optimiser.zero_grad()
        if (self.odds(held_out).argmax(1) == 0).float().mean() < _RELIABLE:
            nn.init.zeros_(self.out.weight)
