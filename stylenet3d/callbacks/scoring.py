"""The validation score, and the checkpoint that has the best one."""

from pathlib import Path
from statistics import fmean
from typing import Any

from pytorch_lightning import Callback, LightningModule, Trainer

from stylenet3d.callbacks.records import save_checkpoint
from stylenet3d.datamodules import data_of
from stylenet3d.evaluation import Judge, Trial, measure, run_model, trials_from_data
from stylenet3d.metrics import shipped_backbone
from stylenet3d.modules import ShapeTranslator
from stylenet3d.progress import planned_steps

_LOGGED = ("score", "arrived", "kept", "sts", "twin_error")


class ValidationScore(Callback):
    """Logs `val/score` and its companions after each validated epoch and the last, and keeps `best.ckpt`.

    Args:
        shapes: The most held-out shapes of each domain that are scored.
    """

    def __init__(self, shapes: int = 48) -> None:
        self.shapes, self.best = shapes, -1.0
        self.trials: list[Trial] = []
        self.judge: Judge | None = None

    def on_train_epoch_end(self, trainer: Trainer, pl_module: LightningModule) -> None:
        is_due = (trainer.current_epoch + 1) % (trainer.check_val_every_n_epoch or 1) == 0
        is_last = trainer.should_stop or trainer.global_step >= planned_steps(trainer)
        if not (is_due or is_last) or not trainer.enable_validation or not data_of(trainer).val_dataloader():
            return
        if not pl_module.can_translate:
            return
        scores = trainer.strategy.broadcast(self._measure(trainer, pl_module) if trainer.is_global_zero else {})
        for name, value in scores.items():
            pl_module.log(f"val/{name}", value, prog_bar=name == "score", sync_dist=True)
        if trainer.strategy.broadcast(scores["score"] >= self.best) and trainer.checkpoint_callbacks:
            self.best = scores["score"]
            save_checkpoint(trainer, Path(trainer.default_root_dir, "best.ckpt"), weights_only=True)

    def _measure(self, trainer: Trainer, model: LightningModule) -> dict[str, float]:
        assert isinstance(model, ShapeTranslator)
        if self.judge is None:
            self.trials = trials_from_data(data_of(trainer), self.shapes)
            self.judge = Judge(data_of(trainer), shipped_backbone())
            for logger in trainer.loggers:
                logger.log_hyperparams({"backbone": self.judge.backbone.name})
        made = [run_model(model, trial, translate_only=True) for trial in self.trials]
        both = [measure(*pair, self.judge.backbone, self.judge) for pair in zip(self.trials, made, strict=True)]
        return {name: fmean(scores[name] for scores in both) for name in _LOGGED if name in both[0]}

    def state_dict(self) -> dict[str, Any]:
        return {"best": self.best}

    def on_load_checkpoint(self, trainer: Trainer, pl_module: LightningModule, checkpoint: dict[str, Any]) -> None:
        # A run that resumes in a new folder has no best checkpoint there yet.
        if Path(trainer.default_root_dir, "best.ckpt").exists():
            self.best = checkpoint["callbacks"].get(self.state_key, {}).get("best", self.best)
