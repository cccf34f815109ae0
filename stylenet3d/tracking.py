"""Weights & Biases. Only a run that asks for it imports the client."""

import tempfile
from pathlib import Path
from typing import Any

from pytorch_lightning.loggers import WandbLogger

from stylenet3d.errors import InputError
from stylenet3d.geometry import Shape


def start_run(options: dict[str, Any], folder: Path) -> WandbLogger:
    """A logger with `options` that keeps its files in the run's `folder` and, unless they name it, has its name."""
    import wandb

    options = options | {"save_dir": folder, "name": options.get("name") or folder.name}
    logger = WandbLogger(**options)
    try:
        _ = logger.experiment  # starts the run now, so that a missing login is not found in mid-training
    except wandb.errors.Error as error:
        cause = str(error).splitlines()[0]
        raise InputError(f"W&B cannot start: {cause} Run `wandb login`, or set WANDB_MODE=offline.") from error
    return logger


def log_shapes(logger: WandbLogger, shapes: dict[str, list[Shape]], step: int) -> None:
    """Log each domain's `shapes` as 3D objects."""
    import wandb

    with tempfile.TemporaryDirectory() as folder:
        objects: dict[str, Any] = {}
        for number, (domain, own) in enumerate(shapes.items()):
            for position, shape in enumerate(own):
                shape.save(path := Path(folder, f"{number}_{position}.glb"))
                # Keys become paths in W&B's folder, so they hold a domain's number and not its name.
                objects[f"results/{number}_{position}"] = wandb.Object3D(str(path), caption=domain)
        logger.log_metrics(objects, step)
