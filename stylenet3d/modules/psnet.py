"""PSNet: a classifier of coloured clouds, and style transfer by optimising a cloud against it."""

import math
import os
from collections.abc import Sequence
from itertools import islice

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F
from torch.optim import Adam, Optimizer
from torchmetrics import MeanMetric

from stylenet3d import ops
from stylenet3d.datamodules import data_of
from stylenet3d.errors import InputError
from stylenet3d.geometry import Shape, ShapeLike, as_shape
from stylenet3d.geometry.colours import colours_of_samples, has_colours, is_picture, read_pixels
from stylenet3d.geometry.looks import as_colours
from stylenet3d.geometry.shape import with_vertex_looks
from stylenet3d.geometry.voxels import DrawnCloud
from stylenet3d.modules.training import TrainedModule
from stylenet3d.networks.psnet import Branch, TwoBranchClassifier

_POINTS = 4096
_DECAY, _SAMPLES_A_DECAY, _LEAST_RATE = 0.8, 100_000, 1e-5
_POINT_RATE, _SETTLED = 1e-3, 1e-7


class PSNetModule(TrainedModule):
    """PSNet. Training fits its classifier, on batches (classes, B, N, 6). The defaults are as published.

    Args:
        classes: The most classes that the data may have.
        widths: Each branch's pointwise layers.
        head_widths: The hidden layers after the branches join.
        dropout: Their dropout rate.
        learning_rate: Adam's rate, which falls by a fifth after every 100,000 clouds.
    """

    def __init__(
        self,
        classes: int = 16,
        widths: tuple[int, ...] = (32, 128, 256, 1024),
        head_widths: tuple[int, ...] = (1024, 512, 128),
        dropout: float = 0.3,
        learning_rate: float = 0.01,
    ) -> None:
        super().__init__()
        self.save_hyperparameters(logger=False)
        self.classifier = TwoBranchClassifier(widths, head_widths, classes, dropout)
        self.accuracy = MeanMetric()

    def setup(self, stage: str) -> None:
        super().setup(stage)
        if (data := data_of(self.trainer)).surface_sampler.extra != "colours":
            raise InputError("PSNet's classifier needs coloured clouds: use --data ClassesDataModule")
        if len(data.domains) > self.hparams["classes"]:
            raise InputError(f"the data has {len(data.domains)} classes: give --model.classes {len(data.domains)}")

    def configure_optimizers(self) -> list[Optimizer]:
        return [Adam([{"params": self.parameters(), "peak_lr": self.hparams["learning_rate"]}], fused=True)]

    def forward(self, clouds: Tensor) -> Tensor:
        """Logits (B, classes) for clouds (B, N, 6), whose colours are from 0 to 1."""
        return self.classifier(ops.in_unit_box(clouds[..., :3]), 2 * clouds[..., 3:] - 1)

    def training_step(self, batch: Tensor, batch_idx: int) -> None:
        clouds = batch.flatten(0, 1)
        loss = F.cross_entropy(self(clouds), torch.arange(len(clouds), device=self.device) // batch.shape[1])
        decays = self.global_step * len(clouds) * self.trainer.world_size // _SAMPLES_A_DECAY
        self._update(0, loss, max(_DECAY**decays, _LEAST_RATE / self.hparams["learning_rate"]), ends_step=True)
        self._record({"classification": loss})

    def validation_step(self, batch: tuple[int, Tensor], batch_idx: int) -> None:
        if len(clouds := batch[1]):  # a rank's share of the last batch may be empty
            self.accuracy.update(self(clouds).argmax(1) == batch[0])

    def on_validation_epoch_end(self) -> None:
        self.log("val/accuracy", self.accuracy.compute(), prog_bar=True, sync_dist=True)
        self.accuracy.reset()

    def transfer(
        self,
        content: ShapeLike,
        style: ShapeLike,
        geometry_weight: float = 10.0,
        colour_weight: float = 100.0,
        layers: Sequence[int] = (1,),
        steps: int = 2000,
        from_noise: bool = False,
    ) -> Shape:
        """A cloud like `content`, in its coordinates, with proportions and colours nearer to those of `style`.

        Args:
            content: A mesh, of which 4,096 points are taken, or a cloud, which keeps all its points in their order.
            style: A shape that stands as the content does, or a picture's file, which gives colours only.
            geometry_weight: Weight of the style's positions against the content's; 0 leaves them.
            colour_weight: The same for colours. They are left too if the style has none.
            layers: The classifier's layers that are compared, counted from 1.
            steps: The most steps of each optimisation.
            from_noise: Start from noise, and not from the content.
        """
        if not (0 <= geometry_weight < math.inf and 0 <= colour_weight < math.inf):
            raise InputError(f"the weights ({geometry_weight} and {colour_weight}) must be 0 or more")
        if not layers or not set(layers) <= set(range(1, len(self.hparams["widths"]) + 1)):
            raise InputError(f"layers ({layers}) must be from 1 to {len(self.hparams['widths'])}")
        shape = as_shape(content)
        positions, colours = _values(shape, whole=True)
        if isinstance(style, str | os.PathLike) and is_picture(style):
            style_positions, style_colours = None, 2 * read_pixels(style, _POINTS) - 1
        else:
            style_positions, style_colours = _values(example := as_shape(style), whole=False)
            colour_weight *= has_colours(example)

        with self._inference():
            options = layers, steps, from_noise
            if geometry_weight and style_positions is not None:
                positions = self._restyled(
                    self.classifier.geometry, positions, style_positions, geometry_weight, *options
                )
            if colour_weight:
                colours = self._restyled(self.classifier.colour, colours, style_colours, colour_weight, *options)
        shown = as_colours((colours.clip(-1, 1) + 1) / 2) if colour_weight or has_colours(shape) else None
        cloud = with_vertex_looks(shape.from_unit_box(positions), None, colours=shown)
        return DrawnCloud(cloud.vertices, None, cloud.looks)

    def _restyled(
        self,
        branch: Branch,
        content: np.ndarray,
        style: np.ndarray,
        weight: float,
        layers: Sequence[int],
        steps: int,
        from_noise: bool,
    ) -> np.ndarray:
        """Values (N, 3) whose activations are near those of `content` (N, 3), with Gram matrices near `style`'s."""

        def features(values: Tensor) -> list[Tensor]:
            found = list(islice(branch.activations(values[None]), max(layers)))
            return [found[layer - 1].squeeze(0) for layer in layers]

        everything, example = (torch.from_numpy(x).to(self.device, torch.float32) for x in (content, style))
        random = torch.Generator().manual_seed(0)
        start = everything[torch.randperm(len(content), generator=random)[:_POINTS].sort().values]
        targets = list(zip(features(start), map(_gram, features(example)), strict=True))
        noise = torch.nn.init.trunc_normal_(torch.empty(start.shape), std=0.5, a=-1, b=1, generator=random)
        values = (noise.to(self.device) if from_noise else start.clone()).requires_grad_()
        optimiser, last = Adam([values], _POINT_RATE, fused=True), math.inf
        with torch.enable_grad():
            for _ in range(steps):
                pairs = zip(features(values), targets, strict=True)
                terms = [F.mse_loss(x, own) + weight * (_gram(x) - gram).square().sum() for x, (own, gram) in pairs]
                (loss := torch.stack(terms).sum() / 2).backward(inputs=[values])
                optimiser.step()
                optimiser.zero_grad()
                if abs(last - (last := loss.item())) < _SETTLED:
                    break
        # In a larger cloud, the other points move as the nearest of the optimised ones does.
        moves = values.detach() - start
        moves = moves if len(start) == len(content) else moves[ops.nearest_neighbours(everything[None], start[None])[0]]
        return content + moves.cpu().numpy()


def _values(shape: Shape, whole: bool) -> tuple[np.ndarray, np.ndarray]:
    """Positions and colours (N, 3), as the classifier reads them, of a sample or of a `whole` cloud."""
    if shape.faces is None and (whole or len(shape.vertices) <= _POINTS):
        points, elements = shape.vertices, np.arange(len(shape.vertices))
    else:
        points, elements = shape.sample_elements(_POINTS)
    return shape.to_unit_box(points), 2 * colours_of_samples(shape, points, elements) - 1


def _gram(features: Tensor) -> Tensor:
    return features.T @ features / features.numel()
