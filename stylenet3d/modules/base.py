"""The interface through which commands, metrics and pictures use any method."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch
from pytorch_lightning import LightningModule

from stylenet3d.checkpoints import FORMAT_VERSION
from stylenet3d.errors import InputError
from stylenet3d.geometry import Shape, ShapeLike, as_shape


class ShapeTranslator(LightningModule, ABC):
    """A model that moves shapes between two named domains.

    A method implements the abstract methods, on shapes in the unit ball. This class reads the inputs,
    holds the model in evaluation mode and float32, and returns results in the input's coordinates.

    Attributes:
        domains: The two domains' names.
        data_name: What the model was trained on, for tables. It says `builtin` for the generated chairs.
    """

    def __init__(self) -> None:
        super().__init__()
        self.domains: tuple[str, ...] = ("a", "b")
        self.data_name = ""

    def transfer(self, content: ShapeLike, to: str, style: ShapeLike | None = None) -> Shape:
        """`content` restyled as a member of the domain `to`.

        Args:
            content: A file, an array or tensor of points (N, 3), or a `Shape`.
            to: The target domain's name.
            style: An example from the target domain. Without one, a typical style is used.
        """
        target, shape = self.domain_index(to), as_shape(content)
        with self._inference():
            return self._transfer(shape.normalised(), target, _normalised(style)).placed_like(shape)

    def reconstruct(self, content: ShapeLike, domain: str) -> Shape:
        """`content`, a member of `domain`, encoded and decoded in its own style."""
        index, shape = self.domain_index(domain), as_shape(content)
        with self._inference():
            return self._reconstruct(shape.normalised(), index).placed_like(shape)

    def sample(
        self,
        content: ShapeLike,
        to: str,
        count: int,
        seed: int = 0,
        noise: float | None = None,
        style: ShapeLike | None = None,
    ) -> list[Shape]:
        """`count` variants of `content` in the domain `to`. Variant i has the same style for any count and content.

        Args:
            seed: Chooses the styles.
            noise: The spread of Gaussian noise on the style code. Without it, styles are drawn from the prior of a
                multimodal model.
            style: With `noise`, the example whose code is varied. Without one, a typical style is.
        """
        target, shape = self.domain_index(to), as_shape(content)
        self.check_sampling(count, seed, noise, has_example=style is not None)
        with self._inference():
            variants = self._sample(shape.normalised(), target, _normalised(style), count, seed, noise)
        return [variant.placed_like(shape) for variant in variants]

    def check_sampling(self, count: int, seed: int, noise: float | None, has_example: bool) -> None:
        """Raise `InputError` unless `sample` can work with these options."""
        if count < 1 or seed < 0 or not 0 <= (noise or 0) < math.inf:
            raise InputError(f"samples ({count}) must be 1 or more, and seed ({seed}) and noise ({noise}) 0 or more")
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
        target, shapes = self.domain_index(to), [as_shape(content) for content in contents]
        examples = [_normalised(style) for style in styles] or [None]
        with self._inference():
            frames = self._walk([shape.normalised() for shape in shapes], target, examples, steps)
        return [frame.placed_like(shapes[0]) for frame in frames]

    @property
    def has_style_prior(self) -> bool:
        """Whether `sample` can draw styles of its own."""
        return False

    def domain_index(self, name: str) -> int:
        """The position of `name` in `domains`."""
        if name not in self.domains:
            raise InputError(f"unknown domain {name!r}: this model knows {' and '.join(map(repr, self.domains))}")
        return self.domains.index(name)

    @abstractmethod
    def _transfer(self, content: Shape, target: int, style: Shape | None) -> Shape: ...

    @abstractmethod
    def _reconstruct(self, content: Shape, domain: int) -> Shape: ...

    @abstractmethod
    def _sample(
        self, content: Shape, target: int, style: Shape | None, count: int, seed: int, noise: float | None
    ) -> list[Shape]: ...

    @abstractmethod
    def _walk(self, contents: list[Shape], target: int, styles: list[Shape | None], steps: int) -> list[Shape]: ...

    @contextmanager
    def _inference(self) -> Iterator[None]:
        training = [module for module in self.modules() if module.training]
        for module in training:
            module.training = False
        try:
            with torch.no_grad(), torch.autocast(self.device.type, enabled=False):
                yield
        finally:
            for module in training:
                module.training = True

    def on_fit_start(self) -> None:
        self._run_seed = torch.initial_seed()
        data = self.trainer.datamodule  # type: ignore[attr-defined]
        if data is not None:
            self.domains, self.data_name = data.domains, data.data_name

    def on_train_epoch_start(self) -> None:
        # Ranks must draw different styles, and an epoch the same ones whether or not the run was resumed.
        entropy = [self._run_seed, self.current_epoch, self.global_rank]
        torch.manual_seed(int(np.random.SeedSequence(entropy).generate_state(1)[0]))

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        checkpoint["stylenet3d"] = {
            "format_version": FORMAT_VERSION,
            "method": type(self).__name__,
            "domains": list(self.domains),
            "data_name": self.data_name,
        }
        # LightningCLI's entry names a function for Lightning to import, which a checkpoint must not do.
        checkpoint["hyper_parameters"] = {k: v for k, v in self.hparams.items() if not k.startswith("_")}

    def on_load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        record = checkpoint["stylenet3d"]
        if record["format_version"] > FORMAT_VERSION:
            raise InputError(f"checkpoint format {record['format_version']} needs a newer stylenet3d")
        self.domains, self.data_name = tuple(record["domains"]), record["data_name"]


def _normalised(style: ShapeLike | None) -> Shape | None:
    return None if style is None else as_shape(style).normalised()
