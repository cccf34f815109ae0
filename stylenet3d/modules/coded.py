"""Inference for any method that decodes a shape from a content code and a style code."""

from abc import abstractmethod

import numpy as np
import torch
from torch import Tensor

from stylenet3d.geometry import Shape
from stylenet3d.modules.base import ShapeTranslator


class CodedTranslator(ShapeTranslator):
    """Builds transfers, variants and walks from two encoders and a decoder. Each works on one shape at a time."""

    @abstractmethod
    def _encode_content(self, shape: Shape) -> Tensor:
        """The content code (C,)."""

    @abstractmethod
    def _encode_style(self, shape: Shape | None, domain: int) -> Tensor:
        """The style code (S,) of a member of `domain`, or the domain's typical one."""

    @abstractmethod
    def _decode(self, content: Tensor, style: Tensor, domain: int) -> Shape: ...

    def _transfer(self, content: Shape, target: int, style: Shape | None) -> Shape:
        return self._decode(self._encode_content(content), self._encode_style(style, target), target)

    def _reconstruct(self, content: Shape, domain: int) -> Shape:
        return self._transfer(content, domain, content)

    def _sample(
        self, content: Shape, target: int, style: Shape | None, count: int, seed: int, noise: float | None
    ) -> list[Shape]:
        code, centre = self._encode_content(content), self._encode_style(style, target)
        draws = torch.from_numpy(np.random.default_rng(seed).standard_normal((count, len(centre)))).to(centre)
        return [self._decode(code, draw if noise is None else centre + noise * draw, target) for draw in draws]

    def _walk(self, contents: list[Shape], target: int, styles: list[Shape | None], steps: int) -> list[Shape]:
        c, s = [self._encode_content(x) for x in contents], [self._encode_style(x, target) for x in styles]
        return [
            self._decode(c[0].lerp(c[-1], t), s[0].lerp(s[-1], t), target) for t in np.linspace(0, 1, steps).tolist()
        ]
