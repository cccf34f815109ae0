"""LOGAN."""

from functools import partial

import torch
from torch import Tensor, nn

from stylenet3d.modules.autoencoders import CloudAutoencoder, CloudLoss, Matching
from stylenet3d.modules.two_stage import TwoStageTranslator
from stylenet3d.networks.layers import Linear, mlp
from stylenet3d.networks.multiscale import Scales, logan_encoder
from stylenet3d.networks.translators import Translators, logan_translator


class LOGANModule(TwoStageTranslator[CloudAutoencoder]):
    """LOGAN: an overcomplete autoencoder of clouds, then translators in its frozen space. Defaults are as published.

    Args:
        code_size: Size of the code, of which each level of the encoder gives an equal part.
        centres: The centres of each level.
        radii: The radius of their balls, for a shape whose bounding box has a diagonal of 1.
        encoder_widths: Each level's features.
        neighbours: Points in a ball.
        encoder_points: The points of a cloud that the encoder reads.
        point_octaves: Give the encoder each point's position too, with this many octaves of sines. Not in the paper.
        decoder_widths: The decoder's hidden layers.
        output_points: Points in a result.
        matching: How EMD matches points: by the papers' approximation, or by an auction, which is quicker on a CPU.
        emd_points: The most points of a cloud that EMD matches; null is all.
        chamfer_weight: Weight of the unsquared Chamfer distance beside EMD. Not in the paper.
        part_weight: Weight of the error of drawing a shape from each part of its code alone.
        parts_drawn: How many of the parts, chosen at random, stand for them all in a step; null is all.
        gan_width: Width of the translators and the critics.
        dropout: Their dropout rate.
        residual_translators: Add a translator's output to its input, with no batch norm in the GAN. Not in the paper.
        feature_weight: Weight of the change to a code that is in the target domain already.
        cycle_weight: Weight of the change to a code after translating there and back.
        penalty_weight: Weight of the critics' gradient penalty.
        most_stretch: Fit each translation over its input, by moving it and by scaling each axis by up to this share.
            Use 0 if proportions are the style. Not in the paper.
        autoencoder_share: The share of the run that trains the autoencoder. The rest trains the GAN.
        code_batch_size: Codes of each domain in an update of the GAN, over all devices.
        critic_updates: Updates of the critics for each of the translators.
        learning_rate: Adam's rate for the autoencoder.
        translator_learning_rate: Adam's rate for the translators.
        critic_learning_rate: Adam's rate for the critics.
        autoencoder_betas: Adam's decay rates for the autoencoder.
        betas: Those for the GAN.
        halvings: Shares of the GAN's stage at which its rates halve; with null, each stage follows half a cosine.
    """

    def __init__(
        self,
        code_size: int = 256,
        centres: tuple[int, ...] = (512, 256, 128, 32),
        radii: tuple[float, ...] = (0.1, 0.2, 0.3, 0.4),
        encoder_widths: tuple[int, ...] = (128, 256, 256, 256),
        neighbours: int = 64,
        encoder_points: int = 2048,
        point_octaves: int | None = None,
        decoder_widths: tuple[int, ...] = (256, 512, 1024),
        output_points: int = 2048,
        matching: Matching = "papers",
        emd_points: int | None = None,
        chamfer_weight: float = 0.0,
        part_weight: float = 0.1,
        parts_drawn: int | None = None,
        gan_width: int = 256,
        dropout: float = 0.1,
        residual_translators: bool = False,
        feature_weight: float = 20.0,
        cycle_weight: float = 20.0,
        penalty_weight: float = 10.0,
        most_stretch: float = 0.0,
        autoencoder_share: float = 400 / 438,
        code_batch_size: int = 128,
        critic_updates: int = 2,
        learning_rate: float = 5e-4,
        translator_learning_rate: float = 2e-3,
        critic_learning_rate: float = 2e-3,
        autoencoder_betas: tuple[float, float] = (0.9, 0.999),
        betas: tuple[float, float] = (0.5, 0.999),
        halvings: tuple[float, ...] | None = (100 / 600, 200 / 600),
    ) -> None:
        scales = Scales(centres, radii, encoder_widths, neighbours, code_size, point_octaves, encoder_points)
        decoder = mlp([code_size, *decoder_widths, 3 * output_points]).append(nn.Unflatten(1, (-1, 3)))
        for layer in decoder:
            if isinstance(layer, Linear):
                nn.init.xavier_uniform_(layer.weight)
                nn.init.zeros_(layer.bias)
        loss, norm = CloudLoss(matching, emd_points, chamfer_weight), not residual_translators
        super().__init__(
            CloudAutoencoder(logan_encoder(scales), decoder, encoder_points, loss),
            Translators(partial(logan_translator, code_size, gan_width, norm, dropout), residual_translators),
            partial(mlp, [code_size, *[gan_width] * 3, 1], norm=norm, dropout=dropout),
        )
        self.save_hyperparameters(logger=False)

    def _autoencoder_terms(self, codes: Tensor, batch: Tensor, progress: float) -> dict[str, Tensor]:
        terms = super()._autoencoder_terms(codes, batch, progress)
        if self.hparams["part_weight"]:
            parts = len(self.hparams["centres"])
            owners = torch.arange(codes.shape[1], device=self.device) // (codes.shape[1] // parts)
            drawn = torch.randperm(parts)[: self.hparams["parts_drawn"]].tolist()
            errors = [self.autoencoder.error(codes * (owners == part), batch) for part in drawn]
            terms["part"] = parts * torch.stack(errors).mean()
        return terms
