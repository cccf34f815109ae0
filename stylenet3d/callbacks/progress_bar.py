"""One progress bar for the whole run."""

import math
import sys
from typing import Any

from pytorch_lightning import LightningModule, Trainer
from pytorch_lightning.callbacks import ProgressBar
from tqdm import tqdm

from stylenet3d.progress import planned_steps, share_of_steps, share_of_time


class RunProgressBar(ProgressBar):
    """Shows the time left until the run ends, whether its steps or its `max_time` end it."""

    def __init__(self) -> None:
        super().__init__()
        self.enabled = True
        self.bar = tqdm(disable=True)

    def enable(self) -> None:
        self.enabled = True

    def disable(self) -> None:
        self.enabled = False

    def on_train_start(self, trainer: Trainer, pl_module: LightningModule) -> None:
        self.bar = tqdm(
            total=1,
            initial=_share(trainer),
            disable=not self.enabled,
            bar_format="Training {percentage:3.0f}%|{bar}| {elapsed} spent, {remaining} left{postfix}",
            mininterval=0.5 if sys.stderr.isatty() else 30,  # a log file keeps every update
            maxinterval=60,
            miniters=0,
            smoothing=0.02,
            dynamic_ncols=True,
        )

    def on_train_batch_end(self, trainer: Trainer, *_: Any, **__: Any) -> None:
        planned = planned_steps(trainer)
        status = f"step {trainer.global_step}" + (f"/{planned:.0f}" if math.isfinite(planned) else "")
        metrics = (f"{name} {value:.3g}" for name, value in trainer.progress_bar_metrics.items())
        self.bar.set_postfix_str(", ".join([status, *metrics]), refresh=False)
        self.bar.update(_share(trainer) - self.bar.n)

    def on_train_end(self, trainer: Trainer, pl_module: LightningModule) -> None:
        self.bar.close()

    def on_exception(self, trainer: Trainer, pl_module: LightningModule, exception: BaseException) -> None:
        self.bar.close()


def _share(trainer: Trainer) -> float:
    return min(1.0, max(share_of_steps(trainer), share_of_time(trainer)))
