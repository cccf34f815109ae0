"""The training shapes nearest to a result, which show whether it is a copy."""

import os
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from stylenet3d import ops
from stylenet3d.datamodules.batches import CloudSet
from stylenet3d.datamodules.cache import ShapeSource, cached_samples, folder_source
from stylenet3d.datamodules.samplers import SurfaceSampler
from stylenet3d.errors import InputError
from stylenet3d.evaluation.trials import PAPERS_POINTS
from stylenet3d.geometry import Shape, ShapeLike, as_shape
from stylenet3d.loading import data_of_run
from stylenet3d.runs import find_checkpoint, recorded_split

_SPLITS = 7  # a sketch has 128 points
_SKETCHED_AT_ONCE, _MATCHED_AT_ONCE = 256, 8
_PATIENCE = 32


class Neighbour(NamedTuple):
    """A training shape, by its `label` in the data, and its EMD to the query with both at a box diagonal of 1."""

    label: str
    emd: float
    shape: Shape


def retrieve(
    shape: ShapeLike, among: str | os.PathLike[str], domain: str | None = None, count: int = 5
) -> list[Neighbour]:
    """The `count` shapes nearest to `shape` by EMD, nearest first. It must stand as they do.

    Args:
        among: A folder of shapes or, with `domain`, a run's folder.
        domain: The domain whose training shapes the run offers.
    """
    if count < 1:
        raise InputError(f"count ({count}) must be 1 or more")
    shape, (source, candidates) = as_shape(shape), _candidates(Path(among).expanduser(), domain)
    size = PAPERS_POINTS if shape.faces is not None else min(PAPERS_POINTS, len(shape.vertices))
    query = ops.in_unit_box(torch.from_numpy(shape.normalised().sample(size)).float()[None])

    def clouds(members: Tensor) -> Tensor:
        return ops.in_unit_box(torch.from_numpy(candidates.take(members.numpy(), size)))

    # Sketches put the candidates in order. Whole clouds are then matched until many in a row have been too far.
    own, everyone = _sketch(query), torch.arange(len(candidates))
    rough = [ops.emd(own.expand(len(x), -1, -1), _sketch(clouds(x)), 0.05) for x in everyone.split(_SKETCHED_AT_ONCE)]
    order, distances = torch.cat(rough).argsort(), torch.zeros(0)
    for members in order.split(_MATCHED_AT_ONCE):
        distances = torch.cat([distances, ops.emd(query.expand(len(members), -1, -1), clouds(members))])
        if len(distances) - (nearest := distances.argsort()[:count]).max() > _PATIENCE:
            break
    labels = [source.labels[row] for row in candidates.rows[order[nearest].tolist()]]
    return [Neighbour(x, emd, source.load(x)) for x, emd in zip(labels, distances[nearest].tolist(), strict=True)]


def _candidates(among: Path, domain: str | None) -> tuple[ShapeSource, CloudSet]:
    if domain is None:
        source = folder_source(among.name, among)
        return source, CloudSet(cached_samples(source, SurfaceSampler(), None), np.arange(len(source.labels)))
    run = find_checkpoint(among).parent
    data = data_of_run(run, instead="give the training shapes' folder")
    if domain not in data.domains:
        raise InputError(f"unknown domain {domain!r}: this run has {' and '.join(map(repr, data.domains))}")
    if recorded_split(run) != data.split():
        raise InputError(f"{run}: was not trained on what {data.origin} holds now; give the training shapes' folder")
    index = data.domains.index(domain)
    return data.sources[index], data.cloud_sets("train")[index]


def _sketch(clouds: Tensor) -> Tensor:
    """The centres (B, K, 3) of equal clusters of `clouds` (B, N, 3). They stand for them far better than a sample."""
    splits = min(_SPLITS, clouds.shape[1].bit_length() - 1)
    cells = clouds[:, : clouds.shape[1] >> splits << splits].numpy()
    for _ in range(splits):
        axes = np.ascontiguousarray(cells.swapaxes(1, 2))  # along which NumPy is many times faster
        order = axes[np.arange(len(axes)), axes.var(2).argmax(1)].argsort(1)
        cells = cells[np.arange(len(cells))[:, None], order].reshape(2 * len(cells), -1, 3)
    return torch.from_numpy(cells.mean(1)).view(len(clouds), -1, 3)
