"""Removing and adding parts with trained networks."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from stylenet3d.editing import fitting, painting
from stylenet3d.editing.splitting import Split
from stylenet3d.editing.surface import Surface
from stylenet3d.geometry import Shape, join
from stylenet3d.modules.coded import clouds_of
from stylenet3d.networks.part_maker import PART_POINTS, REST_POINTS, PartMaker
from stylenet3d.networks.segmenter import Segmenter

_VIEWS = 4  # samples of a shape whose answers are averaged
_LEAST_PART, _MOST_PART = 0.01, 0.85  # shares of a shape
_CHUNK = 2**12
_UNLIKE = 0.015, 0.04  # mean distances between two bodies: the same one, and strangers
_PULL = 0.9


@dataclass(frozen=True)
class PartTools:
    """The networks of a model that edits parts. `points` is the size of the clouds that they were trained on."""

    segmenter: Segmenter
    maker: PartMaker
    points: int
    device: torch.device

    def split(self, shape: Shape) -> Split | None:
        """`shape` as its part and the rest, if it has such a part."""
        clouds = self.maker.mirror_some(clouds_of(shape, _VIEWS, self.points, self.device))

        def mask(points: np.ndarray) -> np.ndarray:
            chunks = torch.from_numpy(points).to(clouds).split(_CHUNK)
            views = (self.maker.mirror_some(chunk.expand(_VIEWS, -1, -1)) for chunk in chunks)
            logits = torch.cat([self.segmenter(view, clouds) for view in views], dim=1)
            return logits.sigmoid().mean(0).double().cpu().numpy()

        split = Split(shape, mask)
        return split if _LEAST_PART < split.share < _MOST_PART else None

    def body(self, shape: Shape) -> Body:
        """`shape` without any part of its own."""
        split = self.split(shape)
        return Body(split.rest if split else shape, self)

    def code(self, split: Split) -> Tensor:
        """The code (S,) of a shape's part."""
        part = split.part.normalised(like=split.rest).sample(_VIEWS * PART_POINTS)
        clouds = torch.from_numpy(part).to(self.device, torch.float32).view(_VIEWS, -1, 3)
        return self.maker.code(Body(split.rest, self).code.expand(_VIEWS, -1), clouds)[0].mean(0)


@dataclass(frozen=True)
class Body:
    """A shape that is about to get a part."""

    shape: Shape
    tools: PartTools

    @cached_property
    def surface(self) -> Surface:
        return Surface(self.shape.normalised())

    @cached_property
    def code(self) -> Tensor:
        """(1, C)."""
        clouds = clouds_of(self.shape, 4 * _VIEWS, REST_POINTS, self.tools.device)
        return self.tools.maker.rest_encoder(clouds).mean(0, keepdim=True)

    def with_drawn_part(self, code: Tensor | None) -> Shape:
        """The shape with the part of a `code` (S,), or else with the best guess."""
        return self._with(self._drawn(code))

    def with_part_of(self, example: Split) -> Shape:
        """The shape with the example's own part or, if that is a cloud, with one drawn after it."""
        if example.shape.faces is None:
            return self.with_drawn_part(self.tools.code(example))
        donor, part = Body(example.rest, self.tools), example.part.normalised(like=example.rest)
        # The best guesses for both bodies show how the part must be scaled and moved.
        before, after = (self._mirrored(Shape(body._boxes(None).reshape(-1, 3))).vertices for body in (donor, self))
        scale = np.clip(after.std(0) / before.std(0), 0.6, 1.6)
        shift = after.mean(0) - scale * before.mean(0)
        # The less alike the bodies, the more it also takes the extent that a part would have on this one.
        unlikeness = np.interp(self.surface.tree.query(donor.surface.tree.data[:300])[0].mean(), _UNLIKE, [0, _PULL])
        own, usual = (np.quantile(x.sample(2000), [0.02, 0.98], axis=0) for x in (part, self._drawn(None)))
        wanted = (1 - unlikeness) * (own * scale + shift) + unlikeness * usual
        scale = np.clip((wanted[1] - wanted[0]) / (own[1] - own[0] + 1e-6), 0.5, 1.6)
        shift = wanted.mean(0) - scale * own.mean(0)
        return self._with(fitting.graft(part, donor.surface, scale, shift, self.surface))

    def _drawn(self, code: Tensor | None) -> Shape:
        return self._mirrored(fitting.bars(self._boxes(code), self.surface))

    def _boxes(self, code: Tensor | None) -> np.ndarray:
        return self.tools.maker.boxes(self.code, code if code is None else code[None])[0].double().cpu().numpy()

    def _mirrored(self, half: Shape) -> Shape:
        for sides in 1 - 2 * np.eye(3)[self.tools.maker.mirrored.cpu().numpy()]:
            half = join([half, Shape(half.vertices * sides, None if half.faces is None else half.faces[:, ::-1])])
        return half

    def _with(self, part: Shape) -> Shape:
        part = fitting.attach(part, self.surface)
        part = (painting.as_points if self.shape.faces is None else painting.painted)(part, self.surface)
        return join([self.shape, part.placed_like(self.shape)])
