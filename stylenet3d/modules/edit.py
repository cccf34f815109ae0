"""Editing the user's own shape."""

import copy
from dataclasses import asdict
from functools import partial
from typing import Any, Literal

import numpy as np
import torch
from pytorch_lightning.utilities import rank_zero_only
from torch import Tensor, nn
from torch.optim import Adam, Optimizer
from torch.optim.swa_utils import get_ema_multi_avg_fn

from stylenet3d.datamodules import data_of
from stylenet3d.editing.morph import Morph, fit_morph
from stylenet3d.editing.moving import moved
from stylenet3d.errors import InputError
from stylenet3d.geometry import Shape
from stylenet3d.modules.base import ShapeTranslator
from stylenet3d.modules.coded import clouds_of, draw_styles
from stylenet3d.modules.parts import Body, PartTools
from stylenet3d.networks.editors import Deformer, Remover
from stylenet3d.networks.part_maker import PartMaker
from stylenet3d.networks.segmenter import Segmenter, vote
from stylenet3d.ops.ranks import mean_over_ranks, rank_count

_PROGRESS_MOMENTUM = 0.01
_LEAST_PROGRESS = 0.15  # a remover that does not get this far has found no part
_AVERAGING = 0.997


class EditModule(ShapeTranslator):
    """Changes only what the target domain asks for: it removes and adds a part, or it deforms.

    Training starts with a trial, in which a remover for each domain tries to make its shapes pass for the other's.
    If one gets far enough, it teaches a segmenter where the part is and a part maker what to add. If neither does, the
    model learns a deformation each way.

    Args:
        operation: `auto` holds the trial, unless all shapes are poses of one template mesh, which are morphed.
            `parts` takes the better remover however it fares, and `deform` skips the trial.
        width: Channels of the networks.
        critic_points: The points of a cloud that are edited and judged in training.
        trial_steps: The steps that the trial takes.
        removal_steps: The step at which the remover stops learning, and starts to teach. It finds the part early, and
            later only learns to gnaw at the rest.
        removal_cost: Weight of the share of points that is removed.
        movement_cost: Weight of the squared displacement.
        boxes: The boxes of a drawn part, on each side if parts are symmetric.
        code_size: Size of a part's code.
        divergence_weight: Weight of the code's divergence from the unit Gaussian.
        learning_rate: Adam's rate, which follows half a cosine.
    """

    progress: Tensor

    def __init__(
        self,
        operation: Literal["auto", "parts", "deform"] = "auto",
        width: int = 128,
        critic_points: int = 384,
        trial_steps: int = 400,
        removal_steps: int = 700,
        removal_cost: float = 6.0,
        movement_cost: float = 5.0,
        boxes: int = 2,
        code_size: int = 8,
        divergence_weight: float = 0.0005,
        learning_rate: float = 1.5e-3,
    ) -> None:
        super().__init__()
        self.save_hyperparameters(logger=False)
        # Each list has an editor of each source domain.
        self.removers, self.deformers = (
            nn.ModuleList(kind(width, critic_points) for _ in range(2)) for kind in (Remover, Deformer)
        )
        # Averaged weights are steadier than a GAN's latest ones.
        self.averaged = nn.ModuleDict({"removers": self.removers, "deformers": self.deformers})
        self.averaged = copy.deepcopy(self.averaged).requires_grad_(False)
        self.segmenter, self.maker = Segmenter(width, critic_points), PartMaker(width, code_size, boxes)
        self.register_buffer("progress", torch.zeros(2))
        self.stage = "deforming" if operation == "deform" else "trial"  # or "removing", and then "teaching"
        self.richer = 0  # the domain whose shapes have the part, once the trial is over
        self.morph: Morph | None = None
        self.cloud_points = 1024

    def get_extra_state(self) -> dict[str, Any]:
        morph = self.morph and {name: torch.from_numpy(values) for name, values in asdict(self.morph).items()}
        return {"stage": self.stage, "richer": self.richer, "morph": morph, "cloud_points": self.cloud_points}

    def set_extra_state(self, state: dict[str, Any]) -> None:
        self.stage, self.richer, self.cloud_points = state["stage"], state["richer"], state["cloud_points"]
        self.morph = state["morph"] and Morph(**{name: x.cpu().numpy().copy() for name, x in state["morph"].items()})

    @property
    def plan(self) -> str:
        """What the model does to a shape, in words."""
        if self.deforms:
            return "morph, since all shapes are poses of one template mesh" if self.morph else "deform"
        if self.stage != "teaching":
            return "none, since training has not yet passed model.removal_steps"
        return f"remove a part from {self.domains[self.richer]}, and add it to {self.domains[1 - self.richer]}"

    @property
    def deforms(self) -> bool:
        return self.stage == "deforming"

    @property
    def has_style_prior(self) -> bool:
        return not self.deforms

    def configure_optimizers(self) -> Optimizer:
        groups = [
            {"params": [*self.removers.parameters(), *self.deformers.parameters()], "betas": (0.5, 0.99)},
            {"params": [*self.segmenter.parameters(), *self.maker.parameters()], "betas": (0.9, 0.99)},
        ]
        return Adam([group | {"peak_lr": self.hparams["learning_rate"]} for group in groups], fused=True)

    def on_fit_start(self) -> None:
        super().on_fit_start()
        data = data_of(self.trainer)
        self.cloud_points = data.points
        if self.hparams["operation"] == "auto" and self.stage == "trial":
            self.morph = fit_morph([partial(data.training_shapes, domain) for domain in range(2)])
            self.stage = "deforming" if self.morph else self.stage

    def training_step(self, batch: Tensor, batch_idx: int) -> None:
        """`batch` is (2, B, N, 3), with a fourth value for each point's piece if the data module gives those."""
        if self.morph:  # it has a closed form, so one step is taken only for the run's files
            self.trainer.should_stop = True
        self._advance(batch)
        terms = self._teach(batch) if self.stage == "teaching" else self._contest(batch[..., :3])
        loss = torch.stack([self.hparams.get(f"{name}_weight", 1.0) * term for name, term in terms.items()]).sum()
        if rank_count() > 1:  # DDP expects a gradient for every weight
            loss = loss + 0 * torch.stack([p.flatten()[0] for p in self.parameters() if p.requires_grad]).sum()
        self._descend(loss, terms)

    def _advance(self, batch: Tensor) -> None:
        """Go on to the next stage when its time has come."""
        if self.stage == "trial" and self.global_step >= self.hparams["trial_steps"]:
            has_part = self.hparams["operation"] == "parts" or self.progress.max() > _LEAST_PROGRESS
            self.stage, self.richer = "removing" if has_part else "deforming", int(self.progress.argmax())
        if self.stage == "removing" and self.global_step >= self.hparams["removal_steps"]:
            self.stage = "teaching"
            self.maker.find_symmetry(batch[self.richer, ..., :3], self._labels(batch))

    def _contest(self, clouds: Tensor) -> dict[str, Tensor]:
        kind, cost = ("deformers", "movement_cost") if self.deforms else ("removers", "removal_cost")
        average = get_ema_multi_avg_fn(min(_AVERAGING, self.global_step / (10 + self.global_step)))
        rounds = []
        for source in [self.richer] if self.stage == "removing" else range(2):
            editor = getattr(self, kind)[source]
            average(list(self._averaged(kind, source).parameters()), list(editor.parameters()), None)
            rounds.append(editor.play(clouds[source], clouds[1 - source], self.hparams[cost]))
        if self.stage == "trial":
            self.progress.lerp_(mean_over_ranks(torch.stack([r.progress for r in rounds])), _PROGRESS_MOMENTUM)
        return {name: torch.stack([getattr(r, f"{name}_loss") for r in rounds]).sum() for name in ("editor", "critic")}

    def _teach(self, batch: Tensor) -> dict[str, Tensor]:
        richer, poorer, goes = batch[self.richer, ..., :3], batch[1 - self.richer, ..., :3], self._labels(batch)
        return {"segmenter": self.segmenter.loss(richer, goes, poorer)} | self.maker.losses(richer, goes)

    @torch.no_grad()
    def _labels(self, batch: Tensor) -> Tensor:
        """Which points (B, N) of the richer domain's clouds are its part."""
        clouds, pieces = batch[self.richer, ..., :3], batch[self.richer, ..., 3:].sum(2).long()
        clouds = self.maker.mirror_some(clouds)  # so that the remover's bias to one side averages out
        return vote(1 - self._averaged("removers", self.richer).keep(clouds, clouds), pieces)

    def _averaged(self, kind: str, source: int) -> Any:
        return self.averaged.get_submodule(f"{kind}.{source}")

    def validation_step(self, batch: tuple[int, Tensor], batch_idx: int) -> None:
        """An edit has no loss that could be validated. `val/score` judges its results."""

    @rank_zero_only
    def on_fit_end(self) -> None:
        print(f"Edit: {self.plan}")

    @property
    def _tools(self) -> PartTools:
        return PartTools(self.segmenter, self.maker, self.cloud_points, self.device)

    def _transfer(self, content: Shape, target: int, style: Shape | None, strength: float) -> Shape:
        if self.deforms:
            return self._deform(content, target, strength)
        if self.stage != "teaching":  # nothing has been learned yet
            return content
        tools = self._tools
        if target != self.richer:
            return tools.body(content).shape
        if example := style and tools.split(style):
            return tools.body(content).with_part_of(example)
        return content if tools.split(content) else Body(content, tools).with_drawn_part(None)

    def _deform(self, content: Shape, target: int, strength: float) -> Shape:
        if self.morph:
            steps = self.morph.displacement(content, target)
        else:
            deformer = self._averaged("deformers", 1 - target)
            clouds = clouds_of(content, 4, self.cloud_points, self.device)
            if deformer.is_target(clouds).mean() > 0:
                return content
            points = torch.from_numpy(content.normalised().vertices).to(clouds).split(2**14)
            moves = [deformer.displacement(chunk.expand(len(clouds), -1, -1), clouds).mean(0) for chunk in points]
            steps = torch.cat(moves).cpu().numpy() * content.bounding_ball[1]
        return moved(content, content.vertices + strength * steps) if strength and steps.any() else content

    def _reconstruct(self, content: Shape, domain: int) -> Shape:
        return content

    def _sample(
        self, content: Shape, target: int, style: Shape | None, count: int, seed: int, noise: float | None
    ) -> list[Shape]:
        body = self._tools.body(content)
        if target != self.richer:
            return [body.shape] * count
        return [body.with_drawn_part(code) for code in draw_styles(self._code(style), count, seed, noise)]

    def _walk(self, contents: list[Shape], target: int, styles: list[Shape | None], steps: int) -> list[Shape]:
        if self.deforms or len(contents) > 1 or target != self.richer:
            raise InputError("an editing model keeps its content, so it walks only between two styles of an added part")
        body, (first, last) = self._tools.body(contents[0]), map(self._code, styles)
        return [body.with_drawn_part(first.lerp(last, t)) for t in np.linspace(0, 1, steps).tolist()]

    def _code(self, style: Shape | None) -> Tensor:
        example = self._tools.split(style) if style else None
        return self._tools.code(example) if example else self.progress.new_zeros(self.maker.code_size)
