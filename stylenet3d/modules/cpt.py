"""CPT: characteristic-preserving translation."""

from functools import partial
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional as F

from stylenet3d.errors import InputError
from stylenet3d.modules import losses
from stylenet3d.modules.autoencoders import CloudAutoencoder, CloudLoss, Matching, some_points
from stylenet3d.modules.latent import AUTOENCODER, CRITICS, TRANSLATORS, LatentTranslator
from stylenet3d.networks.multiscale import Scales, cpt_encoder
from stylenet3d.networks.translators import PrefixTranslator, Translators
from stylenet3d.networks.tree import TreeGenerator
from stylenet3d.networks.wasserstein import CloudCritic
from stylenet3d.ops.ranks import mean_over_ranks


class CPTModule(LatentTranslator[CloudAutoencoder]):
    """CPT: a translation keeps a shape's offset from the centre of its domain's codes. Defaults are as published.

    Args:
        code_size: Size of the code, of which each level of the encoder gives an equal part.
        centres: The centres of each level.
        radii: The radius of their balls, for a shape whose bounding box has a diagonal of 1.
        encoder_widths: Each level's features.
        neighbours: Points in a ball, besides its centre.
        encoder_points: The points of a cloud that the encoder and the critic read.
        point_octaves: Give the encoder each point's position too, with this many octaves of sines. Not in the paper.
        multiscale: Whether each level gives a part of the code. If not, it all comes from the last.
        degrees: The children of a node at each depth of the generator. Their product is the points in a result.
        generator_widths: The features of a node at each depth between the root and the points.
        support: How many times wider than a node the generator's loop terms are.
        adain: Whether the code scales and shifts each node.
        matching: How EMD matches points: by the papers' approximation, or by an auction, which is quicker on a CPU.
        emd_points: The most points of a cloud that EMD matches; null is all.
        chamfer_weight: Weight of the unsquared Chamfer distance beside EMD. Not in the paper.
        swapped_share: The share of shapes that must be drawn with the fine half of another's code. It puts a shape's
            structure in the coarse half, as mixing needs. Not in the paper.
        sub_translators: Whether each part of the code has a translator of its own, or one serves the whole code.
        translator_width: Their width.
        residual_translators: Add a translator's output to its input, and use no batch norm in it. Not in the paper.
        critic_width: The channels that the critic pools.
        reconstruction_weight: Weight of the autoencoder's error.
        round_trip_weight: Weight of its error on a code that has been translated there and back.
        adversarial_weight: Weight of the critic's verdict on translations.
        cycle_weight: Weight of the change to a code after translating there and back.
        feature_weight: Weight of the change to a code that is in the target domain already.
        centre_weight: Weight of the distance from a batch's mean translation to the target's centre.
        characteristic_weight: Weight of the change in a code's offset from its domain's centre: the cp loss.
        penalty_weight: Weight of the critic's gradient penalty.
        centre_memory: The steps over which a domain's centre is averaged; null is an epoch.
        most_stretch: Fit each translation over its input, by moving it and by scaling each axis by up to this share.
            Use 0 if proportions are the style. Not in the paper.
        autoencoder_share: The share of the run, at its start, in which the autoencoder trains alone.
        alternate: Whether it goes on learning beside the translators after that.
        critic_updates: Updates of the critic in a step.
        translator_updates: Updates of the translators in a step.
        learning_rate: Adam's rate for the autoencoder.
        translator_learning_rate: Adam's rate for the translators.
        critic_learning_rate: Adam's rate for the critic.
        betas: Adam's decay rates.
        halvings: Shares of a stage at which the rates halve; null follows half a cosine to zero.
    """

    def __init__(
        self,
        code_size: int = 256,
        centres: tuple[int, ...] = (512, 256, 128, 64),
        radii: tuple[float, ...] = (0.1, 0.2, 0.3, 0.4),
        encoder_widths: tuple[int, ...] = (128, 256, 256, 256),
        neighbours: int = 64,
        encoder_points: int = 2048,
        point_octaves: int | None = None,
        multiscale: bool = True,
        degrees: tuple[int, ...] = (2, 2, 2, 2, 2, 4, 16),
        generator_widths: tuple[int, ...] = (512, 256, 256, 128, 128, 64),
        support: int = 10,
        adain: bool = True,
        matching: Matching = "papers",
        emd_points: int | None = None,
        chamfer_weight: float = 0.0,
        swapped_share: float = 0.0,
        sub_translators: bool = True,
        translator_width: int = 256,
        residual_translators: bool = False,
        critic_width: int = 512,
        reconstruction_weight: float = 10.0,
        round_trip_weight: float = 1.0,
        adversarial_weight: float = 1.0,
        cycle_weight: float = 10.0,
        feature_weight: float = 10.0,
        centre_weight: float = 5.0,
        characteristic_weight: float = 5.0,
        penalty_weight: float = 10.0,
        centre_memory: int | None = None,
        most_stretch: float = 0.0,
        autoencoder_share: float = 0.0,
        alternate: bool = True,
        critic_updates: int = 2,
        translator_updates: int = 1,
        learning_rate: float = 4e-4,
        translator_learning_rate: float = 2e-3,
        critic_learning_rate: float = 1.6e-3,
        betas: tuple[float, float] = (0.0, 0.99),
        halvings: tuple[float, ...] | None = (100 / 400, 200 / 400),
    ) -> None:
        if len(degrees) != len(generator_widths) + 1:
            raise InputError("model.degrees needs one value more than model.generator_widths")
        if translator_updates < 1:
            raise InputError("model.translator_updates must be 1 or more")
        scales = Scales(centres, radii, encoder_widths, neighbours, code_size, point_octaves, encoder_points)
        generator = TreeGenerator([code_size, *generator_widths], degrees, support, adain)
        loss, parts = CloudLoss(matching, emd_points, chamfer_weight), len(centres) if sub_translators else 1
        translator = partial(PrefixTranslator, code_size, parts, translator_width, norm=not residual_translators)
        super().__init__(
            CloudAutoencoder(cpt_encoder(scales, multiscale), generator, encoder_points, loss),
            Translators(translator, residual_translators),
            CloudCritic(critic_width),
        )
        self.save_hyperparameters(logger=False)
        self._recent_means = torch.zeros(0, 2, code_size)  # a row a step; its length depends on the data

    @property
    def can_mix(self) -> bool:
        return self.hparams["multiscale"]

    def _train_autoencoder(self, batch: Tensor, progress: float) -> dict[str, Tensor]:
        terms = {"reconstruction": self._reconstruction(self.autoencoder.encode(batch), batch)}
        rate = 1.0 if self.hparams["alternate"] else self._rate(progress)
        self._update(AUTOENCODER, self._weighted(terms), rate, ends_step=True)
        return terms

    def _train_translators(self, batch: Tensor, rate: float) -> dict[str, Tensor]:
        shapes = batch.flatten(0, 1)
        if self.hparams["alternate"]:
            learning = self.autoencoder.encode(shapes).unflatten(0, (2, -1))
            codes = learning.detach()
            centres = self._centres_with(codes)
        else:
            codes, centres = self._frozen_encoding(batch), mean_over_ranks(self.frozen_codes().mean(1))

        logged = self._train_critic(codes, self.autoencoder.clouds(shapes), rate)
        if self.hparams["alternate"]:
            logged |= self._reshape_codes(learning, shapes, rate)

        for left in range(self.hparams["translator_updates"], 0, -1):
            logged |= (terms := self._translator_terms(codes, centres))
            self._update(TRANSLATORS, 2 * self._weighted(terms), rate, ends_step=left == 1)
        return logged

    def _translator_terms(self, codes: Tensor, centres: Tensor) -> dict[str, Tensor]:
        """Each is half of the paper's term, for `codes` (2, B, Z) of domains with these `centres` (2, Z)."""
        fake, terms = losses.translate_with_losses(self.translators, codes, _fine_biased_distance)
        terms["centre"] = F.smooth_l1_loss(mean_over_ranks(fake.mean(1)), centres)
        terms["characteristic"] = F.smooth_l1_loss(fake - centres[:, None], (codes - centres[:, None]).flip(0))
        score, domain_error = self._judge(self._clouds_to_judge(fake))
        return terms | {"adversarial": (domain_error - score) / 2}  # the paper adds the others over the directions

    def _train_critic(self, codes: Tensor, clouds: Tensor, rate: float) -> dict[str, Tensor]:
        with torch.no_grad():
            fake = self._clouds_to_judge(self.translators.across(codes, codes))
        real, terms = clouds[:, : fake.shape[1]], {}
        for _ in range(self.hparams["critic_updates"]):
            (fake_score, fake_error), (real_score, real_error) = self._judge(fake), self._judge(real)
            penalty = losses.gradient_penalty(lambda x: self.critics(x[0])[0], real[None], fake[None])
            terms = {"critic": fake_score - real_score, "domain": fake_error + real_error, "penalty": penalty}
            self._update(CRITICS, self._weighted(terms), rate)
        return terms

    def _reshape_codes(self, codes: Tensor, shapes: Tensor, rate: float) -> dict[str, Tensor]:
        """Update the autoencoder, with a term that passes through the translators."""
        terms = {"reconstruction": self._reconstruction(codes.flatten(0, 1), shapes)}
        if self.hparams["round_trip_weight"]:
            returned = self.translators.across(self.translators.across(codes, codes), codes)
            terms["round_trip"] = self.autoencoder.error(returned.flatten(0, 1), shapes)
        self._update(AUTOENCODER, self._weighted(terms), rate)
        return terms

    def _reconstruction(self, codes: Tensor, shapes: Tensor) -> Tensor:
        """The autoencoder's error on `codes` (2 * B, Z)."""
        if self.hparams["swapped_share"]:
            fine, coarse = codes.chunk(2, dim=1)
            is_swapped = torch.rand(len(codes), 1, device=self.device) < self.hparams["swapped_share"]
            strangers = fine.detach()[torch.randperm(len(codes), device=self.device)]
            codes = torch.cat([torch.where(is_swapped, strangers, fine), coarse], dim=1)
        return self.autoencoder.error(codes, shapes)

    def _clouds_to_judge(self, codes: Tensor) -> Tensor:
        """Clouds (2 * B, N, 3) from codes (2, B, Z)."""
        return some_points(self.autoencoder.decode(codes.flatten(0, 1)), self.hparams["encoder_points"])

    def _judge(self, clouds: Tensor) -> tuple[Tensor, Tensor]:
        """The mean score of clouds (2 * B, N, 3), and the error in naming the domain of each half."""
        scores, logits = self.critics(clouds)
        domains = torch.arange(len(clouds), device=self.device) // (len(clouds) // 2)
        return scores.mean(), F.cross_entropy(logits, domains)

    def _centres_with(self, codes: Tensor) -> Tensor:
        """Remember codes (2, B, Z), and give the mean (2, Z) of the recent ones."""
        memory = self.hparams["centre_memory"] or int(self.trainer.num_training_batches)
        self._recent_means = torch.cat([self._recent_means, mean_over_ranks(codes.mean(1))[None]])[-memory:]
        return self._recent_means.mean(0)

    def on_train_start(self) -> None:
        self._recent_means = self._recent_means.to(self.device)

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        super().on_save_checkpoint(checkpoint)
        checkpoint["stylenet3d"]["recent_means"] = self._recent_means.cpu()

    def on_load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        super().on_load_checkpoint(checkpoint)
        self._recent_means = checkpoint["stylenet3d"]["recent_means"]


def _fine_biased_distance(x: Tensor, y: Tensor) -> Tensor:
    """Smooth L1 between codes (..., Z), with half as much again on their fine halves."""
    half = x.shape[-1] // 2
    return F.smooth_l1_loss(x, y) + 0.5 * F.smooth_l1_loss(x[..., :half], y[..., :half])
