"""Inference for any method that decodes a shape from a content code and a style code."""

from abc import abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import torch
from torch import Tensor

from stylenet3d.geometry import Shape
from stylenet3d.memo import Memo
from stylenet3d.modules.base import ShapeTranslator

_INFERENCE_POINTS = 2048


class CodedTranslator(ShapeTranslator):
    """Builds transfers, variants and walks from two encoders and a decoder. Each works on one shape at a time."""

    _codes: Memo[Tensor] | None = None

    @contextmanager
    def scoring(self) -> Iterator[None]:
        """Inside, each shape is also encoded only once, however many scores it has a part in."""
        outer, self._codes = self._codes, self._codes or Memo()
        try:
            with super().scoring():
                yield
        finally:
            self._codes = outer

    @abstractmethod
    def _encode_content(self, shape: Shape) -> Tensor:
        """The content code (C,) of a shape in any coordinates."""

    @abstractmethod
    def _encode_style(self, shape: Shape | None, domain: int) -> Tensor:
        """The style code (S,) of a member of `domain`, or the domain's typical one."""

    @abstractmethod
    def _decode(self, content: Tensor, style: Tensor, domain: int) -> Shape:
        """A shape in the unit ball."""

    def _encode(self, content: Shape, style: Shape | None, domain: int) -> tuple[Tensor, Tensor]:
        codes = self._codes or Memo()
        return (
            codes.recall(content, "content", lambda: self._encode_content(content)),
            codes.recall(style or self, domain, lambda: self._encode_style(style, domain)),
        )

    def _transfer(self, content: Shape, target: int, style: Shape | None, strength: float = 1.0) -> Shape:
        return self._decode(*self._encode(content, style, target), target).placed_like(content)

    def _reconstruct(self, content: Shape, domain: int) -> Shape:
        return self._transfer(content, domain, content)

    def _sample(
        self, content: Shape, target: int, style: Shape | None, count: int, seed: int, noise: float | None
    ) -> list[Shape]:
        code, centre = self._encode(content, style, target)
        styles = draw_styles(centre, count, seed, noise)
        return [self._decode(code, drawn, target).placed_like(content) for drawn in styles]

    def _walk(self, contents: list[Shape], target: int, styles: list[Shape | None], steps: int) -> list[Shape]:
        c, s = [self._encode_content(x) for x in contents], [self._encode_style(x, target) for x in styles]
        return [
            self._decode(c[0].lerp(c[-1], t), s[0].lerp(s[-1], t), target).placed_like(contents[0])
            for t in np.linspace(0, 1, steps).tolist()
        ]


def draw_styles(centre: Tensor, count: int, seed: int, noise: float | None) -> Tensor:
    """Codes (count, S) from the unit Gaussian or, with `noise`, from one of that spread round `centre` (S,)."""
    draws = torch.from_numpy(np.random.default_rng(seed).standard_normal((count, len(centre)))).to(centre)
    return draws if noise is None else centre + noise * draws


def clouds_of(shape: Shape, count: int, points: int, device: torch.device) -> Tensor:
    """Samples (count, points, 3) of `shape`, normalised."""
    sample = shape.normalised().sample(count * points)
    return torch.from_numpy(sample).to(device, torch.float32).view(count, points, 3)


def encoder_samples(shape: Shape, points: int, device: torch.device) -> Tensor:
    """Samples (K, points, 3) whose codes are averaged. Pooled features drift with the count, so it is training's."""
    return clouds_of(shape, max(1, _INFERENCE_POINTS // points), points, device)
