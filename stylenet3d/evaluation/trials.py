"""The shapes on which a model is scored."""

import weakref
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from stylenet3d.datamodules import PairDataModule
from stylenet3d.errors import InputError
from stylenet3d.geometry import Shape, read_shape
from stylenet3d.geometry.reading import files_by_name
from stylenet3d.geometry.shape import MESH_POINTS
from stylenet3d.geometry.turns import turned
from stylenet3d.memo import Memo
from stylenet3d.metrics.distances import f_score_from
from stylenet3d.ops import chamfer_distance, nearest_squared_distances

# Each role has a sample of its own, so that a model that returns its input meets sampling noise as any other does.
INPUT_SEED, OUTPUT_SEED, TWIN_SEED = range(3)
PAPERS_POINTS = 2048  # in CPT's, LOGAN's and UNIST's clouds
_TRIED_TWINS = 32
_KNOWN = Memo[Tensor]()  # the same shapes recur in every row of a table


def as_clouds(shapes: Iterable[Shape], seed: int) -> Tensor:
    """Surface samples (B, 2500, 3)."""
    return torch.stack([_KNOWN.recall(shape, seed, partial(_cloud, shape, seed)) for shape in shapes])


def closeness(results: Sequence[Shape], references: Sequence[Shape], seed: int) -> tuple[Tensor, Tensor]:
    """The Chamfer distance and the F-score (B,) of `results` against `references`, which are sampled with `seed`."""

    def both(rows: list[int]) -> Tensor:
        x, y = as_clouds((results[n] for n in rows), OUTPUT_SEED), as_clouds((references[n] for n in rows), seed)
        there, back = nearest_squared_distances(x, y), nearest_squared_distances(y, x)
        return torch.stack([there.mean(1) + back.mean(1), f_score_from(there, back)], dim=1)

    entries = [(x, (weakref.ref(y), seed)) for x, y in zip(results, references, strict=True)]
    chamfer, f_score = torch.stack(_KNOWN.recall_all(entries, both)).T
    return chamfer, f_score


def _cloud(shape: Shape, seed: int) -> Tensor:
    return torch.from_numpy(shape.sample(MESH_POINTS, seed).astype(np.float32))


@dataclass(frozen=True)
class Trial:
    """One direction of translation.

    Attributes:
        contents: Normalised shapes of the domain `source`.
        styles: For each, a normalised shape of `target` that is not its twin.
        twins: For each, the right answer, in the same coordinates, where it is known.
    """

    source: str
    target: str
    contents: list[Shape]
    styles: list[Shape] | None = None
    twins: list[Shape] | None = None

    @property
    def direction(self) -> str:
        return f"{self.source} to {self.target}"

    def only(self, position: int) -> Trial:
        """The trial of one of the contents."""
        own = slice(position, position + 1)
        styles, twins = (shapes and shapes[own] for shapes in (self.styles, self.twins))
        return Trial(self.source, self.target, self.contents[own], styles, twins)

    @cached_property
    def content_clouds(self) -> Tensor:
        return as_clouds(self.contents, INPUT_SEED)


def make_trial(
    source: str, target: str, contents: list[Shape], styles: list[Shape] | None, twins: list[Shape] | None
) -> Trial:
    """A trial from shapes in their own coordinates."""
    return Trial(
        source,
        target,
        [content.normalised() for content in contents],
        styles and [style.normalised() for style in styles],
        twins and [twin.normalised(like=content) for twin, content in zip(twins, contents, strict=True)],
    )


def trials_from_data(data: PairDataModule, limit: int) -> list[Trial]:
    """Both directions, on at most `limit` of each domain's held-out shapes."""
    labels = [spread(parts["validation"], limit) for parts in data.split().values()]
    if not all(labels):
        raise InputError("the data has no held-out shapes to score: give --test, or train with a validation share")
    shapes = [[source.load(label) for label in own] for source, own in zip(data.sources, labels, strict=True)]
    twins = [s.load_twin and list(map(s.load_twin, own)) for s, own in zip(data.sources, labels, strict=True)]
    return _both_directions(data.domains, shapes, twins)


def trials_from_folders(
    folders: Sequence[Path], domains: Sequence[str], limit: int, turns: Sequence[int] = (0, 0)
) -> list[Trial]:
    """Both directions, on at most `limit` shapes of each folder. Files are twins if both names and shapes pair up."""
    files = [files_by_name(folder) for folder in folders]
    shapes = [
        [turned(read_shape(named[name]), turn) for name in spread(list(named), limit)]
        for named, turn in zip(files, turns, strict=True)
    ]
    paired = list(files[0]) == list(files[1]) and _look_like_twins(*shapes)
    return _both_directions(domains, shapes, shapes[::-1] if paired else [None, None])


def spread[T](items: list[T], limit: int) -> list[T]:
    """At most `limit` of `items`, evenly spaced, since neighbours in a sorted list are often alike."""
    if limit < 1:
        raise InputError(f"the limit is {limit}, and must be at least 1")
    return [items[n * len(items) // min(limit, len(items))] for n in range(min(limit, len(items)))]


def _both_directions(
    domains: Sequence[str], shapes: list[list[Shape]], twins: Sequence[list[Shape] | None]
) -> list[Trial]:
    trials = []
    for a, b in (0, 1), (1, 0):
        # Examples start halfway along, since a content's own place may hold its twin.
        styles = [shapes[b][(n + len(shapes[b]) // 2) % len(shapes[b])] for n in range(len(shapes[a]))]
        trials.append(make_trial(domains[a], domains[b], shapes[a], styles, twins[a]))
    return trials


def _look_like_twins(first: list[Shape], second: list[Shape]) -> bool:
    """Whether most namesakes are nearer than any of several strangers. Unpaired folders can have the same names."""
    if len(first) < 8:
        return False
    some = (spread(shapes, _TRIED_TWINS) for shapes in (first, second))
    x, y = (as_clouds((shape.normalised() for shape in shapes), INPUT_SEED) for shapes in some)
    distances = torch.stack([chamfer_distance(x, y.roll(shift, 0)) for shift in range(8)])
    return (distances.argmin(0) == 0).float().mean().item() > 0.5
