"""What CPT, LOGAN and UNIST share: an autoencoder, translators between its codes, and Wasserstein critics."""

from abc import abstractmethod
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor, nn
from torch.optim import Adam, Optimizer
from torchmetrics import MeanMetric

from stylenet3d import ops
from stylenet3d.datamodules import data_of
from stylenet3d.errors import InputError
from stylenet3d.geometry import Shape
from stylenet3d.modules.autoencoders import Autoencoder, CloudAutoencoder
from stylenet3d.modules.base import ShapeTranslator
from stylenet3d.modules.schedule import rate_factor, schedule_position
from stylenet3d.networks.translators import Translators

AUTOENCODER, TRANSLATORS, CRITICS = range(3)  # the optimisers
_FITTED_POINTS = 1024
_AS_DRAWN = np.array([np.ones(3), np.zeros(3)])


class LatentTranslator[A: Autoencoder](ShapeTranslator):
    """A shape is encoded, its code is translated, and the result is drawn. It has one result in each domain.

    For the first `autoencoder_share` of a run the autoencoder trains alone. The stage follows from the run's progress,
    so a run resumes in either. Subclasses' settings include the three optimisers' rates, `betas` and `halvings`.
    """

    takes_style = False
    has_translated: Tensor

    def __init__(self, autoencoder: A, translators: Translators, critics: nn.Module) -> None:
        super().__init__()
        self.autoencoder, self.translators, self.critics = autoencoder, translators, critics
        self.register_buffer("has_translated", torch.tensor(False))
        self.validation_error = MeanMetric()
        self._frozen_codes: Tensor | None = None

    @abstractmethod
    def _train_autoencoder(self, batch: Tensor, progress: float) -> dict[str, Tensor]:
        """Take the first stage's step on both domains' shapes (2 * B, ...), and give its terms."""

    @abstractmethod
    def _train_translators(self, batch: Tensor, rate: float) -> dict[str, Tensor]:
        """Take the second stage's steps on a batch (2, B, ...) at this share of the rates, and give their terms."""

    def setup(self, stage: str) -> None:
        super().setup(stage)
        if not 0 <= (share := self.hparams["autoencoder_share"]) < 1:
            raise InputError(f"model.autoencoder_share is {share}, and must be from 0 to below 1")
        if self.hparams["most_stretch"] < 0:
            raise InputError("model.most_stretch must be 0 or more")

    def configure_optimizers(self) -> list[Optimizer]:
        options = self.hparams
        trained = (
            (self.autoencoder, options["learning_rate"], options.get("autoencoder_betas", options["betas"])),
            (self.translators, options["translator_learning_rate"], options["betas"]),
            (self.critics, options["critic_learning_rate"], options["betas"]),
        )
        return [Adam([{"params": n.parameters(), "peak_lr": rate}], betas=b, fused=True) for n, rate, b in trained]

    def training_step(self, batch: Tensor, batch_idx: int) -> None:
        position, share = schedule_position(self.trainer), self.hparams["autoencoder_share"]
        if position < share:
            self._frozen_codes = None  # a finished run that is given more epochs comes back here
            self._record(self._train_autoencoder(batch.flatten(0, 1), position / share))
        else:
            self._record(self._train_translators(batch, self._rate((position - share) / (1 - share))))
        self.has_translated.fill_(position >= share)

    def _rate(self, progress: float) -> float:
        return rate_factor(progress, self.hparams["halvings"], drop=0.5)

    def frozen_codes(self) -> Tensor:
        """The codes (2, S, ...) of this rank's part of one epoch, computed once the autoencoder is frozen."""
        if self._frozen_codes is None:
            first_epoch = replace(data_of(self.trainer).train_dataloader(), epoch=lambda: 0)
            self._frozen_codes = torch.cat([self._frozen_encoding(batch) for batch in first_epoch], dim=1)
        return self._frozen_codes

    def _frozen_encoding(self, batch: Tensor) -> Tensor:
        with self._inference():
            return self.autoencoder.encode(batch.to(self.device).flatten(0, 1)).unflatten(0, (2, -1))

    def validation_step(self, batch: tuple[int, Tensor], batch_idx: int) -> None:
        if len(shapes := batch[1]):  # a rank's share of the last batch may be empty
            self.validation_error.update(self.autoencoder.error(self.autoencoder.encode(shapes), shapes), len(shapes))

    def on_validation_epoch_end(self) -> None:
        self.log("val/reconstruction", self.validation_error.compute(), sync_dist=True)
        self.validation_error.reset()

    @property
    def draws_clouds(self) -> bool:
        return isinstance(self.autoencoder, CloudAutoencoder)

    @property
    def can_translate(self) -> bool:
        return bool(self.has_translated)

    def _transfer(self, content: Shape, target: int, style: Shape | None, strength: float) -> Shape:
        drawn = self.autoencoder.draw(self._translated(content, target))
        return _placed(drawn, content, self._fit(drawn, content))

    def _reconstruct(self, content: Shape, domain: int) -> Shape:
        return self._from_shape_code(self._shape_code(content), content)

    def _walk(self, contents: list[Shape], target: int, styles: list[Shape | None], steps: int) -> list[Shape]:
        first, last = (self._translated(content, target) for content in contents)
        shares = np.linspace(0, 1, steps).tolist()
        drawn = [self.autoencoder.draw(first.lerp(last, t)) for t in shares]
        start, end = self._fit(drawn[0], contents[0]), self._fit(drawn[-1], contents[1])
        return [_placed(x, contents[0], start + t * (end - start)) for x, t in zip(drawn, shares, strict=True)]

    def _translated(self, content: Shape, target: int) -> Tensor:
        return self.autoencoder.translate(self._shape_code(content), self.translators.networks[target])

    def _fit(self, drawn: Shape, content: Shape) -> np.ndarray:
        """The scales and shifts (2, 3) that lay a translation over its content, in the autoencoder's frame."""
        if not (limit := self.hparams["most_stretch"]):
            return _AS_DRAWN
        boxed = content.to_unit_box(content.sample(_FITTED_POINTS))
        own, other = torch.tensor(np.array([[drawn.sample(_FITTED_POINTS)], [boxed]]), dtype=torch.float32)
        return torch.cat(ops.stretch_onto(own, other, limit))[:, 0].numpy()

    def _shape_code(self, shape: Shape) -> Tensor:
        return self.autoencoder.code_of(shape)

    def _from_shape_code(self, code: Tensor, like: Shape) -> Shape:
        return _placed(self.autoencoder.draw(code), like, _AS_DRAWN)


def _placed(drawn: Shape, like: Shape, fit: np.ndarray) -> Shape:
    return replace(drawn, vertices=like.from_unit_box(drawn.vertices * fit[0] + fit[1]))
