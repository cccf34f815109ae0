"""The files from which a run can be used, repeated and resumed."""

import json
from contextlib import nullcontext
from pathlib import Path

import yaml
from pytorch_lightning import Callback, LightningModule, Trainer
from pytorch_lightning.callbacks import Checkpoint
from pytorch_lightning.utilities import rank_zero_only

from stylenet3d.datamodules import data_of
from stylenet3d.files import replacing
from stylenet3d.runs import LAST_CHECKPOINT


class RunRecord(Callback):
    """Writes `config.yaml`, given as text, and `split.json`, and says what is trained and where."""

    def __init__(self, config: str) -> None:
        self.config = config

    @rank_zero_only
    def on_fit_start(self, trainer: Trainer, pl_module: LightningModule) -> None:
        folder, data = Path(trainer.default_root_dir), data_of(trainer)
        split = data.split()
        (folder / "config.yaml").write_text(self.config, "utf-8")
        (folder / "split.json").write_text(json.dumps({"data": data.data_name, "domains": split}, indent=1))
        for logger in trainer.loggers:
            logger.log_hyperparams({"data": data.data_name, "config": yaml.safe_load(self.config)})
        sizes = (
            f"{name} ({len(parts['train'])} + {len(parts['validation'])} held out)" for name, parts in split.items()
        )
        print(f"Data: {data.origin}\nDomains: {' and '.join(sizes)}\nRun: {folder}", flush=True)


class LastCheckpoint(Checkpoint):
    """Replaces `last.ckpt` after each epoch, the last one included, however it was cut short."""

    def on_train_epoch_end(self, trainer: Trainer, pl_module: LightningModule) -> None:
        save_checkpoint(trainer, Path(trainer.default_root_dir, LAST_CHECKPOINT))


def save_checkpoint(trainer: Trainer, path: Path, weights_only: bool = False) -> None:
    """Replace `path` in one step. Every rank must take part, and only the first writes."""
    with replacing(path) if trainer.is_global_zero else nullcontext(path) as scratch:
        trainer.save_checkpoint(scratch, weights_only)
