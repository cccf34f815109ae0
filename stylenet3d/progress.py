"""How far a run has come, for the learning-rate schedule and the progress bar."""

import math

from pytorch_lightning import Trainer
from pytorch_lightning.callbacks import Timer


def planned_steps(trainer: Trainer) -> float:
    """Training steps in the whole run; infinite if only time bounds it."""
    epochs = math.inf if trainer.max_epochs in (None, -1) else trainer.max_epochs
    return min(trainer.num_training_batches * (epochs or 0), math.inf if trainer.max_steps == -1 else trainer.max_steps)


def share_of_time(trainer: Trainer) -> float:
    """The part of `max_time` that has passed, or 0 without one."""
    for timer in trainer.callbacks:  # type: ignore[attr-defined]
        if isinstance(timer, Timer) and (remaining := timer.time_remaining()) is not None:
            return timer.time_elapsed() / max(timer.time_elapsed() + remaining, 1e-9)
    return 0.0


def share_of_steps(trainer: Trainer) -> float:
    """The part of the planned steps that has been taken."""
    return trainer.global_step / max(planned_steps(trainer), 1)
