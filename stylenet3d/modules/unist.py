"""UNIST."""

from functools import partial
from itertools import pairwise

from stylenet3d.datamodules.solids import VOXELS
from stylenet3d.errors import InputError
from stylenet3d.modules.two_stage import TwoStageTranslator
from stylenet3d.modules.voxel_autoencoder import VoxelAutoencoder
from stylenet3d.networks.implicit import PositionAwareDecoder, voxel_encoder
from stylenet3d.networks.translators import Translators, grid_translator
from stylenet3d.networks.wasserstein import grid_critic

_PREVIEW = (32,)  # for a run's pictures and scores on a processor, where one fine mesh can take a minute


class UNISTModule(TwoStageTranslator[VoxelAutoencoder]):
    """UNIST: an implicit autoencoder with a grid of codes, and then translators on the grid. Defaults are as published.

    Args:
        code_size: Values at each place of the grid.
        encoder_widths: Channels at the encoder's first resolution, and after each halving. They set the grid's side.
        patch: The side of the blocks of voxels that the encoder's first layer reads as one. Not in the paper.
        fills_grid: Stretch each shape to fill the grid, and its result back. A small grid then sees finer detail,
            and a translation keeps its input's proportions. Not in the paper.
        decoder_widths: The decoder's hidden layers.
        logistic: Learn occupancy by cross-entropy, which finds thin parts sooner. Not in the paper.
        queries: Points of a shape in a step. At the finer resolutions most lie near its surface.
        free_queries: Further points from anywhere, which keep phantom parts out of empty space. Not in the paper.
        finer_from: Shares of the autoencoder's stage at which the points' resolution goes from 16 to 32, and to 64.
        mesh_resolutions: Cells along each axis in meshing: first everywhere, and then ever finer near the surface.
        surface_level: The occupancy at which the surface lies. A lower one keeps thin parts, and adds stray ones.
        translator_width: Channels of the translators.
        critic_widths: Channels of the critics.
        residual_translators: Add a translator's output to its input, and use no batch norm in it. Not in the paper.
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
        betas: Adam's decay rates.
        halvings: Shares of the GAN's stage at which its rates halve; with null, each stage follows half a cosine.
    """

    reads_solids = True

    def __init__(
        self,
        code_size: int = 32,
        encoder_widths: tuple[int, ...] = (16, 32, 64, 128, 256, 512),
        patch: int = 1,
        fills_grid: bool = False,
        decoder_widths: tuple[int, ...] = (1024, 1024, 1024, 512, 256, 128),
        logistic: bool = False,
        queries: int = 4096,
        free_queries: int = 0,
        finer_from: tuple[float, float] = (0.25, 0.5),
        mesh_resolutions: tuple[int, ...] = (64, 256),
        surface_level: float = 0.5,
        translator_width: int = 32,
        critic_widths: tuple[int, ...] = (32, 64, 128, 256),
        residual_translators: bool = False,
        feature_weight: float = 100.0,
        cycle_weight: float = 20.0,
        penalty_weight: float = 10.0,
        most_stretch: float = 0.0,
        autoencoder_share: float = 1200 / 1275,
        code_batch_size: int = 128,
        critic_updates: int = 5,
        learning_rate: float = 5e-5,
        translator_learning_rate: float = 2e-3,
        critic_learning_rate: float = 2e-3,
        betas: tuple[float, float] = (0.5, 0.999),
        halvings: tuple[float, ...] | None = (100 / 4800, 200 / 4800),
    ) -> None:
        if patch < 1 or VOXELS % (patch * 2 ** len(encoder_widths)):
            raise InputError(f"model.patch and model.encoder_widths must take {VOXELS} voxels to a grid of 2 or more")
        if not mesh_resolutions or any(fine % coarse for coarse, fine in pairwise(mesh_resolutions)):
            raise InputError("model.mesh_resolutions must be one or more sizes, each a multiple of the one before")
        side = 2 * VOXELS // (patch * 2 ** len(encoder_widths))
        grid = code_size, side, side, side
        encoder = voxel_encoder(encoder_widths, code_size, patch)
        decoder = PositionAwareDecoder(code_size, decoder_widths, logistic)
        super().__init__(
            VoxelAutoencoder(
                encoder, decoder, grid, fills_grid, queries, free_queries, finer_from, mesh_resolutions, surface_level
            ),
            Translators(
                partial(grid_translator, code_size, translator_width, residual_translators), residual_translators
            ),
            partial(grid_critic, code_size, critic_widths),
        )
        self.save_hyperparameters(logger=False)

    def on_fit_start(self) -> None:
        super().on_fit_start()
        if self.device.type == "cpu" and self.autoencoder.mesh_resolutions[-1] > VOXELS:
            self.autoencoder.mesh_resolutions = _PREVIEW

    def on_fit_end(self) -> None:
        self.autoencoder.mesh_resolutions = self.hparams["mesh_resolutions"]
