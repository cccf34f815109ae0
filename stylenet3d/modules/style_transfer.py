"""3DSNet."""

from typing import Any, Literal

import numpy as np
import torch
from torch import Tensor, nn
from torch.optim import Adam, Optimizer
from torchmetrics import MeanMetric

from stylenet3d.errors import InputError
from stylenet3d.geometry import Shape
from stylenet3d.metrics import ChamferDistance, chamfer_distance
from stylenet3d.modules import losses
from stylenet3d.modules.coded import CodedTranslator, encoder_samples
from stylenet3d.networks.critics import Critics
from stylenet3d.networks.decoders import DECODERS, DecoderSizes, MeshFlow
from stylenet3d.networks.generator import Generator
from stylenet3d.networks.layers import dropout_mlp
from stylenet3d.networks.pointnet import Norms, PointNet
from stylenet3d.ops.ranks import mean_over_ranks

_STYLE_MOMENTUM = 0.02
_WIDEST_GAP, _MOST_FLOW_STEPS = 0.001, 32


class StyleTransferModule(CodedTranslator):
    """3DSNet: a shape is decoded from one shape's content code and another's style code.

    The defaults are the published AtlasNet model. A training batch is (2, B, N, 3): B clouds of each domain.

    Args:
        decoder: atlasnet, meshflow or lean.
        content_size: Size of the content code.
        style_size: Size of the style code.
        decoder_width: Width of the decoder's hidden layers.
        parts: AtlasNet's patches, or the lean decoder's boxes.
        sphere_subdivisions: Subdivisions of MeshFlow's icosphere in training; meshes have one more.
        flow_steps: Runge-Kutta steps in each of MeshFlow's six ODEs. They double whenever validation finds that twice
            as many would move the vertices by over 0.1% of a shape's size.
        flow_order: Their order, which is also how often each evaluates the velocity.
        mapping_width: Width of the mappings from a style code to the decoder's scales and shifts.
        critic_size: Size of the critics' PointNet code; their own layers are half as wide.
        shared_critic: Whether the two critics share one PointNet.
        point_width: Channels of each PointNet's second pointwise layer.
        point_octaves: Octaves of sinusoidal position features that the PointNets read.
        encoder_norms: `batch` is batch norm on every layer. `pooled` has it after the max-pool alone, which is far
            quicker, and `layer` has layer norm there.
        critic_norms: The same for the critics. A generator can blind batch norm with one wild shape in a batch.
        encoder_points: The most points of a cloud that a PointNet reads. Only the reconstruction loss uses more.
        dropout: Dropout rate in the mappings and the critics.
        reconstruction_weight: Weight of the Chamfer distance from a reconstruction to its input.
        adversarial_weight: Weight of the least-squares GAN loss; 0 leaves the critics out.
        cycle_weight: Weight of the Chamfer distance after translating there and back.
        multimodal: 3DSNet-M: also translate with styles from a Gaussian prior, and read both codes back.
        content_weight: Weight of the error in the content code that is read back, if multimodal.
        style_weight: Weight of the error in the style code that is read back, if multimodal.
        least_change_weight: Weight of the share of points that a translation changes. Not in the paper.
        unsquared_weight: Weight of plain distances beside the squared ones in both Chamfer terms. Not in the paper.
        detach_cycle: Train only the way back on the cycle loss, so that translations cannot hide clues for it.
        critic_on_reconstructions: Give the critics reconstructions as real samples, so that they judge the style
            and not the decoder's blur.
        proportion_slack: Hide differences of width, height and depth up to this share from the critics, so that a
            translation keeps its input's proportions. Not in the paper.
        learning_rate: Adam's rate for the generator.
        critic_learning_rate: Adam's rate for the critics.
        betas: Adam's decay rates.
        milestones: Shares of the run at which both rates fall to a tenth; null follows half a cosine to zero.
    """

    typical_styles: Tensor

    def __init__(
        self,
        decoder: str = "atlasnet",
        content_size: int = 1024,
        style_size: int = 512,
        decoder_width: int = 512,
        parts: int = 25,
        sphere_subdivisions: int = 3,
        flow_steps: int = 2,
        flow_order: Literal[2, 4] = 4,
        mapping_width: int = 512,
        critic_size: int = 1024,
        shared_critic: bool = True,
        point_width: int = 128,
        point_octaves: int = 0,
        encoder_norms: Norms = "batch",
        critic_norms: Norms = "batch",
        encoder_points: int = 2500,
        dropout: float = 0.3,
        reconstruction_weight: float = 1.0,
        adversarial_weight: float = 0.1,
        cycle_weight: float = 1.0,
        multimodal: bool = False,
        content_weight: float = 0.1,
        style_weight: float = 0.1,
        least_change_weight: float = 0.0,
        unsquared_weight: float = 0.0,
        detach_cycle: bool = False,
        critic_on_reconstructions: bool = False,
        proportion_slack: float = 0.0,
        learning_rate: float = 1e-3,
        critic_learning_rate: float = 4e-3,
        betas: tuple[float, float] = (0.9, 0.999),
        milestones: tuple[float, ...] | None = (120 / 180, 140 / 180, 145 / 180),
    ) -> None:
        super().__init__()
        self.save_hyperparameters(logger=False)
        if decoder not in DECODERS:
            raise InputError(f"unknown decoder {decoder!r}: choose from {', '.join(DECODERS)}")

        def pointnet(size: int, norms: Norms, rectified: bool = True) -> nn.Module:
            return PointNet(size, point_width, point_octaves, norms, rectified)

        network = DECODERS[decoder](
            DecoderSizes(content_size, decoder_width, parts, sphere_subdivisions, flow_steps, flow_order)
        )
        self.generator = Generator(
            pointnet(content_size, encoder_norms),
            [pointnet(style_size, encoder_norms, rectified=not multimodal) for _ in range(2)],
            [dropout_mlp(style_size, mapping_width, network.modulation_size, dropout) for _ in range(2)],
            network,
            encoder_points,
        )
        self.critics: Critics | None = None
        if adversarial_weight:
            trunks = [pointnet(critic_size, critic_norms) for _ in range(1 if shared_critic else 2)]
            self.critics = Critics(trunks, critic_size, critic_size // 2, dropout, proportion_slack)
        self.register_buffer("typical_styles", torch.zeros(2, style_size))
        self.validation_errors = nn.ModuleList(ChamferDistance() for _ in range(2))
        self.flow_gap = MeanMetric()

    def configure_optimizers(self) -> list[Optimizer]:
        trained = (self.generator, "learning_rate"), (self.critics, "critic_learning_rate")
        return [
            Adam([{"params": net.parameters(), "peak_lr": self.hparams[rate]}], betas=self.hparams["betas"], fused=True)
            for net, rate in trained
            if net is not None
        ]

    def training_step(self, batch: Tensor, batch_idx: int) -> None:
        clouds = batch[..., :3]
        styles = self.generator.styles(clouds)
        momentum = max(_STYLE_MOMENTUM, 1 / (1 + self.global_step))
        self.typical_styles.lerp_(mean_over_ranks(styles.detach().float().mean(1)), momentum)
        terms = self._losses(clouds, styles)
        # Terms are means over the two domains, which the paper adds. Only the critics' own term has no weight.
        self._descend(2 * self._weighted(terms), terms, self.hparams["milestones"])

    def _losses(self, clouds: Tensor, styles: Tensor) -> dict[str, Tensor]:
        """The terms in use, by name, for `clouds` (2, B, N, 3) with `styles` (2, B, S)."""
        options, batch = self.hparams, clouds.shape[1]
        translates = any(options[f"{name}_weight"] for name in ("adversarial", "cycle", "least_change"))
        targets = [styles] * translates + [torch.randn_like(styles)] * options["multimodal"]
        made = self.generator(clouds, styles, targets)

        terms = {"reconstruction": losses.chamfer_loss(made.reconstructed, clouds, options["unsquared_weight"])}
        seen, translated = (x[:, :, : options["encoder_points"]] for x in (clouds, made.translated))
        if options["cycle_weight"]:
            there = translated[:, :batch]
            back = self.generator.cycle(there.detach() if options["detach_cycle"] else there, made.modulation)
            terms["cycle"] = losses.chamfer_loss(back, seen, options["unsquared_weight"])
        if options["multimodal"]:
            content, style = self.generator.read_back(translated[:, -batch:])
            terms["content"], terms["style"] = (
                losses.code_loss(content, made.content),
                losses.code_loss(style, targets[-1]),
            )
        if options["least_change_weight"]:
            terms["least_change"] = losses.least_change_loss(translated, seen.repeat(1, len(targets), 1, 1))
        if self.critics is not None:
            real = made.reconstructed.detach()[:, :, : seen.shape[2]] if options["critic_on_reconstructions"] else seen
            terms["adversarial"], terms["critic"] = self._contest(self.critics, real, translated.flip(0))
        return terms

    def _contest(self, critics: Critics, real: Tensor, fake: Tensor) -> tuple[Tensor, Tensor]:
        """The generator's and the critics' loss on clouds (2, B, N, 3). Each has gradients for its own side only.

        The critics' weights do not change between the generator's update and theirs, so one pass serves both. Real
        and fake share that pass, or else batch norm would hide how they differ.
        """
        judged = fake.detach().requires_grad_()
        real_scores, fake_scores = critics(torch.cat([real, judged], dim=1)).tensor_split([real.shape[1]], dim=1)
        adversarial = losses.adversarial_loss(fake_scores)
        (slope,) = torch.autograd.grad(adversarial, judged, retain_graph=True)
        through_fake = (slope * (fake - fake.detach())).sum()  # zero, with the gradient `slope`
        return adversarial.detach() + through_fake, losses.critic_loss(real_scores, fake_scores)

    def validation_step(self, batch: tuple[int, Tensor], batch_idx: int) -> None:
        domain, clouds = batch
        if len(clouds):  # a rank's share of the last batch may be empty
            modulation = self.generator.mappings[domain](
                self.generator.style_encoders[domain](clouds[:, : self.generator.encoder_points])
            )
            content, decoder = self.generator.content(clouds), self.generator.decoder
            self.validation_errors[domain](decoder(content, modulation, clouds.shape[1]), clouds)
            if isinstance(decoder, MeshFlow):  # a few shapes of each batch, since this takes three float32 passes
                self.flow_gap.update(decoder.integration_gap(content[:2], modulation[:2]))

    def on_validation_epoch_end(self) -> None:
        errors = [error for error in self.validation_errors if isinstance(error, ChamferDistance)]
        self.log("val/reconstruction", torch.stack([error.compute() for error in errors]).mean(), sync_dist=True)
        for error in errors:
            error.reset()
        if isinstance(flow := self.generator.decoder, MeshFlow):
            gap = self.flow_gap.compute()
            self.flow_gap.reset()
            self.log_dict({"val/flow_gap": gap, "val/flow_steps": float(flow.steps)}, sync_dist=True)
            if gap > _WIDEST_GAP and flow.steps < _MOST_FLOW_STEPS:
                flow.steps *= 2

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        super().on_save_checkpoint(checkpoint)
        if isinstance(flow := self.generator.decoder, MeshFlow):
            checkpoint["stylenet3d"]["flow_steps"] = flow.steps

    def on_load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        super().on_load_checkpoint(checkpoint)
        if isinstance(flow := self.generator.decoder, MeshFlow):
            flow.steps = checkpoint["stylenet3d"].get("flow_steps", flow.steps)

    def _encode_content(self, shape: Shape) -> Tensor:
        return self.generator.content(self._samples(shape)).mean(0)

    def _encode_style(self, shape: Shape | None, domain: int) -> Tensor:
        if shape is None:
            return self.typical_styles[domain]
        return self.generator.style_encoders[domain](self._samples(shape)).mean(0)

    def _decode(self, content: Tensor, style: Tensor, domain: int) -> Shape:
        return self._mesh(content, self.generator.mappings[domain](style[None])[0])

    def _mesh(self, content: Tensor, modulation: Tensor) -> Shape:
        vertices, faces = self.generator.decoder.mesh(content[None], modulation[None])
        return Shape(vertices[0].cpu().numpy(), faces.cpu().numpy())

    @property
    def has_style_prior(self) -> bool:
        return self.hparams["multimodal"]

    def _samples(self, shape: Shape) -> Tensor:
        return encoder_samples(shape, self.hparams["encoder_points"], self.device)

    def _shape_code(self, shape: Shape) -> Tensor:
        """The content code and the decoder's modulation, under the domain whose style encoder draws the shape best."""
        content, networks = self._encode_content(shape), self.generator
        modulations = torch.cat([networks.mappings[d](self._encode_style(shape, d)[None]) for d in range(2)])
        drawn = (self._mesh(content, modulation).points for modulation in modulations)
        errors = chamfer_distance(
            torch.tensor(np.array(list(drawn))), torch.tensor(shape.normalised().sample(2048)).expand(2, -1, -1)
        )
        return torch.cat([content, modulations[int(errors.argmin())]])

    def _from_shape_code(self, code: Tensor, like: Shape) -> Shape:
        return self._mesh(*code.tensor_split([self.hparams["content_size"]])).placed_like(like)
