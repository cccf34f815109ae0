"""Opening checkpoints."""

import os
from pathlib import Path

import torch

from stylenet3d.checkpoints import read_checkpoint
from stylenet3d.errors import InputError
from stylenet3d.modules import METHODS, ShapeTranslator


def load(checkpoint_or_run: str | os.PathLike[str], device: str | torch.device = "cpu") -> ShapeTranslator:
    """The model in a checkpoint, or in a run folder's `last.ckpt`, ready for `transfer` and `reconstruct`."""
    checkpoint = read_checkpoint(Path(checkpoint_or_run))
    if (method := checkpoint["stylenet3d"]["method"]) not in METHODS:
        raise InputError(f"{checkpoint_or_run}: holds a {method}, which this stylenet3d does not have")
    try:
        with torch.random.fork_rng(devices=[]):  # initial weights must not use up the caller's seed
            model = METHODS[method](**checkpoint["hyper_parameters"])
        model.on_load_checkpoint(checkpoint)
        model.load_state_dict(checkpoint["state_dict"])
    except (KeyError, TypeError, RuntimeError) as error:
        raise InputError(f"{checkpoint_or_run}: its settings and weights do not make a {method}") from error
    try:
        return model.to(device).eval()
    except (RuntimeError, AssertionError) as error:  # a build without CUDA asserts
        raise InputError(f"cannot use the device {device}: {str(error).splitlines()[0]}") from error
