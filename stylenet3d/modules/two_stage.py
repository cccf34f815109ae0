"""The training of LOGAN and UNIST: first an autoencoder, and then a GAN on its frozen codes."""

from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from stylenet3d.modules import losses
from stylenet3d.modules.autoencoders import Autoencoder
from stylenet3d.modules.latent import AUTOENCODER, CRITICS, TRANSLATORS, LatentTranslator
from stylenet3d.networks.layers import per_domain
from stylenet3d.networks.translators import Translators


class TwoStageTranslator[A: Autoencoder](LatentTranslator[A]):
    """Each domain has a critic, which gives its codes (B, ...) one or more scores (B, S)."""

    critics: nn.ModuleList

    def __init__(self, autoencoder: A, translators: Translators, make_critic: Callable[[], nn.Module]) -> None:
        super().__init__(autoencoder, translators, nn.ModuleList(make_critic() for _ in range(2)))

    def _autoencoder_terms(self, codes: Tensor, batch: Tensor, progress: float) -> dict[str, Tensor]:
        return {"reconstruction": self.autoencoder.error(codes, batch, progress)}

    def _train_autoencoder(self, batch: Tensor, progress: float) -> dict[str, Tensor]:
        terms = self._autoencoder_terms(self.autoencoder.encode(batch), batch, progress)
        rate = 1.0 if self.hparams["halvings"] is not None else self._rate(progress)
        self._update(AUTOENCODER, self._weighted(terms), rate, ends_step=True)
        return terms

    def _train_translators(self, batch: Tensor, rate: float) -> dict[str, Tensor]:
        all_codes, critic_terms = self.frozen_codes(), {}
        with torch.autocast(self.device.type, enabled=False):  # these networks are small, and their losses delicate
            for _ in range(self.hparams["critic_updates"]):
                real = self._draw_from(all_codes)
                with torch.no_grad():
                    fake = self.translators.across(real, real)
                penalty = losses.gradient_penalty(lambda codes: per_domain(self.critics, codes), real, fake)
                critic_terms = {"critic": self._lead(fake, real), "penalty": penalty}
                self._update(CRITICS, 2 * self._weighted(critic_terms), rate)

            real = self._draw_from(all_codes)
            fake, terms = losses.translate_with_losses(self.translators, real, F.l1_loss)
            terms["adversarial"] = -self._lead(fake, real)
            self._update(TRANSLATORS, 2 * self._weighted(terms), rate, ends_step=True)
        return terms | critic_terms

    def _lead(self, fake: Tensor, real: Tensor) -> Tensor:
        """The mean score of `fake` less that of `real`. They share a pass, or batch norm would hide how they differ."""
        fake_scores, real_scores = per_domain(self.critics, torch.cat([fake, real], dim=1)).chunk(2, dim=1)
        return fake_scores.mean() - real_scores.mean()

    def _draw_from(self, codes: Tensor) -> Tensor:
        count = max(2, self.hparams["code_batch_size"] // self.trainer.world_size)
        return codes[:, torch.randint(codes.shape[1], (count,), device=codes.device)]
