"""The interface through which commands, metrics and pictures use any method."""

import math
import os
import warnings
from abc import ABC, abstractmethod
from collections.abc import Sequence

import torch
from torch import Tensor

from stylenet3d.datamodules import data_of
from stylenet3d.errors import InputError, ShapeWarning
from stylenet3d.geometry import Shape, ShapeLike, as_shape
from stylenet3d.geometry.reading import ShapeSet, shape_files
from stylenet3d.geometry.turns import allowed_turns, describe, turned
from stylenet3d.modules.bearings import Bearings
from stylenet3d.modules.training import TrainedModule


class ShapeTranslator(TrainedModule, ABC):
    """A model that moves shapes between two named domains.

    This class reads and checks the inputs, stands them as the training shapes stood, and holds the model in evaluation
    mode and float32. A method implements the abstract methods, whose results lie in the coordinates of their (first)
    content. A `ShapeWarning` says when a shape was turned, or is unfamiliar.

    Attributes:
        takes_style: Whether a result can follow a style example.
    """

    takes_style = True

    def on_fit_start(self) -> None:
        super().on_fit_start()
        if (data := data_of(self.trainer)) is not None:
            self._keep(self.bearings or Bearings.learned(data))

    def setup(self, stage: str) -> None:
        super().setup(stage)
        if (data := data_of(self.trainer)) is not None and len(data.domains) != 2:
            raise InputError(f"{type(self).__name__} needs two domains, and {data.data_name} has {len(data.domains)}")

    def transfer(
        self,
        content: ShapeLike,
        to: str,
        style: ShapeLike | None = None,
        strength: float = 1.0,
        up: str | None = None,
        front: str | None = None,
    ) -> Shape:
        """`content` restyled as a member of the domain `to`.

        Args:
            content: A file, an array or tensor of points (N, 3), or a `Shape`.
            to: The target domain's name.
            style: An example from the target domain. Without one, a typical style is used.
            strength: For a model that deforms, how much of the way to go, from 0 to 1.
            up: The content's upward axis, as in "z" or "-y". Without it, the model works it out.
            front: The axis that it faces along, likewise.
        """
        target = self.domain_index(to)
        self.check_strength(strength)
        self.check_translating(has_example=style is not None)
        with self._inference():
            shape, turn = self._upright(content, up, front)
            return turned(self._transfer(shape, target, self._example(style), strength), turn, back=True)

    def check_translating(self, has_example: bool) -> None:
        """Raise `InputError` unless the model can translate, and follow a style example if there is one."""
        if not self.can_translate:
            raise InputError("this model stopped before its translators began to train: resume its run")
        if has_example and not self.takes_style:
            other = "; mix takes detail from a second shape" * self.can_mix
            raise InputError(f"this model gives a shape one translation, so it cannot follow a style example{other}")

    def check_strength(self, strength: float) -> None:
        """Raise `InputError` unless `transfer` can work at this strength."""
        if not 0 <= strength <= 1:
            raise InputError(f"strength ({strength}) must be from 0 to 1")
        if strength != 1 and not self.deforms:
            raise InputError("strength scales a deformation, and this model does not deform its input")

    def reconstruct(self, content: ShapeLike, domain: str, up: str | None = None, front: str | None = None) -> Shape:
        """`content`, a member of `domain`, as the model gives it back in its own style."""
        index = self.domain_index(domain)
        with self._inference():
            shape, turn = self._upright(content, up, front)
            return turned(self._reconstruct(shape, index), turn, back=True)

    def sample(
        self,
        content: ShapeLike,
        to: str,
        count: int,
        seed: int = 0,
        noise: float | None = None,
        style: ShapeLike | None = None,
        up: str | None = None,
        front: str | None = None,
    ) -> list[Shape]:
        """`count` variants of `content` in the domain `to`. Variant i has the same style for any count and content.

        Args:
            seed: Chooses the styles.
            noise: The spread of Gaussian noise on the style code. Without it, styles are drawn from the model's prior.
            style: With `noise`, the example whose code is varied. Without one, a typical style is.
        """
        target = self.domain_index(to)
        self.check_sampling(count, seed, noise, has_example=style is not None)
        with self._inference():
            shape, turn = self._upright(content, up, front)
            variants = self._sample(shape, target, self._example(style), count, seed, noise)
            return [turned(variant, turn, back=True) for variant in variants]

    def check_sampling(self, count: int, seed: int, noise: float | None, has_example: bool) -> None:
        """Raise `InputError` unless `sample` can work with these options."""
        if count < 1 or seed < 0 or not 0 <= (noise or 0) < math.inf:
            raise InputError(f"samples ({count}) must be 1 or more, and seed ({seed}) and noise ({noise}) 0 or more")
        if not self.takes_style:
            raise InputError("this model has no style code, so it has no variants")
        if self.deforms:
            raise InputError("this model deforms its input in one way, so it has no variants; vary the strength")
        if noise is None and not self.has_style_prior:
            raise InputError("this model has no styles to draw from: give a noise, or train with multimodal.yaml")
        if noise is None and has_example:
            raise InputError("styles drawn from the prior ignore the style example: give a noise to vary the example")

    def walk(
        self, contents: Sequence[ShapeLike], to: str, styles: Sequence[ShapeLike] = (), steps: int = 8
    ) -> list[Shape]:
        """`steps` shapes of the domain `to`, from the first to the second of two `contents`, two `styles`, or both.

        One content, or one style, is held throughout. With no style, a typical one is. The shapes lie in the first
        content's coordinates.
        """
        if not contents or max(len(contents), len(styles)) != 2 or steps < 2:
            raise InputError("a walk needs two contents, or one content and two styles, and at least two steps")
        self.check_translating(has_example=bool(styles))
        with self._inference():
            target, (shapes, turns) = self.domain_index(to), zip(*map(self._upright, contents), strict=True)
            made = self._walk(list(shapes), target, [self._example(style) for style in styles] or [None], steps)
            return [turned(shape, turns[0], back=True) for shape in made]

    def mix(self, coarse: ShapeLike, fine: ShapeLike, up: str | None = None, front: str | None = None) -> Shape:
        """The coarse half of one shape's code with the fine half of another's, in the coordinates of `coarse`.

        The two may be of either domain. `up` and `front` are the axes of `coarse`.
        """
        self.check_mixing()
        with self._inference():
            shape, turn = self._upright(coarse, up, front)
            code, detail = self._shape_code(shape), self._shape_code(self.upright(fine))
            half = len(code) // 2
            return turned(self._from_shape_code(torch.cat([detail[:half], code[half:]]), shape), turn, back=True)

    def check_mixing(self) -> None:
        """Raise `InputError` unless `mix` can work."""
        if not self.can_mix:
            raise InputError("mixing needs a code with coarse and fine halves, as only a multi-scale CPT has")

    def shift_vector(self, source: ShapeSet, target: ShapeSet) -> Tensor:
        """The step from the mean code of the shapes `source` to that of `target`, each a folder or some shapes."""

        def mean_code(shapes: ShapeSet) -> Tensor:
            members = shape_files(shapes) if isinstance(shapes, str | os.PathLike) else shapes
            if not (codes := [self._shape_code(self.upright(member)) for member in members]):
                raise InputError("a shift needs at least one shape in each set")
            return torch.stack(codes).mean(0)

        with self._inference():
            return mean_code(target) - mean_code(source)

    def shift(
        self, content: ShapeLike, vector: Tensor, strength: float = 1.0, up: str | None = None, front: str | None = None
    ) -> Shape:
        """`content` redrawn with its code moved by `strength` times a `shift_vector`. Any strength goes."""
        if not math.isfinite(strength):
            raise InputError(f"strength ({strength}) must be a finite number")
        with self._inference():
            shape, turn = self._upright(content, up, front)
            return turned(self._from_shape_code(self._shape_code(shape) + strength * vector, shape), turn, back=True)

    @property
    def can_translate(self) -> bool:
        """False while an autoencoder trains alone."""
        return True

    @property
    def can_mix(self) -> bool:
        """Whether a shape's code has a fine and a coarse half."""
        return False

    @property
    def draws_clouds(self) -> bool:
        """Whether results are clouds whatever the input."""
        return False

    @property
    def has_style_prior(self) -> bool:
        """Whether `sample` can draw styles of its own."""
        return False

    @property
    def deforms(self) -> bool:
        """Whether a result is its input with moved vertices. Such a model has a strength, and no styles."""
        return False

    def upright(self, shape: ShapeLike) -> Shape:
        """`shape` turned to stand as the training shapes did."""
        return self._upright(shape)[0]

    def domain_index(self, name: str) -> int:
        """The position of `name` in `domains`."""
        if name not in self.domains:
            raise InputError(f"unknown domain {name!r}: this model knows {' and '.join(map(repr, self.domains))}")
        return self.domains.index(name)

    @abstractmethod
    def _transfer(self, content: Shape, target: int, style: Shape | None, strength: float) -> Shape: ...

    @abstractmethod
    def _reconstruct(self, content: Shape, domain: int) -> Shape: ...

    def _sample(
        self, content: Shape, target: int, style: Shape | None, count: int, seed: int, noise: float | None
    ) -> list[Shape]:
        raise NotImplementedError  # for the models that take a style

    def _shape_code(self, shape: Shape) -> Tensor:
        """One code for the whole shape, which `_from_shape_code` draws in the coordinates of `like`."""
        raise InputError("this model edits a shape, and has no code for a whole one that could be shifted")

    def _from_shape_code(self, code: Tensor, like: Shape) -> Shape:
        raise NotImplementedError

    @abstractmethod
    def _walk(self, contents: list[Shape], target: int, styles: list[Shape | None], steps: int) -> list[Shape]: ...

    def _upright(self, source: ShapeLike, up: str | None = None, front: str | None = None) -> tuple[Shape, int]:
        """The shape as the training shapes stood, and the turn that this took."""
        shape, allowed = as_shape(source), allowed_turns(up, front)
        turn, is_familiar = self.bearings.read(shape, allowed) if self.bearings else (allowed[0], True)
        if not is_familiar:
            # The compass can only guess at such a shape.
            turn, cause = allowed[0], "check that it is of their kind, and how it stands"
            warnings.warn(f"{shape.name}: is unlike the model's training shapes; {cause}", ShapeWarning, 3)
        elif turn != allowed[0]:
            warnings.warn(f"{shape.name}: was read as {describe(turn)}, and turned for the model", ShapeWarning, 3)
        return turned(shape, turn), turn

    def _example(self, style: ShapeLike | None) -> Shape | None:
        return None if style is None else self.upright(style)
