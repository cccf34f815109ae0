"""The files from which a run can be used, repeated and resumed."""

import json
import signal
import sys
import threading
from contextlib import nullcontext
from pathlib import Path
from typing import Any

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
        record = json.dumps({"data": data.data_name, "domains": split}, indent=1)
        for name, text in ("config.yaml", self.config), ("split.json", record):
            with replacing(folder / name) as scratch:
                scratch.write_text(text, "utf-8")
        for logger in trainer.loggers:
            logger.log_hyperparams({"data": data.data_name, "config": yaml.safe_load(self.config)})
        sizes = (
            f"{name} ({len(parts['train'])} + {len(parts['validation'])} held out)" for name, parts in split.items()
        )
        print(f"Data: {data.origin}\nDomains: {' and '.join(sizes)}\nRun: {folder}", flush=True)


class LastCheckpoint(Checkpoint):
    """Replaces `last.ckpt` after each epoch, the last one included, and between steps after Ctrl-C or SIGTERM."""

    def __init__(self) -> None:
        self.received = 0

    def on_train_start(self, trainer: Trainer, pl_module: LightningModule) -> None:
        # These replace Lightning's, which do not save, and which it puts back at the end.
        if threading.current_thread() is threading.main_thread():
            for number in signal.SIGINT, signal.SIGTERM:
                signal.signal(number, self._receive)

    def _receive(self, number: int, frame: object) -> None:
        self.received = number
        signal.signal(signal.SIGINT, signal.default_int_handler)  # a second Ctrl-C does not wait

    def on_train_batch_end(self, trainer: Trainer, *_: Any, **__: Any) -> None:
        stops = bool(self.received)
        if trainer.strategy.reduce_boolean_decision(stops, all=False) if trainer.world_size > 1 else stops:
            save_checkpoint(trainer, path := Path(trainer.default_root_dir, LAST_CHECKPOINT))
            if trainer.is_global_zero:
                print(f"\nStopped, and saved {path}", file=sys.stderr)
            trainer.strategy.barrier()  # a rank that exits first would have the others killed
            raise SystemExit(128 + (self.received or signal.SIGTERM))

    def on_train_epoch_end(self, trainer: Trainer, pl_module: LightningModule) -> None:
        save_checkpoint(trainer, Path(trainer.default_root_dir, LAST_CHECKPOINT))


def save_checkpoint(trainer: Trainer, path: Path, weights_only: bool = False) -> None:
    """Replace `path` in one step. Every rank must take part, and only the first writes."""
    with replacing(path) if trainer.is_global_zero else nullcontext(path) as scratch:
        trainer.save_checkpoint(scratch, weights_only)
