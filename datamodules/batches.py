"""Batches cut straight from the cached clouds. That is too quick to need worker processes."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from stylenet3d.datamodules.augmentation import warp


@dataclass(frozen=True)
class CloudSet:
    """Some `rows` of a domain's cached `clouds` (S, P, 3), whose points are in random order."""

    clouds: np.ndarray
    rows: np.ndarray
    channels: int = 3

    def __len__(self) -> int:
        return len(self.rows)

    def take(self, members: np.ndarray, points: int, random: np.random.Generator | None = None) -> np.ndarray:
        """A run (len(members), points, 3) of each member's points: the first, or a random one.

        Only a random run, which is for training, has the cache's values past the first `channels`.
        """
        batch = np.empty((len(members), points, self.channels if random is None else self.clouds.shape[2]), np.float32)
        for slot, row in enumerate(self.rows[members]):
            start = 0 if random is None else random.integers(self.clouds.shape[1] - points + 1)
            batch[slot] = self.clouds[row, start : start + points, : batch.shape[2]]
        return batch


class SolidSet(CloudSet):
    """The same for packed solids, which are taken whole."""

    def take(self, members: np.ndarray, points: int, random: np.random.Generator | None = None) -> np.ndarray:
        return self.clouds[self.rows[members]]


@dataclass(frozen=True)
class TrainingBatches:
    """Unpaired batches (2, B, points, 3). An epoch depends only on the seed and its number.

    Each domain is reshuffled and repeated for as long as the epoch lasts. `share` is this rank's part of a batch.
    A `pinned` batch is copied to a GPU without the host waiting.
    """

    domains: Sequence[CloudSet]
    batch_size: int
    points: int
    count: int | None
    distortion: float
    seed: int
    epoch: Callable[[], int]
    share: slice
    pinned: bool = False

    def __len__(self) -> int:
        return self.count or math.ceil(max(map(len, self.domains)) / self.batch_size)

    def __iter__(self) -> Iterator[Tensor]:
        random, needed = np.random.default_rng([self.seed, self.epoch()]), len(self) * self.batch_size
        orders = [
            np.concatenate([random.permutation(len(domain)) for _ in range(math.ceil(needed / len(domain)))])
            for domain in self.domains
        ]
        for start in range(0, needed, self.batch_size):
            members = (order[start : start + self.batch_size] for order in orders)
            clouds = np.stack([d.take(m, self.points, random) for d, m in zip(self.domains, members, strict=True)])
            if self.distortion:
                clouds[..., :3] = warp(clouds[..., :3], self.distortion, random)
            batch = torch.from_numpy(np.ascontiguousarray(clouds[:, self.share]))
            yield batch.pin_memory() if self.pinned else batch


@dataclass(frozen=True)
class ValidationBatches:
    """Every held-out cloud once, as (domain, clouds (B, points, 3)). All ranks get as many batches, unpadded."""

    domains: Sequence[CloudSet]
    batch_size: int
    points: int
    share: slice

    def __len__(self) -> int:
        return sum(math.ceil(len(domain) / self.batch_size) for domain in self.domains)

    def __iter__(self) -> Iterator[tuple[int, Tensor]]:
        for index, domain in enumerate(self.domains):
            for start in range(0, len(domain), self.batch_size):
                members = np.arange(len(domain))[start : start + self.batch_size][self.share]
                yield index, torch.from_numpy(domain.take(members, self.points))
