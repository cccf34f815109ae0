"""Learning-rate schedules, as functions of the run's progress."""

import math
from collections.abc import Sequence

from pytorch_lightning import Trainer

from stylenet3d.progress import share_of_steps, share_of_time

_CLOCK_FROM = 0.5


def schedule_position(trainer: Trainer) -> float:
    """Progress from 0 to 1. On a machine too slow to take every step within `max_time`, it follows the clock.

    So a run that is cut short still ends at a low rate. The clock is ignored at first: start-up is slow, and a run
    that finishes in time must not depend on it.
    """
    position = share_of_steps(trainer)
    if spent := share_of_time(trainer):  # ranks' clocks differ, and their rates must not
        position = max(position, (trainer.strategy.broadcast(spent) - _CLOCK_FROM) / (1 - _CLOCK_FROM))
    return min(1.0, position)


def rate_factor(position: float, milestones: Sequence[float] | None, drop: float = 0.1) -> float:
    """A factor of `drop` for each of `milestones` that `position` has passed or, with none, half a cosine."""
    if milestones is None:
        return (1 + math.cos(math.pi * position)) / 2
    return drop ** sum(position >= milestone for milestone in milestones)
