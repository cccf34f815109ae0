"""The interface through which commands, metrics and pictures use any method."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
from pytorch_lightning import LightningModule

from stylenet3d.errors import InputError
from stylenet3d.geometry import Shape, ShapeLike, as_shape

FORMAT_VERSION = 1


class ShapeTranslator(LightningModule, ABC):
    """A model that moves shapes between two named domains.

    A method implements `_transfer` and `_reconstruct`, on shapes in the unit ball. This class reads the inputs,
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
        example = None if style is None else as_shape(style).normalised()
        with self._inference():
            return self._transfer(shape.normalised(), target, example).placed_like(shape)

    def reconstruct(self, content: ShapeLike, domain: str) -> Shape:
        """`content`, a member of `domain`, encoded and decoded in its own style."""
        index, shape = self.domain_index(domain), as_shape(content)
        with self._inference():
            return self._reconstruct(shape.normalised(), index).placed_like(shape)

    def domain_index(self, name: str) -> int:
        """The position of `name` in `domains`."""
        if name not in self.domains:
            raise InputError(f"unknown domain {name!r}: this model knows {' and '.join(map(repr, self.domains))}")
        return self.domains.index(name)

    @abstractmethod
    def _transfer(self, content: Shape, target: int, style: Shape | None) -> Shape: ...

    @abstractmethod
    def _reconstruct(self, content: Shape, domain: int) -> Shape: ...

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
        data = self.trainer.datamodule  # type: ignore[attr-defined]
        if data is not None:
            self.domains, self.data_name = data.domains, data.name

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
